"""Moving a ledger's old entries to a file of their own, from either kind of store."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from upcard.pool.ledger.home import require_witnessed, store_to_cut
from upcard.pool.ledger.kept import Kept, series_of, to_keep
from upcard.pool.ledger.log import OpenLedger, parse
from upcard.pool.ledger.writer import CHECKED_AT_OPEN
from upcard.records import archiving
from upcard.records.errors import StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.sqlite.formats import LEDGER_ARCHIVE_FILE
from upcard.records.store import FIRST, LAST, Columns, Cutter
from upcard.records.timeline import Timeline

# All that a start checks, so that it needs no archive.
ALWAYS_LIVE = CHECKED_AT_OPEN + 1
# Bounds how long the pool waits for one transaction.
_ENTRIES_A_STEP = 250


@dataclass(frozen=True, slots=True)
class Archived:
    path: Path
    first: int
    last: int


def archive(
    home: Path | Address,
    file: Path,
    folder: Path,
    *,
    before_ms: int,
    on_moved: Callable[[Archived], None] = lambda _: None,
) -> Archived | None:
    """Moves what is filed before that time. `file` is where SQLite keeps it, or would.

    Returns the last archive. There are two only if it first finishes one that an earlier run began.
    """
    # Writing would put an end to a damaged log, which is evidence.
    require_witnessed(home, file)
    moved = None
    with (
        contextlib.closing(store_to_cut(home)) as store,
        OpenLedger(store, [folder, file.parent]) as ledger,
    ):
        if not ledger.history.cut and store.has_older_writer():
            raise StoreRefused(
                f"{store.path}: its pool runs a release that cannot use an archived ledger. "
                "Upgrade and restart the pool, and any standby, first."
            )
        if not (cut := ledger.history.cut):
            # No stray entry before the first may be dropped unseen.
            next(ledger.records())
        elif _lowest(store) <= cut:
            on_moved(moved := _finish(store, ledger, cut))
        seqs = range(cut + 1, ledger.head[0] + 1)
        first_to_stay = Timeline(ledger.log.times, seqs).span(before_ms, None).start
        last = min(first_to_stay - 1, ledger.head[0] - ALWAYS_LIVE)
        while ledger.history.cut < last:
            on_moved(moved := _move(store, ledger, folder, last))
        if moved:
            store.shrink()
    return moved


def _move(store: Cutter, ledger: OpenLedger, folder: Path, last: int) -> Archived:
    log, form, cut = ledger.log, LEDGER_ARCHIVE_FILE, ledger.history.cut
    pattern = f"{ledger.opened.pool}.entries-*.ledger-archive.sqlite"
    archiving.clear_drafts(folder, form, pattern)
    candidates = folder.glob(pattern.replace("*", f"{cut + 1}-*"))
    if unfinished := archiving.left_unfinished(log, form, candidates, cut, last):
        target, last = unfinished
    else:
        target = folder / pattern.replace("*", f"{cut + 1}-{last}")
        archiving.write(log, form, target, (ledger.opened.pool,), cut, last)
    # What stays must follow from what goes.
    ledger.entry(last + 1)
    had = {each.seq: each for each in ledger.history.kept()}
    records = archiving.read_back(log, form, target, cut, last)
    before = (log.head_at(cut) or log.base)[1]
    wanted = to_keep(had.values(), _leaving(records, before, target, range(cut + 1, last + 1)))
    _keep(store, had, wanted, last)
    ledger.history.follow()
    _drop(store, last)
    return Archived(target, cut + 1, last)


def _finish(store: Cutter, ledger: OpenLedger, cut: int) -> Archived:
    """The archive has taken over, but some of its entries have yet to be dropped."""
    path, after = ledger.history.file_of(cut), max(_lowest(store) - 1, 0)
    records = archiving.read_back(ledger.log, LEDGER_ARCHIVE_FILE, path, after, cut)
    count = sum(1 for _ in records)
    _drop(store, cut)
    return Archived(path, cut - count + 1, cut)


def _leaving(records: Iterable[Columns], before: bytes, path: Path, seqs: range) -> Iterator[Kept]:
    for columns in records:
        # No hash covers the columns by which an entry is chosen to be kept.
        parse(path, columns)
        if columns[0] in seqs:
            kept = Kept.of((*columns, before))
            yield kept._replace(archive=str(path.resolve())) if kept.seq == seqs[-1] else kept
        before = columns[-1]


def _keep(store: Cutter, had: dict[int, Kept], wanted: dict[int, Kept], last: int) -> None:
    """The archive takes over with the last commit, which names it. No series ever lacks a top.

    The copies that are now idle go first, since one that stayed would be taken to have no void.
    """
    idle = sorted(had.keys() - wanted.keys())
    rows = {seq: had[seq]._replace(series=None) for seq in idle} | wanted
    rows[last] = wanted[last]._replace(archive=None)
    changed = sorted((each for each in rows.values() if each != had.get(each.seq)), key=_series)
    steps: list[list[Kept]] = [[]]
    for _, together in itertools.groupby(changed, key=_series):
        if len(steps[-1]) >= _ENTRIES_A_STEP:
            steps.append([])
        steps[-1] += together
    archiving.by_turns(steps, lambda some: store.keep(some, [each.seq for each in some]))
    archiving.by_turns(
        range(0, len(idle), _ENTRIES_A_STEP),
        lambda place: store.keep([], idle[place : place + _ENTRIES_A_STEP]),
    )
    archiving.by_turns([wanted[last]], lambda end: store.keep([end], [last]))


def _series(kept: Kept) -> tuple[str, str]:
    return kept.table, series_of(kept.request)[0] if kept.request else f" {kept.seq}"


def _drop(store: Cutter, last: int) -> None:
    steps = *range(max(_lowest(store), 1) + _ENTRIES_A_STEP, last, _ENTRIES_A_STEP), last
    archiving.by_turns(steps, lambda seq: store.drop_through(seq, ()))


def _lowest(store: Cutter) -> int:
    return min((each[0] for each in store.read(FIRST, LAST, {}, 1, back=False)), default=LAST)
