"""The end of a round: its last grades, and what it owes the pool."""

from upcard.contract import commands as do
from upcard.contract.base import Person
from upcard.contract.pool import FixedPrizes
from upcard.round.checks.hands import grade_hands
from upcard.round.checks.paying import grade_pay_order, grade_payouts
from upcard.round.events.play import RoundClosed
from upcard.round.events.sensing import OrderKept, ShuffleDiscarded, cards_in_order
from upcard.round.inputs import Refused
from upcard.round.places import HAND_SIZE
from upcard.round.prizes.awards import won
from upcard.round.state import State
from upcard.round.steps.floor import adopt_rules
from upcard.round.turn import Turn


def settled(state: State) -> bool:
    """The results are out, and nothing holds the table."""
    live = state.round
    return state.phase == "settling" and live is not None and not (live.to_settle or state.held)


def close_if_cleared(turn: Turn) -> None:
    """The wait runs from the results too, as every hand may be lifted at the moment of reveal."""
    spots = [spot for spot in turn.rules.card_spots.values() if not turn.state.is_closed(spot)]
    if not (spots or _reloaded(turn.state)) or not settled(turn.state) or turn.state.entry:
        return
    waited = turn.passed(turn.round.moved_ms + turn.rules.timing.restack_ms)
    if waited and all(turn.cleared(spot) for spot in spots):
        close_round(turn)


def _reloaded(state: State) -> bool:
    """The shuffler's news of it may have come during a hold, when it could close nothing."""
    shuffle = state.round and state.round.shuffle
    return bool(shuffle and any(ready.deck == shuffle.deck for ready in state.ready))


def next_round(turn: Turn, _: do.NextRound | do.Lock, by: Person) -> None:
    if not settled(turn.state):
        raise Refused("not-settled", "This round has not been settled yet.")
    if any(turn.covered(spot) for spot in turn.rules.card_spots.values()):
        if not turn.rules.procedure.observe_only:
            raise Refused("cards-on-felt", "Collect the cards first.")
        turn.deviate("would-stop", "The cards had not been collected.", about="cards-on-felt")
    close_round(turn)


def close_round(turn: Turn) -> None:
    grade_pay_order(turn)
    grade_payouts(turn)
    if turn.state.holds:
        return
    turn.grade("hands", grade_hands(turn.round))
    has_sixth = turn.rules.game.dealer_cards > HAND_SIZE
    for check in ("deck", "order", "sixth-card") if has_sixth else ("deck", "order"):
        if check not in turn.round.grades:
            turn.grade(check, "assumed")
    _report_fixed_prizes(turn)
    end_round(turn)


def end_round(turn: Turn) -> None:
    live = turn.round
    # A void deal's order counts too: the next shuffle of that deck must not repeat it.
    if live.shuffle and turn.state.last_orders.get(live.shuffle.deck) != cards_in_order(live):
        turn.record(OrderKept(deck=live.shuffle.deck))
    if live.shuffle and live.stub is None:
        turn.record(ShuffleDiscarded(shuffle=live.shuffle.id))
    turn.record(RoundClosed())
    adopt_rules(turn)


def _report_fixed_prizes(turn: Turn) -> None:
    live = turn.round
    totals = {"progressive": 0, "envy": 0}
    for result in live.settlement.seats if live.settlement else ():
        for payment in result.payments:
            if payment.result == "win" and payment.bet in totals:
                totals[payment.bet] += won(payment) or 0
    if any(totals.values()):
        body = FixedPrizes(round=live.number, prizes=totals["progressive"], envy=totals["envy"])
        turn.request(f"{live.id}-prizes", body)
