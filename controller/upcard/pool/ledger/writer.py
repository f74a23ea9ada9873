"""The one writer of a pool's ledger."""

import sqlite3
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from upcard.journal.database import Database
from upcard.pool.book.book import Book, Past, first_entry
from upcard.pool.book.entries import Entry, Opened, PoolAlarm
from upcard.pool.book.state import PoolState
from upcard.pool.ledger.store import GENESIS, LEDGER, Store, insert, rows_after
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreRefused, StoreUnavailable
from upcard.records.store import LAST

# Bounds the check at opening, beside the entries that it replays. `upcard verify` reads the rest.
CHECKED_AT_OPEN = 2000


class Ledger:
    def __init__(self, database: Database) -> None:
        self.path = database.path
        self._database = database
        self._store = Store(database.connection, database.path)
        self._head = self._store.head()

    @classmethod
    def open(cls, settings: PoolSettings, now_ms: int, *, durable: bool = True) -> Self:
        """Creates a missing ledger at the seed. `durable=False` skips fsync, for simulations."""
        path = settings.ledger_path

        def initialise(connection: sqlite3.Connection) -> None:
            opened = Opened(
                pool=settings.id,
                currency=settings.currency,
                simulated=settings.simulated,
                terms=settings.terms,
            )
            insert(connection, rows_after(GENESIS, [first_entry(opened, now_ms)]))

        def inspect(connection: sqlite3.Connection) -> None:
            store = Store(connection, path)
            state = store.state(store.head()[0])
            _check_identity(state.opened, settings)
            deque(store.between(state.seq - CHECKED_AT_OPEN, LAST), maxlen=0)

        return cls(
            Database.open(path, LEDGER, initialise=initialise, inspect=inspect, durable=durable)
        )

    def state(self) -> PoolState:
        return self._store.state(self._head[0])

    @property
    def past(self) -> Past:
        return self._store

    def append(self, entries: Sequence[Entry]) -> None:
        """Blocks until all are on the disk. After StoreUnavailable, try the same ones again."""
        if not entries or entries[-1].seq == self._head[0]:
            return
        rows = rows_after(self._head, entries)
        head = (entries[-1].seq, rows[-1][-1])
        with self._database.transaction() as connection:
            # A commit that was reported as failed may have landed after all.
            if (stored := self._store.head()) != head:
                if stored != self._head:
                    raise StoreUnavailable(
                        f"{self.path}: another program changed the ledger while it was in use. "
                        "Stop the pool, and run `upcard verify`."
                    )
                insert(connection, rows)
        self._head = head

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def record_alarm(path: Path, alarm: PoolAlarm, now_ms: int) -> None:
    """For a ledger that no pool has open."""
    with Ledger(Database.open(path, LEDGER)) as ledger:
        book = Book(ledger.state(), ledger.past)
        book.note("", alarm, now_ms)
        ledger.append(book.unwritten)


def _check_identity(opened: Opened, settings: PoolSettings) -> None:
    if opened.pool != settings.id:
        cause = f"this is the ledger of {opened.pool!r}, not of {settings.id!r}"
    elif opened.simulated != settings.simulated:
        cause = f"this ledger is {'simulated' if opened.simulated else 'live'}, and always will be"
    elif opened.currency != settings.currency:
        cause = f"this ledger is in {opened.currency}, not {settings.currency}"
    else:
        return
    raise StoreRefused(
        f"{settings.ledger_path}: {cause}. Correct [pool] in {settings.path}, or give a new pool "
        "its own id and ledger."
    )
