"""Do the tables and the pool tell the same story? Each holds the other to its record."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from upcard.audit.output.document import counted
from upcard.audit.sources.history import History
from upcard.audit.sources.lag import last_entry_heard
from upcard.audit.sources.shelf import is_live
from upcard.audit.sources.slips import paid_twice
from upcard.audit.verify.findings import Findings
from upcard.audit.verify.heads import Compared
from upcard.audit.verify.requests import Requests
from upcard.audit.verify.walked import SKEW_MS, Walked
from upcard.contract.pool import Anchor, Answer, Award, Contribute, Join, Request
from upcard.game.money import format_money
from upcard.journal.records import RESTORED
from upcard.pool.book.claims import ends_alike
from upcard.pool.book.entries import Broken, Entry, PoolAlarm
from upcard.pool.ledger.archives import ArchiveAway
from upcard.pool.ledger.reader import Exchange, LedgerReader


def breaks_in(ledger: LedgerReader) -> Iterator[Entry]:
    """Where it was found to lack entries. Release 1 marked a restore with a plain alarm."""
    for entry in ledger.entries(lasting=True):
        match entry.event:
            case Broken():
                yield entry
            case PoolAlarm(code=code) if code == RESTORED and not entry.table:
                yield entry


def _told(request: Request, answer: Answer) -> tuple[object, ...]:
    """What both sides stored at the time. A field that a later release fills is in neither."""
    # A table that named no seats may be of a release that kept no commitments.
    commitments = answer.commitments if request.may_win else ()
    return answer.ok, answer.code, answer.amounts, answer.message, answer.wins, commitments


def _is_the_answer(answer: Answer, exchange: Exchange) -> bool:
    return _told(exchange.request, answer) == _told(exchange.request, exchange.answer)


def _was_lost(exchange: Exchange, journals: Sequence[Walked]) -> bool:
    return any(step.lost(exchange) for each in journals for step in each.lasting.restores)


class Agreement:
    """An answer after a journal's record in `first_heads` may be too new for the ledger to have.

    It brings `compared` up to date.
    """

    def __init__(
        self,
        ledger: LedgerReader,
        journals: Sequence[Walked],
        first_heads: dict[str, int],
        requests: Requests,
        findings: Findings,
        compared: Compared,
    ) -> None:
        self._ledger, self._first_heads, self._requests = ledger, first_heads, requests
        self._findings, self.compared = findings, compared
        self._journals = {walked.history.id: walked for walked in journals}
        self._tables: dict[str, list[Walked]] = {}
        for walked in journals:
            self._tables.setdefault(walked.history.table, []).append(walked)
        self._tally: Counter[tuple[str, str]] = Counter()
        self._vouched, self._absent = compared.vouched, compared.absent

    def check(self, known: int, advance: Callable[[int], None]) -> None:
        """Entries up to `known` were compared before."""
        for exchange in chain(self._reopened(known), self._ledger.requests(after=known)):
            advance(1)
            if isinstance(anchor := exchange.request.body, Anchor):
                self._check_anchor(exchange, anchor)
            elif exchange.table in self._tables:
                self._check_request(exchange)
            else:
                self._absent.setdefault(exchange.table, set())
        self._check_unmet()
        for table in self._tables:
            self._sum_up(table)

    def _reopened(self, known: int) -> list[Exchange]:
        """The known entries that were not settled then, or whose request has been read now."""
        seqs, self.compared.unsettled = self.compared.unsettled, set()
        found = [*filter(None, map(self._ledger.exchange_at, seqs))]
        for table, request in self._requests.every() if known else ():
            # That archive's absence has been told.
            with contextlib.suppress(ArchiveAway):
                exchange = self._ledger.exchange(table, request)
                if exchange and exchange.seq <= known and exchange.seq not in seqs:
                    found.append(exchange)
        return sorted(found, key=lambda each: each.seq)

    def _check_anchor(self, exchange: Exchange, anchor: Anchor) -> None:
        walked = self._journals.get(anchor.journal)
        if walked is None or walked.history.table != exchange.table:
            if not self._lost(exchange, self._tables.get(exchange.table, ())):
                self._absent.setdefault(exchange.table, set()).add(anchor.journal)
            return
        history, said = walked.history, f"entry {exchange.seq} of {self._ledger.path.name}"
        found = history.anchor_at(anchor.seq)
        if found == anchor.head:
            self._tally[exchange.table, "anchors"] += 1
            if anchor.seq > history.last:
                self.compared.unsettled.add(exchange.seq)
            self._vouched[history.id] = max(anchor.seq, self._vouched.get(history.id, 0))
        elif self._excused(exchange, [walked]) or (found is None and anchor.seq <= history.last):
            return
        elif found is None:
            cause = (
                f"is missing: the journal was cut short. The table told its pool of record "
                f"{anchor.seq}, closing round {anchor.round} ({said})"
            )
            self._fault(walked, history.last + 1, cause, "cut", once=True)
        else:
            cause = (
                f"or a later one up to {anchor.seq} was rewritten: the chain is not the one that "
                f"the table told its pool of as round {anchor.round} closed ({said})"
            )
            self._fault(walked, self._vouched.get(history.id, 0) + 1, cause, "rewritten", once=True)

    def _check_request(self, exchange: Exchange) -> None:
        request, table = exchange.request, exchange.table
        journals, found = self._tables[table], self._requests.meet(exchange)
        said = f"entry {exchange.seq} of {self._ledger.path.name}"
        if found is None:
            if not self._excused(exchange, journals):
                self._findings.fault(
                    f"{self._ledger.path}: entry {exchange.seq} is {table}'s request {request.id}, "
                    "which is not in that table's journal.",
                    table,
                    "unasked",
                )
            return
        journal, seq, asked, answered, answer = found
        if (ours := Request.model_validate_json(asked)) != request:
            if ends_alike(request, ours) and _was_lost(exchange, journals):
                self._tally[table, "requests"] += 1
            elif not self._lost(exchange, journals):
                self._fault(self._journals[journal], seq, f"differs from {said}", "request")
            elif slips := paid_twice(request, ours):
                self._findings.notes.append(
                    f"{table}: a prize was PAID TWICE, on slips “{slips[0]}” and “{slips[1]}” "
                    f"(record {seq:,}). The pool has paid only the first."
                )
        elif answer and not _is_the_answer(Answer.model_validate_json(answer), exchange):
            cause = f"is not the answer in {said}"
            self._fault(self._journals[journal], answered or seq, cause, "answer")
        else:
            self._tally[table, "requests"] += 1
            if isinstance(award := request.body, Award) and not exchange.answer.ok:
                self._findings.notes.append(
                    f"{table}: only the table has slip “{award.slip}”, which paid seat "
                    f"{award.seat} in round {award.round} (record {seq:,}). The pool refused it."
                )

    def _excused(self, exchange: Exchange, journals: Sequence[Walked]) -> bool:
        """Whether there is an honest reason why the journals do not have this."""
        body = exchange.request.body
        number = 0 if isinstance(body, Join) else body.round
        if self._lost(exchange, journals):
            return True
        for walked in journals:
            history = walked.history
            if not walked.whole:
                return True  # Its first bad record has been named already.
            missing = walked.lasting.missing_rounds
            if not isinstance(body, Anchor) and any(number in range(*each) for each in missing):
                return True
            if not history.live and (last := history.last_record()):
                beyond = body.seq > last.seq if isinstance(body, Anchor) else number >= last.round
                if beyond or self._is_on_its_way(exchange, history):
                    self._tally[exchange.table, "beyond"] += 1
                    self.compared.unsettled.add(exchange.seq)
                    return True
        return False

    def _is_on_its_way(self, exchange: Exchange, history: History) -> bool:
        """Such as the award of an earlier round's prize."""
        is_money = not isinstance(exchange.request.body, Anchor)
        return is_money and exchange.seq > last_entry_heard(history, self._ledger)

    def _lost(self, exchange: Exchange, journals: Sequence[Walked]) -> bool:
        if not _was_lost(exchange, journals):
            return False
        table, body = exchange.table, exchange.request.body
        self._tally[table, "lost anchors" if isinstance(body, Anchor) else "lost requests"] += 1
        if isinstance(body, Contribute):
            self._tally[table, "lost cents"] += body.bets * body.stake
        elif isinstance(body, Award):
            self._findings.notes.append(
                f"{table}: only the pool has slip “{body.slip}”, which paid seat {body.seat} in "
                f"round {body.round} (entry {exchange.seq:,})."
            )
        return True

    def _check_unmet(self) -> None:
        pool = self._ledger.opened.pool
        restores = [*breaks_in(self._ledger)]
        for entry in restores:
            if isinstance(entry.event, Broken):
                what = f"stopped at entry {entry.seq:,}. {entry.event.message}"
            else:
                what = (
                    f"restored from a backup at entry {entry.seq:,}. What followed that backup "
                    "was lost in the restore."
                )
            self._findings.notes.append(f"pool {pool}: {what}")
        for table, journal, seq, request, answered, answered_ms in self._requests.unmet(pool):
            if answered is None or answered > self._first_heads.get(journal, 0):
                self._tally[table, "waiting"] += 1
                self._requests.leave_unsettled(journal, seq)
            elif self._ledger.first > 1 and self._ledger.has_served(table, request):
                self._tally[table, "archived"] += 1
            elif any(answered_ms <= entry.at_ms + SKEW_MS for entry in restores):
                self._tally[table, "lost by pool"] += 1
            elif not is_live(self._ledger):
                self._tally[table, "after backup"] += 1
                self._requests.leave_unsettled(journal, seq)
            else:
                self._findings.fault(
                    f"{self._ledger.path}: it lacks request {request}, whose answer is record "
                    f"{answered} of {table}'s journal. It was cut short or rewritten.",
                    table,
                    "unmet",
                )

    def _fault(self, walked: Walked, seq: int, cause: str, kind: str, once: bool = False) -> None:
        table = walked.history.table
        self._tally[table, kind] += 1
        if not once or self._tally[table, kind] == 1:
            self._findings.fault(walked.history.broken(seq, cause), table, kind)

    def _sum_up(self, table: str) -> None:
        pool, notes = self._ledger.opened.pool, self._findings.notes
        tally = Counter({kind: count for (of, kind), count in self._tally.items() if of == table})
        both = f"{table} and pool {pool}"
        if (tally["requests"] or tally["anchors"]) and not self._findings.faults:
            vouched = max(self._vouched.get(each.history.id, 0) for each in self._tables[table])
            last = f", the last at record {vouched:,}" if tally["anchors"] else ""
            self._findings.sound.append(
                f"{both} agree on {counted(tally['requests'], 'request')} and "
                f"{counted(tally['anchors'], 'chain head')}{last}."
            )
        if tally["lost requests"] or tally["lost anchors"]:
            steps = (step for each in self._tables[table] for step in each.lasting.restores)
            how = "a restore" if any(s.record.kind == RESTORED for s in steps) else "a step back"
            notes.append(
                f"{table}: lost in {how}: {counted(tally['lost requests'], 'request')} with "
                f"{format_money(tally['lost cents'])} in progressive bets, and "
                f"{counted(tally['lost anchors'], 'chain head')}. Only the pool {pool} has them."
            )
        for kind, words in (
            ("lost by pool", "lost in a restore of the ledger. Only the table has them"),
            ("waiting", "not yet in the ledger"),
            ("archived", "in an archive of the ledger that is not here, and not compared"),
            ("beyond", "later than this copy of the journal, and not compared"),
            ("after backup", "later than this copy of the ledger, and not compared"),
        ):
            if tally[kind]:
                notes.append(f"{both}: {counted(tally[kind], 'request')} {words}.")
