"""Moving old rounds to a file of their own. The chain runs on from that file into the journal."""

import contextlib
import dataclasses
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from upcard.journal import chain
from upcard.journal.database import Database, building, explained
from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, Record
from upcard.journal.store import INSERT, JOURNAL, Store
from upcard.records.errors import StoreRefused
from upcard.records.store import FIRST, Head


@dataclass(frozen=True, slots=True)
class Archived:
    path: Path
    records: int
    first_round: int
    last_round: int


def archive(path: Path, folder: Path, *, before_round: int) -> Archived | None:
    """Cuts at the last checkpoint that leaves `before_round` whole; None if there is none.

    Nothing leaves the journal until the archive is on the disk and has been read back. So after a
    crash the records are in one file or in both, and running it again finishes the job.
    """
    JournalReader(path).close()
    with contextlib.closing(Database.open(path, JOURNAL)) as database:
        store = Store(database.connection, path)
        cut = _cut(store, before_round)
        older = [] if cut is None else _ends(store, cut)
        if cut is None or not older:
            return None
        first, last = older[0], older[-1]
        target = folder / f"{store.identity.table}.rounds-{first.round}-{last.round}.archive.sqlite"
        if not target.exists():
            _write(store, cut, target)
        _read_back(store, (last.seq, last.hash), target)
        _drop(database, store, (last.seq, last.hash))
        # Only gives space back to the disk. If it fails, new rounds use that space instead.
        with contextlib.suppress(sqlite3.Error):
            database.connection.execute("VACUUM")
        return Archived(target, last.seq - first.seq + 1, first.round, last.round)


def first_round_since(path: Path, at_ms: int) -> int:
    """The earliest round with a record as late as this. Clocks jump, so it reads from the start."""
    with JournalReader(path) as reader:
        round = 0
        for record in reader.records():
            round = record.round
            if record.at_ms >= at_ms:
                break
        return round


def _cut(store: Store, before_round: int) -> Record | None:
    """A restart reads from the last checkpoint but one, so that much always stays."""
    latest = store.last_of(CHECKPOINT, skip=1)
    return latest and store.last_of(CHECKPOINT, last=min(latest.seq, store.start_of(before_round)))


def _ends(store: Store, cut: Record) -> list[Record]:
    """The first and last records before the cut, once all as far as the cut are found sound."""
    ends: list[Record] = []
    for record in chain.checked(store.between(FIRST, cut.seq), store.identity.base, store.path):
        if record.seq < cut.seq:
            ends[1:] = [record]
    return ends


def _write(store: Store, cut: Record, target: Path) -> None:
    with explained(target, JOURNAL):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with building(target, JOURNAL) as connection:
            store.identity.write(connection)
            rows = (
                (each.seq, each.at_ms, each.round, each.kind, each.body, each.hash)
                for each in store.between(FIRST, cut.seq - 1)
            )
            connection.executemany(INSERT, rows)


def _read_back(store: Store, end: Head, target: Path) -> None:
    with JournalReader(target) as copy:
        if (copy.base, copy.head) != (store.identity.base, end):
            raise StoreRefused(
                f"{target}: a different archive has this name. Choose another folder with --to."
            )
        copy.verify()


def _drop(database: Database, store: Store, end: Head) -> None:
    """One transaction, so no other connection ever sees the journal without its triggers."""
    with database.transaction() as connection:
        query = "SELECT name, sql FROM sqlite_master WHERE name IN (?, ?)"
        triggers = connection.execute(query, ("records_no_delete", "journal_no_delete")).fetchall()
        for name, _ in triggers:
            connection.execute(f"DROP TRIGGER {name}")
        connection.execute("DELETE FROM records WHERE seq <= ?", (end[0],))
        connection.execute("DELETE FROM journal")
        dataclasses.replace(store.identity, base=end).write(connection)
        for _, sql in triggers:
            connection.execute(sql)
