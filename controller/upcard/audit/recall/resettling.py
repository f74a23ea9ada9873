"""Settles a round again without the hands that stayed face down, which its records leave empty.

Such a hand has won nothing, or it would have been shown. Whether a bet on it pushed or lost is all
that must be taken on trust.
"""

from dataclasses import replace

from upcard.audit.sources.replay import Unsound
from upcard.game.cards import DECK
from upcard.game.results import Payment, SeatResult, Settlement, Shown
from upcard.round.events.play import Settled
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import reportable
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.steps.settling import settle_round

_FACE_DOWN = Shown("face-down", "Face down", ())


def settled_as_shown(state: State, event: Settled) -> Settled:
    """Made afresh from the hands in `state`. Raises Unsound unless it pays what `event` does."""
    rules, live, stored = state.rules, state.round, event.settlement
    try:
        if rules and live:
            again = _settled(rules, live)
            if again and stored:
                pairs = zip(again.seats, stored.seats, strict=True)
                again = replace(again, seats=tuple(_with_pushes(live, *pair) for pair in pairs))
            flagged = reportable(rules.awards, again)
            if (_money(again), flagged) == (_money(stored), event.reportable):
                return event.model_copy(update={"settlement": again})
    except (ValueError, LookupError):
        pass
    raise Unsound(f"is not what round {state.number}'s shown hands, bets and rules settle to")


def _settled(rules: Rules, live: Round) -> Settlement | None:
    nobody = all(seat.dead or seat.decision == "fold" for seat in live.seats.values())
    if not nobody or live.deal.hands.get(Place.DEALER) != ():
        return settle_round(rules, live)
    # With nobody in play, any cards will do for the dealer's.
    hands = live.deal.hands | {Place.DEALER: tuple(DECK)[: rules.game.dealer_cards]}
    again = settle_round(rules, replace(live, deal=replace(live.deal, hands=hands)))
    return again and replace(again, dealer=_FACE_DOWN, qualifies=True)


def _with_pushes(live: Round, again: SeatResult, stored: SeatResult) -> SeatResult:
    if live.deal.hands.get(place_of(again.seat)) != ():
        return again
    pushed = {each.bet for each in stored.payments if each.result == "push"}

    def pushing(lost: Payment) -> Payment:
        return Payment(lost.bet, "push", lost.stake, lost.net and 0)

    payments = (pushing(each) if each.bet in pushed else each for each in again.payments)
    return replace(again, payments=tuple(payments))


def _money(settlement: Settlement | None) -> object:
    return settlement and [
        (seat.seat, seat.outcome, paid.bet, paid.result, paid.stake, paid.net, paid.returned)
        for seat in settlement.seats
        for paid in seat.payments
    ]
