"""The end of a round: its last grades, and what it owes the pool."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.contract.pool import FixedPrizes
from upcard.game.bets import Bet
from upcard.game.hands import HAND_SIZE
from upcard.round import deadlines
from upcard.round.admission import require_no_entry
from upcard.round.checks.hands import grade_hands
from upcard.round.checks.paying import grade_pay_order, grade_payouts, payouts_at_rest
from upcard.round.events.play import RoundClosed
from upcard.round.events.sensing import OrderKept, ShuffleDiscarded
from upcard.round.events.table import MovedOn
from upcard.round.places import Spot, spot_of
from upcard.round.prizes.awards import won_on
from upcard.round.state import State
from upcard.round.steps import changes, presses
from upcard.round.turn import Turn
from upcard.round.values import Press

_COLLECT = "Collect the cards first."


def settled(state: State) -> bool:
    """The results are out, and nothing holds the table."""
    live = state.round
    results = state.phase == "settling" and live is not None and not live.showdown.to_settle
    return results and not state.held and not (state.unrecorded and state.picked)


def close_if_cleared(turn: Turn) -> None:
    if turn.state.press:
        _close_for_lock(turn, turn.state.press)
        return
    spots = [spot for spot in turn.rules.card_spots.values() if not turn.state.is_closed(spot)]
    if not (spots or _reloaded(turn.state)) or not settled(turn.state) or turn.state.entry:
        return
    waited = turn.passed(deadlines.results_read(turn))
    if waited and all(turn.cleared(spot) for spot in spots) and payouts_at_rest(turn):
        close_round(turn)


def _reloaded(state: State) -> bool:
    """The shuffler's news of it may have come during a hold, when it could close nothing."""
    shuffle = state.round and state.round.deal.shuffle
    return bool(shuffle and any(ready.deck == shuffle.deck for ready in state.ready))


def next_round(turn: Turn, _: do.NextRound, by: Person) -> None:
    if turn.state.round is None:
        turn.record(MovedOn(by=by))
        return
    _require_collected(turn, _covered(turn))
    close_round(turn)


def admit_lock(turn: Turn) -> None:
    """LOCK also ends a round. Only what has lain since the results is surely its cards."""
    results_ms = turn.round.showdown.settled_ms
    lying = [spot for spot in _covered(turn) if turn.state.sight(spot).at_ms <= results_ms]
    _require_collected(turn, lying)
    if turn.deal.unrecorded and _nothing_paid(turn) and not turn.rules.procedure.observe_only:
        raise Refused("not-paid", "No Play has been paid or taken. Finish this round first.")


def _nothing_paid(turn: Turn) -> bool:
    """A retrofit's win is lost once its round closes, and the Plays may be all that it sees."""
    live = turn.round
    plays = [
        turn.state.sight(spot_of(number, Bet.PLAY))
        for number, seat in live.seats.items()
        if seat.decision == "play"
    ]
    revealed_ms = live.showdown.revealed_ms or 0
    return bool(plays) and all(each.covered and each.at_ms <= revealed_ms for each in plays)


def _covered(turn: Turn) -> list[Spot]:
    return [spot for spot in turn.rules.card_spots.values() if turn.covered(spot)]


def _require_collected(turn: Turn, lying: list[Spot]) -> None:
    require_no_entry(turn.state)
    if not settled(turn.state):
        raise Refused("not-settled", "This round has not been settled yet.")
    if lying:
        if not turn.rules.procedure.observe_only:
            raise Refused("cards-on-felt", _COLLECT)
        turn.deviate("would-stop", "The cards had not been collected.", about="cards-on-felt")


def _close_for_lock(turn: Turn, pressed: Press) -> None:
    covered = {spot: presses.to_clear(spot) for spot in _covered(turn)}
    if settled(turn.state):
        if presses.waits_out(turn, pressed, covered):
            return
        if covered and presses.refuse(turn, "cards-on-felt", _COLLECT):
            return
        close_round(turn)
    if turn.state.round:
        presses.cancel(turn, "held", "Play is held.")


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
    pressed = turn.state.press
    end_round(turn)
    # What has just been announced was not known when LOCK was pressed.
    if pressed and not turn.state.notice:
        presses.press(turn, "lock", sampled=pressed.sampled)


def end_round(turn: Turn) -> None:
    deal = turn.deal
    # A void deal's order counts too: the next shuffle of that deck must not repeat it.
    if deal.shuffle and turn.state.last_orders.get(deal.shuffle.deck) != deal.order:
        turn.record(OrderKept(deck=deal.shuffle.deck))
    if deal.shuffle and deal.stub is None:
        turn.record(ShuffleDiscarded(shuffle=deal.shuffle.id))
    turn.record(RoundClosed())
    changes.adopt(turn)


def _report_fixed_prizes(turn: Turn) -> None:
    live = turn.round
    prizes, envy = (won_on(bet, live.showdown.settlement) for bet in (Bet.PROGRESSIVE, Bet.ENVY))
    if prizes or envy:
        turn.request(f"{live.id}-prizes", FixedPrizes(round=live.number, prizes=prizes, envy=envy))
