"""A log in one SQLite file."""

import contextlib
import itertools
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Self

from upcard.records.errors import StoreUnavailable
from upcard.records.sqlite import database
from upcard.records.sqlite.database import explain, explained
from upcard.records.sqlite.formats import Format
from upcard.records.sqlite.wal import WatchedLog
from upcard.records.store import Columns, Head, Match, Store

# Keeps a statement within SQLite's limit on values.
_RECORDS_PER_INSERT = 200
# A new file reaches the disk in parts, since one long flush holds up every commit to that disk.
_RECORDS_PER_FLUSH = 2000


class SqliteStore:
    """For any one thread at a time. Only a writer has the `lock`."""

    def __init__(
        self,
        path: Path,
        form: Format,
        connection: sqlite3.Connection,
        lock: BinaryIO | contextlib.ExitStack | None = None,
        *,
        watched: bool = True,
    ) -> None:
        self.path = path
        self._form, self._connection, self._lock = form, connection, lock
        self._inode = path.stat().st_ino if lock else None
        self._wal = WatchedLog(path, connection) if lock and watched else None
        columns, hashed = form.recipe.columns, ("body", *form.as_text)
        self._columns = ", ".join(f"CAST({c} AS BLOB)" if c in hashed else c for c in columns)
        self._marks = {c: "CAST(? AS TEXT)" if c in form.as_text else "?" for c in columns}
        self._record_marks = f"({', '.join(self._marks.values())})"

    @classmethod
    def to_read(cls, path: Path, form: Format) -> Self:
        """Safe beside the writer. Raises a UserError for a missing, damaged or newer file."""
        return cls(path, form, database.open_read_only(path, form))

    @classmethod
    def to_write(
        cls,
        path: Path,
        form: Format,
        *,
        begin: Callable[[], tuple[Columns, Iterable[Columns]]] = lambda: ((), ()),
        inspect: Callable[[Store], object] = lambda _: None,
        durable: bool = True,
        declared: bool = False,
    ) -> Self:
        """The file's one writer. `begin` gives a missing file its heading and first records.

        `inspect` reads the file before anything can write to it, and may raise StoreRefused.
        A `declared` writer lets a ledger be archived beside it.
        """
        with explained(path, form), contextlib.ExitStack() as undo:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = undo.enter_context(contextlib.ExitStack())
            lock.enter_context(database.sole_writer(path, form))
            if declared:
                lock.enter_context(database.declare_release(path))
            if not path.exists():
                database.refuse_orphaned_log(path, form)
                cls.create(path, form, *begin(), durable=durable)
            still = not database.has_log(path)
            with contextlib.closing(database.read_only(path, form, still=still)) as reader:
                inspect(cls(path, form, reader))
            connection = undo.enter_context(
                contextlib.closing(database.writable(path, form, durable))
            )
            store = cls(path, form, connection, lock)
            undo.pop_all()
            return store

    @classmethod
    def create(
        cls,
        path: Path,
        form: Format,
        heading: Columns,
        records: Iterable[Columns],
        durable: bool,
        kept: Sequence[Columns] = (),
    ) -> None:
        """The file appears whole, or not at all."""
        with explained(path, form):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with database.building(path, form, durable=durable) as connection:
                draft = cls(path, form, connection)
                draft._write_heading(heading)
                if kept:
                    draft._keep(kept, ())
                rest = iter(records)
                while some := list(itertools.islice(rest, _RECORDS_PER_FLUSH)):
                    draft._insert(some)
                    if durable and len(some) == _RECORDS_PER_FLUSH:
                        connection.executescript("PRAGMA synchronous = FULL; BEGIN")

    def heading(self) -> Columns | None:
        if not (columns := ", ".join(self._form.heading)):
            return ()
        rows = self._query(f"SELECT {columns} FROM {self._form.name} LIMIT 2")
        return rows[0] if len(rows) == 1 else None

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        with self._transaction() as execute:
            query = f"SELECT seq, hash FROM {self._form.table} ORDER BY seq DESC LIMIT 1"
            found: Head | None = execute(query).fetchone()
            if found == after:
                self._insert(records)
        return found

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        query = f"SELECT {self._columns} FROM {self._form.table} WHERE seq BETWEEN ? AND ?"
        values: list[object] = [first, last]
        for column, wanted in match.items():
            mark = self._marks[column]
            if wanted is True:
                # Spelled as in the partial index, or SQLite would not use it.
                query += f" AND {column}"
            elif wanted is ...:
                query += f" AND {column} IS NOT NULL"
            else:
                query += f" AND {column} IN ({', '.join([mark] * len(wanted))})"
                values += wanted
        return self._query(f"{query} ORDER BY seq {'DESC' if back else ''} LIMIT {limit}", *values)

    def hash_at(self, seq: int) -> bytes | None:
        rows = self._query(f"SELECT hash FROM {self._form.table} WHERE seq = ?", seq)
        return rows[0][0] if rows and isinstance(rows[0][0], bytes) else None

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        query = f"SELECT min(seq), max(seq) FROM {self._form.table} WHERE at_ms >= ? AND at_ms < ?"
        [(first, last)] = self._query(query, start_ms, end_ms)
        return None if first is None else (first, last)

    def kept(self) -> Store | None:
        form = self._form.kept
        if form is None or self._query("PRAGMA user_version")[0][0] < form.version:
            return None
        return SqliteStore(self.path, form, self._connection)

    def close(self) -> None:
        self._connection.close()
        if self._lock:
            self._lock.close()

    def _query(self, query: str, *values: object) -> list[Columns]:
        with explained(self.path, self._form):
            return self._connection.execute(query, values).fetchall()

    def _write_heading(self, heading: Columns) -> None:
        if marks := ", ".join("?" * len(heading)):
            self._connection.execute(f"INSERT INTO {self._form.name} VALUES ({marks})", heading)

    def _keep(self, records: Sequence[Columns], instead_of: Collection[int]) -> None:
        if (form := self._form.kept) is None:
            raise TypeError(f"a {self._form.name} keeps no archived record")
        if not self.kept():
            # Not as a script, which would commit first.
            for statement in (
                *form.schema.strip().split(";\n"),
                f"PRAGMA user_version = {form.version}",
            ):
                self._connection.execute(statement)
        delete = f"DELETE FROM {form.table} WHERE seq = ?"
        self._connection.executemany(delete, [(seq,) for seq in instead_of])
        marks = ", ".join("?" * len(form.recipe.columns))
        self._connection.executemany(f"INSERT INTO {form.table} VALUES ({marks})", records)

    def _insert(self, records: Iterable[Columns]) -> None:
        """Many to a statement: each call into SQLite has to win back the interpreter's lock."""
        into, rest = f"INSERT INTO {self._form.table} VALUES ", iter(records)
        while some := list(itertools.islice(rest, _RECORDS_PER_INSERT)):
            statement = into + ", ".join([self._record_marks] * len(some))
            self._connection.execute(statement, list(itertools.chain.from_iterable(some)))

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[Callable[..., sqlite3.Cursor]]:
        """All or nothing, with one fsync. Raises StoreUnavailable if the disk takes nothing."""
        try:
            self._check_in_place()
            self._connection.rollback()
            if self._wal:
                self._wal.require()
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection.execute
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.Error, OSError) as error:
            raise StoreUnavailable(str(explain(self.path, self._form, error))) from None

    def _check_in_place(self) -> None:
        """SQLite would go on committing to a deleted file."""
        try:
            if self.path.stat().st_ino == self._inode:
                return
        except (FileNotFoundError, NotADirectoryError):
            pass
        raise StoreUnavailable(
            f"{self.path}: the {self._form.name} was moved, replaced or deleted while in use. "
            "Move it back."
        )
