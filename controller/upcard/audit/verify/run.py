"""Checks every journal, ledger and dispute file on a shelf, in one pass over each."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from upcard.audit.output.document import counted
from upcard.audit.output.terminal import Advance, Progress
from upcard.audit.recall.moments import person
from upcard.audit.sources.copied import CopiedJournal, CopiedLedger
from upcard.audit.sources.history import History, parting
from upcard.audit.sources.replay import Unsound, advance_checked
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.agreement import Agreement, Restore, Walked, breaks_in
from upcard.audit.verify.disputes import check_dispute
from upcard.audit.verify.findings import Findings
from upcard.audit.verify.requests import Requests
from upcard.journal.reader import JournalReader
from upcard.journal.records import RESTORED, Record
from upcard.pool.ledger.reader import LedgerReader, check_archive
from upcard.records.errors import ChainBroken
from upcard.records.sqlite.copies import require_sound_file
from upcard.records.sqlite.formats import JOURNAL_FILE, LEDGER_ARCHIVE_FILE, LEDGER_FILE
from upcard.round.events.base import Event
from upcard.round.events.losses import HistoryLost, LossAccepted
from upcard.round.events.progressive import Answered, Requested
from upcard.round.events.table import Checkpoint, Restored, Started
from upcard.round.state import State
from upcard_config.errors import UserError


def verify(shelf: Shelf, progress: Progress, *, partial: bool = False) -> Findings:
    """With `partial`, an archive or a journal that is not here is a note and not a fault."""
    findings = Findings()
    with _as_fault(findings), contextlib.closing(Requests()) as requests:
        ledgers, histories = shelf.ledgers, shelf.histories
        for error in shelf.refused:
            findings.fault(error)
        total = sum(history.last - history.first + 1 for history in histories)
        total += sum(2 * copies[0].head[0] for copies in ledgers.values())
        with progress("Verifying", total) as advance:
            journals = [_check_journal(each, requests, findings, advance) for each in histories]
            for walked in journals:
                _note_absences(walked, shelf, findings, partial)
            for copies in ledgers.values():
                with _as_fault(findings):
                    if (first := copies[0].first) > 1:
                        away = str(copies[0].history.away(first - 1))
                        findings.missing(away, allowed=partial)
                    _check_ledger(copies, findings, advance)
                    agreement = Agreement(
                        copies[0], journals, shelf.first_heads, requests, findings
                    )
                    agreement.check(advance)
                    _note_absent_journals(agreement, copies[0], shelf, findings, partial)
        stored = [(path, JOURNAL_FILE) for path in shelf.journal_files]
        for path, form in (*stored, *((path, LEDGER_FILE) for path in shelf.ledger_paths)):
            with _as_fault(findings):
                require_sound_file(path, form)
        for path in shelf.ledger_archives:
            with _as_fault(findings):
                findings.notes += _check_archive(path, shelf)
        for error in shelf.steps_back():
            findings.fault(error)
        for path in shelf.disputes:
            with _as_fault(findings):
                check_dispute(path, histories, findings)
    return findings


@contextlib.contextmanager
def _as_fault(findings: Findings) -> Iterator[None]:
    """One bad file does not stop the others from being checked."""
    try:
        yield
    except UserError as error:
        findings.fault(error)


def _check_journal(
    history: History, requests: Requests, findings: Findings, advance: Advance
) -> Walked:
    walked = Walked(history)
    with _as_fault(findings):
        rounds = _replay(walked, requests, advance)
        _check_copies(history, findings)
        walked.whole = True
        records = sum(each.last - each.first + 1 for each in history.stretches)
        files = counted(len(history.files), "file")
        findings.sound.append(
            f"{history.table}: the chain holds over {counted(records, 'record')} in {files}, and "
            f"the replay gives the same for {counted(rounds, 'closed round')}."
        )
        findings.sound += (f"{history.table}: {each}" for each in walked.disclosures.in_words())
    return walked


def _replay(walked: Walked, requests: Requests, advance: Advance) -> int:
    history, state, rounds = walked.history, State(), 0
    started = None
    for record in history.checked():
        event = history.event(record)
        if record.seq != walked.reached + 1:
            state = _after_gap(walked, record, event, state, requests)
        try:
            state = advance_checked(state, record.round, event)
        except Unsound as error:
            raise history.broken(record.seq, str(error)) from None
        walked.disclosures.see(event)
        match event:
            case Requested():
                pool = state.rules.pool if state.rules else None
                walked.pools.update(filter(None, [pool]))
                requests.asked(history, pool, record.seq, event.request)
            case Answered():
                requests.answered(history.table, record, event.answer)
            case Restored():
                walked.restores.append(Restore(record))
            case Started():
                for restore in walked.restores:
                    restore.boots.add(event.boot)
                started = record
            case HistoryLost(loss=loss):
                entry = loss.entry if loss.compared and loss.named else None
                walked.restores.append(Restore(started or record, {state.boot}, entry))
                walked.losses.append(f"record {record.seq:,}: {' '.join(event.found)}")
            case LossAccepted():
                walked.losses.append(f"record {record.seq:,}: {person(event.by)} accepts the loss.")
        rounds += record.kind == "round-closed"
        walked.reached = record.seq
        advance(1)
    if state.loss and state.loss.open:
        walked.losses.append("its loss is still to be accepted by two people.")
    return rounds


def _after_gap(
    walked: Walked, record: Record, event: Event, before: State, requests: Requests
) -> State:
    """Archives are cut at checkpoints, so the replay can pick up where one is missing."""
    if not isinstance(event, Checkpoint):
        raise walked.history.broken(record.seq - 1, "is missing, and no archive ends there")
    state = event.state
    waiting = (prize.round for prize in before.prizes)
    walked.missing_rounds.append(range(min(waiting, default=before.number), state.number))
    pool = state.rules.pool if state.rules else None
    for request in state.requests:
        requests.asked(walked.history, pool, record.seq, request)
    return state


def _check_copies(history: History, findings: Findings) -> None:
    """The replay read each record from one file. The other copies must be sound and the same."""
    read_whole = [each.file for each in history.stretches if each.first == each.file.base[0] + 1]
    for file in (*history.files, *history.superseded):
        if file not in read_whole:
            file.verify()
        elif stray := next(file.records(last=file.base[0]), None):
            raise ChainBroken(file.path, stray.seq, "does not belong in the chain")
    for one, other in product((each.file for each in history.stretches), history.files):
        if (seq := parting(one, other)) is not None:
            raise ChainBroken(other.path, seq, f"differs in {one.path}: one of them was rewritten")
    reach = max((file.head[0] for file in history.live), default=history.last)
    if reach < history.last:
        cause = (
            f"is missing: the journal was cut short, as {history.stretches[-1].file.path} has it"
        )
        raise ChainBroken(history.live[0].path, reach + 1, cause)
    findings.notes += map(_superseded, history.superseded)


def _superseded(file: JournalReader | LedgerReader) -> str:
    if isinstance(file, CopiedJournal):
        remedy = "The office's Rounds page still has their rounds."
    elif isinstance(file, CopiedLedger):
        remedy = "The office keeps them."
    else:
        remedy = "Name this file alone to read them."
    return f"{file.path}: its last records were lost in a restore from an earlier backup. {remedy}"


def _note_absences(walked: Walked, shelf: Shelf, findings: Findings, partial: bool) -> None:
    history = walked.history
    for first, last in history.gaps():
        file = history.broken(first, "").path
        # An archive that is named by itself was never meant to reach back to the start.
        alone = len(shelf.sources) == 1 and shelf.sources[0] == file and not history.live
        text = f"{file}: records {first} to {last} are missing, or in an archive that is not here."
        findings.missing(text, allowed=partial or alone)
    findings.notes += [f"{history.table}: {said}" for said in walked.losses]
    for restore in (each for each in walked.restores if each.record.kind == RESTORED):
        findings.notes.append(
            f"{history.table}: restored from a backup at record {restore.record.seq:,}, in round "
            f"{restore.record.round:,}. What followed that backup was lost in the restore."
        )
    blind = "so a cut tail or a whole rewrite of its journal would not show"
    if absent := sorted(walked.pools - set(shelf.ledgers)):
        where = f"the ledger of {', '.join(absent)} is not here"
        findings.notes.append(f"{history.table}: {where}, {blind}.")
    elif walked.whole and not walked.pools and not shelf.ledgers:
        findings.notes.append(f"{history.table}: no pool's ledger vouches for it, {blind}.")


def _check_ledger(copies: Sequence[LedgerReader], findings: Findings, advance: Advance) -> None:
    ledger, *backups = copies
    entries = ledger.verify()
    advance(entries)
    last_break = max((entry.seq for entry in breaks_in(ledger)), default=0)
    if ledger.state().breaks:
        findings.notes.append(f"pool {ledger.opened.pool}: still stopped. Run `upcard recover`.")
    for backup in backups:
        if ledger.first > backup.history.cut + 1:
            backup.verify(archives=False)
        shared = max(ledger.first, backup.history.start), min(ledger.head[0], backup.head[0])
        pairs = zip(ledger.between(*shared, {}), backup.between(*shared, {}), strict=False)
        ours = next((ours for ours, theirs in pairs if ours != theirs), None)
        if ours and ours.seq <= last_break:
            backup.verify(archives=False)
            findings.notes.append(_superseded(backup))
        elif ours:
            cause = f"differs in {backup.path}: one of them was rewritten"
            raise ChainBroken(ledger.path, ours.seq, cause)
        elif backup.head[0] > ledger.head[0]:
            cause = f"is missing: the ledger was cut short, as {backup.path} has it"
            raise ChainBroken(ledger.path, ledger.head[0] + 1, cause)
    files = len(copies) + len(ledger.archives)
    findings.sound.append(
        f"pool {ledger.opened.pool}: the chain holds over {counted(entries, 'entry', 'entries')} "
        f"in {counted(files, 'file')}, and all its money follows from its terms."
    )


def _check_archive(path: Path, shelf: Shelf) -> list[str]:
    """One that a ledger here reads from has been replayed with it."""
    require_sound_file(path, LEDGER_ARCHIVE_FILE)
    replayed = (each.resolve() for copies in shelf.ledgers.values() for each in copies[0].archives)
    if path.resolve() in replayed:
        return []
    first, last = check_archive(path)
    return [f"{path}: its chain holds from entry {first:,} to {last:,}, but it was not replayed."]


def _note_absent_journals(
    agreement: Agreement, ledger: LedgerReader, shelf: Shelf, findings: Findings, partial: bool
) -> None:
    """A pool's own PC has no journals. Where others are kept, one that is gone is a fault."""
    present = {journal.table for journal in shelf.journals}
    configured = {owner.id for owner in shelf.owners if owner.is_table}
    in_folder = any(source.is_dir() for source in shelf.sources)
    for table, journals in sorted(agreement.absent.items()):
        expected = table in present or (in_folder and (bool(present) or table in configured))
        which = f" ({', '.join(sorted(journals))})" if journals else ""
        text = f"{ledger.path}: it names a journal of {table}{which} that is not here."
        findings.missing(text, allowed=partial or not expected)
