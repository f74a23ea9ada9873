"""Dropping a file's oldest records, beside its writer. Each call is one short transaction."""

import contextlib
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Self

from upcard.records.errors import StoreRefused
from upcard.records.sqlite import database
from upcard.records.sqlite.database import explained
from upcard.records.sqlite.formats import Format
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import Columns

# Bounds its wait for a gap between a busy writer's commits. It holds no lock meanwhile.
_PATIENCE_MS = 60_000


class SqliteCutter(SqliteStore):
    """Only one at a time has a file. It cannot append."""

    @classmethod
    def beside_the_writer(cls, path: Path, form: Format) -> Self:
        database.open_read_only(path, form).close()
        with explained(path, form), contextlib.ExitStack() as undo:
            lock = undo.enter_context(database.sole_cutter(path, form))
            connection = undo.enter_context(contextlib.closing(database.writable(path, form, True)))
            # A power cut may undo its last commits, which only brings records back.
            connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0;"
                f"PRAGMA busy_timeout = {_PATIENCE_MS}"
            )
            cutter = cls(path, form, connection, lock, watched=False)
            undo.pop_all()
            return cutter

    def drop_through(self, seq: int, heading: Columns) -> None:
        table, name = self._form.table, self._form.name
        with self._changing(table, name):
            self._connection.execute(f"DELETE FROM {table} WHERE seq <= ?", (seq,))
            if heading:
                self._connection.execute(f"DELETE FROM {name}")
                self._write_heading(heading)

    def keep(self, records: Sequence[Columns], instead_of: Collection[int]) -> None:
        with self._changing("kept"):
            self._keep(records, instead_of)

    def has_older_writer(self) -> bool:
        with explained(self.path, self._form):
            return database.has_older_writer(self.path)

    def shrink(self) -> None:
        """Only with no writer, which would wait for all of it. Else new records use the space."""
        with (
            contextlib.suppress(StoreRefused, OSError, sqlite3.Error),
            database.sole_writer(self.path, self._form),
        ):
            self._connection.execute("VACUUM")

    @contextlib.contextmanager
    def _changing(self, *tables: str) -> Iterator[None]:
        """One transaction, so no other connection ever sees the file without its triggers."""
        with self._transaction() as execute:
            query = "SELECT name, sql FROM sqlite_master WHERE name = ? || '_no_delete'"
            triggers = [each for table in tables for each in execute(query, (table,)).fetchall()]
            for trigger, _ in triggers:
                execute(f"DROP TRIGGER {trigger}")
            yield
            for _, sql in triggers:
                execute(sql)
        self._checkpoint()

    def _checkpoint(self) -> None:
        """So that the writer never has this work to do, and the log stays short.

        It is done under the write lock, because SQLite before 3.51.3 can lose a commit that
        is made just as another connection begins a checkpoint.
        """
        with (
            self._transaction(),
            contextlib.closing(sqlite3.connect(self.path, timeout=database.BUSY_S)) as other,
        ):
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
