"""Checks every journal, ledger and dispute file on a shelf: in full, or since recorded heads."""

import contextlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from upcard.audit.output.terminal import Advance, Progress
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify import ledgers, pieces
from upcard.audit.verify.agreement import Agreement
from upcard.audit.verify.disputes import check_dispute
from upcard.audit.verify.findings import Findings
from upcard.audit.verify.heads import Compared, Heads, JournalHead, LedgerHead, digest_to
from upcard.audit.verify.journals import JournalCheck, walk_from
from upcard.audit.verify.ledgers import LedgerCheck, check_ledger_archive
from upcard.audit.verify.requests import Requests
from upcard.audit.verify.walked import Walked
from upcard.audit.verify.workers import Cores, Later, Workers, workers_for
from upcard.journal.records import RESTORED
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.sqlite.copies import require_sound_file
from upcard.records.sqlite.formats import JOURNAL_FILE, LEDGER_FILE, Format
from upcard_config.errors import UserError


def verify(shelf: Shelf, progress: Progress, *, partial: bool = False) -> Findings:
    """With `partial`, an archive or a journal that is not here is a note and not a fault."""
    return Verification(shelf, partial).run(progress, None)


@dataclass
class Verification:
    """Of all that is on the shelf, or of what follows heads to which it is known to lead."""

    shelf: Shelf
    partial: bool
    since: Heads | None = None
    findings: Findings = field(default_factory=Findings)

    def __post_init__(self) -> None:
        # In this order, so that every entry of a ledger is in a history.
        self._ledgers, histories = self.shelf.ledgers, self.shelf.histories
        journals = self.since.journals if self.since else {}
        self._journals = [walk_from(each, journals.get(each.id)) for each in histories]
        heads = self.since.ledgers if self.since else {}
        self._known = {pool: heads[pool].seq if pool in heads else 0 for pool in self._ledgers}
        self._compared = {pool: deepcopy(head.compared) for pool, head in heads.items()}
        self._unsettled: dict[str, int] = {}

    @property
    def records_left_out(self) -> int:
        return sum(e.history.count_from(1) - e.history.count_from(e.first) for e in self._journals)

    def run(self, progress: Progress, cores: Cores | None) -> Findings:
        shelf, findings = self.shelf, self.findings
        for error in shelf.refused:
            findings.fault(error)
        records = sum(each.history.count_from(each.first) for each in self._journals)
        entries = sum(self._ledgers[pool][0].head[0] - seq for pool, seq in self._known.items())
        # To start the processes takes as long as a piece does.
        is_long = records > 2 * pieces.PIECE or entries > ledgers.PIECE
        with (
            workers_for(shelf, cores if is_long else None) as workers,
            contextlib.closing(Requests()) as requests,
        ):
            journals = [JournalCheck(each, workers) for each in self._journals]
            pools = {
                pool: LedgerCheck(copies, self._known[pool], workers)
                for pool, copies in self._ledgers.items()
            }
            files = [] if self.since else _check_files(shelf, workers)
            with progress("Verifying", records + 2 * entries) as advance:
                for journal in journals:
                    with _as_fault(findings):
                        journal.finish(requests, findings, advance)
                for walked in self._journals:
                    _note_absences(walked, shelf, findings, self.partial)
                for pool, check in pools.items():
                    with _as_fault(findings):
                        self._finish_pool(pool, check, requests, advance)
            self._unsettled = requests.first_unsettled()
            with progress("Checking the files", len(files)) as advance:
                for file in files:
                    with _as_fault(findings):
                        findings.notes += file()
                    advance(1)
        for error in shelf.steps_back():
            findings.fault(error)
        for path in shelf.disputes:
            with _as_fault(findings):
                check_dispute(path, shelf.histories, findings)
        return findings

    def _finish_pool(
        self, pool: str, check: LedgerCheck, requests: Requests, advance: Advance
    ) -> None:
        shelf, findings, ledger = self.shelf, self.findings, self._ledgers[pool][0]
        if ledger.first > 1:
            findings.missing(str(ledger.history.away(ledger.first - 1)), allowed=self.partial)
        check.finish(findings, advance)
        compared = self._compared.setdefault(pool, Compared())
        agreement = Agreement(
            ledger, self._journals, shelf.first_heads, requests, findings, compared
        )
        agreement.check(self._known[pool], advance)
        _note_absent_journals(agreement, ledger, shelf, findings, self.partial)

    def heads(self, now_ms: int) -> Heads:
        """After a run that found no fault."""
        return Heads(
            format="upcard heads 1",
            at_ms=now_ms,
            full_ms=self.since.full_ms if self.since else now_ms,
            journals={each.history.id: self._head_of(each) for each in self._journals},
            ledgers={
                pool: LedgerHead(
                    first=ledger.first,
                    seq=ledger.head[0],
                    digest=digest_to(ledger, ledger.head[0]),
                    compared=self._compared[pool],
                )
                for pool, (ledger, *_) in self._ledgers.items()
            },
        )

    def _head_of(self, walked: Walked) -> JournalHead:
        history = walked.history
        return JournalHead(
            table=history.table,
            seq=history.last,
            anchor=history.anchor_at(history.last) or "",
            resume=history.replay_from(self._unsettled.get(history.id, history.last + 1) - 1),
            gaps=history.gaps(),
            lasting=walked.lasting,
        )


@contextlib.contextmanager
def _as_fault(findings: Findings) -> Iterator[None]:
    """One bad file does not stop the others from being checked."""
    try:
        yield
    except UserError as error:
        findings.fault(error)


def _check_files(shelf: Shelf, workers: Workers) -> Sequence[Later[list[str]]]:
    return [
        *(workers.later(_check_file, path, JOURNAL_FILE) for path in shelf.journal_files),
        *(workers.later(_check_file, path, LEDGER_FILE) for path in shelf.ledger_paths),
        *(workers.later(check_ledger_archive, path) for path in shelf.ledger_archives),
    ]


def _check_file(path: Path, form: Format, shelf: Shelf) -> list[str]:
    require_sound_file(path, form)
    return []


def _note_absences(walked: Walked, shelf: Shelf, findings: Findings, partial: bool) -> None:
    history = walked.history
    for first, last in history.gaps():
        file = history.broken(first, "").path
        # An archive that is named by itself was never meant to reach back to the start.
        alone = len(shelf.sources) == 1 and shelf.sources[0] == file and not history.live
        text = f"{file}: records {first} to {last} are missing, or in an archive that is not here."
        findings.missing(text, allowed=partial or alone)
    findings.notes += [f"{history.table}: {said}" for said in walked.losses]
    for restore in (each for each in walked.lasting.restores if each.record.kind == RESTORED):
        findings.notes.append(
            f"{history.table}: restored from a backup at record {restore.record.seq:,}, in round "
            f"{restore.record.round:,}. What followed that backup was lost in the restore."
        )
    blind = "so a cut tail or a whole rewrite of its journal would not show"
    if absent := sorted(walked.lasting.pools - set(shelf.ledgers)):
        where = f"the ledger of {', '.join(absent)} is not here"
        findings.notes.append(f"{history.table}: {where}, {blind}.")
    elif walked.whole and not walked.lasting.pools and not shelf.ledgers:
        findings.notes.append(f"{history.table}: no pool's ledger vouches for it, {blind}.")


def _note_absent_journals(
    agreement: Agreement, ledger: LedgerReader, shelf: Shelf, findings: Findings, partial: bool
) -> None:
    """A pool's own PC has no journals. Where others are kept, one that is gone is a fault."""
    present = {journal.table for journal in shelf.journals}
    configured = {owner.id for owner in shelf.owners if owner.is_table}
    in_folder = any(source.is_dir() for source in shelf.sources)
    for table, journals in sorted(agreement.compared.absent.items()):
        expected = table in present or (in_folder and (bool(present) or table in configured))
        which = f" ({', '.join(sorted(journals))})" if journals else ""
        text = f"{ledger.path}: it names a journal of {table}{which} that is not here."
        findings.missing(text, allowed=partial or not expected)
