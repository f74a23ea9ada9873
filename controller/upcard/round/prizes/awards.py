"""Which awards need a supervisor, and which meet the tax-reporting thresholds."""

from upcard.game.bets import Bet
from upcard.game.results import Payment, SeatResult, Settlement
from upcard.game.rules import Game
from upcard.round.prizes.ceilings import Win
from upcard.round.rules import Awards
from upcard.round.state import Round
from upcard.round.values import Prize


def won(payment: Payment) -> int | None:
    """What is handed over for a win, apart from any share of the meter."""
    if payment.net is None:
        return None
    racked = payment.stake or 0 if payment.bet.racked else 0
    return payment.net + racked


def level_of(live: Round, payment: Payment) -> str:
    """The title of the level that it is a share of. Empty if none, or if the pool has but one."""
    return live.levels.get(payment.level, "") if payment.jackpot_percent else ""


def won_on(bet: Bet, settlement: Settlement | None) -> int:
    """By all seats together."""
    payments = (each for seat in (settlement.seats if settlement else ()) for each in seat.payments)
    return sum(won(each) or 0 for each in payments if each.bet == bet and each.result == "win")


def held_back(awards: Awards, wins: tuple[Win, ...], *, cap_open: bool) -> tuple[Win, ...]:
    """Those of one seat's wins that the dealer may not pay alone, or not until a stake is known.

    Some need a supervisor whatever they come to. The rest are one award, and go together.
    """
    rest = [win for win in wins if not _stands_out(awards, win)]
    most = sum(win.ceiling if win.unknown else won(win.payment) or 0 for win in rest)
    if most > awards.verify_above:
        return wins
    return tuple(win for win in wins if win not in rest or (cap_open and against_cap((win,))))


def _stands_out(awards: Awards, win: Win) -> bool:
    payment = win.payment
    long_odds = payment.odds and payment.odds[0] > awards.verify_above_odds * payment.odds[1]
    taxable = win.unknown and could_be_reportable(awards, win)
    return bool(payment.jackpot_percent or long_odds or taxable)


def against_cap(wins: tuple[Win, ...]) -> int:
    """The most that they could claim of a payout cap."""
    return sum(win.ceiling for win in wins if not win.payment.bet.pooled)


def player_cap_is_open(game: Game, wins: tuple[Win, ...]) -> bool:
    """It could bite on this seat, whose stakes are not all known."""
    cap = game.player_payout_cap
    return bool(cap and against_cap(wins) > cap and any(win.unknown for win in wins))


def could_be_reportable(awards: Awards, win: Win) -> bool:
    return is_reportable(awards, win.ceiling if win.unknown else won(win.payment), win.stake)


def needs_second_person(awards: Awards, prize: Prize) -> bool:
    return (prize.cents or 0) > awards.second_approval_above


def is_reportable(awards: Awards, cents: int | None, wager: int | None) -> bool:
    if cents is None or not wager:
        return False
    return cents >= awards.tax_amount and cents >= awards.tax_multiple * wager


def reportable(awards: Awards, settlement: Settlement | None) -> tuple[tuple[int, Bet], ...]:
    """Each seat and bet whose award meets the tax thresholds."""
    results = settlement.seats if settlement else ()
    return tuple((each.seat, bet) for each in results for bet in _reportable_bets(awards, each))


def _reportable_bets(awards: Awards, result: SeatResult) -> list[Bet]:
    """All of a seat's envy is one award, on its progressive wager."""
    wins = [payment for payment in result.payments if payment.result == "win"]
    bets: list[Bet] = [
        payment.bet
        for payment in wins
        if payment.bet != Bet.ENVY and is_reportable(awards, won(payment), payment.stake)
    ]
    envy = sum(payment.net or 0 for payment in wins if payment.bet == Bet.ENVY)
    wager = next((each.stake for each in result.payments if each.bet == Bet.ENVY.staked_on), None)
    return [*bets, Bet.ENVY] if envy and is_reportable(awards, envy, wager) else bets
