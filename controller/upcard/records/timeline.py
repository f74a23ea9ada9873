"""The time under which each record is filed, whatever its writer's clock said.

A period is one unbroken run of a log's records, so periods always join up. To that end the filed
time never goes back. The *mark* is the latest time that is believed, and a clock that reads

- at or past the mark is believed, and moves it;
- up to a day short of the mark is believed as the mark;
- further short is adrift: its records wait, and are filed with the next that is believed.

A leap of over a day looks just like a stay in the store room, so it is believed, until the clock
comes back to where it would have been without it. Then what followed the leap was adrift too.
So after a real break of over a day, a clock that is set back into its first half moves the play
since then there. A log's first clock gives way to an earlier one that runs for over a day and
outlasts it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

DAY_MS = 86_400_000
# A clock is named once it is out by more than this.
TOLERANCE_MS = 60_000
# No log is older than 2020, and a PC with no battery boots in 1970, 2000 or 2012.
_OLDEST_MS = 1_577_836_800_000
# How far short of the right time a clock may come back, and still undo its leap.
_SLACK_MS = 3_600_000
# A leap within a leap is taken for time that really passed, up to this long.
_CLOSURE_MS = 7 * DAY_MS
# Records between two looks at a log's times, where nothing calls for a closer one.
_STRIDE = 1024

# The number and the time of each record from the first to the last, both included.
Times = Callable[[int, int], Iterable[tuple[int, int]]]


@dataclass(slots=True)
class _Run:
    """Times with no leap between them."""

    first_ms: int
    last_ms: int

    @property
    def length_ms(self) -> int:
        return self.last_ms - self.first_ms


class Watermark:
    """Follows one log's times, in the order of its records."""

    def __init__(self, times: Iterable[int] = (), oldest_ms: int = _OLDEST_MS) -> None:
        self._oldest_ms = oldest_ms
        self._runs: list[_Run] = []
        self._adrift: _Run | None = None
        for at_ms in times:
            self.note(at_ms)

    def note(self, at_ms: int) -> int | None:
        """The mark after a record of this time, or None if the record is adrift."""
        if at_ms < self._oldest_ms:
            return None
        kept = self._runs_kept(at_ms)
        if kept is None:
            if self._adrift is None or abs(at_ms - self._adrift.last_ms) > DAY_MS:
                self._adrift = _Run(at_ms, at_ms)
            self._adrift.last_ms = at_ms
            return None
        runs, self._adrift = self._runs, None
        del runs[kept:]
        if not runs or at_ms > runs[-1].last_ms + DAY_MS:
            runs.append(_Run(at_ms, at_ms))
        runs[-1].last_ms = max(runs[-1].last_ms, at_ms)
        return runs[-1].last_ms

    def behind_ms(self, now_ms: int) -> int:
        """How far a clock is short of the last time that is believed, or 0 if tolerably near."""
        runs = self._runs[: self._runs_kept(now_ms)]
        short_ms = runs[-1].last_ms - now_ms if runs else 0
        return short_ms if short_ms > TOLERANCE_MS else 0

    def _runs_kept(self, at_ms: int) -> int | None:
        """How many runs are still believed if this time is; or None if it cannot be."""
        runs, since_ms = self._runs, 0
        if not runs or at_ms >= runs[-1].last_ms - DAY_MS:
            return len(runs)
        for place in reversed(range(len(runs))):
            if at_ms >= runs[place].first_ms:
                return None
            since_ms += runs[place].length_ms
            if place:
                due_ms = runs[place - 1].last_ms + since_ms
                if -_SLACK_MS <= at_ms - due_ms < runs[-1].last_ms - at_ms:
                    return place
                since_ms += min(runs[place].first_ms - runs[place - 1].last_ms, _CLOSURE_MS)
        # Nothing came before the log's first clock, so it gives way only to one that outlasts it.
        rival = self._adrift
        if rival and abs(at_ms - rival.last_ms) <= DAY_MS:
            return 0 if rival.length_ms > max(since_ms, DAY_MS) else None
        return None


class Timeline:
    """Of the records numbered `seqs`. Their times are read unchecked."""

    def __init__(self, times: Times, seqs: range) -> None:
        self._times, self._seqs = times, seqs
        self._time_of = cache(lambda seq: next((at_ms for _, at_ms in times(seq, seq)), None))
        self._first_from = cache(self._find_first_from)

    def span(self, start_ms: int | None, end_ms: int | None) -> range:
        """The records that are filed from `start_ms` up to `end_ms`. None leaves that end open."""
        return range(
            self._seqs.start if start_ms is None else self._first_from(start_ms),
            self._seqs.stop if end_ms is None else self._first_from(end_ms),
        )

    def filed_ms(self, seq: int) -> int:
        marks = self._marks(self._time_of(seq) or 0, seq)
        return min((mark_ms for at, mark_ms in marks if at >= seq), default=0)

    def adrift_after_ms(self) -> int | None:
        """The last time that is believed, if the latest records are adrift."""
        marks = list(self._believed(0, self._seqs.stop - 1, _OLDEST_MS))
        return marks[-1][1] if marks and marks[-1][0] < self._seqs[-1] else None

    def _find_first_from(self, at_ms: int) -> int:
        earlier = (seq + 1 for seq, mark_ms in self._marks(at_ms, 0) if mark_ms < at_ms)
        return max(earlier, default=self._seqs.start)

    def _marks(self, near_ms: int, near_seq: int) -> Iterator[tuple[int, int]]:
        """Records that are still adrift at the end go under the next day, which is not closed."""
        # A log whose clock has never been set has only that clock to go by.
        for oldest_ms in (_OLDEST_MS, -(2**63)):
            last = None
            for last in self._believed(near_ms, near_seq, oldest_ms):
                yield last
            if last:
                yield self._seqs[-1], last[1] + (DAY_MS if last[0] < self._seqs[-1] else 0)
                return

    def _believed(self, near_ms: int, near_seq: int, oldest_ms: int) -> Iterator[tuple[int, int]]:
        """Records that are believed, each with the mark. All are read that bear on what is near.

        A stride whose ends are believed and hours apart is filed between them, whatever it holds.
        """
        mark, mark_ms = Watermark(oldest_ms=oldest_ms), None

        def looks(first: int, last: int) -> Iterator[tuple[int, int]]:
            end_ms = self._time_of(last)
            if (
                mark_ms is None
                or end_ms is None
                or end_ms < mark_ms
                or mark_ms <= near_ms <= end_ms + DAY_MS
                or first <= near_seq <= last
            ):
                yield from self._times(first, last)
            elif end_ms - mark_ms <= DAY_MS // 2 or first == last:
                yield last, end_ms
            else:
                # A table that is closed by day has such a stride for each day of its history.
                middle = (first + last) // 2
                yield from looks(first, middle)
                yield from looks(middle + 1, last)

        for first in range(self._seqs.start // _STRIDE * _STRIDE, self._seqs.stop, _STRIDE):
            last = min(first + _STRIDE, self._seqs.stop) - 1
            for seq, at_ms in looks(max(first, self._seqs.start), last):
                if (mark_ms := mark.note(at_ms)) is not None:
                    yield seq, mark_ms
