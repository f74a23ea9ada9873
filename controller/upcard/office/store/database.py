"""Opens the database, and gives out transactions. Only here do the two kinds differ."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Engine, QueuePool, create_engine, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from upcard.office.settings import OfficeSettings
from upcard.office.store.schema import FORMAT, formats, metadata
from upcard.records.errors import StoreRefused, StoreUnavailable
from upcard.records.postgres.address import Address

_PATIENCE_S = 30
# How a reader and a writer begin. A reader sees one moment, and writers take turns.
_BEGIN = {
    "sqlite": ("BEGIN", "BEGIN IMMEDIATE"),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
        f"SELECT pg_advisory_xact_lock({int.from_bytes(b'UpcO')})",
    ),
}
# Every large query wants a few rows in the order of an index. Left to its estimates, PostgreSQL
# gathers all of a journal or a mark first. JIT would take a forbidden step's price for a real one.
_IN_INDEX_ORDER = dict.fromkeys(
    ("enable_bitmapscan", "enable_hashjoin", "enable_mergejoin", "enable_sort", "jit"), "off"
)


class Database:
    """For any number of threads and processes. Its calls block, so a server makes them in threads.

    A fault of the disk or of the server is raised as `StoreUnavailable`.
    """

    def __init__(self, settings: OfficeSettings, *, create: bool = False) -> None:
        home = settings.store
        self.path = home.path if isinstance(home, Address) else home
        self._turn = threading.Lock()
        if isinstance(home, Address) and settings.sqlite_path.exists():
            raise StoreRefused(
                f"{settings.sqlite_path}: this office's records are here, but its settings name a "
                "database. Take `database` out, or move this file away to start afresh."
            )
        self._engine = _postgres(home) if isinstance(home, Address) else _sqlite(home, create)
        try:
            self._prepare(home, create)
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction(writes=False) as connection:
            yield connection

    @contextlib.contextmanager
    def looking(self) -> Iterator[Connection]:
        """For long reading of what never changes. A snapshot held so long would bloat a store."""
        with explained(self.path), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextlib.contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and durable once it ends. No other writer runs meanwhile."""
        # SQLite's own wait polls, and can starve a thread.
        with self._turn, self._transaction(writes=True) as connection:
            yield connection

    @contextlib.contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Connection]:
        with explained(self.path), self._engine.begin() as connection:
            connection.exec_driver_sql(_BEGIN[self._engine.dialect.name][writes])
            yield connection

    def _prepare(self, home: Address | Path, create: bool) -> None:
        with self.reading() as connection:
            tables = set(inspect(connection).get_table_names())
            found = connection.scalar(select(formats)) if formats.name in tables else None
        if found is None and not create:
            raise _absent(self.path)
        if found not in (None, FORMAT):
            raise StoreRefused(f"{self.path}: a newer release wrote it. Upgrade Upcard.")
        if not tables.issuperset(metadata.tables):
            with self.writing() as connection:
                if isinstance(home, Address) and not inspect(connection).has_schema(home.schema):
                    connection.exec_driver_sql(f'CREATE SCHEMA "{home.schema}"')
                metadata.create_all(connection)
                if connection.scalar(select(formats)) is None:
                    connection.execute(insert(formats), {"format": FORMAT})

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        # Only the first line, since a later one may quote a record.
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        raise StoreUnavailable(f"{path}: {cause}. Check the office's disk or database.") from None


def _absent(path: Path) -> StoreRefused:
    return StoreRefused(
        f"{path}: no office has kept records here. Check `data_dir` and `database`, or start it "
        "with `upcard office`."
    )


def _engine(url: str, connect: Any) -> Engine:
    return create_engine(
        url,
        creator=connect,
        poolclass=QueuePool,
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
    )


def _sqlite(path: Path, create: bool) -> Engine:
    try:
        if not path.exists():
            if not create:
                raise _absent(path)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        remedy = "Check data_dir, and run this as its owner."
        raise StoreRefused(f"{path}: {error.strerror}. {remedy}") from None

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            path, timeout=_PATIENCE_S, isolation_level=None, check_same_thread=False
        )
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        return connection

    return _engine("sqlite://", connect)


def _postgres(address: Address) -> Engine:
    address.need_driver()
    from upcard.records.postgres.session import connect

    settings = {"lock_timeout": _PATIENCE_S * 1000, **_IN_INDEX_ORDER}
    return _engine("postgresql+psycopg://", lambda: connect(address, settings, writes=True))
