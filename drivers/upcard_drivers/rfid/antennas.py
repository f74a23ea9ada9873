"""One antenna under one spot: when to poll it, and what its tags are worth."""

from collections.abc import Callable, Container, Set

from upcard_drivers.readings import Alarm, CardsRead, ChipsRead, Reading
from upcard_drivers.rfid.tag_filter import POLLS_TO_BE_SURE, TagFilter

# Polls closer together than this share their errors, as when a hand passes over the spot.
CLOSEST_POLLS_MS = 40
FAILURES_TO_LOSE = 5
# On a reader that cannot keep up, a still antenna gives way to one in doubt for at most this long.
LONGEST_YIELD_MS = 1000

Value = int | frozenset[str] | None


def reads_cards(spot: str) -> bool:
    return spot.endswith(".cards")


class Antenna:
    """`worth` gives None if a tag is not in the map."""

    def __init__(
        self,
        spot: str,
        number: int,
        worth: Callable[[frozenset[str]], Value],
        *,
        cards: bool,
        ignored: Container[str] = (),
    ) -> None:
        self.spot = spot
        self.number = number
        self.filter = TagFilter(0)
        self._worth = worth
        self._cards = cards
        self._ignored = ignored
        self._polled_ms = 0
        self._failures = 0
        self._polls_owed = 0
        self._reported: Value = None
        self._has_reported = False
        self._unreported = False
        self._has_foreign_tag = False

    @property
    def surveyed(self) -> bool:
        """Polled enough since the last survey began, and either settled or known to be lost."""
        sure = self._polls_owed == 0 and self.filter.settled
        return sure or self._failures >= FAILURES_TO_LOSE

    def due_ms(self, poll_ms: int) -> int:
        return self._polled_ms + (CLOSEST_POLLS_MS if self._is_hurried() else poll_ms)

    def turn_ms(self, poll_ms: int) -> int:
        """Of the antennas that are due, the one with the earliest turn is polled."""
        return self.due_ms(poll_ms) + (0 if self._is_hurried() else LONGEST_YIELD_MS)

    def _is_hurried(self) -> bool:
        in_doubt = self.filter.wants_poll or self._polls_owed > 0
        return in_doubt and self._failures < FAILURES_TO_LOSE

    def begin_survey(self) -> None:
        self._polls_owed = POLLS_TO_BE_SURE

    def polled(self, seen: Set[str], started_ms: int, at_ms: int) -> list[Reading]:
        self._polled_ms = started_ms
        self._failures = 0
        self._polls_owed = max(0, self._polls_owed - 1)
        news = self.filter.add_poll({tag for tag in seen if tag not in self._ignored}, started_ms)
        if not news and not (self._unreported and self.filter.settled):
            return []
        self._unreported = False
        value = self._worth(self.filter.tags)
        readings = self._report(value, self.filter.since_ms, at_ms)
        # Even with no reading: the spot may have been unknown already, for another cause.
        if value is None and not self._has_foreign_tag:
            readings.append(Alarm("warning", f"A tag on {self.spot} is not in the map."))
        self._has_foreign_tag = value is None
        return readings

    def failed(self, started_ms: int, at_ms: int) -> list[Reading]:
        self._polled_ms = started_ms
        self._failures += 1
        if self._failures != FAILURES_TO_LOSE:
            return []
        text = f"Antenna {self.number}, on {self.spot}, cannot be read. Check its cable."
        return [*self.forget(at_ms), Alarm("warning", text)]

    def forget(self, at_ms: int) -> list[Reading]:
        """Nothing can be seen, so what comes next is learnt afresh."""
        self.filter = TagFilter(at_ms)
        return self._report(None, min(self._polled_ms or at_ms, at_ms), at_ms)

    def doubt(self, at_ms: int) -> list[Reading]:
        """A survey could wait no longer: the value is unknown until the tags settle."""
        self._unreported = True
        self._polls_owed = 0
        self.filter.since_ms = at_ms
        return self._report(None, at_ms, at_ms)

    def _report(self, value: Value, since_ms: int, at_ms: int) -> list[Reading]:
        if self._has_reported and value == self._reported:
            return []
        self._reported, self._has_reported = value, True
        if self._cards:
            cards = value if isinstance(value, frozenset) else None
            return [CardsRead(self.spot, cards, since_ms, at_ms)]
        return [ChipsRead(self.spot, value if isinstance(value, int) else None, since_ms, at_ms)]
