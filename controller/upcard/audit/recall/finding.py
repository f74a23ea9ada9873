"""Reads the rounds of a list: all of them from the oldest, or the last few from the end."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Generic, TypeVar

from upcard.audit.output.terminal import Advance
from upcard.audit.recall.listing import Selection
from upcard.audit.sources.history import History
from upcard.audit.sources.skim import seated_from
from upcard.audit.sources.summaries import Summary, reach, summaries
from upcard.round.events.play import Locked

T = TypeVar("T")
# Given the records that are about to be read, what makes the lines of each of their rounds.
Teller = Callable[[History, range], Callable[[Summary], Iterable[T]]]

# Records in one step back from the end. Steps double from the first size up to the second.
_FIRST_STEP, _LONGEST_STEP = 512, 2**17


@dataclass(frozen=True)
class Finder(Generic[T]):
    """Lines come oldest first, with the tables interleaved. `seated` ones know their sessions."""

    wanted: Selection
    teller: Teller[T]
    advance: Advance
    seated: bool = False

    def every(self, histories: Sequence[History]) -> Iterator[T]:
        return _interleaved(self._lines(each, *self._bounds(each)) for each in histories)

    def last(self, histories: Sequence[History], count: int) -> Iterable[T]:
        tails = [self._tail(each, count, alone=len(histories) == 1) for each in histories]
        return deque(_interleaved(tails), count)

    def _bounds(self, history: History) -> tuple[range, range]:
        """The records to read, and those among which a round's lock must be."""
        period = self.wanted.period
        return reach(history, period), period.records_of(history.timeline)

    def _lines(self, history: History, seqs: range, locks: range) -> Iterator[tuple[int, T]]:
        if not seqs:
            return
        if self.seated:
            seqs = range(seated_from(history, seqs.start), seqs.stop)
        tell = self.teller(history, seqs)
        for summary in summaries(history, seqs, self.advance):
            if summary.locked_seq in locks and self.wanted.takes(summary):
                yield from ((summary.locked_ms, line) for line in tell(summary))

    def _tail(self, history: History, count: int, *, alone: bool) -> list[tuple[int, T]]:
        """A table's lines keep their order, so each waits for the latest time before it.

        Beside other tables, it therefore reads on for as long as the clock once showed more.
        """
        tail: list[tuple[int, T]] = []
        for seqs, locks in _steps_back(history, *self._bounds(history)):
            tail[:0] = self._lines(history, seqs, locks)
            if (extra := len(tail) - count) >= 0:
                latest_ms = max(at_ms for at_ms, _ in tail[: extra + 1])
                tail[: extra + 1] = [(latest_ms, tail[extra][1])]
                if alone or all(ms <= latest_ms for ms in _some_times(history, locks.start - 1)):
                    break
        return tail


def _interleaved(tables: Iterable[Iterable[tuple[int, T]]]) -> Iterator[T]:
    return (line for _, line in heapq.merge(*tables, key=itemgetter(0)))


def _steps_back(history: History, seqs: range, locks: range) -> Iterator[tuple[range, range]]:
    """The same two ranges, in parts from the last.

    A part is read from before the round that precedes it, since what is raised as that one closes
    goes with the next, and comes before any checkpoint.
    """
    stop, step = locks.stop, _FIRST_STEP
    while (before := history.last_of(Locked.kind, up_to=stop - step)) and before.seq in locks:
        first = before.seq + 1
        yield range(history.replay_from(before.seq), stop), range(first, stop)
        stop, step = first, min(2 * step, _LONGEST_STEP)
    yield range(seqs.start, min(stop, seqs.stop)), range(locks.start, stop)


def _some_times(history: History, seq: int) -> Iterator[int]:
    """Of this record and those before it, ever further apart."""
    back = 0
    while back < seq:
        yield from (at_ms for _, at_ms in history.times_of(seq - back, seq - back))
        back += back // 8 + 1
