"""What of a journal or a ledger may go to the office, and its parcels."""

import contextlib
import itertools
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from upcard.contract.office import JournalParcel, LedgerParcel, that_fit
from upcard.journal.archives import noted
from upcard.journal.reader import JournalReader
from upcard.journal.records import Record
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.recipes import LEDGER_GENESIS
from upcard.records.store import Head
from upcard.round.events.play import Locked, RoundClosed
from upcard.round.events.sensing import TagsSensed
from upcard.round.events.table import TableClosed
from upcard_config.errors import UserError


class Outbox(Protocol):
    """Of one moment. Records up to `ready` may go, and `log` names their journal or ledger."""

    log: str
    ready: int

    def earliest(self) -> int:
        """What the first record on this PC follows."""

    def parcel(self, after: int, most: int) -> JournalParcel | LedgerParcel:
        """With the next records that are ready, each checked against the one before."""


def ready_in(journal: JournalReader) -> int:
    """The last record before the round in play. What is done between rounds does not wait.

    An antenna can read a card before any lock, and that begins a round too.
    """
    head = journal.head[0]
    closed = journal.last_of(RoundClosed.kind, up_to=head)
    first = closed.seq if closed else journal.base[0]
    begun = None
    for record in journal.records(
        first, head, kinds=(Locked.kind, TagsSensed.kind, TableClosed.kind)
    ):
        if record.kind == TableClosed.kind:
            begun = None
        elif begun is None and (record.kind == Locked.kind or _reads_a_card(record)):
            begun = record.seq
    return head if begun is None else begun - 1


def _reads_a_card(record: Record) -> bool:
    try:
        return bool(TagsSensed.model_validate_json(record.body).cards)
    except ValueError:
        return True


class _Extent(NamedTuple):
    path: Path
    base: Head
    head: Head


@lru_cache(maxsize=10_000)
def _extent_of(archive: Path, changed_ns: int) -> _Extent:
    """Every parcel asks, and years of archives are too many to open each time."""
    with JournalReader(archive) as reader:
        return _Extent(archive, reader.base, reader.head)


class JournalOutbox:
    """What has been archived is read where it was put, or from beside the journal."""

    def __init__(self, journal: JournalReader, closing: contextlib.ExitStack) -> None:
        self._journal, self._closing = journal, closing
        self.log, self.ready = journal.id, ready_in(journal)

    def earliest(self) -> int:
        return self._files[-1].base[0]

    def parcel(self, after: int, most: int) -> JournalParcel:
        file = next((self._open(each) for each in self._files if each.base[0] <= after), None)
        if file is None or (head := file.head_at(after)) is None:
            raise UserError(
                f"{self._journal.path}: the office needs record {after + 1:,}, which is in an "
                "archive that is not here. Put the archive beside the journal until it is sent."
            )
        records = itertools.islice(file.checked(after + 1), min(most, self.ready - after))
        rows = (
            (each.seq, each.at_ms, each.round, each.kind.encode(), each.body.encode(), each.hash)
            for each in records
        )
        return JournalParcel(
            owner=file.table,
            journal=file.id,
            salt=file.identity.salt,
            base=self._files[-1].base,
            after=head,
            records=tuple(that_fit(rows)),
        )

    @cached_property
    def _files(self) -> list[_Extent]:
        """The journal, and then back through each archive that joins on."""
        files = [_Extent(self._journal.path, self._journal.base, self._journal.head)]
        for archive in sorted(self._archives(), key=lambda each: -each.head[0]):
            base = files[-1].base
            if archive.base[0] < base[0] <= archive.head[0] and (
                archive.head == base or self._open(archive).head_at(base[0]) == base
            ):
                files.append(archive)
        return files

    def _archives(self) -> Iterator[_Extent]:
        journal = self._journal
        beside = journal.path.parent.glob(f"{journal.table}.*.archive.sqlite")
        for path in {*beside, *noted(journal.path)}:
            # A damaged one must not hold up records that do not need it.
            with contextlib.suppress(UserError, OSError):
                yield _extent_of(path, path.stat().st_ctime_ns)

    def _open(self, file: _Extent) -> JournalReader:
        if file.path == self._journal.path:
            return self._journal
        return self._closing.enter_context(JournalReader(file.path))


class LedgerOutbox:
    def __init__(self, ledger: LedgerReader) -> None:
        self._ledger, self._first_hash = ledger, ledger.hash_at(1) or b""
        self.log, self.ready = self._first_hash.hex(), ledger.head[0]

    def earliest(self) -> int:
        return 0

    def parcel(self, after: int, most: int) -> LedgerParcel:
        ledger = self._ledger
        stored = itertools.islice(ledger.records(after + 1), most)
        return LedgerParcel(
            owner=ledger.opened.pool,
            ledger=self._first_hash,
            after=(after, ledger.hash_at(after) or LEDGER_GENESIS[1]),
            records=tuple(that_fit((body, digest) for *_, body, digest in stored)),
        )


@contextlib.contextmanager
def journal_outbox(path: Path) -> Iterator[Outbox]:
    with contextlib.ExitStack() as closing:
        yield JournalOutbox(closing.enter_context(JournalReader(path)), closing)
