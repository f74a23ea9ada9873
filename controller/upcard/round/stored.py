"""Reading an event out of a record that any release wrote.

Hashed bytes are never rewritten. A body says its `format`, or else has format 1, and an older one
is upgraded as it is read. A new field with a default needs no new format. Moving or renaming one
does: raise the event's `format`, and add the step from the last one to `_UPGRADES`.
"""

import json
from collections.abc import Callable
from typing import Any

from upcard.round.events import (
    bets,
    changes,
    losses,
    order,
    play,
    progressive,
    retyping,
    sensing,
    sessions,
    showing,
    table,
    trial,
)
from upcard.round.events.base import KINDS, Event

# Importing a module of events registers their kinds.
_EVENT_MODULES = (
    bets,
    changes,
    losses,
    order,
    play,
    progressive,
    retyping,
    sensing,
    sessions,
    showing,
    table,
    trial,
)


def load_event(kind: str, body: str) -> Event:
    """Raises ValueError for a kind, a format or a body that this release does not know."""
    if kind not in KINDS:
        raise ValueError(f"unknown kind of record {kind!r}")
    if kind not in _UPGRADES:
        return KINDS[kind].model_validate_json(body)
    try:
        fields = json.loads(body)
        while upgrade := _UPGRADES[kind].get(fields.setdefault("format", 1)):
            upgrade(fields)
            fields["format"] += 1
    except (AttributeError, LookupError, TypeError, RecursionError):
        raise ValueError(f"this is not the body of a {kind}") from None
    return KINDS[kind].model_validate(fields)


def _split_the_last_round(checkpoint: dict[str, Any]) -> None:
    parts = {
        "deal": "plan shuffle by_hand sampled stub_count hands in_doubt sixth up_card",
        "showdown": "proved revealed_ms to_settle settlement reportable meter_prizes",
    }
    if previous := checkpoint["state"]["previous"]:
        flat = previous["round"]
        flat |= {part: {key: flat[key] for key in keys.split()} for part, keys in parts.items()}


# By kind, and by the format that each step starts from.
_UPGRADES: dict[str, dict[int, Callable[[dict[str, Any]], None]]] = {
    table.Checkpoint.kind: {1: _split_the_last_round},
}
