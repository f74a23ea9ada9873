"""Carrying a ledger's records between SQLite and PostgreSQL. No hashed byte changes.

A move shuts the old copy before it opens the new one, so no crash can leave two that would start.
"""

import contextlib
import shutil
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from upcard.pool.ledger.home import (
    forget_witnesses,
    postgres,
    refuse_a_lost_move,
    require_witnessed,
    store_to_read,
)
from upcard.pool.ledger.kept import Kept
from upcard.pool.ledger.log import OpenLedger
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import check_identity
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.postgres.layouts import LEDGER_SCHEMA
from upcard.records.recipes import LEDGER
from upcard.records.sqlite import copies
from upcard.records.sqlite.copies import Contents, LogType
from upcard.records.sqlite.formats import LEDGER_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import Columns, Head, Store
from upcard_config.files import new_file, replacing

if TYPE_CHECKING:
    from upcard.records.postgres.store import PostgresStore


def back_up(
    address: Address, file: Path, folder: Path, kind: LogType, now_ms: int
) -> tuple[Path, Contents]:
    """A backup is a SQLite file, whichever store it came from."""
    require_witnessed(address, file)
    with (
        contextlib.closing(postgres(address).to_read(address, LEDGER_SCHEMA)) as store,
        _exported(store, address, folder) as draft,
    ):
        return copies.back_up(draft, folder, kind, now_ms)


def restore(
    backup: Path, address: Address, file: Path, kind: LogType, now_ms: int, *, replace: bool
) -> tuple[Contents, Path | None]:
    """As for a file. The backup is checked and marked beside `file`, on its way."""
    with _sole_writer(address) as target, _draft(address, file.parent) as draft:
        if target.is_occupied() and not replace:
            raise StoreRefused(
                f"{address}: a ledger is already here, and may hold more than the backup. Add "
                "--replace to set it aside."
            )
        owner = address.owner
        contents, _ = copies.restore(backup, draft, kind, now_ms, owner=owner, replace=False)
        with _installing(draft, target, now_ms) as aside:
            old = address.path.with_name(aside) if aside else None
        forget_witnesses(file)
        return contents, old


def to_postgresql(settings: PoolSettings, address: Address, now_ms: int) -> tuple[Head, Path]:
    """Returns the head that both copies have, and where the old one now is."""
    path = settings.ledger_path
    with _sole_writer(address) as target, copies.holding(path, LEDGER_FILE):
        if target.standing() == "live":
            raise StoreRefused(f"{address}: a ledger is already here. Nothing was moved.")
        refuse_a_lost_move(settings)
        head = _verified(path, settings)
        require_witnessed(path, path)
        with _installing(path, target, now_ms):
            with replacing(settings.moved_path) as note:
                note.write(f"The ledger went on in {address} after entry {head[0]}.\n".encode())
            return head, copies.set_aside(path, now_ms)


def to_sqlite(settings: PoolSettings, address: Address) -> tuple[Head, Path]:
    """Returns the same."""
    path = settings.ledger_path
    with _sole_writer(address) as source, copies.holding(path, LEDGER_FILE) as occupied:
        if occupied:
            raise StoreRefused(f"{path}: a ledger is already here. Nothing was moved.")
        source.check_live()
        require_witnessed(address, path)
        with _exported(source, address, path.parent) as draft:
            head = _verified(draft, settings)
            with new_file(path) as final:
                shutil.copyfile(draft, final)
                source.retire()
                settings.moved_path.unlink(missing_ok=True)
        return head, address.path


def _verified(path: Path, settings: PoolSettings) -> Head:
    with LedgerReader(path) as ledger:
        check_identity(ledger.opened, settings)
        ledger.verify(archives=False)
        return ledger.head


def _sole_writer(address: Address) -> "contextlib.closing[PostgresStore]":
    return contextlib.closing(postgres(address).to_replace(address, LEDGER_SCHEMA))


@contextlib.contextmanager
def _installing(path: Path, target: "PostgresStore", now_ms: int) -> Iterator[str | None]:
    """The block runs once the copy has been read back, and the copy appears after it."""
    with (
        contextlib.closing(store_to_read(path)) as source,
        target.building((), _records(source), copies.stamp(now_ms), _kept(source)) as aside,
    ):
        if _last(target) != _last(source):
            raise StoreRefused(f"{target.path}: the copy read back wrong, so it was not kept.")
        source.close()
        yield aside


@contextlib.contextmanager
def _exported(store: "PostgresStore", address: Address, folder: Path) -> Iterator[Path]:
    with _draft(address, folder) as draft:
        with store.at_one_moment():
            records, kept = _records(store), _kept(store)
            SqliteStore.create(draft, LEDGER_FILE, (), records, durable=True, kept=kept)
        try:
            yield draft
        except StoreRefused as refusal:
            raise StoreRefused(str(refusal).replace(str(draft), str(address))) from None


@contextlib.contextmanager
def _draft(address: Address, folder: Path) -> Iterator[Path]:
    with copies.scratch(folder, LEDGER_FILE) as hidden:
        yield hidden / f"{address.owner}.ledger.sqlite"


def _records(store: Store) -> Iterator[Columns]:
    """The live ones, each checked against its hash. SQLite gives a flag as a number."""
    flag, ledger = LEDGER.columns.index("lasting"), OpenLedger(store)
    for each in ledger.records(ledger.history.start if ledger.history.cut else None):
        yield *each[:flag], bool(each[flag]), *each[flag + 1 :]


def _kept(store: Store) -> list[Kept]:
    return [*OpenLedger(store).history.kept()]


def _last(store: Store) -> list[Columns]:
    return list(deque(_records(store), maxlen=1))
