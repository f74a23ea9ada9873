"""What LOCK and REVEAL share: each waits for a fresh poll, and then for the felt to be still.

If a spot then stands in its way, the press names it and waits, because it may only be a hand or a
drink. A press is therefore never wasted on something passing, and the dealer never presses twice.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from upcard.game.wording import sentence_case
from upcard.round import deadlines
from upcard.round.events.bets import PressWaiting
from upcard.round.events.table import Pressed, PressRefused
from upcard.round.places import Spot
from upcard.round.turn import Turn
from upcard.round.values import Press


def press(turn: Turn, key: Literal["lock", "reveal"], *, sampled: bool = False) -> None:
    if turn.state.press is None:
        turn.record(Pressed(press=Press(key, turn.state.next_id, turn.now_ms, sampled)))


def ready(turn: Turn, pressed: Press, moving: Iterable[Spot]) -> bool:
    """Whether the press can be judged now. Refuses it once it has waited too long."""
    if turn.state.held:
        cancel(turn, "held", "Play is held.")
        return False
    spot = next(iter(moving), None) if pressed.surveyed else None
    if pressed.surveyed and spot is None:
        return True
    past = turn.state.past.get(spot) if spot else None
    needs_ms = past.restless_ms + turn.rules.timing.press_ms if past else 0
    if not turn.passed(deadlines.still_felt(turn, pressed, needs_ms)):
        return False
    what = f"{name_spot(spot)} keeps changing." if spot else "The sensors did not answer."
    return not refuse(turn, "not-still", f"{what} Press {pressed.key.upper()} again.")


def waits_out(turn: Turn, pressed: Press, in_the_way: Mapping[Spot, str]) -> bool:
    """Whether these spots may yet come right. Each has what the dealer is told meanwhile."""
    # In a trial the dealer does not look at the terminal, and has gone on.
    if not in_the_way or turn.rules.procedure.observe_only:
        return False
    changed_ms = max(turn.state.sight(spot).at_ms for spot in in_the_way)
    if turn.passed(deadlines.still_felt(turn, pressed, changed_ms + turn.rules.timing.linger_ms)):
        return False
    tell(turn, pressed, next(iter(in_the_way.values())))
    return True


def has_rested(turn: Turn, pressed: Press, spot: Spot, for_ms: int) -> bool:
    """Whether a spot has stayed as it is for so long, or the press can wait no longer."""
    until_ms = turn.state.sight(spot).at_ms + for_ms
    return turn.rules.procedure.observe_only or turn.passed(
        min(until_ms, deadlines.still_felt(turn, pressed, until_ms))
    )


def changed_since(turn: Turn, spot: Spot, ms: int) -> bool:
    """Chips that were only restacked, or a bare spot that was only brushed, have not changed."""
    sight, past = turn.state.sight(spot), turn.state.past.get(spot)
    return past is not None and past.rested != sight.covered and sight.since_ms > ms


def tell(turn: Turn, pressed: Press, message: str) -> None:
    if message != pressed.waits_for:
        turn.record(PressWaiting(message=message))


def refuse(turn: Turn, code: str, message: str) -> bool:
    """False in a trial, which only records what it would have refused."""
    if turn.rules.procedure.observe_only:
        turn.deviate("would-stop", message, about=code)
        return False
    if turn.state.phase == "betting":
        turn.deviate("lock-refused", message, about=code)
    cancel(turn, code, message)
    return True


def cancel(turn: Turn, code: str, message: str) -> None:
    turn.record(PressRefused(code=code, message=message))


def name_spot(spot: Spot) -> str:
    return sentence_case(spot.words.removesuffix(" spot")) + " spot"


def to_clear(spot: Spot) -> str:
    return f"{name_spot(spot)} is covered. Clear it."


def is_still(turn: Turn, spot: Spot, *, away_ms: int) -> bool:
    """A cleared spot is still once `away_ms` have gone by without its chips coming back."""
    sight, timing = turn.state.sight(spot), turn.rules.timing
    if sight.covered is None:
        return True
    if not sight.covered:
        return turn.passed(sight.at_ms + away_ms)
    chips = turn.state.chips.get(spot)
    if chips is None or chips.cents is None:
        return turn.passed(sight.at_ms + timing.brush_ms)
    # An antenna is slower than a presence sensor, and sees part of a stack come and go.
    return turn.passed(max(sight.at_ms, chips.at_ms) + timing.restack_ms)
