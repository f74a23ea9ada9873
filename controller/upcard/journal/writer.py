"""The one writer of a table's journal."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from upcard.journal.chain import journal_in, start_of
from upcard.journal.records import CHECKPOINT, NewRecord, Record, of_kind
from upcard.records.errors import StoreRefused
from upcard.records.recipes import journal_genesis
from upcard.records.sqlite.formats import JOURNAL_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.sqlite.wal import keep_as_evidence
from upcard.records.store import FIRST, LAST, Columns, Store, StoreOwner
from upcard.records.witness import Witness, lacks

# Bounds the check at opening, where no checkpoint is nearer. `upcard verify` reads the rest.
MAX_CHECKED_AT_OPEN = 20_000


class Journal(StoreOwner):
    """`witnessed` is the head that its witness had at opening, and `stepped_back` that it lacks it.

    The next commit replaces the witness, and so must be the one that records any loss.
    """

    def __init__(self, store: Store, witness: Witness | None = None) -> None:
        super().__init__(store)
        self._identity, self._log = journal_in(store)
        self.id, self.table = self._identity.id, self._identity.table
        self.head, self.watermark = self._log.head(), self._log.watermark()
        self._round = last.round if (last := self._log.find(FIRST, LAST, {}, back=True)) else 0
        self._witness = witness
        self.witnessed = witness.read() if witness else None
        self.stepped_back = self.witnessed is not None and lacks(store, self.witnessed)
        if witness and not self.witnessed and not self.head[0]:
            witness.write(self.head)

    @classmethod
    def open(
        cls,
        path: Path,
        table: str,
        *,
        durable: bool = True,
        entropy: Callable[[int], bytes] = secrets.token_bytes,
    ) -> Self:
        """Creates a missing journal. A simulation may skip the fsync, and seed the id and salt."""

        def begin() -> tuple[Columns, list[Columns]]:
            id = entropy(8).hex()
            return (id, table, entropy(32), *journal_genesis(table, id)), []

        inspect = partial(_inspect, table=table)
        store = SqliteStore.to_write(
            path, JOURNAL_FILE, begin=begin, inspect=inspect, durable=durable
        )
        return cls(store, Witness(path))

    def anchor(self) -> tuple[int, str]:
        head = self.head
        return head[0], self._identity.salted(head)

    def told(self, seq: int, anchor: str) -> bool:
        """Whether this anchor is of its own chain. One that has been archived is taken to be."""
        self._forget_archived()
        head = self._log.head_at(seq)
        return self._identity.salted(head) == anchor if head else seq < self._log.base[0]

    def has_archived(self, round: int) -> bool:
        self._forget_archived()
        return self._log.base[0] > 0 and start_of(self._log, round + 1) == self._log.base[0] + 1

    def since_round(self, round: int, kind: str) -> Iterator[Record]:
        """Read in batches, so that a caller who finds what it wants pays for little more."""
        return self._log.pick(start_of(self._log, round), LAST, of_kind(kind))

    def append(self, records: Sequence[NewRecord]) -> None:
        """Blocks until all are on the disk. After StoreUnavailable, try the same ones again."""
        if not records:
            return
        numbered, round = [], self._round
        for seq, record in enumerate(records, self.head[0] + 1):
            if record.round < round:
                raise ValueError(f"a record of round {record.round} cannot follow round {round}")
            round = record.round
            numbered.append(record.columns(seq))
        self.head, self._round = self._log.append(self.head, numbered), round
        for record in records:
            self.watermark.note(record.at_ms)
        if self._witness:
            self._witness.write(self.head)

    def since_last(self, kind: str, skip: int = 0) -> Iterator[Record]:
        """From the last record of this kind but `skip`, or from the start. Raises ChainBroken."""
        last = self._log.find(FIRST, LAST, of_kind(kind), back=True, skip=skip)
        return self._log.walk(last.seq if last else None)

    def _forget_archived(self) -> None:
        """An archive that was made months ago, while the table played, may be anywhere by now."""
        self._log = journal_in(self._store)[1]


def _inspect(store: Store, table: str) -> None:
    """Check all that a restart will read, from the last checkpoint but one, before any write."""
    identity, log = journal_in(store)
    if identity.table != table:
        raise StoreRefused(
            f"{store.path}: this is the journal of {identity.table!r}, not of {table!r}. "
            "Correct the table's id or its data_dir."
        )
    if (witnessed := Witness(store.path).read()) and lacks(store, witnessed):
        keep_as_evidence(store.path, witnessed[0])
    first = max(log.head()[0] - MAX_CHECKED_AT_OPEN, log.base[0]) + 1
    checkpoint = log.find(first, LAST, of_kind(CHECKPOINT), back=True, skip=1)
    deque(log.walk(checkpoint.seq if checkpoint else first), maxlen=0)
