"""Opens a ledger's store, whichever kind it is. Only here does that choice matter."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from upcard.pool.ledger.log import OpenLedger
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.postgres.layouts import LEDGER_SCHEMA
from upcard.records.sqlite import copies
from upcard.records.sqlite.cutter import SqliteCutter
from upcard.records.sqlite.formats import LEDGER_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import Columns, Cutter, Store
from upcard.records.witness import SUFFIX
from upcard_config.files import beside

if TYPE_CHECKING:
    from upcard.records.postgres.lease import Lease
    from upcard.records.postgres.store import PostgresStore


def has_ledger(settings: PoolSettings, lease: "Lease | None" = None) -> bool:
    """Raises if it is in the other kind of store."""
    refuse_the_other_store(settings)
    if (address := settings.database) is None:
        return settings.ledger_path.exists()
    if lease:
        there = postgres(address)(lease.session, LEDGER_SCHEMA).is_occupied()
    else:
        with contextlib.closing(postgres(address).to_look(address, LEDGER_SCHEMA)) as store:
            there = store.is_occupied()
    if not there:
        refuse_a_lost_move(settings)
    return there


def need_ledger(settings: PoolSettings, lease: "Lease | None" = None) -> None:
    # A disk that failed to mount looks just like a new pool, and must not restart a live meter.
    if not has_ledger(settings, lease) and not settings.simulated:
        raise StoreRefused(
            f"{settings.ledger}: there is no ledger. If this pool has run before, check "
            f"{'`database`' if settings.database else 'data_dir'} or restore a backup. If it is "
            f"new, run `upcard pool {settings.path} --create` once."
        )


def writer_of(address: Address) -> str | None:
    with contextlib.closing(postgres(address).to_look(address, LEDGER_SCHEMA)) as store:
        return store.writer()


def witnessed_at(file: Path, era: int) -> Path:
    """What a database's witness is beside. `file` is where SQLite would keep that ledger.

    Each era has its own, since a standby's is untouched by a recovery on another PC.
    """
    return beside(file, f".era-{era}")


def require_witnessed(home: Path | Address, file: Path) -> None:
    """Raises if the ledger lacks what this PC last committed to it."""
    if isinstance(home, Address):
        with contextlib.closing(store_to_read(home)) as store:
            file = witnessed_at(file, OpenLedger(store).state().era)
    copies.require_no_step_back(file, LEDGER_FILE, lambda: store_to_read(home))


def forget_witnesses(file: Path) -> None:
    """Of a ledger in a database that has been restored. They would only find the restore again."""
    for witness in file.parent.glob(f"{file.name}.era-*{SUFFIX}"):
        witness.unlink()


def store_to_read(home: Path | Address) -> Store:
    if isinstance(home, Address):
        return postgres(home).to_read(home, LEDGER_SCHEMA)
    return SqliteStore.to_read(home, LEDGER_FILE)


def store_to_cut(home: Path | Address) -> Cutter:
    if isinstance(home, Path):
        return SqliteCutter.beside_the_writer(home, LEDGER_FILE)
    home.need_driver()
    from upcard.records.postgres.cutter import PostgresCutter

    return PostgresCutter.beside_the_writer(home, LEDGER_SCHEMA)


def store_to_write(
    settings: PoolSettings,
    *,
    begin: Callable[[], tuple[Columns, Iterable[Columns]]],
    inspect: Callable[[Store], object],
    durable: bool,
    lease: "Lease | None" = None,
) -> Store:
    """Refuses a ledger that has a writer, unless given the `lease` that a standby waited for."""
    refuse_the_other_store(settings)
    if (address := settings.database) is None:
        return SqliteStore.to_write(
            settings.ledger_path,
            LEDGER_FILE,
            begin=begin,
            inspect=inspect,
            durable=durable,
            declared=True,
        )
    need_folder(settings)
    lease = lease or take_lease(address, durable=durable)
    return postgres(address).to_write(lease, LEDGER_SCHEMA, begin=begin, inspect=inspect)


def postgres(address: Address) -> "type[PostgresStore]":
    """Imported only when asked for: psycopg is an extra."""
    address.need_driver()
    from upcard.records.postgres.store import PostgresStore

    return PostgresStore


def take_lease(
    address: Address, *, durable: bool = True, waiting: Callable[[str], None] | None = None
) -> "Lease":
    address.need_driver()
    from upcard.records.postgres.lease import Lease

    # Only a pool waits. A command has no standby to give way to, and may make a long commit.
    return Lease(address, durable=durable, expires=waiting is not None, waiting=waiting)


def need_folder(settings: PoolSettings) -> None:
    """Even with a database, a pool keeps its socket and its last head there."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreRefused(f"{settings.data_dir}: {error.strerror}. Check data_dir.") from None


def refuse_the_other_store(settings: PoolSettings) -> None:
    """An edit of the settings alone must not start a second history."""
    if settings.database and settings.ledger_path.exists():
        raise StoreRefused(
            f"{settings.ledger_path}: this pool's ledger is here, but its settings name a "
            f"database. Run `upcard move {settings.path} --to postgresql`, or take `database` out."
        )
    if not settings.database and settings.moved_path.exists():
        raise StoreRefused(
            f"{settings.moved_path}: this pool's ledger was moved to PostgreSQL, and goes on "
            "there. Put `database` back in the settings. If that database is gone for good, delete "
            "this file and restore a backup."
        )


def refuse_a_lost_move(settings: PoolSettings) -> None:
    """For a pool whose database has no ledger."""
    if settings.moved_path.exists() and not settings.ledger_path.exists():
        raise StoreRefused(
            f"{settings.moved_path}: this pool's ledger was to go on in {settings.database}, but "
            "is not there. Check `database`. If the move was cut short, or the database is new, "
            f"`upcard restore` the latest backup, or {settings.ledger_path.name}.replaced-TIME. "
            "With neither, delete this file."
        )
