"""Reading a ledger or its backup, for audit. Safe while the pool runs."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from upcard.contract.pool import Anchor, Answer, Award, Reject, Request
from upcard.pool.book.entries import Earmark, Entry, Moved, Refusal, Served
from upcard.pool.book.state import PoolState
from upcard.pool.ledger.home import store_to_read
from upcard.pool.ledger.kept import check_kept
from upcard.pool.ledger.log import LASTING, OpenLedger, parse, with_a_body
from upcard.pool.ledger.replay import replay
from upcard.pool.ledger.roll_forward import Flows, Statement
from upcard.records import archiving
from upcard.records.errors import ChainBroken
from upcard.records.postgres.address import Address
from upcard.records.sqlite.formats import LEDGER_ARCHIVE_FILE
from upcard.records.store import FIRST
from upcard.records.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Exchange:
    """A table's request, and the answer that it was given. Joins are not among them."""

    seq: int
    at_ms: int
    table: str
    request: Request
    answer: Answer


@dataclass(frozen=True, slots=True)
class MeterPrize:
    """A meter prize, as its table's `ruling` awarded or rejected it."""

    seq: int
    at_ms: int
    table: str
    line: str
    cents: int
    ruling: Award | Reject
    level: str


class LedgerReader(OpenLedger):
    """Sees the ledger as it stood when opened. A period is the entries that its `timeline` files
    from `start_ms` up to `end_ms`.

    Any method raises ChainBroken on meeting an entry that was edited.
    """

    def __init__(self, home: Path | Address, folders: Sequence[Path] = ()) -> None:
        """`home` is a file, or the `ledger` of a pool's settings."""
        self.in_database = isinstance(home, Address)
        store = store_to_read(home)
        try:
            super().__init__(store, [home.parent, *folders] if isinstance(home, Path) else folders)
        except BaseException:
            store.close()
            raise

    @cached_property
    def _here(self) -> tuple[int, list[Path]]:
        return self.history.here()

    @property
    def first(self) -> int:
        """The entry from which all can be read. It is 1 unless an archive is not here."""
        return self._here[0]

    @property
    def archives(self) -> list[Path]:
        """Those from `first` on."""
        return self._here[1]

    def times(self) -> tuple[int, int]:
        """When the first entry and the last were made."""
        return self.entry(1).at_ms, self.entry(self.head[0]).at_ms

    def times_of(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        return self._log.times(max(first, self.first), last)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.times_of, range(self.first, self.head[0] + 1))

    def entries(
        self, start_ms: int | None = None, end_ms: int | None = None, *, lasting: bool = False
    ) -> Iterator[Entry]:
        """With `lasting`, routine rounds are left out, and what remains is quick to read."""
        if lasting and start_ms is None:
            return self.between(1, self.timeline.span(None, end_ms).stop - 1, LASTING)
        seqs = self._span(start_ms, end_ms)
        return self.between(seqs.start, seqs.stop - 1, LASTING if lasting else {})

    def statements(
        self, start_ms: int | None = None, end_ms: int | None = None
    ) -> dict[str, Statement]:
        """Of each level that the period had. One period's closing is the next one's opening."""
        seqs = self._span(start_ms, end_ms)
        opening, closing = (self._moved(seq) for seq in (seqs.start - 1, seqs.stop - 1))
        flows = {name: Flows() for name in closing or self._moved(1)}
        for entry in self.entries(start_ms, end_ms):
            for name, moved in entry.moved.items():
                flows.setdefault(name, Flows()).add(moved.transfers)
        return {
            name: each.statement(*(end.get(name, Moved()).balances for end in (opening, closing)))
            for name, each in flows.items()
        }

    def prizes(
        self, start_ms: int | None = None, end_ms: int | None = None
    ) -> Iterator[MeterPrize]:
        for entry in self.entries(start_ms, end_ms, lasting=True):
            if isinstance(entry.event, Served):
                ruling = entry.event.request.body
                if isinstance(ruling, Award | Reject):
                    yield self._prize(entry, ruling)

    def requests(self, table: str | None = None, *, after: int = 0) -> Iterator[Exchange]:
        """In the order served. For many tables, one pass over all is quicker than one for each."""
        first = max(self.first, after + 1)
        entries = self.between(first, self.head[0], {"table_id": [table]} if table else {})
        return filter(None, map(_exchange, entries))

    def exchange(self, table: str, request_id: str) -> Exchange | None:
        entry = self.request(table, request_id)
        return _exchange(entry) if entry and entry.seq <= self.head[0] else None

    def exchange_at(self, seq: int) -> Exchange | None:
        return _exchange(self.entry(seq))

    def anchors(self, table: str) -> Iterator[Anchor]:
        for exchange in self.requests(table):
            if isinstance(exchange.request.body, Anchor):
                yield exchange.request.body

    def verify(self, *, archives: bool = True) -> int:
        """Check the chain, the balances, and that each entry's money follows from the terms.

        It begins at `first`, or without `archives` after the last of them, and returns the number
        of entries. Raises ChainBroken, naming the first bad one.
        """
        before = self.first - 1 if archives else self.history.cut
        state = self.state_after(before) if before else PoolState(self.opened)
        return self.replayed(state, self.head[0]).seq - before

    def replayed(self, state: PoolState, last: int) -> PoolState:
        """Checks the entries that follow `state` as `verify` does, and brings it up to `last`."""
        entries = self.between(state.seq + 1 if state.seq else FIRST, last, {})
        if state.seq <= (cut := self.history.cut) and cut:
            kept = [*self.history.kept()]
            for each in kept:
                if each.seq <= last and (
                    each.seq > state.seq or state.seq in (self.first - 1, cut)
                ):
                    self.entry(each.seq)
            entries = check_kept(kept, entries, cut, self.path)
        replay(state, entries, self, self.path)
        return state

    def earmark(self, table: str, ruling: Award | Reject) -> Earmark | None:
        """What this ruling is on. A must-hit-by win's claim is its contribution's id and more."""
        entry = self.request(table, ruling.claim)
        entry = entry or self.request(table, ruling.claim.rpartition(".")[0])
        earmarks = entry.event.holds if entry and isinstance(entry.event, Served) else None
        ours = (each for each in earmarks or () if each.claim in (None, ruling.claim))
        return next((each for each in ours if ruling.seat in each.seats), None)

    def _span(self, start_ms: int | None, end_ms: int | None) -> range:
        """Figures that left out a part of the period would mislead."""
        seqs = self.timeline.span(start_ms, end_ms)
        if seqs.start == self.first > 1 and (
            start_ms is None or start_ms <= self.entry(self.first - 1).at_ms
        ):
            raise self.history.away(self.first - 1)
        return seqs

    def _moved(self, seq: int) -> dict[str, Moved]:
        return self.entry(seq).moved if seq else {}

    def _prize(self, entry: Entry, ruling: Award | Reject) -> MeterPrize:
        if (prize := self.earmark(entry.table, ruling)) is None:
            raise ChainBroken(self.path, entry.seq, "settles a prize that was never set aside")
        where = entry.seq, entry.at_ms, entry.table
        return MeterPrize(*where, prize.line, prize.seats[ruling.seat], ruling, prize.level)


def check_archive(path: Path) -> tuple[int, int]:
    """Its own chain, with no ledger. Returns its first entry and its last."""
    with archiving.opened(path, LEDGER_ARCHIVE_FILE, with_a_body) as log:
        deque((parse(path, columns) for columns in log.walk()), maxlen=0)
        return log.base[0] + 1, log.head()[0]


def _exchange(entry: Entry) -> Exchange | None:
    if isinstance(event := entry.event, Served | Refusal):
        return Exchange(entry.seq, entry.at_ms, entry.table, event.request, entry.answer())
    return None
