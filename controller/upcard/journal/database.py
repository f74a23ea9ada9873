"""Opening SQLite as both a table's journal and a pool's ledger need it."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from upcard.records.errors import StoreRefused, StoreUnavailable
from upcard_config.files import beside, new_file, take_lock

Visit = Callable[[sqlite3.Connection], object]

# Bounds how long a commit waits for some other program's lock before it reports failure.
BUSY_S = 2.0

_DISK_FAULTS = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space",
    sqlite3.SQLITE_READONLY: "the disk or file is read-only. Make it writable",
    sqlite3.SQLITE_IOERR: "the disk failed, or is full or read-only. Check the disk",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its owner, and that its disk is writable",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that program",
}


@dataclass(frozen=True, slots=True)
class Format:
    """`name` is the word in messages. The two numbers are kept in SQLite's own header."""

    name: str
    application_id: int
    version: int
    schema: str


def append_only(table: str) -> str:
    """Triggers for a schema. They stop an accident; only the chain shows a deliberate edit."""
    return "".join(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb.upper()} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;\n"
        for verb in ("update", "delete")
    )


class Database:
    """The one writer of a file, for any one thread at a time."""

    def __init__(self, path: Path, form: Format, connection: sqlite3.Connection, lock: BinaryIO):
        self.path = path
        self.connection = connection
        self._form = form
        self._lock = lock
        self._inode = path.stat().st_ino

    @classmethod
    def open(
        cls,
        path: Path,
        form: Format,
        *,
        initialise: Visit = lambda _: None,
        inspect: Visit = lambda _: None,
        durable: bool = True,
    ) -> Self:
        """`initialise` fills a new file before it appears.

        `inspect` reads the file before anything can write to it, and may raise StoreRefused.
        """
        with explained(path, form), contextlib.ExitStack() as undo:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = undo.enter_context(sole_writer(path, form))
            if not path.exists():
                _refuse_orphaned_log(path, form)
                with building(path, form, durable=durable) as draft:
                    initialise(draft)
            with contextlib.closing(_read_only(path, form, still=not _has_log(path))) as reader:
                inspect(reader)
            connection = undo.enter_context(contextlib.closing(_writable(path, durable)))
            database = cls(path, form, connection, lock)
            undo.pop_all()
            return database

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, with one fsync. Raises StoreUnavailable if the disk takes nothing."""
        try:
            self._check_in_place()
            self._roll_back()
            self.connection.execute("BEGIN IMMEDIATE")
            yield self.connection
            self.connection.execute("COMMIT")
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.Error, OSError) as error:
            raise StoreUnavailable(str(_explain(self.path, self._form, error))) from None
        finally:
            with contextlib.suppress(sqlite3.Error):
                self._roll_back()

    def close(self) -> None:
        self.connection.close()
        self._lock.close()

    def _roll_back(self) -> None:
        if self.connection.in_transaction:
            self.connection.execute("ROLLBACK")

    def _check_in_place(self) -> None:
        """SQLite would go on committing to a deleted file."""
        if not self.path.exists() or self.path.stat().st_ino != self._inode:
            raise StoreUnavailable(
                f"{self.path}: the {self._form.name} was moved, replaced or deleted while in use. "
                "Move it back."
            )


def open_read_only(path: Path, form: Format) -> sqlite3.Connection:
    """Safe beside the writer. Raises a UserError for a missing, damaged or newer file."""
    with explained(path, form):
        if not path.is_file():
            raise StoreRefused(f"{path}: there is no such file. Name a {form.name}.")
        if not os.access(path, os.R_OK):
            raise StoreRefused(f"{path}: this user may not read it. Run this as its owner.")
        # On read-only media SQLite cannot make its index of the log, and nothing can write.
        sealed = not os.access(path.resolve().parent, os.W_OK) and not _has_log(path)
        return _read_only(path, form, still=sealed)


@contextlib.contextmanager
def building(path: Path, form: Format, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
    """A new, empty database, which appears at `path` only if the block succeeds."""
    with (
        new_file(path, durable=durable) as draft,
        contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as connection,
    ):
        connection.executescript(
            "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
            f"PRAGMA application_id = {form.application_id};"
            f"PRAGMA user_version = {form.version}; {form.schema}"
        )
        connection.execute("BEGIN")
        yield connection
        connection.commit()


def sole_writer(path: Path, form: Format) -> BinaryIO:
    try:
        return take_lock(path)
    except BlockingIOError:
        raise StoreRefused(
            f"{path}: this {form.name} is in use by another process. Stop that one first."
        ) from None


@contextlib.contextmanager
def explained(path: Path, form: Format) -> Iterator[None]:
    """Turn SQLite's and the system's errors into ones that name the file and the remedy."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        raise _explain(path, form, error) from None


def damaged(path: Path, form: Format, cause: str) -> StoreRefused:
    return StoreRefused(
        f"{path}: this {form.name} is damaged ({cause}). Keep the file as evidence, and put a "
        "backup in its place with `upcard restore`."
    )


def _explain(path: Path, form: Format, error: Exception) -> StoreRefused | StoreUnavailable:
    if isinstance(error, OSError):
        return StoreUnavailable(
            f"{path}: {error.strerror}. Check the folder, its owner, and that its disk is "
            "writable and has space."
        )
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:
        # Python's own message would quote the text, which may hold a hidden card.
        return damaged(path, form, "it holds unreadable text")
    if fault := _DISK_FAULTS.get(code & 0xFF):
        return StoreUnavailable(f"{path}: {fault}.")
    return damaged(path, form, str(error))


def _has_log(path: Path) -> bool:
    return beside(path.resolve(), "-wal").exists()


def _refuse_orphaned_log(path: Path, form: Format) -> None:
    if _has_log(path) and beside(path.resolve(), "-wal").stat().st_size:
        raise StoreRefused(
            f"{path}: the {form.name} is missing, but its latest commits are in {path.name}-wal. "
            "Put it back beside that file, or move that file to wherever it went."
        )


def _read_only(path: Path, form: Format, *, still: bool) -> sqlite3.Connection:
    # Asked before SQLite opens it: SQLite deletes the log of an empty file.
    if path.stat().st_size == 0:
        raise damaged(path, form, "it is empty")
    uri = path.resolve().as_uri() + ("?immutable=1" if still else "?mode=ro")
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_S, isolation_level=None, check_same_thread=False
    )
    try:
        _check_format(connection, path, form)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(connection: sqlite3.Connection, path: Path, form: Format) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != form.application_id:
        raise StoreRefused(f"{path}: this is not an Upcard {form.name}. Check the path.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > form.version:
        raise StoreRefused(
            f"{path}: this {form.name} has format {version}, from a newer Upcard; this one reads "
            f"up to {form.version}. Upgrade Upcard."
        )
    if version < 1:
        raise damaged(path, form, "it has no format version")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchone()


def _writable(path: Path, durable: bool) -> sqlite3.Connection:
    for file in (beside(path.resolve(), suffix) for suffix in ("", "-wal", "-shm")):
        if file.exists() and file.stat().st_mode & 0o077:
            file.chmod(file.stat().st_mode & 0o700)
    if not os.access(path, os.W_OK):
        raise StoreUnavailable(f"{path}: {_DISK_FAULTS[sqlite3.SQLITE_READONLY]}.")
    connection = sqlite3.connect(
        path, timeout=BUSY_S, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(
            f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}; PRAGMA journal_mode = WAL;"
            # A long read lets the log grow; this gives the space back afterwards.
            f"PRAGMA journal_size_limit = {8 * 2**20}; PRAGMA foreign_keys = ON;"
        )
    except BaseException:
        connection.close()
        raise
    return connection
