"""A hand for a program, a spreadsheet or a screen. All three are made from one `Told`."""

from dataclasses import asdict, dataclass
from datetime import datetime
from fractions import Fraction
from typing import Any

from upcard.audit.output.document import CardsCell, Cents, Figure, Moment, Row, in_words
from upcard.audit.sources import evidence
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.hands import Hand
from upcard.contract.base import Grade
from upcard.contract.views import RoundView
from upcard.game.bets import Bet
from upcard.game.hands import rate
from upcard.game.verdicts import hand_name
from upcard.game.wording import bet_title
from upcard.round.values import Cards


@dataclass(frozen=True, slots=True)
class Wager:
    """A bonus has no stake of its own."""

    stake: int | None = None
    source: str | None = None
    result: str | None = None
    net: int | None = None


@dataclass(frozen=True, repr=False, slots=True)
class Told:
    """Its fields are the keys of the JSON, and docs/surveillance.md explains the less obvious."""

    table: str
    round: int
    time: datetime
    dealer: str
    dealer_name: str
    seat: int
    session: str
    player_card: str | None
    cards: Cards | None
    hand: str | None
    up_card: str | None
    dealer_cards: Cards | None
    decision: str | None
    multiple: float | None
    best_play: str | None
    best_multiple: int | None
    cost_antes: float | None
    outcome: str | None
    net: int | None
    bets: dict[Bet, Wager]
    evidence: str
    grades: dict[str, Grade]


def told(hand: Hand, public: RoundView, calendar: Calendar, *, with_folded: bool) -> Told:
    """Unless `with_folded`, it has nothing of any card that the table did not show."""
    seen = next((seat.hand for seat in public.seats if seat.seat == hand.seat), None)
    cards = hand.cards if with_folded or (seen and seen.cards and not hand.hidden) else ()
    dealers = hand.dealer_cards if with_folded or (public.dealer and public.dealer.cards) else ()
    prospect, multiple = hand.prospect() if cards else None, hand.multiple
    sized = prospect and (multiple is not None or len(prospect.multiples) == 1)
    bets = _wagers(hand)
    nets = [each.net for each in bets.values() if each.net is not None]
    return Told(
        table=hand.table,
        round=hand.round,
        time=calendar.local(hand.locked_ms),
        dealer=hand.dealer.id,
        dealer_name=hand.dealer.name,
        seat=hand.seat,
        session=hand.session,
        player_card=hand.player.card,
        cards=cards or None,
        hand=hand_name(hand.game, rate(cards)[0]) if cards else None,
        up_card=hand.up_card if with_folded or dealers else public.up_card,
        dealer_cards=dealers or None,
        decision=hand.decision if hand.decision in ("play", "fold") else None,
        multiple=_number(multiple),
        best_play=("play" if prospect.best else "fold") if prospect else None,
        best_multiple=prospect.best if prospect else None,
        cost_antes=_number(prospect.cost(multiple)) if prospect and sized else None,
        outcome="void" if hand.void else hand.outcome,
        net=sum(nets) if len(nets) == len(bets) else None,
        bets=bets,
        evidence=evidence.standing(hand.closed),
        grades=hand.grades,
    )


def _wagers(hand: Hand) -> dict[Bet, Wager]:
    wagers = {bet: Wager(*hand.staked(bet)) for bet in hand.stakes}
    if hand.void:
        return {bet: Wager(each.stake, each.source, "void", 0) for bet, each in wagers.items()}
    for bet, result, net in hand.results:
        before = wagers.get(bet, Wager())
        summed = None if net is None else net + (before.net or 0)
        wagers[bet] = Wager(before.stake, before.source, result, summed)
    return {bet: wagers[bet] for bet in Bet if bet in wagers}


def _number(exact: Fraction | None) -> float | None:
    if exact is None:
        return None
    return int(exact) if exact.denominator == 1 else float(round(exact, 6))


def as_object(hand: Told) -> dict[str, Any]:
    return asdict(hand) | {"time": hand.time.isoformat(timespec="milliseconds")}


def _of_wager(bet: Bet) -> tuple[str, ...]:
    return ("stake", "source", "result", "net") if bet.placed else ("net",)


SHEET_HEADS = (
    *("Table", "Round", "Time", "Dealer id", "Dealer", "Seat", "Session", "Player card"),
    *("Bets", "Cards", "Hand"),
    *("Up card", "Dealer's cards", "Decision", "Multiple", "Best play", "Best multiple"),
    *("Cost in Antes", "Outcome", "Net"),
    *(f"{bet_title(bet)} {part}" for bet in Bet for part in _of_wager(bet)),
    "Evidence",
    *(f"{check.capitalize()} grade" for check in evidence.CHECKS),
)


def for_sheet(hand: Told) -> Row:
    wagers = (getattr(hand.bets.get(bet), part, None) for bet in Bet for part in _of_wager(bet))
    return (
        *(hand.table, hand.round, Moment(hand.time), hand.dealer, hand.dealer_name, hand.seat),
        *(hand.session, hand.player_card, " ".join(bet for bet in hand.bets if bet.placed)),
        *(CardsCell(hand.cards or ()), hand.hand, hand.up_card, CardsCell(hand.dealer_cards or ())),
        *(hand.decision, _figure(hand.multiple, 2), hand.best_play, hand.best_multiple),
        *(_figure(hand.cost_antes, 6), hand.outcome, None if hand.net is None else Cents(hand.net)),
        *(Cents(each) if isinstance(each, int) else each for each in wagers),
        hand.evidence,
        *map(hand.grades.get, evidence.CHECKS),
    )


def _figure(value: float | None, places: int) -> int | Figure | None:
    return value if value is None or isinstance(value, int) else Figure(value, places)


# Each column's head and width. A negative width is set to the right.
COLUMNS = {
    "Round": -6,
    "Locked": 19,
    "Dealer": 10,
    "Seat": -4,
    "Cards": 14,
    "Decision": 8,
    "Best": 7,
    "Outcome": 18,
    "Net": -10,
    "Evidence": 12,
    "Bets": 0,
}


def for_screen(hand: Told) -> Row:
    stakes = (
        f"{bet_title(bet)} {in_words(Cents(each.stake)) if each.stake else ''}".strip()
        for bet, each in hand.bets.items()
        if bet.placed
    )
    return (
        *(hand.table, hand.round, Moment(hand.time, "%Y-%m-%d %H:%M:%S"), hand.dealer_name),
        *(hand.seat, CardsCell(hand.cards or ()), _choice(hand.decision, hand.multiple)),
        *(_choice(hand.best_play, hand.best_multiple), hand.outcome),
        None if hand.net is None else Cents(hand.net, signed=True),
        *(hand.evidence, ", ".join(stakes)),
    )


def _choice(decision: str | None, multiple: float | None) -> str | None:
    return f"{decision} {multiple:.3g}x" if multiple else decision
