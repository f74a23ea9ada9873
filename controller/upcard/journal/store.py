"""The journal's tables, and the queries that its writer and its readers share."""

import bisect
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from upcard.journal import chain
from upcard.journal.database import Format, append_only, damaged, explained
from upcard.journal.records import Record
from upcard.records.errors import ChainBroken
from upcard.records.store import FIRST, LAST, Head

# There is no index: it would cost a tenth of the space, and rounds are found by bisection.
JOURNAL = Format(
    name="journal",
    application_id=int.from_bytes(b"UpcJ"),
    version=1,
    schema=f"""
CREATE TABLE journal (
    id TEXT NOT NULL, table_id TEXT NOT NULL, salt BLOB NOT NULL,
    base_seq INTEGER NOT NULL, base_hash BLOB NOT NULL
);
CREATE TABLE records (
    seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, round INTEGER NOT NULL,
    kind TEXT NOT NULL, body TEXT NOT NULL, hash BLOB NOT NULL
);
{append_only("journal")}{append_only("records")}
CREATE TRIGGER records_no_replace BEFORE INSERT ON records
WHEN NEW.seq <= (SELECT max(seq) FROM records)
BEGIN SELECT RAISE(ABORT, 'records is append-only'); END;
""",
)

INSERT = "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)"
# Each batch is a read of its own, so that a slow reader never holds up the writer's log.
_BATCH = 1000
_COLUMNS = "seq, at_ms, round, CAST(kind AS BLOB), CAST(body AS BLOB), hash"


@dataclass(frozen=True, slots=True)
class Identity:
    """`base` is what the file's first record follows: the genesis, or the end of an archive."""

    id: str
    table: str
    salt: bytes = field(repr=False)
    base: Head = field(repr=False)

    def write(self, connection: sqlite3.Connection) -> None:
        row = (self.id, self.table, self.salt, *self.base)
        connection.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", row)


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self._connection = connection
        self.identity = self._identity()

    def last(self) -> Record | None:
        return self._one("ORDER BY seq DESC")

    def head(self) -> Head:
        last = self.last()
        return (last.seq, last.hash) if last else self.identity.base

    def head_at(self, seq: int) -> Head | None:
        if seq == self.identity.base[0]:
            return self.identity.base
        record = self._one("WHERE seq = ?", seq)
        return (seq, record.hash) if record else None

    def last_of(
        self, kind: str, first: int = FIRST, last: int = LAST, *, skip: int = 0
    ) -> Record | None:
        """Searches backwards, so it costs only as much as follows that record."""
        clause = "WHERE seq BETWEEN ? AND ? AND kind = ? ORDER BY seq DESC"
        return self._one(clause, first, last, kind, skip=skip)

    def start_of(self, round: int) -> int:
        """The number of the first record of this round or a later one, or one past the end."""

        def reached(seq: int) -> bool:
            record = self._one("WHERE seq >= ? ORDER BY seq", seq)
            return record is None or record.round >= round

        seqs = range(self.identity.base[0] + 1, self.head()[0] + 1)
        return seqs.start + bisect.bisect_left(seqs, True, key=reached)

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        """Clocks jump, so this cannot bisect, and reads the time of every record."""
        with explained(self.path, JOURNAL):
            query = "SELECT min(seq), max(seq) FROM records WHERE at_ms >= ? AND at_ms < ?"
            first, last = self._connection.execute(query, (start_ms, end_ms)).fetchone()
        return None if first is None else (first, last)

    def between(self, first: int, last: int, kinds: tuple[str, ...] = ()) -> Iterator[Record]:
        of_kind = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        query = f"WHERE seq BETWEEN ? AND ? {of_kind} ORDER BY seq LIMIT {_BATCH}"
        while first <= last and (rows := self._rows(query, first, last, *kinds)):
            for row in rows:
                yield (record := self._record(row))
            first = record.seq + 1

    def checked_from(self, first: int | None = None) -> Iterator[Record]:
        """Records as far as the present head, each checked against the one before."""
        after = self.identity.base if first is None else self.head_at(first - 1)
        if first is not None and after is None:
            raise ChainBroken(self.path, first - 1, "is missing")
        records = self.between(FIRST if first is None else first, self.head()[0])
        return chain.checked(records, after or self.identity.base, self.path)

    def _one(self, clause: str, *values: object, skip: int = 0) -> Record | None:
        rows = self._rows(f"{clause} LIMIT 1 OFFSET ?", *values, skip)
        return self._record(rows[0]) if rows else None

    def _rows(self, clause: str, *values: object) -> list[tuple[object, ...]]:
        with explained(self.path, JOURNAL):
            query = f"SELECT {_COLUMNS} FROM records {clause}"
            return self._connection.execute(query, values).fetchall()

    def _record(self, row: tuple[object, ...]) -> Record:
        match row:
            case int(seq), int(at_ms), int(round), bytes(kind), bytes(body), bytes(digest):
                try:
                    return Record(seq, at_ms, round, kind.decode(), body.decode(), digest)
                except UnicodeDecodeError:
                    raise ChainBroken(self.path, seq, "holds unreadable text") from None
            case int(seq), *_:
                raise ChainBroken(self.path, seq, "holds a value of the wrong type")
        raise damaged(self.path, JOURNAL, "a record has no number")

    def _identity(self) -> Identity:
        with explained(self.path, JOURNAL):
            query = "SELECT id, table_id, salt, base_seq, base_hash FROM journal LIMIT 2"
            rows = self._connection.execute(query).fetchall()
        match rows:
            case [(str(id), str(table), bytes(salt), int(seq), bytes(digest))] if seq > 0 or (
                seq,
                digest,
            ) == chain.genesis(table, id):
                return Identity(id, table, salt, (seq, digest))
        raise damaged(self.path, JOURNAL, "its identity does not match its chain")
