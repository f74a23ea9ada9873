"""Opening a SQLite file without harming it, and saying what is wrong when that fails."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from upcard.records.errors import StoreRefused, StoreUnavailable, damaged
from upcard.records.sqlite.formats import Format
from upcard_config.files import beside, new_file, take_lock

# Bounds how long a commit waits for some other program's lock before it reports failure.
BUSY_S = 2.0
LOG_KEPT_BYTES = 8 * 2**20
# An audit may have thousands of archives open, and each would otherwise keep 2 MB.
_ARCHIVE_CACHE_KIB = 128

_NO_ROOM = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN
_DISK_FAULTS = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space",
    sqlite3.SQLITE_READONLY: "the disk or file is read-only. Make it writable",
    sqlite3.SQLITE_IOERR: "the disk failed, or is full or read-only. Check the disk",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its owner, and that its disk is writable",
    sqlite3.SQLITE_BUSY: "another program has it locked. Close that program",
}


def open_read_only(path: Path, form: Format) -> sqlite3.Connection:
    with explained(path, form):
        if not path.is_file():
            raise StoreRefused(f"{path}: there is no such file. Name a {form.name}.")
        if not os.access(path, os.R_OK):
            raise StoreRefused(f"{path}: this user may not read it. Run this as its owner.")
        # On read-only media SQLite cannot make its index of the log, and nothing can write.
        sealed = not os.access(path.resolve().parent, os.W_OK) and not has_log(path)
        try:
            return read_only(path, form, still=sealed)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _NO_ROOM:
                raise
        # Nor can it on a full disk. It can keep one in memory, if the log's own file is there.
        return read_only(path, form, still=not has_log(path), index_in_memory=True)


def require_sound(connection: sqlite3.Connection, path: Path, form: Format) -> None:
    """The file's pages and indexes, which no hash covers."""
    try:
        sound = connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        sound = False
    if not sound:
        raise damaged(path, form.name, "SQLite's own check fails")


@contextlib.contextmanager
def building(path: Path, form: Format, *, durable: bool) -> Iterator[sqlite3.Connection]:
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


def sole_cutter(path: Path, form: Format) -> BinaryIO:
    try:
        return take_lock(beside(path.resolve(), ".archiving"))
    except BlockingIOError:
        raise StoreRefused(
            f"{path}: this {form.name} is being archived, restored or moved. Wait for that to end."
        ) from None


def declare_release(path: Path) -> BinaryIO:
    """A writer holds this beside its own lock, to show that it can read a ledger of format 2."""
    return take_lock(beside(path.resolve(), ".format-2"))


def has_older_writer(path: Path) -> bool:
    return _is_held(take_lock, path) and not _is_held(declare_release, path)


def _is_held(take: Callable[[Path], BinaryIO], path: Path) -> bool:
    try:
        take(path).close()
    except BlockingIOError:
        return True
    return False


@contextlib.contextmanager
def explained(path: Path, form: Format) -> Iterator[None]:
    """Turn SQLite's and the system's errors into ones that name the file and the remedy."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        raise explain(path, form, error) from None


def explain(path: Path, form: Format, error: Exception) -> StoreRefused | StoreUnavailable:
    if isinstance(error, OSError):
        return StoreUnavailable(
            f"{path}: {error.strerror}. Check the folder, its owner, and that its disk is "
            "writable and has space."
        )
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:
        # Python's own message would quote the text, which may hold a hidden card.
        return damaged(path, form.name, "it holds unreadable text")
    if fault := _DISK_FAULTS.get(code & 0xFF):
        return StoreUnavailable(f"{path}: {fault}.")
    return damaged(path, form.name, str(error))


def has_log(path: Path) -> bool:
    return beside(path.resolve(), "-wal").exists()


def refuse_orphaned_log(path: Path, form: Format) -> None:
    if has_log(path) and beside(path.resolve(), "-wal").stat().st_size:
        raise StoreRefused(
            f"{path}: the {form.name} is missing, but its latest commits are in {path.name}-wal. "
            "Put it back beside that file, or move that file to wherever it went."
        )


def read_only(
    path: Path, form: Format, *, still: bool, index_in_memory: bool = False
) -> sqlite3.Connection:
    # Asked before SQLite opens it: SQLite deletes the log of an empty file.
    if path.stat().st_size == 0:
        raise damaged(path, form.name, "it is empty")
    uri = path.resolve().as_uri() + ("?immutable=1" if still else "?mode=ro")
    if index_in_memory:
        # For a full disk. SQLite does not document this parameter, but its own tests use it.
        uri += "&readonly_shm=1"
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_S, isolation_level=None, check_same_thread=False
    )
    try:
        _check_format(connection, path, form)
        if ".archive" in path.suffixes:
            connection.execute(f"PRAGMA cache_size = -{_ARCHIVE_CACHE_KIB}")
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(connection: sqlite3.Connection, path: Path, form: Format) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != form.application_id:
        raise StoreRefused(f"{path}: this is not an Upcard {form.name}. Check the path.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > form.newest:
        raise StoreRefused(
            f"{path}: this {form.name} has format {version}, from a newer Upcard; this one reads "
            f"up to {form.newest}. Upgrade Upcard."
        )
    if version < 1:
        raise damaged(path, form.name, "it has no format version")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchone()


def writable(path: Path, form: Format, durable: bool) -> sqlite3.Connection:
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
            f"PRAGMA journal_size_limit = {LOG_KEPT_BYTES}; PRAGMA foreign_keys = ON;"
            f"PRAGMA cache_size = -{form.writers_cache_kib};"
        )
    except BaseException:
        connection.close()
        raise
    return connection
