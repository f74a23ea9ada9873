"""What LOCK and REVEAL share: each waits for a fresh poll, and then for the felt to be still.

A press is therefore never wasted on a passing sleeve, and the dealer never presses twice.
"""

from collections.abc import Iterable
from typing import Literal

from upcard.round.events.table import Pressed, PressRefused
from upcard.round.places import DEALER, seat_of
from upcard.round.state import Press
from upcard.round.turn import Turn


def press(turn: Turn, key: Literal["lock", "reveal"], *, sampled: bool = False) -> None:
    if turn.state.press is None:
        turn.record(Pressed(press=Press(key, turn.state.next_id, turn.now_ms, sampled)))


def ready(turn: Turn, pressed: Press, moving: Iterable[str]) -> bool:
    """Whether the press can be judged now. Refuses it once it has waited too long."""
    if turn.state.held:
        cancel(turn, "held", "Play is held.")
        return False
    spot = next(iter(moving), None) if pressed.surveyed else None
    if pressed.surveyed and spot is None:
        return True
    if not turn.passed(pressed.at_ms + turn.rules.timing.press_ms):
        return False
    what = f"{name_spot(turn, spot)} keeps changing." if spot else "The sensors did not answer."
    return not refuse(turn, "not-still", f"{what} Press {pressed.key.upper()} again.")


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


def name_spot(turn: Turn, spot: str) -> str:
    place, _, name = spot.partition(".")
    owner = "The dealer's" if place == DEALER else f"Seat {seat_of(place)}'s"
    return f"{owner} {'card' if name == 'cards' else turn.rules.game.bet_title(name)} spot"


def is_still(turn: Turn, spot: str, *, away_ms: int) -> bool:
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
