"""Replay. It reads only the events, never the rules' logic."""

from upcard.round.copying import replace
from upcard.round.events.base import Event
from upcard.round.state import State
from upcard.round.transitions import phase_after


def evolve(state: State, event: Event) -> State:
    """Raises OutOfPlace for an event that cannot follow those before it."""
    phase, after = phase_after(state.phase, event), event.apply(state)
    return after if phase == state.phase else replace(after, phase=phase)
