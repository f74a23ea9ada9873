"""A rating for a spreadsheet or a screen."""

from upcard.audit.output.document import Cell, Cents, Figure, Moment, Row, duration
from upcard.audit.ratings.takings import BASES
from upcard.audit.sources.days import Calendar
from upcard.contract.ratings import Rating
from upcard.game.bets import Bet
from upcard.game.wording import bet_title, listed

_SIDE_BETS = [bet for bet in Bet if bet.side]

SHEET_HEADS = (
    *("Table", "Seat", "Session", "Player", "Player card", "Average bet", "First round"),
    *("Last round", "Began", "Ended", "How it ended", "Minutes", "Hands"),
    *(f"{bet_title(bet)} bets" for bet in _SIDE_BETS),
    *("Wagered", "Win", "Theoretical win", *(f"Wagered, {basis}" for basis in BASES)),
    *("Wagered with no result", "Unknown stakes", "Decisions judged", "Plays of unknown size"),
    *("Cost in Antes", "Cost", "Remarks"),
)
# Each column's head and width. A negative width is set to the right.
COLUMNS = {
    "Seat": -4,
    "Rounds": 13,
    "Began": 16,
    "Time": -12,
    "Hands": -5,
    "Card": 12,
    "Wagered": -11,
    "Win": -10,
    "Theoretical": -11,
    "Departures": -12,
    "Remarks": 0,
}


def for_sheet(rating: Rating, calendar: Calendar) -> Row:
    wagered = (rating.by_stake.get(basis) for basis in BASES)
    return (
        *(rating.table, rating.seat, rating.id, rating.player, rating.card),
        *(_cents(rating.average_bet), rating.first_round, rating.last_round),
        *(Moment(calendar.local(at_ms)) for at_ms in (rating.began_ms, rating.ended_ms)),
        *(rating.ended, Figure(_lasted_ms(rating) / 60_000), rating.hands),
        *(rating.side_bets.get(bet, 0) for bet in _SIDE_BETS),
        *_money(rating),
        *(Cents(each.wagered) if each else None for each in wagered),
        Cents(rating.total.unsettled) if rating.total else None,
        *(rating.unknown_stakes, rating.judged, rating.unsized),
        None if rating.cost_antes is None else Figure(rating.cost_antes, 6),
        *(_cents(rating.cost), "; ".join(_cautions(rating))),
    )


def for_screen(rating: Rating, calendar: Calendar) -> Row:
    remarks = _cautions(rating)
    if rating.player != rating.id:
        remarks.append("joined to another seat")
    if rating.by_stake.keys() - {"read"}:
        remarks.append(f"stakes {listed(rating.by_stake)}")
    if rating.unsized:
        remarks.append("departures may be more")
    if rating.unknown_stakes:
        remarks.append(f"stakes unknown: {rating.unknown_stakes:,}")
    remarks += [f"{bet_title(b)} {n / rating.hands:.0%}" for b, n in rating.side_bets.items()]
    return (
        *(rating.table, rating.seat, f"{rating.first_round}-{rating.last_round}"),
        Moment(calendar.local(rating.began_ms), "%Y-%m-%d %H:%M"),
        *(duration(_lasted_ms(rating)), rating.hands, rating.card, *_money(rating)),
        None if rating.cost_antes is None else Figure(rating.cost_antes, 2, " Antes"),
        "; ".join(remarks),
    )


def _money(rating: Rating) -> tuple[Cell, Cell, Cell]:
    if (total := rating.total) is None:
        return None, None, None
    win = Cents(total.win) if total.unsettled < total.wagered else None
    return Cents(total.wagered), win, Cents(total.theoretical_win)


def _cautions(rating: Rating) -> list[str]:
    cautions = {
        "still playing": rating.ended is None,
        "partly in an archive that is not here": not rating.whole,
        "simulated": rating.simulated,
    }
    return [caution for caution, holds in cautions.items() if holds]


def _lasted_ms(rating: Rating) -> int:
    return max(0, rating.ended_ms - rating.began_ms)


def _cents(amount: int | None) -> Cents | None:
    return None if amount is None else Cents(amount)
