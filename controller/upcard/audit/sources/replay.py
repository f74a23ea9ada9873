"""Replays a table's events, and works each figure out again from those before it."""

from collections.abc import Iterator

from upcard.audit.sources import facts
from upcard.contract.pool import Contribute, FixedPrizes
from upcard.game.bets import Bet
from upcard.round.events.base import Event, round_of
from upcard.round.events.play import Settled, Voided
from upcard.round.events.progressive import PrizePaid, Requested
from upcard.round.events.table import Checkpoint, Restored
from upcard.round.evolve import evolve
from upcard.round.prizes.awards import is_reportable, reportable, won_on
from upcard.round.state import Round, State
from upcard.round.steps.settling import settle_round
from upcard.round.values import Refund


class Unsound(Exception):
    """Its text follows "record N", and names no card."""


def advance(state: State, event: Event) -> State:
    try:
        return evolve(state, event)
    except (ValueError, LookupError):
        raise Unsound(f"({event.kind}) cannot follow the records before it") from None


def advance_checked(state: State, round: int, event: Event) -> State:
    """`round` is the one that the record is filed under. Raises Unsound."""
    # A restore is filed under the backup's last round, which may have closed.
    if round != state.number and not isinstance(event, Restored):
        raise Unsound(f"is filed under round {round}, but falls in round {state.number}")
    after = advance(state, event)
    try:
        if cause := _objection(state, event):
            raise Unsound(cause)
        if isinstance(event, Settled):
            return evolve(state, _settled_again(state, event))
    except (ValueError, LookupError):
        raise Unsound(f"({event.kind}) cannot be worked out from the records before it") from None
    # A checkpoint was held only to its facts, so nothing is taken from it.
    return state if isinstance(event, Checkpoint) else after


def _objection(state: State, event: Event) -> str | None:
    number = state.number
    match event:
        case Checkpoint() if facts.of_table(event.state) != facts.of_table(state):
            return "is a checkpoint that differs from the records before it"
        case Voided() if set(_wagers(round_of(state))) != _refunded_before_play(event):
            return f"does not refund the bets that were locked in round {number}"
        case PrizePaid() if not _pays_its_prize(state, event):
            return f"does not pay the prize that round {event.round} gave"
        case Requested() if not _follows_from_round(state, event):
            return f"tells the pool other amounts than round {number} gave"
    return None


def _settled_again(state: State, event: Settled) -> Settled:
    """In today's words. Those on record are no evidence, so an audit never repeats them."""
    if state.rules:
        again = settle_round(state.rules, round_of(state))
        same = facts.of_settlement(again) == facts.of_settlement(event.settlement)
        if same and reportable(state.rules.awards, again) == event.reportable:
            return event.model_copy(update={"settlement": again})
    raise Unsound(f"is not what round {state.number}'s cards, bets and rules settle to")


def _wagers(live: Round) -> Iterator[Refund]:
    for number, seat in live.seats.items():
        for bet, stake in seat.bets.items():
            yield Refund(number, bet, stake.cents)


def _refunded_before_play(event: Voided) -> set[Refund]:
    return {refund for refund in event.refunds if refund.bet != Bet.PLAY}


def _pays_its_prize(state: State, event: PrizePaid) -> bool:
    prize = next(prize for prize in state.prizes if prize.id == event.prize)
    flagged = bool(state.rules and is_reportable(state.rules.awards, prize.cents, prize.wagered))
    due = prize.round, prize.seat, prize.cents or 0, prize.meter_cents or 0, flagged
    return due == (event.round, event.seat, event.cents, event.meter_cents, event.reportable)


def _follows_from_round(state: State, event: Requested) -> bool:
    match event.request.body:
        case Contribute(bets=bets, stake=stake):
            stakes = [cents for _, bet, cents in _wagers(round_of(state)) if bet.racked]
            return stakes == [stake] * bets
        case FixedPrizes(prizes=prizes, envy=envy):
            settled = round_of(state).showdown.settlement
            return (prizes, envy) == (won_on(Bet.PROGRESSIVE, settled), won_on(Bet.ENVY, settled))
    return True
