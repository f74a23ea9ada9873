"""What `backup`, `restore` and `archive` share: which journal or ledger an argument means."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from upcard.journal.copies import JOURNALS
from upcard.pool.book.entries import Broken
from upcard.pool.ledger.home import refuse_the_other_store
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import record_break
from upcard.pool.settings.file import PoolSettings, read_pool
from upcard.records.postgres.address import Address
from upcard.records.sqlite.copies import Contents, LogType
from upcard.records.sqlite.formats import LEDGER_FILE
from upcard.table.settings.file import read_table
from upcard_config.reader import SettingsFile


@dataclass(frozen=True, slots=True)
class Stored:
    path: Path
    kind: LogType
    owner: str
    pool: PoolSettings | None = None

    @property
    def database(self) -> Address | None:
        """Where it is instead of `path`."""
        return self.pool.database if self.pool else None


def _check_ledger(path: Path) -> Contents:
    with LedgerReader(path) as reader:
        reader.verify(archives=False)
        return Contents(reader.opened.pool, reader.head[0], reader.times()[1])


def _mark_ledger(path: Path, contents: Contents, at_ms: int) -> None:
    message = f"The ledger was restored, {reach(contents)}. Any later bets and prizes are missing."
    record_break(path, Broken(code="restored", message=message), at_ms)


LEDGERS = LogType(LEDGER_FILE, _check_ledger, _mark_ledger)


def stored_for(settings: Path) -> Stored:
    """The journal of a table's settings, or the ledger of a pool's."""
    file = SettingsFile(settings)
    if file.get("pool") is not None and file.get("table") is None:
        pool = read_pool(file)
        refuse_the_other_store(pool)
        return Stored(pool.ledger_path, LEDGERS, pool.id, pool)
    table = read_table(file)
    return Stored(table.journal_path, JOURNALS, table.id)


def stored_at(path: Path) -> Stored:
    """`path` is settings, or the file itself, whose owner is not yet known."""
    if ".sqlite" in path.suffixes:
        return Stored(path, LEDGERS if ".ledger" in path.name else JOURNALS, "")
    return stored_for(path)


def reach(contents: Contents) -> str:
    if contents.at_ms is None:
        return "with no records"
    return f"up to record {contents.seq:,} of {in_utc(contents.at_ms)}"


def in_utc(at_ms: int) -> str:
    return f"{datetime.fromtimestamp(at_ms // 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
