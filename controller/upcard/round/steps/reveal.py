"""The second press: fix every seat's decision, or say whose is missing."""

from collections.abc import Iterator

from upcard.contract import commands as do
from upcard.contract.base import Grade, Person, Refused
from upcard.game.bets import Bet
from upcard.round import deadlines
from upcard.round.checks.paying import unclear_payouts
from upcard.round.events.play import Decided, Revealed
from upcard.round.places import Place, Spot, spot_of
from upcard.round.state import Round, State
from upcard.round.steps import presses
from upcard.round.steps.dealing import abandon_checks
from upcard.round.turn import Turn
from upcard.round.values import Decision, Press, Stake


def decision_on_felt(state: State, live: Round, number: int) -> Decision:
    """A Play can be taken back until the reveal, so until then it is only what the felt shows."""
    seat = live.seats[number]
    if seat.dead and seat.decision == "undecided":
        return "fold"
    if seat.decision == "undecided" and state.sight(spot_of(number, Bet.PLAY)).covered:
        return "play"
    return seat.decision


def is_blind(state: State, number: int) -> bool:
    return any(state.sight(spot_of(number, bet)).covered is None for bet in (Bet.ANTE, Bet.PLAY))


def press_reveal(turn: Turn, _: do.Reveal, by: Person) -> None:
    if turn.state.phase == "dealing":
        if turn.rules.procedure.observe_only:
            abandon_checks(turn)
        elif not turn.deal.all_taken:
            raise Refused("deal-unfinished", "The deal is not finished.")
    presses.press(turn, "reveal")


def declare(turn: Turn, action: do.Declare, by: Person) -> None:
    seat = turn.round.seats.get(action.seat)
    if seat is None or seat.decision in ("none", "fold") or seat.dead:
        raise Refused("no-decision", f"Seat {action.seat} has no decision to make.")
    if not seat.declared and not is_blind(turn.state, action.seat):
        raise Refused("not-blind", f"Seat {action.seat}'s sensors show its decision.")
    turn.record(Decided(seat=action.seat, decision=action.decision, declared=True))


def try_reveal(turn: Turn, pressed: Press) -> None:
    if turn.state.phase == "dealing" and not turn.state.held:
        if turn.passed(deadlines.deal_checked(turn, pressed)):
            presses.cancel(turn, "deal-unfinished", "The deal is not finished.")
        return
    if not presses.ready(turn, pressed, _moving(turn)):
        return
    state, live = turn.state, turn.round
    decisions = {number: decision_on_felt(state, live, number) for number in live.seats}
    plays = {n: play_stake(state, live, n) for n, made in decisions.items() if made == "play"}
    waiting = [n for n, made in decisions.items() if made == "undecided" and not _swept(state, n)]
    for code, message in _objections(live, waiting, plays):
        if presses.refuse(turn, code, message):
            return
    for number, seat in live.seats.items():
        if seat.decision == "undecided" and number not in plays:
            turn.record(Decided(seat=number, decision="fold"))
    turn.grade("bets", _grade_bets(turn))
    lying = (place for place, spot in turn.rules.card_spots.items() if state.sight(spot).covered)
    gaps = unclear_payouts(turn)
    turn.record(Revealed(plays=plays, lying=tuple(lying), gaps=gaps, at_ms=turn.now_ms))


def _swept(state: State, number: int) -> bool:
    return all(state.sight(spot_of(number, bet)).covered is False for bet in (Bet.ANTE, Bet.PLAY))


def play_stake(state: State, live: Round, number: int) -> Stake:
    return state.stake_on(spot_of(number, Bet.PLAY)) or live.seats[number].play


def _moving(turn: Turn) -> Iterator[Spot]:
    """The dealer pressed REVEAL, so a swept Ante is a fold without the wait for a restack."""
    timing = turn.rules.timing
    for number, spots in turn.rules.bet_spots.items():
        seat = turn.round.seats.get(number)
        for bet, spot in spots.items():
            if seat is None or seat.decision == "fold" or bet.racked:
                away_ms = 0
            elif seat.decision == "undecided" and _swept(turn.state, number):
                away_ms = timing.brush_ms
            else:
                away_ms = timing.restack_ms if bet == Bet.PLAY or bet in seat.bets else 0
            if not presses.is_still(turn, spot, away_ms=away_ms):
                yield spot


def _objections(
    live: Round, waiting: list[int], plays: dict[int, Stake]
) -> Iterator[tuple[str, str]]:
    if waiting:
        seats = " and ".join(f"seat {number}" for number in waiting)
        yield "undecided", f"Still to play or fold: {seats}."
    for number, play in plays.items():
        ante = live.seats[number].bets[Bet.ANTE].cents
        if ante and play.cents and play.cents < ante:
            yield "play-too-small", f"Seat {number}'s Play is less than its Ante."


def _grade_bets(turn: Turn) -> Grade:
    """On presence sensors this is about which bets were there, not how large they were."""
    live = turn.round
    if any(seat.declared for seat in live.seats.values()):
        return "attested"
    unseen = (gap for gap in live.gaps if isinstance(gap, Place) or isinstance(gap.use, Bet))
    return "inconclusive" if any(gap.seat in live.seats for gap in unseen) else "verified"
