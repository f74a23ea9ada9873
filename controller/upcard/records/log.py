"""A chain of records in a store. Each hash covers its own record and the hash before it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from upcard.records.errors import ChainBroken, StoreUnavailable
from upcard.records.recipes import Recipe
from upcard.records.store import FIRST, LAST, Columns, Head, Match, Store
from upcard.records.timeline import Watermark

R = TypeVar("R")

# Each batch is a read of its own, so that a slow reader never holds up the writer.
BATCH = 1000
# Many readers stop after a few records, so batches begin at this size and double.
_FIRST_BATCH = 16
# More than a start writes, so that a second one still sees the clock from before the first.
_LATEST = 32


@dataclass(frozen=True, slots=True)
class Log(Generic[R]):
    """`base` is what the first record follows: the genesis, or the end of an archive.

    `load` turns columns into what a reader is given. It raises if their types are wrong.
    """

    store: Store
    recipe: Recipe
    base: Head
    load: Callable[[Path, Columns], R]

    def append(self, after: Head, records: Iterable[Columns]) -> Head:
        """Hash and commit one record or more. After StoreUnavailable, try the same ones again."""
        hashed = list(self.recipe.hashed(after, records))
        head = hashed[-1][0], hashed[-1][-1]
        expected = None if after == self.base else after
        # A commit that was reported as failed may have landed after all.
        if self.store.append(expected, hashed) not in (expected, head):
            raise StoreUnavailable(
                f"{self.store.path}: another program changed the {self.recipe.name} while it was "
                f"in use. Stop the {self.recipe.writer}, and run `upcard verify`."
            )
        return head

    def head(self) -> Head:
        return self._last_head(FIRST, LAST) or self.base

    def head_at(self, seq: int) -> Head | None:
        return self.base if seq == self.base[0] else self._last_head(seq, seq)

    def find(self, first: int, last: int, match: Match, *, back: bool, skip: int = 0) -> R | None:
        """One record, unchecked. It costs only as much as lies between it and that end."""
        found = self.store.read(first, last, match, skip + 1, back=back)[skip:]
        return self.load(self.store.path, found[0]) if found else None

    def stored(self, first: int, last: int, match: Match) -> Iterator[Columns]:
        """Unchecked, as the store has them."""
        size = _FIRST_BATCH
        while first <= last and (batch := self.store.read(first, last, match, size, back=False)):
            # A damaged index can give an earlier record, and the reading would never end.
            if batch[-1][0] < first:
                raise ChainBroken(self.store.path, batch[-1][0], "does not belong in the chain")
            yield from batch
            first, size = batch[-1][0] + 1, min(2 * size, BATCH)

    def times(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Each record's number and time, unchecked."""
        stored = self.stored(first, last, {})
        return ((seq, at_ms) for seq, at_ms, *_ in stored if isinstance(at_ms, int))

    def watermark(self) -> Watermark:
        """As the latest records leave it, so that a start takes no longer as the log grows."""
        last = self.head()[0]
        return Watermark(at_ms for _, at_ms in self.times(last - _LATEST + 1, last))

    def walk(self, first: int | None = None, last: int | None = None) -> Iterator[R]:
        """Every record, by default up to the present head, each checked against the one before."""
        if first is None:
            # From before the base, so that a record slipped in there is met.
            first, after = FIRST, self.base
        elif head := self.head_at(first - 1):
            after = head
        else:
            raise ChainBroken(self.store.path, first - 1, "is missing")
        stored = self.stored(first, self.head()[0] if last is None else last, {})
        return self._checked(after, stored, gaps=False)

    def pick(self, first: int, last: int, match: Match) -> Iterator[R]:
        """The records that match, each checked against the hash that is stored before it."""
        return self._checked(self.base, self.stored(first, last, match), gaps=True)

    def last(self, first: int, match: Match, count: int) -> Iterator[R]:
        """The last few that `pick` would give, in one read."""
        found = self.store.read(first, LAST, match, count, back=True)
        return self._checked(self.base, reversed(found), gaps=True)

    def _checked(self, after: Head, stored: Iterable[Columns], *, gaps: bool) -> Iterator[R]:
        path, (reached, previous) = self.store.path, after
        for columns in stored:
            seq, record = columns[0], self.load(path, columns)
            if seq <= reached:
                raise ChainBroken(path, seq, "does not belong in the chain")
            if seq > reached + 1:
                if not gaps or (before := self.store.hash_at(seq - 1)) is None:
                    raise ChainBroken(path, seq - 1 if gaps else reached + 1, "is missing")
                previous = before
            if self.recipe.link(previous, columns) != columns[-1]:
                raise ChainBroken(path, seq, self.recipe.mismatch)
            reached, previous = seq, columns[-1]
            yield record

    def _last_head(self, first: int, last: int) -> Head | None:
        for columns in self.store.read(first, last, {}, 1, back=True):
            self.load(self.store.path, columns)
            return columns[0], columns[-1]
        return None
