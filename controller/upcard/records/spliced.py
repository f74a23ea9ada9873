"""A live store and its archives as one store, even while records pass from one to the other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from upcard.records.store import FIRST, Columns, Head, Match, Store


class Spliced(ABC):
    """Records from `start` are read from the `live` store, which only ever loses its oldest.

    A record is in an archive before it leaves. So a read that may have missed some asks afterwards
    whether any have left, and no reader holds a lock.
    """

    def __init__(self, live: Store) -> None:
        self.path, self.live, self.start = live.path, live, FIRST

    @abstractmethod
    def follow(self) -> bool:
        """Move `start` past all that has left, and say whether it moved."""

    @abstractmethod
    def _read_older(
        self, first: int, last: int, match: Match, limit: int, *, back: bool
    ) -> list[Columns]: ...

    @abstractmethod
    def _older_hash(self, seq: int) -> bytes | None: ...

    def heading(self) -> Columns | None:
        return self.live.heading()

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        return self.live.append(after, records)

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        while True:
            low, high = max(first, self.start), min(last, self.start - 1)
            found = []
            if first <= high and not back:
                found = self._read_older(first, high, match, limit, back=False)
            if low <= last and len(found) < limit:
                live = self.live.read(low, last, match, limit - len(found), back=back)
                whole = len(live) == limit if back else bool(live) and live[0][0] == low
                if not whole and self.follow():
                    continue
                found += live
            if first <= high and back and len(found) < limit:
                found += self._read_older(first, high, match, limit - len(found), back=True)
            return found

    def hash_at(self, seq: int) -> bytes | None:
        while seq >= self.start:
            if (found := self.live.hash_at(seq)) or not self.follow():
                return found
        return self._older_hash(seq)

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """Among the records that are still in the live store."""
        return self.live.span(start_ms, end_ms)

    def close(self) -> None:
        self.live.close()
