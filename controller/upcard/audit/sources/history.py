"""One journal's whole history, read across its archives, its backups and the live file."""

import bisect
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from upcard.audit.sources.copied import is_superseded
from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, HISTORY_LOST, RESTORED, Record
from upcard.records.errors import ChainBroken
from upcard.records.store import LAST
from upcard.records.timeline import Timeline
from upcard.round.events.base import Event
from upcard.round.events.table import Started
from upcard.round.stored import load_event


class Stretch(NamedTuple):
    """The records that one file supplies, both ends included."""

    file: JournalReader
    first: int
    last: int


class History:
    """Ends at the record that was the last when it was opened, so a running table changes nothing.

    `superseded` are copies that run on past the point to which the journal stepped back.
    """

    def __init__(self, files: Sequence[JournalReader]) -> None:
        self.table, self.id = files[0].table, files[0].id
        current = [file for file in files if not is_superseded(file)] or files
        latest = [*filter(_is_live, files)] or [max(current, key=_last_written_ms)]
        self.superseded = [
            one
            for one in files
            if one not in current or any(_supersedes(new, one) for new in latest)
        ]
        self.files = [file for file in files if file not in self.superseded]
        self.stretches = list(_stretches(self.files))
        self.first = self.stretches[0].first if self.stretches else 1
        self.last = self.stretches[-1].last if self.stretches else 0
        self.timeline = Timeline(self.times_of, range(self.first, self.last + 1))

    @property
    def live(self) -> list[JournalReader]:
        return [*filter(_is_live, self.files)]

    def branches(self) -> list["History"]:
        """One for each way that the journal went, if copies from before a step back are here."""
        found: list[list[JournalReader]] = []
        for file in sorted((*self.files, *self.superseded), key=lambda each: -each.head[0]):
            along = [way for way in found if all(parting(file, each) is None for each in way)]
            for way in along:
                way.append(file)
            if not along:
                found.append([file])
        return [History(way) for way in found]

    def records(
        self, first: int, last: int = LAST, *, kinds: Iterable[str] = ()
    ) -> Iterator[Record]:
        """Unchecked, and quick where few are of these kinds."""
        for stretch in self.stretches:
            ends = max(first, stretch.first), min(last, stretch.last)
            yield from stretch.file.records(*ends, kinds=kinds)

    def checked(self, first: int = 1) -> Iterator[Record]:
        """Each record from `first` that is here, checked against the one before it."""
        for stretch in self.stretches:
            if stretch.last < first:
                continue
            for record in stretch.file.checked(max(first, stretch.first)):
                if record.seq > stretch.last:
                    break
                yield record

    def event(self, record: Record) -> Event:
        try:
            return load_event(record.kind, record.body)
        except ValueError:
            # The cause is left out, because it may quote a hidden card.
            cause = "is not a record that this release knows. If a newer one wrote it, upgrade"
            raise self.broken(record.seq, cause) from None

    def broken(self, seq: int, cause: str) -> ChainBroken:
        holding = (each.file for each in self.stretches if seq <= each.last)
        return ChainBroken(next(holding, (self.live or self.files)[-1]).path, seq, cause)

    def replay_from(self, seq: int) -> int:
        """Where a replay must begin to reach this record: a checkpoint, or the very start."""
        found = self.last_of(CHECKPOINT, up_to=seq)
        return found.seq if found else self.first

    def last_of(self, kind: str, *, up_to: int = LAST) -> Record | None:
        for file, first, last in reversed(self.stretches):
            if first <= up_to and (found := file.last_of(kind, up_to=min(up_to, last))):
                return found
        return None

    def simulated(self, seq: int) -> bool | None:
        """Whether a simulated table made this record. None if its start is in no file here."""
        started = self.last_of(Started.kind, up_to=seq)
        return json.loads(next(self.checked(started.seq)).body)["simulated"] if started else None

    def start_of(self, round: int) -> int | None:
        """The number of this round's first record, if any file here has one."""
        for stretch in self.stretches:
            seq = max(stretch.first, stretch.file.start_of(round))
            record = next(stretch.file.records(seq, min(seq, stretch.last)), None)
            if record and record.round == round:
                return seq
        return None

    def times_of(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        for stretch in self.stretches:
            yield from stretch.file.times_of(max(first, stretch.first), min(last, stretch.last))

    def anchor_at(self, seq: int) -> str | None:
        return next((anchor for file in self.files if (anchor := file.anchor_at(seq))), None)

    def count_from(self, seq: int) -> int:
        return sum(len(range(max(seq, first), last + 1)) for _, first, last in self.stretches)

    def last_record(self) -> Record | None:
        return next(self.records(self.last), None)

    def gaps(self) -> list[tuple[int, int]]:
        """The first and last numbers of each run of records that is in no file here."""
        ends = [0, *(stretch.last for stretch in self.stretches)]
        return [
            (end + 1, stretch.first - 1)
            for end, stretch in zip(ends, self.stretches, strict=False)
            if stretch.first > end + 1
        ]


def parting(one: JournalReader, other: JournalReader) -> int | None:
    """The first record in which two files of one journal differ, where both reach it."""
    shared = range(max(one.base[0], other.base[0]), min(one.head[0], other.head[0]) + 1)
    # Each hash covers all before it, so files that differ once differ from there on.
    if not shared or one.head_at(shared[-1]) == other.head_at(shared[-1]):
        return None
    place = bisect.bisect_left(shared, True, key=lambda seq: one.head_at(seq) != other.head_at(seq))
    return shared[place]


def _is_live(file: JournalReader) -> bool:
    return file.path.name.endswith(".journal.sqlite")


def _last_written_ms(file: JournalReader) -> int:
    return next((record.at_ms for record in file.records(file.head[0])), 0)


def _supersedes(restored: JournalReader, other: JournalReader) -> bool:
    seq = None if restored is other else parting(restored, other)
    if seq is None:
        return False
    ours, theirs = (next(file.records(seq, seq), None) for file in (restored, other))
    if ours and ours.kind == Started.kind and (named := restored.last_of(HISTORY_LOST)):
        return named.seq > seq
    if ours is None or ours.kind != RESTORED:
        return False
    return theirs is None or theirs.kind != RESTORED or theirs.at_ms < ours.at_ms


def _stretches(files: Sequence[JournalReader]) -> Iterator[Stretch]:
    whole = (Stretch(file, file.base[0] + 1, file.head[0]) for file in files)
    reached = 0
    for each in sorted(whole, key=lambda each: (each.first, -each.last, not _is_live(each.file))):
        if each.last > reached:
            yield each._replace(first=max(each.first, reached + 1))
            reached = each.last
