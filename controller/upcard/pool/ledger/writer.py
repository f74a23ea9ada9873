"""The one writer of a pool's ledger."""

import contextlib
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from upcard.pool.book.book import Book, first_entry
from upcard.pool.book.entries import Broken, Entry, Opened
from upcard.pool.ledger.home import store_to_write, witnessed_at
from upcard.pool.ledger.log import LASTING, OpenLedger, columns_of
from upcard.pool.ledger.remembered import Remembered
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreRefused
from upcard.records.recipes import LEDGER, LEDGER_GENESIS
from upcard.records.sqlite.formats import LEDGER_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.sqlite.wal import keep_as_evidence
from upcard.records.store import FIRST, LAST, Columns, Distant, Store
from upcard.records.witness import Witness, lacks

if TYPE_CHECKING:
    from upcard.records.postgres.lease import Lease

# Bounds the check at opening, beside the entries that it replays. `upcard verify` reads the rest.
CHECKED_AT_OPEN = 2000


class Ledger(OpenLedger):
    _witness: Witness | None = None

    def __init__(self, store: Store, folders: Sequence[Path] = ()) -> None:
        super().__init__(store, folders)
        self.watermark = self._log.watermark()
        self._served = Remembered()
        for first, match in ((FIRST, LASTING), (self.head[0] - CHECKED_AT_OPEN, {})):
            for seq, _, table, _, request, _, lasting, *_ in self._log.stored(first, LAST, match):
                self._served.note(seq, table, request, lasting=lasting)

    @classmethod
    def open(
        cls,
        settings: PoolSettings,
        now_ms: int,
        *,
        durable: bool = True,
        lease: "Lease | None" = None,
    ) -> Self:
        """Creates a missing ledger at the seed. `durable=False` skips fsync, for simulations."""

        def begin() -> tuple[Columns, Iterable[Columns]]:
            opened = Opened(
                pool=settings.id,
                currency=settings.currency,
                simulated=settings.simulated,
                terms=settings.terms,
            )
            return (), LEDGER.hashed(LEDGER_GENESIS, [columns_of(first_entry(opened, now_ms))])

        era = 0

        def inspect(store: Store) -> None:
            nonlocal era
            found = OpenLedger(store)
            era = found.state().era
            check_identity(found.opened, settings)
            deque(found.between(found.head[0] - CHECKED_AT_OPEN, LAST, {}), maxlen=0)

        ledger = cls(
            store_to_write(settings, begin=begin, inspect=inspect, durable=durable, lease=lease),
            [settings.data_dir],
        )
        with contextlib.ExitStack() as undo:
            undo.callback(ledger.close)
            file = settings.ledger_path
            witnessed = witnessed_at(file, era) if settings.database else file
            ledger._hold_to(Witness(witnessed), now_ms)
            undo.pop_all()
        return ledger

    def append(self, entries: Sequence[Entry]) -> None:
        """Blocks until all are on the disk. After StoreUnavailable, try the same ones again."""
        if entries and entries[-1].seq != self.head[0]:
            self.head = self._log.append(self.head, map(columns_of, entries))
            for entry in entries:
                self.watermark.note(entry.at_ms)
                self._served.note(entry.seq, entry.table, entry.request_id, lasting=entry.lasting)
            if self._witness:
                self._witness.write(self.head)

    def request(self, table: str, request_id: str) -> Entry | None:
        seq = self._served.seq_of(table, request_id)
        return super().request(table, request_id) if seq is None else self.entry(seq)

    def has_served(self, table: str, request_id: str) -> bool:
        return self.remembers(table, request_id) or super().has_served(table, request_id)

    def remembers(self, table: str, request_id: str) -> bool:
        """If so, `has_served` reads nothing."""
        return self._served.seq_of(table, request_id) is not None

    def read_ahead(self, requests: Collection[tuple[str, str]], seqs: Collection[int]) -> None:
        """Blocks, so that finding these tables' requests, and these hashes, will not have to."""
        if isinstance(live := self.history.live, Distant):
            live.read_ahead(("table_id", "request"), requests, seqs)
            self.history.read_tops_ahead(requests)

    def stop(self, broken: Broken, now_ms: int) -> None:
        """For a ledger that no pool is serving."""
        book = Book(self.state(), self)
        book.note("", broken, now_ms)
        self.append(book.unwritten)

    def _hold_to(self, witness: Witness, now_ms: int) -> None:
        if (last := witness.read()) and lacks(self.history.live, last):
            found = f"ends at {self.head[0]:,}" if self.head[0] < last[0] else "has another there"
            message = (
                f"This PC had committed entry {last[0]:,}, but the ledger {found}. It has stepped "
                "back, or been replaced."
            )
            keep_as_evidence(self.path, last[0])
            self.stop(Broken(code="behind", message=message), now_ms)
        self._witness = witness
        witness.write(self.head)


def record_break(path: Path, broken: Broken, now_ms: int) -> None:
    """For a ledger that no pool has open."""
    with Ledger(SqliteStore.to_write(path, LEDGER_FILE)) as ledger:
        ledger.stop(broken, now_ms)


def check_identity(opened: Opened, settings: PoolSettings) -> None:
    if opened.pool != settings.id:
        cause = f"this is the ledger of {opened.pool!r}, not of {settings.id!r}"
    elif opened.simulated != settings.simulated:
        cause = f"this ledger is {'simulated' if opened.simulated else 'live'}, and always will be"
    elif opened.currency != settings.currency:
        cause = f"this ledger is in {opened.currency}, not {settings.currency}"
    else:
        return
    raise StoreRefused(
        f"{settings.ledger}: {cause}. Correct [pool] in {settings.path}, or give a new pool "
        "its own id and ledger."
    )
