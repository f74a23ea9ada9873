"""Decides which tags rest on an antenna, from polls that miss some and add a neighbour's.

Each tag has a history of the last nine polls. It arrives once six of them saw it, and leaves once
seven missed it. Between the two nothing changes, so a miss or a stray read is never news.
"""

from collections import deque
from collections.abc import Set

WINDOW = 9
SEEN_TO_ARRIVE = 6
SEEN_TO_STAY = 3
# Enough for a tag that has just come or gone to raise a doubt, even if one read is wrong.
POLLS_TO_BE_SURE = 4
# A stack's tags arrive a poll or two apart. Waiting for the last makes them one change.
LONGEST_WAIT_POLLS = 10

_WHOLE_WINDOW = (1 << WINDOW) - 1
_LAST_FIVE = 0b11111


class TagFilter:
    def __init__(self, started_ms: int) -> None:
        self.tags: frozenset[str] = frozenset()
        self.polls = 0
        # No earlier than this did `tags` last change.
        self.since_ms = started_ms
        self.in_doubt = False
        self._history: dict[str, int] = {}
        self._starts_ms = deque([started_ms], maxlen=WINDOW + 1)
        self._surprised = False
        # A change is followed closely, so that a false one is put right before it matters.
        self._watch_until = 0
        self._waited: int | None = 0

    @property
    def settled(self) -> bool:
        return self.polls >= POLLS_TO_BE_SURE and not self.in_doubt

    @property
    def wants_poll(self) -> bool:
        """Whether the antenna should be read again at once, without waiting for its turn."""
        return self._surprised or not self.settled or self.polls < self._watch_until

    def holds(self, tag: str) -> bool:
        """The tag rests here, and the latest poll saw it."""
        return tag in self.tags and bool(self._history[tag] & 1)

    def add_poll(self, seen: Set[str], started_ms: int) -> bool:
        """Returns whether `tags` is now worth reporting."""
        self.polls += 1
        self._starts_ms.append(started_ms)
        self._surprised = seen != self.tags
        self._history = {
            tag: bits
            for tag in self._history.keys() | seen
            if (bits := (self._history.get(tag, 0) << 1 | (tag in seen)) & _WHOLE_WINDOW)
        }
        tags = frozenset(filter(self._rests, self._history))
        if tags != self.tags:
            self._note_change()
        self.tags = tags
        self.in_doubt = any(map(self._is_doubtful, self._history))
        return self._is_news()

    def _note_change(self) -> None:
        if self._waited is None:
            self._waited = 0
            # A change close behind another may be a late tag of the same stack, and as old.
            if self.polls > self._watch_until:
                self.since_ms = self._starts_ms[0]
        self._watch_until = self.polls + WINDOW

    def _rests(self, tag: str) -> bool:
        needed = SEEN_TO_STAY if tag in self.tags else SEEN_TO_ARRIVE
        return self._history[tag].bit_count() >= needed

    def _is_doubtful(self, tag: str) -> bool:
        lately = (self._history[tag] & _LAST_FIVE).bit_count()
        if tag in self.tags:
            return lately <= 2
        return lately >= 2 or self._history[tag].bit_count() >= SEEN_TO_STAY

    def _is_news(self) -> bool:
        if self._waited is None:
            return False
        self._waited += 1
        if not self.settled and self._waited <= LONGEST_WAIT_POLLS:
            return False
        self._waited = None
        return True
