"""What a log asks of the place where it is kept. A store neither makes hashes nor checks them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, Protocol, Self, runtime_checkable

# A place in a chain: a record's number and its hash.
Head = tuple[int, bytes]
# A record, in its recipe's order. One that was tampered with may come back holding anything.
Columns = tuple[Any, ...]
# For each named column, the values that it may hold; True, for a flag that must be set; or `...`,
# for a key that must be there.
Match = Mapping[str, Sequence[object] | Literal[True] | EllipsisType]

FIRST, LAST = -(2**63), 2**63 - 1


def base_of(heading: Columns | None) -> Head | None:
    """A journal's heading, and an archive's, ends with the head that its first record follows."""
    match heading:
        case *_, int(seq), bytes(digest):
            return seq, digest
    return None


class Store(Protocol):
    """`first` and `last` are both included. It may raise any error of `errors.py`.

    `path` names it in messages. Only for a file is it one that can be opened.
    """

    path: Path

    def heading(self) -> Columns | None:
        """What the store was told about its log when it was made, unless that is damaged."""

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        """Durably add all or none, and only if `after` is the last record. None means no record.

        Returns the head that it found there.
        """

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        """In order of number: from `first`, or `back` from `last`."""

    def hash_at(self, seq: int) -> bytes | None:
        """None if there is no such record, or what it holds is no hash."""

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """The lowest and highest numbers among the records made from `start_ms` up to `end_ms`."""

    def close(self) -> None: ...


@runtime_checkable
class Distant(Protocol):
    """A store for which each read is a trip over the network."""

    def read_ahead(
        self, columns: tuple[str, ...], keys: Collection[Columns], seqs: Collection[int]
    ) -> None:
        """Until the next append, reads by these unique keys, and these hashes, take no trip."""


@runtime_checkable
class Keeping(Protocol):
    """A store that can keep copies of some archived records."""

    def kept(self) -> Store | None:
        """Those copies, on the same connection. None until there is one."""


class Cutter(Store, Protocol):
    """Drops a log's oldest records while its writer goes on. Each call is all or nothing."""

    def drop_through(self, seq: int, heading: Columns) -> None:
        """`heading` replaces the store's own, if it has one."""

    def keep(self, records: Sequence[Columns], instead_of: Collection[int]) -> None:
        """From the first call on, a release that knows nothing of kept records is refused."""

    def has_older_writer(self) -> bool:
        """Whether such a release is writing it now."""

    def shrink(self) -> None:
        """Give space back to the disk, if that delays nobody."""


class StoreOwner:
    """A reader or a writer, whose store closes with it."""

    def __init__(self, store: Store) -> None:
        self.path = store.path
        self._store = store

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
