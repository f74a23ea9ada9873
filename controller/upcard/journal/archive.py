"""Moving old rounds to a file of their own. The chain runs on from that file into the journal."""

import contextlib
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from upcard.journal.archives import note, noted
from upcard.journal.chain import journal_in, start_of
from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, of_kind
from upcard.records import archiving
from upcard.records.sqlite.copies import require_no_step_back
from upcard.records.sqlite.cutter import SqliteCutter
from upcard.records.sqlite.formats import JOURNAL_FILE
from upcard.records.store import FIRST, LAST, Head
from upcard.records.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Archived:
    path: Path
    records: int
    first_round: int
    last_round: int


def archive(
    path: Path,
    folder: Path,
    *,
    before_round: int,
    on_moved: Callable[[Archived], None] = lambda _: None,
) -> Archived | None:
    """Cuts at the last checkpoint that leaves `before_round` whole. Returns the last archive.

    There are two only if it first finishes one that an earlier run began.
    """
    JournalReader(path).close()
    # Writing would put an end to a damaged log, which is evidence.
    require_no_step_back(path, JOURNAL_FILE)
    moved = None
    with contextlib.closing(SqliteCutter.beside_the_writer(path, JOURNAL_FILE)) as store:
        last = _last_to_go(store, before_round)
        while (base := journal_in(store)[1].base[0]) < last:
            on_moved(moved := _move(store, folder, base, last))
        if moved:
            store.shrink()
    return moved


def first_round_since(path: Path, at_ms: int) -> int:
    """The earliest round with a record that is filed as late as this, or else the last round."""
    with JournalReader(path) as reader:
        seqs = range(reader.base[0] + 1, reader.head[0] + 1)
        first = Timeline(reader.times_of, seqs).span(at_ms, None).start
        return next((record.round for record in reader.records(min(first, seqs.stop - 1))), 0)


def _last_to_go(store: SqliteCutter, before_round: int) -> int:
    """A restart reads from the last checkpoint but one, so that much always stays."""
    log, checkpoints = journal_in(store)[1], of_kind(CHECKPOINT)
    latest = log.find(FIRST, LAST, checkpoints, back=True, skip=1)
    up_to = min(latest.seq, start_of(log, before_round)) if latest else 0
    if (cut := log.find(FIRST, up_to, checkpoints, back=True)) is None:
        return 0
    # What stays must follow from what goes, and no stray record may be dropped unseen.
    next(log.walk()), next(log.walk(cut.seq))
    return cut.seq - 1


def _move(store: SqliteCutter, folder: Path, base: int, last: int) -> Archived:
    identity, log = journal_in(store)
    pattern = f"{identity.table}.rounds-*.archive.sqlite"
    archiving.clear_drafts(folder, JOURNAL_FILE, pattern)
    candidates = *noted(store.path)[-1:], *folder.glob(pattern)
    if unfinished := archiving.left_unfinished(log, JOURNAL_FILE, candidates, base, last):
        target, last = unfinished
    else:
        rounds = (str(next(log.walk(seq)).round) for seq in (base + 1, last))
        target = folder / pattern.replace("*", "-".join(rounds))
        archiving.write(log, JOURNAL_FILE, target, astuple(identity), base, last)
    # From checkpoint to checkpoint, so that the journal can be replayed after any step.
    steps: list[Head] = []
    records = archiving.read_back(log, JOURNAL_FILE, target, base, last)
    first = end = next(records)
    for record in records:
        if record.kind == CHECKPOINT and end.seq > base:
            steps.append((end.seq, end.hash))
        end = record
    note(store.path, target)
    archiving.by_turns(
        [*steps, (end.seq, end.hash)],
        lambda head: store.drop_through(head[0], (*astuple(identity), *head)),
    )
    return Archived(target, end.seq - first.seq + 1, first.round, end.round)
