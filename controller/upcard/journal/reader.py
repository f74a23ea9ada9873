"""Reading a journal, an archive or a backup. Safe while the table runs."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from upcard.journal.chain import journal_in, start_of
from upcard.journal.records import Record, load, of_kind
from upcard.records.sqlite.formats import JOURNAL_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import FIRST, LAST, Head, Store, StoreOwner


class JournalReader(StoreOwner):
    """Records hold hidden cards. What may be shown of an open round is for the caller to judge."""

    table: str
    id: str
    # What the first record follows. Its number is 0 unless older records were archived.
    base: Head

    def __init__(self, path: Path) -> None:
        self._open(SqliteStore.to_read(path, JOURNAL_FILE))

    def _open(self, store: Store) -> None:
        super().__init__(store)
        try:
            self.identity, self._log = journal_in(self._store)
        except BaseException:
            self.close()
            raise
        self.table, self.id, self.base = self.identity.table, self.identity.id, self._log.base

    @property
    def head(self) -> Head:
        return self._log.head()

    def head_at(self, seq: int) -> Head | None:
        return self._log.head_at(seq)

    def anchor_at(self, seq: int) -> str | None:
        """What the table told its pool at this record; None if this file does not reach it."""
        head = self.head_at(seq)
        return self.identity.salted(head) if head else None

    def records(
        self, first: int = FIRST, last: int = LAST, *, kinds: Iterable[str] = ()
    ) -> Iterator[Record]:
        """By record number, both ends included, and unchecked."""
        stored = self._log.stored(first, min(last, self.head[0]), of_kind(*kinds))
        return (load(self.path, columns) for columns in stored)

    def round(self, number: int) -> list[Record]:
        later = self.records(self.start_of(number))
        return list(itertools.takewhile(lambda record: record.round == number, later))

    def start_of(self, round: int) -> int:
        """The number of the first record of this round or a later one, or one past the end."""
        return start_of(self._log, round)

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """The numbers of the first and last records made from `start_ms` up to `end_ms`."""
        return self._store.span(start_ms, end_ms)

    def times_of(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Each record's number and time, both ends included, and unchecked."""
        return self._log.times(first, last)

    def last_of(self, kind: str, *, up_to: int = LAST) -> Record | None:
        return self._log.find(FIRST, up_to, of_kind(kind), back=True)

    def checked(self, first: int | None = None) -> Iterator[Record]:
        """Every record, or those from `first`. Raises ChainBroken at the first bad one."""
        return self._log.walk(first)

    def verify(self) -> int:
        """Check this file's whole chain, and count its records. Raises ChainBroken."""
        return sum(1 for _ in self.checked())
