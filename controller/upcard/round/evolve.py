"""Replay. It reads only the events, never the rules' logic, so it gives the same state for ever."""

from upcard.round.events import play, progressive, sensing, table
from upcard.round.events.base import KINDS, Event
from upcard.round.state import State

# Importing a module of events registers their kinds.
_EVENT_MODULES = (play, progressive, sensing, table)


def evolve(state: State, event: Event) -> State:
    return event.apply(state)


def load_event(kind: str, body: str) -> Event:
    """Raises ValueError for a kind or a body that this release does not know."""
    if kind not in KINDS:
        raise ValueError(f"unknown kind of record {kind!r}")
    return KINDS[kind].model_validate_json(body)
