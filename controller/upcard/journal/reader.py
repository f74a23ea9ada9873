"""Reading a journal, an archive or a backup. Safe while the table runs."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from upcard.journal import chain
from upcard.journal.database import open_read_only
from upcard.journal.records import Record
from upcard.journal.store import JOURNAL, Store
from upcard.records.store import FIRST, LAST, Head


class JournalReader:
    """Records hold hidden cards. What may be shown of an open round is for the caller to judge."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection = open_read_only(path, JOURNAL)
        try:
            self._store = Store(self._connection, path)
        except BaseException:
            self.close()
            raise
        self.table = self._store.identity.table
        self.id = self._store.identity.id
        # What the first record follows. Its number is 0 unless older records were archived.
        self.base = self._store.identity.base

    @property
    def head(self) -> Head:
        return self._store.head()

    def head_at(self, seq: int) -> Head | None:
        return self._store.head_at(seq)

    def anchor_at(self, seq: int) -> str | None:
        """What the table told its pool at this record; None if this file does not reach it."""
        head = self._store.head_at(seq)
        return chain.salted(self._store.identity.salt, head) if head else None

    def records(
        self, first: int = FIRST, last: int = LAST, *, kinds: Iterable[str] = ()
    ) -> Iterator[Record]:
        """By record number, both ends included, and unchecked."""
        return self._store.between(first, min(last, self.head[0]), tuple(kinds))

    def round(self, number: int) -> list[Record]:
        later = self.records(self._store.start_of(number))
        return list(itertools.takewhile(lambda record: record.round == number, later))

    def start_of(self, round: int) -> int:
        """The number of the first record of this round or a later one, or one past the end."""
        return self._store.start_of(round)

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """The numbers of the first and last records made from `start_ms` up to `end_ms`."""
        return self._store.span(start_ms, end_ms)

    def last_of(self, kind: str, *, up_to: int = LAST) -> Record | None:
        return self._store.last_of(kind, last=up_to)

    def checked(self, first: int | None = None) -> Iterator[Record]:
        """Every record, or those from `first`. Raises ChainBroken at the first bad one."""
        return self._store.checked_from(first)

    def verify(self) -> int:
        """Check this file's whole chain, and count its records. Raises ChainBroken."""
        return sum(1 for _ in self.checked())

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
