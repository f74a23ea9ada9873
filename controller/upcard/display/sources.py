"""The topics that the display reads, and the allow-list of what each page may be sent."""

import re
from collections.abc import Callable
from typing import NamedTuple

from upcard.contract import topics
from upcard.contract.base import Message, Status
from upcard.contract.commands import Reply
from upcard.contract.pool import Meter
from upcard.contract.views import DealerState, PitState, PublicState, Recall, TableInfo

ID = topics.ID_PATTERN.strip("^$")


class Subject(NamedTuple):
    """A kind of message, and the table or pool that it is about."""

    kind: str
    id: str


_SOURCES: dict[str, tuple[Callable[[str], str], type[Message]]] = {
    "table-status": (topics.table_status, Status),
    "info": (topics.table_info, TableInfo),
    "public": (topics.public_state, PublicState),
    "dealer": (topics.dealer_state, DealerState),
    "recall": (topics.recall, Recall),
    "reply": (topics.reply, Reply),
    "pit": (topics.pit_state, PitState),
    "pool-status": (topics.pool_status, Status),
    "meter": (topics.meter, Meter),
}
_PATTERNS = {kind: re.compile(topic(f"({ID})")) for kind, (topic, _) in _SOURCES.items()}
SUBSCRIPTIONS = tuple(topic("+") for topic, _ in _SOURCES.values())

# For each page: the kinds that it gets of its own table or pool, and those that it gets of all.
_SENT_TO: dict[str, tuple[set[str], set[str]]] = {
    "index": (set(), {"info", "meter"}),
    "sign": ({"table-status", "info", "public"}, {"pool-status", "meter"}),
    "meter": ({"pool-status", "meter"}, set()),
    "dealer": ({"table-status", "info", "dealer", "recall"}, set()),
    "pit": (set(), {"table-status", "info", "pit", "pool-status", "meter"}),
}


def identify(topic: str) -> tuple[Subject, type[Message]] | None:
    for kind, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(topic):
            return Subject(kind, found[1]), _SOURCES[kind][1]
    return None


def sent_to(page: str) -> Callable[[Subject], bool]:
    """`page` is "pit", or a page and its subject, as in "sign/table-1"."""
    kind, _, subject = page.partition("/")
    own, shared = _SENT_TO[kind]
    return lambda name: name.kind in shared or (name.kind in own and name.id == subject)
