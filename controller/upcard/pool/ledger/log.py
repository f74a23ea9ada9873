"""A ledger as a log: its entries as records, and the reads that its writer and readers share."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from upcard.pool.book.entries import Entry, Opened
from upcard.pool.book.state import PoolState
from upcard.records.errors import ChainBroken, damaged
from upcard.records.log import BATCH, Log
from upcard.records.recipes import LEDGER, LEDGER_GENESIS
from upcard.records.store import FIRST, LAST, Columns, Distant, Match, Store, StoreOwner

LASTING: Match = {"lasting": True}
# Some rounds of every table on a large floor.
_RECENT = 5000


def columns_of(entry: Entry) -> Columns:
    return *_keys(entry), entry.model_dump_json(exclude_none=True).encode()


class OpenLedger(StoreOwner):
    """Every entry that it returns has been checked against its hash and the hash before it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._log = Log(store, LEDGER, LEDGER_GENESIS, _with_a_body)
        if not isinstance(opened := self.entry(1).event, Opened):
            raise damaged(self.path, LEDGER.name, "it does not begin with its opening")
        self.opened: Opened = opened
        self.head = self._log.head()

    def state(self) -> PoolState:
        """Its cost grows with the hits and changes in the ledger, and not with the rounds."""
        state, last = PoolState(self.opened), self.head[0]
        # No hash covers the index of lasting entries, so the latest are also found without it.
        latest = self._log.stored(last - BATCH + 1, last, {})
        unmet = {1} | {seq for seq, *_, lasting, _body, _hash in latest if lasting}
        for entry in self.between(FIRST, last, LASTING):
            unmet.discard(entry.seq)
            try:
                state.evolve(entry)
            except LookupError:
                raise ChainBroken(self.path, entry.seq, "follows from a missing entry") from None
        if unmet:
            raise ChainBroken(self.path, min(unmet), "is missing from an index")
        state.catch_up(self.entry(last))
        return state

    def request(self, table: str, request_id: str) -> Entry | None:
        return next(self.between(FIRST, LAST, {"table_id": [table], "request": [request_id]}), None)

    def reversal(self, table: str, contribution: str) -> Entry | None:
        match = {"table_id": [table], "reverses": [contribution]}
        return next(self.between(FIRST, LAST, match), None)

    def latest_requests(self, table: str, count: int) -> list[Entry]:
        """Newest first. A table that has been idle costs a pass over its own part of an index."""
        its: Match = {"table_id": [table]}
        # A database has an index of just these. A file's are found sooner among the latest.
        if not isinstance(self._store, Distant):
            entries = self._last_requests(self.head[0] - _RECENT, its, count)
            if len(entries) == count:
                return entries
        return self._last_requests(FIRST, {**its, "request": ...}, count)

    def _last_requests(self, first: int, match: Match, count: int) -> list[Entry]:
        entries = [*map(self._parse, self._log.last(first, match, count))]
        return [entry for entry in reversed(entries) if entry.request_id]

    def hash_at(self, seq: int) -> bytes | None:
        return self._store.hash_at(seq)

    def entry(self, seq: int) -> Entry:
        for entry in self.between(seq, seq, {}):
            return entry
        raise ChainBroken(self.path, seq, "is missing")

    def between(self, first: int, last: int, match: Match) -> Iterator[Entry]:
        return map(self._parse, self._log.pick(first, last, match))

    def records(self, first: int | None = None) -> Iterator[Columns]:
        """All of it, or all from `first`, as it is stored."""
        return self._log.walk(first, self.head[0])

    def _parse(self, columns: Columns) -> Entry:
        seq, keys, body = columns[0], columns[:-2], columns[-2]
        try:
            entry = Entry.model_validate_json(body)
        except ValidationError:
            raise ChainBroken(self.path, seq, "is not an entry that this release knows") from None
        if keys != _keys(entry):
            raise ChainBroken(self.path, seq, "is filed under the wrong keys: it was edited")
        return entry


def _keys(entry: Entry) -> Columns:
    found_by = entry.table, entry.kind, entry.request_id, entry.reverses
    return entry.seq, entry.at_ms, *found_by, entry.lasting


def _with_a_body(path: Path, columns: Columns) -> Columns:
    """It is parsed only once its hash has been checked."""
    if not isinstance(columns[-2], bytes):
        raise ChainBroken(path, columns[0], LEDGER.mismatch)
    return columns
