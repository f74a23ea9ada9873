"""A stored settlement in today's words, for the table's screens and the audit alike.

Its titles and odds as text are no evidence, so that a release can reword them. `upcard verify`
therefore lets a forged one pass, and nothing may show them.
"""

from dataclasses import replace

from upcard.game.hands import title_of
from upcard.game.results import Payment, SeatResult, Settlement, Shown
from upcard.round.events.base import Event, round_of
from upcard.round.events.play import Settled
from upcard.round.events.table import Checkpoint
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.steps.settling import settle_round

Facts = tuple[object, ...]


def retold(rules: Rules | None, live: Round, stored: Settlement | None) -> Settlement | None:
    """Raises ValueError or LookupError unless the round settles again to the same facts."""
    again = settle_round(rules, live) if rules else None
    if rules is None or of_settlement(again) != of_settlement(stored):
        raise ValueError("the round settles otherwise")
    return again


def bare(stored: Settlement) -> Settlement:
    """For one that cannot be retold: its amounts stand, with only the words that its facts give."""

    def hand(shown: Shown) -> Shown:
        return replace(shown, title=title_of(shown.name))

    def seat(result: SeatResult) -> SeatResult:
        payments = (replace(each, title=title_of(each.line), pays="") for each in result.payments)
        return replace(result, hand=hand(result.hand), payments=tuple(payments))

    return replace(stored, dealer=hand(stored.dealer), seats=tuple(map(seat, stored.seats)))


def in_todays_words(state: State, event: Event) -> State:
    """Replaces each text that this event brought and that `upcard verify` does not check."""
    if isinstance(event, Settled):
        return replace(state, round=_retold(state.rules, round_of(state)))
    if isinstance(event, Checkpoint):
        last = state.previous
        last = last and replace(last, round=_retold(state.rules, last.round))
        trouble = None if state.pool_trouble is None else State().pool_trouble
        return replace(state, previous=last, notice=None, pool_trouble=trouble)
    return state


def _retold(rules: Rules | None, live: Round) -> Round:
    stored = live.showdown.settlement
    try:
        settlement = stored and retold(rules, live, stored)
    except (ValueError, LookupError):
        # A checkpoint may hold newer rules than its last round's, or a void round that had changed
        # since it was settled. No payout is ever changed.
        settlement = stored and bare(stored)
    return replace(live, showdown=replace(live.showdown, settlement=settlement))


def of_settlement(settlement: Settlement | None) -> Facts | None:
    if settlement is None:
        return None
    seats = [*map(_of_result, settlement.seats)]
    caps = settlement.cap, settlement.player_cap
    return _of_hand(settlement.dealer), settlement.qualifies, caps, seats


def _of_result(result: SeatResult) -> Facts:
    payments = [*map(_of_payment, result.payments)]
    return result.seat, _of_hand(result.hand), result.outcome, result.shown, payments


def _of_hand(hand: Shown) -> Facts:
    return hand.name, sorted(hand.best)


def _of_payment(paid: Payment) -> Facts:
    line = paid.bet, paid.result, paid.line, paid.odds, paid.jackpot_percent, paid.from_seat
    return *line, paid.stake, paid.net, paid.returned, paid.capped, paid.level
