"""A ledger's whole history: its live entries, those that it has kept, and its archives."""

import bisect
import contextlib
import itertools
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from upcard.pool.book.book import OutOfReach
from upcard.pool.ledger.kept import Kept, series_of
from upcard.records.errors import ChainBroken, StoreRefused
from upcard.records.log import BATCH
from upcard.records.recipes import LEDGER
from upcard.records.spliced import Spliced
from upcard.records.sqlite.formats import LEDGER_ARCHIVE_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import FIRST, LAST, Columns, Distant, Head, Keeping, Match, Store, base_of
from upcard_config.errors import UserError

_BY_SERIES = "table_id", "series"


class ArchiveAway(StoreRefused, OutOfReach):
    """What was asked for is, or may be, in an archive that cannot be read."""

    def __init__(self, ledger: Path, message: str) -> None:
        super().__init__(message)
        self.ledger = ledger


class ArchiveBroken(ChainBroken, OutOfReach):
    """It is a fault to an audit, but a pool serves on."""


class WithArchives(Spliced):
    """An archive is looked for by its name in `folders`, and then where it was written.

    Reads of lasting entries, and reads back from the end, are given only what was kept.
    """

    def __init__(self, live: Store, folders: Sequence[Path] = ()) -> None:
        super().__init__(live)
        self._folders = folders
        self._keeping = live if isinstance(live, Keeping) else None
        self._kept: Store | None = None
        # The last entry of each archive, in order.
        self._ends: list[Kept] = []
        self._open: tuple[Kept, Store] | None = None
        self._before: dict[int, bytes] = {}
        self._tops_ahead: dict[tuple[str, str], Kept | None] = {}
        self.follow()

    @property
    def cut(self) -> int:
        """The last entry that is archived, or 0."""
        return self._ends[-1].seq if self._ends else 0

    def here(self) -> tuple[int, list[Path]]:
        """The entry from which no archive is missing, and the files of those."""
        files: list[Path] = []
        for end in reversed(self._ends):
            if (path := self._find(end)) is None:
                return end.seq + 1, files
            files.append(path)
        return 1, files

    def away(self, seq: int) -> ArchiveAway:
        end = self._end_of(seq)
        return ArchiveAway(
            self.path,
            f"{self.path}: entries {self._first_of(end):,} to {end.seq:,} are in an archive that "
            f"is not here. Put it back at {end.archive}.",
        )

    def file_of(self, seq: int) -> Path:
        if (path := self._find(self._end_of(seq))) is None:
            raise self.away(seq)
        return path

    def kept(self, first: int = FIRST, match: Match | None = None) -> Iterator[Kept]:
        """Unchecked. Some may be of an archive that is still being made."""
        while batch := self._read_kept(first, LAST, match or {}, BATCH):
            yield from batch
            first = batch[-1].seq + 1

    def follow(self) -> bool:
        ends = [*self.kept(self.cut + 1, {"archive": ...})]
        if ends:
            self._ends += ends
            # What was read ahead from the live store is passed over now, if it has been archived.
            self.start, self._tops_ahead = self.cut + 1, {}
        return bool(ends)

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        self._tops_ahead = {}
        # A pool must not keep a removable disk busy.
        self._shut()
        return super().append(after, records)

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        match match:
            case {"table_id": [str(table)], "request": [str(request)]}:
                undone = False
            case {"table_id": [str(table)], "reverses": [str(request)]}:
                undone = True
            case _:
                return super().read(first, last, match, limit, back=back)
        if found := self.live.read(max(first, self.start), last, match, limit, back=back):
            return found
        found = self._archived(table, request, match, undone=undone)
        return [each for each in found if first <= each[0] <= last]

    def read_tops_ahead(self, requests: Collection[tuple[str, str]]) -> None:
        """After the live store has read ahead, since an entry is kept before it leaves that."""
        keys = {(table, request): (table, series_of(request)[0]) for table, request in requests}
        self._tops_ahead = {}
        if isinstance(kept := self._kept_store(), Distant):
            kept.read_ahead(_BY_SERIES, {*keys.values()}, ())
            self._tops_ahead = {request: self._top(*series) for request, series in keys.items()}
            # Kept entries change with no append, so no other read may be answered from these.
            kept.read_ahead(_BY_SERIES, (), ())
        elif kept is None:
            self._tops_ahead = dict.fromkeys(keys)

    def close(self) -> None:
        self._shut()
        super().close()

    def _archived(self, table: str, request: str, match: Match, *, undone: bool) -> list[Columns]:
        """The entry of this request, or the one by which it was `undone`."""
        if not undone and (table, request) in self._tops_ahead:
            top = self._tops_ahead[table, request]
        else:
            top = self._top(table, series_of(request)[0])
        if top is None or not top.covers(request):
            return []
        self.follow()
        if found := self._from_kept(FIRST, LAST, match, 1):
            return found
        if undone and self._from_kept(FIRST, LAST, {"table_id": [table], "request": [request]}, 1):
            return []
        away = None
        for end in reversed(self._ends):
            if top.since <= end.seq and (undone or self._first_of(end) <= top.until):
                try:
                    if found := self._from_archive(end, FIRST, LAST, match, 1):
                        return found
                except OutOfReach as error:
                    away = away or error
        if away:
            raise away
        return []

    def _top(self, table: str, series: str) -> Kept | None:
        found = self._read_kept(FIRST, LAST, {"table_id": [table], "series": [series]}, 1)
        return found[0] if found else None

    def _read_older(
        self, first: int, last: int, match: Match, limit: int, *, back: bool
    ) -> list[Columns]:
        if first == last and not match:
            found = self._from_kept(first, last, match, limit)
            return found or self._from_archive(self._end_of(first), first, last, match, limit)
        if back or "lasting" in match:
            return self._from_kept(first, last, match, limit, back=back)
        found, self._before = [], {}
        place = bisect.bisect_left(self._ends, first, key=lambda end: end.seq)
        for end in itertools.islice(self._ends, place, None):
            if len(found) < limit and self._first_of(end) <= last:
                found += self._from_archive(end, first, last, match, limit - len(found))
        return found

    def _older_hash(self, seq: int) -> bytes | None:
        if seq < 1 or seq in self._before:
            return self._before.get(seq)
        if (end := self._end_of(seq)).seq == seq:
            return end.hash
        for kept in self._read_kept(seq, seq + 1, {}, 1):
            return kept.hash if kept.seq == seq else kept.before
        return bytes(self._from_archive(end, seq, seq, {}, 1)[0][-1])

    def _from_kept(
        self, first: int, last: int, match: Match, limit: int, *, back: bool = False
    ) -> list[Columns]:
        found = self._read_kept(first, last, match, limit, back=back)
        self._before = {each.seq - 1: each.before for each in found}
        return [each.columns for each in found]

    def _read_kept(
        self, first: int, last: int, match: Match, limit: int, *, back: bool = False
    ) -> list[Kept]:
        kept = self._kept_store()
        return [*map(Kept.of, kept.read(first, last, match, limit, back=back))] if kept else []

    def _kept_store(self) -> Store | None:
        if self._kept is None and self._keeping:
            self._kept = self._keeping.kept()
        return self._kept

    def _from_archive(
        self, end: Kept, first: int, last: int, match: Match, limit: int
    ) -> list[Columns]:
        try:
            return self._checked(end, first, last, match, limit)
        except UserError as error:
            self._shut()
            if isinstance(error, ChainBroken):
                raise ArchiveBroken(error.path, error.seq, error.cause) from None
            raise ArchiveAway(self.path, str(error)) from None

    def _checked(self, end: Kept, first: int, last: int, match: Match, limit: int) -> list[Columns]:
        """Here, so that a fault is laid to the archive and not to the ledger."""
        archive, lowest = self._archive(end), self._first_of(end)
        seqs = range(max(first, lowest), min(last, end.seq) + 1)
        found = archive.read(seqs.start, seqs.stop - 1, match, limit, back=False) if seqs else []
        if not match and (missing := {*seqs[:limit]} - {columns[0] for columns in found}):
            raise ChainBroken(archive.path, min(missing), "is missing")
        reached, before = FIRST, b""
        for columns in found:
            if (seq := columns[0]) != reached + 1:
                known = seq == lowest > 1 and self._end_of(seq - 1).hash
                base = base_of(archive.heading()) or (0, b"")
                before = self._before[seq - 1] = known or archive.hash_at(seq - 1) or base[1]
            if not isinstance(columns[-2], bytes) or LEDGER.link(before, columns) != columns[-1]:
                raise ChainBroken(archive.path, seq, LEDGER.mismatch)
            reached, before = seq, columns[-1]
        return found

    def _archive(self, end: Kept) -> Store:
        if self._open is None or self._open[0] is not end:
            self._shut()
            path = self.file_of(end.seq)
            with contextlib.ExitStack() as undo:
                store = SqliteStore.to_read(path, LEDGER_ARCHIVE_FILE)
                undo.callback(store.close)
                if store.hash_at(end.seq) != end.hash:
                    raise ChainBroken(path, end.seq, f"is not the one that {self.path} archived")
                undo.pop_all()
            self._open = end, store
        return self._open[1]

    def _shut(self) -> None:
        if self._open:
            self._open[1].close()
            self._open = None

    def _find(self, end: Kept) -> Path | None:
        written = Path(end.archive or "")
        for path in (*(folder / written.name for folder in self._folders), written):
            with contextlib.suppress(OSError):
                if path.is_file():
                    return path
        return None

    def _end_of(self, seq: int) -> Kept:
        return self._ends[bisect.bisect_left(self._ends, seq, key=lambda end: end.seq)]

    def _first_of(self, end: Kept) -> int:
        place = bisect.bisect_left(self._ends, end.seq, key=lambda each: each.seq)
        return self._ends[place - 1].seq + 1 if place else 1
