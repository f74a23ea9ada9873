"""The one writer of a table's journal."""

import secrets
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self

from upcard.journal import chain
from upcard.journal.database import Database
from upcard.journal.records import CHECKPOINT, NewRecord, Record
from upcard.journal.store import INSERT, JOURNAL, Identity, Store
from upcard.records.errors import StoreRefused, StoreUnavailable
from upcard.records.store import Head

# Bounds the check at opening, where no checkpoint is nearer. `upcard verify` reads the rest.
MAX_CHECKED_AT_OPEN = 20_000


class Journal:
    def __init__(self, database: Database) -> None:
        self.path = database.path
        self._database = database
        self._store = Store(database.connection, database.path)
        self.id = self._store.identity.id
        self.table = self._store.identity.table
        self._head = self._store.head()
        self._round = last.round if (last := self._store.last()) else 0

    @classmethod
    def open(
        cls,
        path: Path,
        table: str,
        *,
        durable: bool = True,
        entropy: Callable[[int], bytes] = secrets.token_bytes,
    ) -> Self:
        """Creates a missing journal. A simulation may skip the fsync, and seed the id and salt."""

        def initialise(connection: sqlite3.Connection) -> None:
            id = entropy(8).hex()
            Identity(id, table, entropy(32), chain.genesis(table, id)).write(connection)

        def inspect(connection: sqlite3.Connection) -> None:
            _inspect(Store(connection, path), table)

        return cls(
            Database.open(path, JOURNAL, initialise=initialise, inspect=inspect, durable=durable)
        )

    @property
    def head(self) -> Head:
        return self._head

    def anchor(self) -> tuple[int, str]:
        head = self._head
        return head[0], chain.salted(self._store.identity.salt, head)

    def append(self, entries: Sequence[NewRecord]) -> None:
        """Blocks until all are on the disk. After StoreUnavailable, try the same ones again."""
        if not entries:
            return
        rows = []
        (seq, digest), round = self._head, self._round
        for entry in entries:
            if entry.round < round:
                raise ValueError(f"a record of round {entry.round} cannot follow round {round}")
            seq, round = seq + 1, entry.round
            digest = chain.link(digest, seq, entry)
            rows.append((seq, entry.at_ms, round, entry.kind, entry.body, digest))
        with self._database.transaction() as connection:
            found = connection.execute("SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1")
            stored = found.fetchone() or self._store.identity.base
            if stored == self._head:
                connection.executemany(INSERT, rows)
            # A commit that was reported as failed may have landed after all.
            elif stored != (seq, digest):
                raise StoreUnavailable(
                    f"{self.path}: another program changed the journal while it was in use. "
                    "Stop the table, and run `upcard verify`."
                )
        self._head, self._round = (seq, digest), round

    def since_last(self, kind: str, skip: int = 0) -> Iterator[Record]:
        """From the last record of this kind but `skip`, or from the start. Raises ChainBroken."""
        last = self._store.last_of(kind, skip=skip)
        return self._store.checked_from(last.seq if last else None)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _inspect(store: Store, table: str) -> None:
    """Check all that a restart will read, from the last checkpoint but one, before any write."""
    if store.identity.table != table:
        raise StoreRefused(
            f"{store.path}: this is the journal of {store.identity.table!r}, not of {table!r}. "
            "Correct the table's id or its data_dir."
        )
    first = max(store.head()[0] - MAX_CHECKED_AT_OPEN, store.identity.base[0]) + 1
    checkpoint = store.last_of(CHECKPOINT, first, skip=1)
    deque(store.checked_from(checkpoint.seq if checkpoint else first), maxlen=0)
