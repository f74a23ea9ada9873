"""A ledger as a log: its entries as records, and the reads that its writer and readers share."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from upcard.pool.book.book import OutOfReach
from upcard.pool.book.entries import Entry, Opened
from upcard.pool.book.state import PoolState
from upcard.pool.ledger.archives import WithArchives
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
    """Every entry that it returns has been checked against its hash and the hash before it.

    It reads on into its archives, which it looks for in `folders` first. Any method raises
    ArchiveAway if it needs one that is not to be found.
    """

    def __init__(self, store: Store, folders: Sequence[Path] = ()) -> None:
        self.history = WithArchives(store, folders)
        super().__init__(self.history)
        self._log = Log(self.history, LEDGER, LEDGER_GENESIS, with_a_body)
        if not isinstance(opened := self.entry(1).event, Opened):
            raise damaged(self.path, LEDGER.name, "it does not begin with its opening")
        self.opened: Opened = opened
        self.head = self._log.head()

    @property
    def log(self) -> Log[Columns]:
        return self._log

    def state(self) -> PoolState:
        """Its cost grows with the hits and changes in the ledger, and not with the rounds."""
        return self.state_after(self.head[0])

    def state_after(self, last: int) -> PoolState:
        state = PoolState(self.opened)
        self.history.follow()
        # No hash covers the index of lasting entries, so the latest are also found without it.
        latest = self._log.stored(max(last - BATCH, self.history.cut) + 1, last, {})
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

    def has_served(self, table: str, request_id: str) -> bool:
        """One that may be in an archive out of reach is taken to be there."""
        try:
            return self.request(table, request_id) is not None
        except OutOfReach:
            return True

    def reversal(self, table: str, contribution: str) -> Entry | None:
        match = {"table_id": [table], "reverses": [contribution]}
        return next(self.between(FIRST, LAST, match), None)

    def latest_requests(self, table: str, count: int) -> list[Entry]:
        """Newest first. A table that has been idle costs a pass over its own part of an index."""
        its: Match = {"table_id": [table]}
        # A database has an index of just these. A file's are found sooner among the latest.
        if not isinstance(self.history.live, Distant):
            entries = self._last_requests(self.head[0] - _RECENT, its, count)
            if len(entries) == count:
                return entries
        return self._last_requests(FIRST, {**its, "request": ...}, count)

    def _last_requests(self, first: int, match: Match, count: int) -> list[Entry]:
        entries = [parse(self.path, each) for each in self._log.last(first, match, count)]
        return [entry for entry in reversed(entries) if entry.request_id]

    def hash_at(self, seq: int) -> bytes | None:
        return self._store.hash_at(seq)

    def entry(self, seq: int) -> Entry:
        for entry in self.between(seq, seq, {}):
            return entry
        raise ChainBroken(self.path, seq, "is missing")

    def between(self, first: int, last: int, match: Match) -> Iterator[Entry]:
        return map(partial(parse, self.path), self._log.pick(first, last, match))

    def records(self, first: int | None = None) -> Iterator[Columns]:
        """All of it, or all from `first`, as it is stored."""
        return self._log.walk(first, self.head[0])


def parse(path: Path, columns: Columns) -> Entry:
    seq, keys, body = columns[0], columns[:-2], columns[-2]
    try:
        entry = Entry.model_validate_json(body)
    except ValidationError:
        raise ChainBroken(path, seq, "is not an entry that this release knows") from None
    if keys != _keys(entry):
        raise ChainBroken(path, seq, "is filed under the wrong keys: it was edited")
    return entry


def _keys(entry: Entry) -> Columns:
    found_by = entry.table, entry.kind, entry.request_id, entry.reverses
    return entry.seq, entry.at_ms, *found_by, entry.lasting


def with_a_body(path: Path, columns: Columns) -> Columns:
    """It is parsed only once its hash has been checked."""
    if not isinstance(columns[-2], bytes):
        raise ChainBroken(path, columns[0], LEDGER.mismatch)
    return columns
