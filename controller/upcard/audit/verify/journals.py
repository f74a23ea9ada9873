"""Checks one journal: its replay, and its other copies."""

from collections import deque
from copy import deepcopy
from itertools import product
from pathlib import Path

from upcard.audit.output.document import counted
from upcard.audit.output.terminal import Advance
from upcard.audit.recall.moments import person
from upcard.audit.sources.history import History, parting
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.findings import Findings, changed, superseded
from upcard.audit.verify.heads import JournalHead
from upcard.audit.verify.pieces import Named, Noted, named, pieces, replay_piece
from upcard.audit.verify.requests import Requests
from upcard.audit.verify.walked import Restore, Walked
from upcard.audit.verify.workers import Workers
from upcard.pool.book.entries import ARCHIVE_LOST
from upcard.records.errors import ChainBroken
from upcard.round.events.losses import HistoryLost, LossAccepted
from upcard.round.events.progressive import Answered, Requested
from upcard.round.events.table import Restored, Started
from upcard_config.errors import UserError


def walk_from(history: History, head: JournalHead | None) -> Walked:
    if head is None:
        return Walked(history, history.first)
    return Walked(history, history.replay_from(head.resume), head.seq, deepcopy(head.lasting))


class JournalCheck:
    """Making one gives out its work."""

    def __init__(self, walked: Walked, workers: Workers) -> None:
        self.walked, history = walked, walked.history
        self._pieces = [
            (last - first, workers.later(replay_piece, named(history), first, last))
            for first, last in pieces(history, walked.first)
        ]
        self._whole = [e.file for e in history.stretches if e.first == e.file.base[0] + 1]
        self._chains = {
            file: workers.later(_check_chain, named(history), file.path, walked.first)
            for file in (*history.files, *history.superseded)
            if file not in self._whole
        }

    def finish(self, requests: Requests, findings: Findings, advance: Advance) -> None:
        """Raises at the first fault."""
        walked, history = self.walked, self.walked.history
        rounds = self._replay(requests, advance)
        self._check_copies()
        findings.notes += map(superseded, history.superseded)
        walked.whole = True
        records = counted(history.count_from(walked.first), "record")
        since = f" from record {walked.first:,}" if walked.first > history.first else ""
        findings.sound.append(
            f"{history.table}: the chain holds for {records}{since} in "
            f"{counted(len(history.files), 'file')}, and the replay gives the same for "
            f"{counted(rounds, 'closed round')}."
        )
        findings.sound += (f"{history.table}: {each}" for each in walked.disclosures.in_words())

    def _replay(self, requests: Requests, advance: Advance) -> int:
        walked, rounds = self.walked, 0
        for records, piece in self._pieces:
            replayed = piece()
            walked.lasting.missing_rounds |= replayed.missing_rounds
            for noted in replayed.noted:
                _see(walked, noted, requests)
            if replayed.fault:
                raise UserError(replayed.fault)
            rounds += replayed.rounds
            advance(records)
        if replayed.loss_is_open:
            walked.losses.append("its loss is still to be accepted by two people.")
        return rounds

    def _check_copies(self) -> None:
        """The replay read each record from one file. The others must be sound and the same."""
        history = self.walked.history
        for file in (*history.files, *history.superseded):
            if file in self._chains:
                self._chains[file]()
            elif stray := next(file.records(last=file.base[0]), None):
                raise ChainBroken(file.path, stray.seq, "does not belong in the chain")
        for one, other in product((each.file for each in history.stretches), history.files):
            if (seq := parting(one, other)) is not None:
                cause = f"differs in {one.path}: one of them was rewritten"
                raise ChainBroken(other.path, seq, cause)
        reach = max((file.head[0] for file in history.live), default=history.last)
        if reach < history.last:
            longest = history.stretches[-1].file.path
            cause = f"is missing: the journal was cut short, as {longest} has it"
            raise ChainBroken(history.live[0].path, reach + 1, cause)


def _see(walked: Walked, noted: Noted, requests: Requests) -> None:
    (record, event, pool, boot), lasting = noted, walked.lasting
    walked.disclosures.see(event)
    match event:
        case Requested():
            lasting.pools.update(filter(None, [pool]))
            requests.asked(walked.history, pool, record.seq, event.request)
        case Answered():
            requests.answered(walked.history.table, record, event.answer)
            if event.answer.code == ARCHIVE_LOST and record.seq > walked.known:
                why = f"request {event.answer.id} was given up for want of an archive."
                walked.losses.append(f"record {record.seq:,}: {why}")
        case _ if record.seq <= walked.known:
            pass
        case Restored():
            lasting.restores.append(Restore(record))
        case Started():
            for restore in lasting.restores:
                restore.boots.add(event.boot)
            lasting.started = record
        case HistoryLost(loss=loss):
            entry = loss.entry if loss.compared and loss.named else None
            lasting.restores.append(Restore(lasting.started or record, {boot}, entry))
            walked.losses.append(f"record {record.seq:,}: {' '.join(event.found)}")
        case LossAccepted():
            walked.losses.append(f"record {record.seq:,}: {person(event.by)} accepts the loss.")


def _check_chain(journal: Named, path: Path, first: int, shelf: Shelf) -> None:
    history = journal.on(shelf)
    files = [file for file in (*history.files, *history.superseded) if file.path == path]
    if not files:
        raise changed(path)
    for file in files:
        if first == history.first or first <= file.base[0] + 1:
            file.verify()
        elif first <= file.head[0]:
            deque(file.checked(first), maxlen=0)
