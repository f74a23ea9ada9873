"""The ledger's one table, its hash chain, and the queries that its writer and readers share."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from upcard.journal.database import Format, append_only, damaged, explained
from upcard.pool.book.entries import Entry, Opened
from upcard.pool.book.state import PoolState
from upcard.records.errors import ChainBroken
from upcard.records.store import FIRST, Head

# `body` is the whole entry, and is what the hash covers. The other columns are for finding it.
LEDGER = Format(
    name="ledger",
    application_id=int.from_bytes(b"UpcL"),
    version=1,
    schema=f"""
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, table_id TEXT NOT NULL, kind TEXT NOT NULL,
    request TEXT, reverses TEXT, lasting INTEGER NOT NULL, body BLOB NOT NULL, hash BLOB NOT NULL
);
CREATE UNIQUE INDEX by_request ON entries (table_id, request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX by_reversal ON entries (table_id, reverses) WHERE reverses IS NOT NULL;
CREATE INDEX by_time ON entries (at_ms);
CREATE INDEX lasting_entries ON entries (seq) WHERE lasting;
{append_only("entries")}
CREATE TRIGGER entries_no_replace BEFORE INSERT ON entries
WHEN NEW.seq <= (SELECT max(seq) FROM entries)
BEGIN SELECT RAISE(ABORT, 'entries is append-only'); END;
""",
)

Columns = tuple[Any, ...]

GENESIS: Head = (0, hashlib.sha256(b"upcard ledger 1").digest())

# Each batch is a read of its own, so that a slow reader never holds up the writer's log.
_BATCH = 1000
_SELECT = """
SELECT seq, at_ms, table_id, kind, request, reverses, lasting, CAST(body AS BLOB), hash,
    (SELECT hash FROM entries AS earlier WHERE earlier.seq = entries.seq - 1)
FROM entries
"""


def rows_after(head: Head, entries: Sequence[Entry]) -> list[Columns]:
    rows, digest = [], head[1]
    for entry in entries:
        body = entry.model_dump_json(exclude_none=True).encode()
        digest = hashlib.sha256(digest + body).digest()
        rows.append((*_columns(entry), body, digest))
    return rows


def insert(connection: sqlite3.Connection, rows: Sequence[Columns]) -> None:
    """One statement for all: each call into SQLite has to win back the interpreter's lock."""
    places = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(rows))
    values = [value for row in rows for value in row]
    connection.execute(f"INSERT INTO entries VALUES {places}", values)


class Store:
    """Every entry that it returns has been checked against its hash and the hash before it."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self._connection = connection

    def opened(self) -> Opened:
        event = self.entry(1).event
        if not isinstance(event, Opened):
            raise damaged(self.path, LEDGER, "it does not begin with its opening")
        return event

    def head(self) -> Head:
        rows = self._query("SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1")
        return (rows[0][0], rows[0][1]) if rows else GENESIS

    def state(self, last: int) -> PoolState:
        """Its cost grows with the hits and changes in the ledger, and not with the rounds."""
        state = PoolState(self.opened())
        for entry in self.between(FIRST, last, "AND lasting"):
            try:
                state.evolve(entry)
            except LookupError:
                raise ChainBroken(self.path, entry.seq, "follows from a missing entry") from None
        state.seq, state.balances = last, self.entry(last).balances
        return state

    def request(self, table: str, request_id: str) -> Entry | None:
        return self.one("WHERE table_id = ? AND request = ?", table, request_id)

    def reversal(self, table: str, contribution: str) -> Entry | None:
        return self.one("WHERE table_id = ? AND reverses = ?", table, contribution)

    def entry(self, seq: int) -> Entry:
        found = self.one("WHERE seq = ?", seq)
        if found is None:
            raise ChainBroken(self.path, seq, "is missing")
        return found

    def one(self, clause: str, *values: object) -> Entry | None:
        rows = self._query(f"{_SELECT} {clause} LIMIT 1", *values)
        return self._entry(rows[0]) if rows else None

    def between(self, first: int, last: int, also: str = "", *values: object) -> Iterator[Entry]:
        query = f"{_SELECT} WHERE seq BETWEEN ? AND ? {also} ORDER BY seq LIMIT {_BATCH}"
        while first <= last and (rows := self._query(query, first, last, *values)):
            yield from map(self._entry, rows)
            first = rows[-1][0] + 1

    def _query(self, query: str, *values: object) -> list[Columns]:
        with explained(self.path, LEDGER):
            return self._connection.execute(query, values).fetchall()

    def _entry(self, row: Columns) -> Entry:
        *columns, body, digest, previous = row
        seq = columns[0]
        if seq < 1:
            raise ChainBroken(self.path, seq, "does not belong in the chain")
        previous = GENESIS[1] if seq == 1 else previous
        if not isinstance(previous, bytes):
            raise ChainBroken(self.path, seq - 1, "is missing")
        if not isinstance(body, bytes) or hashlib.sha256(previous + body).digest() != digest:
            raise ChainBroken(self.path, seq, "does not match its hash: it was edited or moved")
        try:
            entry = Entry.model_validate_json(body)
        except ValidationError:
            raise ChainBroken(self.path, seq, "is not an entry that this release knows") from None
        if tuple(columns) != _columns(entry):
            raise ChainBroken(self.path, seq, "is filed under the wrong keys: it was edited")
        return entry


def _columns(entry: Entry) -> Columns:
    keys = entry.table, entry.kind, entry.request_id, entry.reverses
    return entry.seq, entry.at_ms, *keys, entry.lasting
