"""Sets the money that the tables recorded beside what the pool entered, to the cent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

from upcard.audit.output.document import Cents, Exhibit, Row
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.lag import last_entry_heard, last_record_heard, stepped_back_ms
from upcard.audit.sources.slips import paid_twice
from upcard.audit.sources.summaries import Summary
from upcard.contract.pool import (
    Award,
    Claim,
    Contribute,
    FixedPrizes,
    Join,
    Request,
    Reverse,
)
from upcard.journal.records import Record
from upcard.pool.book.entries import Served
from upcard.pool.ledger.reader import Exchange, LedgerReader
from upcard.records.store import LAST
from upcard.round.events.base import Event
from upcard.round.events.progressive import Answered, PrizePaid, Requested
from upcard.round.events.table import Checkpoint, Restored
from upcard.round.values import request_of

E = TypeVar("E", bound=Event)

_BETS, _METER, _FIXED = "Progressive bets", "Meter prizes", "Fixed prizes and envy"


@dataclass(slots=True)
class _Totals:
    at_table: int = 0
    timing: int = 0
    at_pool: int = 0

    @property
    def unexplained(self) -> int:
        return self.at_pool - self.at_table - self.timing


class _Asked(NamedTuple):
    """A request of the period, with the table's own figure for it."""

    seq: int
    pool: str
    request: Request
    cents: int


class Unmatched(NamedTuple):
    table: str
    request: Request
    cents: int

    @property
    def account(self) -> tuple[str, str]:
        return self.table, _item(self.request)

    @property
    def round(self) -> int:
        return _round(self.request)


class Reconciliation(Part):
    """Each side's figures are those of its own records in the period. What only one side has in
    it is timing if the other has it elsewhere, however far off, so no clock leaves any unexplained.

    `first_heads` has each table's last record from before the ledgers were opened.
    """

    def __init__(
        self, scope: Scope, ledgers: Mapping[str, LedgerReader], first_heads: Mapping[str, int]
    ) -> None:
        super().__init__(scope)
        self._first_heads = first_heads
        self.restored: set[str] = set()
        self._ledgers = ledgers
        self._accounts: dict[tuple[str, str], _Totals] = defaultdict(_Totals)
        # By pool and table: the period's entries that no journal has yet been seen to ask for.
        self._unasked: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._carried_in: set[str] = set()
        self._not_entered: dict[str, _Asked] = {}
        self._meter_cents = 0
        self._told_otherwise: list[Unmatched] = []
        self.only_at_table: list[Unmatched] = []
        self.paid_twice: list[tuple[str, int, tuple[str, str]]] = []
        self.without_journal: set[str] = set()
        self.without_ledger: set[str] = set()
        # Whose records of the period have yet to reach the office.
        self.on_their_way: set[str] = set()
        for pool, ledger in ledgers.items():
            for entry in ledger.entries(scope.period.start_ms, scope.period.end_ms):
                if isinstance(entry.event, Served) and (item := _item(entry.event.request)):
                    cents = _entered(ledger, entry.table, entry.event.request)
                    if entry.table in first_heads:
                        self._accounts[entry.table, item].at_pool += cents
                        self._unasked[pool, entry.table].add(entry.seq)
                    else:
                        self.without_journal.add(entry.table)

    @property
    def unexplained(self) -> bool:
        return any(account.unexplained for account in self._accounts.values())

    def only_at_pool(self) -> Iterator[Unmatched]:
        yield from self._told_otherwise
        for (pool, table), seqs in self._unasked.items():
            ledger = self._ledgers[pool]
            for served in (ledger.entry(seq).event for seq in sorted(seqs)):
                if isinstance(served, Served):
                    yield Unmatched(table, served.request, _entered(ledger, table, served.request))

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        match event:
            case Checkpoint() if record.seq <= self.seqs.start:
                # They may have been made in an archive that is not here.
                self._carried_in = {request.id for request in event.state.requests}
            case PrizePaid():
                self._meter_cents = event.meter_cents
            case Requested(request=request) if record.seq in self.seqs:
                self._ask(summary, record.seq, request)
            case Restored():
                self.restored.add(summary.table)

    def finish(self) -> None:
        table = self.history.table
        for pool, ledger in self._ledgers.items():
            self._find_requests(ledger, self._unasked[pool, table])
            self._allow_for_the_courier(ledger, self._unasked[pool, table])
        waiting, self._not_entered, self._carried_in = self._not_entered, {}, set()
        first = min((asked.seq for asked in waiting.values()), default=0)
        # One that was answered before the ledger was opened should have been in it.
        for answered in self._from(first, Answered, waiting, self._first_heads[table]):
            if (asked := waiting.get(answered.answer.id)) is None:
                continue
            if asked.seq > last_record_heard(self.history, self._ledgers[asked.pool]):
                self.on_their_way.add(f"pool {asked.pool}")
                break
            del waiting[answered.answer.id]
            self.only_at_table.append(Unmatched(table, asked.request, asked.cents))
        for asked in waiting.values():
            self._accounts[table, _item(asked.request)].timing -= asked.cents

    def _find_requests(self, ledger: LedgerReader, unasked: set[int]) -> None:
        """An entry is timing if the table asked for it on another day."""
        history = self.history
        served = ((seq, ledger.entry(seq).event) for seq in unasked)
        sought = {it.request.id: (seq, it.request) for seq, it in served if isinstance(it, Served)}
        oldest = min((_round(request) for _, request in sought.values()), default=0)
        made = self._from(history.start_of(oldest) or history.first, Requested, sought)
        for request_id in chain(self._carried_in, (event.request.id for event in made)):
            if request_id in sought:
                seq, request = sought.pop(request_id)
                unasked.remove(seq)
                cents = _entered(ledger, history.table, request)
                self._accounts[history.table, _item(request)].timing += cents

    def _allow_for_the_courier(self, ledger: LedgerReader, unasked: set[int]) -> None:
        table = self.history.table
        heard = last_entry_heard(self.history, ledger) if unasked else LAST
        later = [ledger.entry(seq) for seq in unasked if seq > heard]
        lost_ms = stepped_back_ms(self.history) if later else 0
        for entry in later:
            if entry.at_ms > lost_ms and isinstance(served := entry.event, Served):
                cents = _entered(ledger, table, served.request)
                self._accounts[table, _item(served.request)].timing += cents
                unasked.remove(entry.seq)
                self.on_their_way.add(table)

    def _from(self, first: int, kind: type[E], sought: Sized, last: int = LAST) -> Iterator[E]:
        """Events of one kind, wherever they are filed, for as long as something is sought."""
        for found in self.history.records(first, kinds=[kind.kind]) if sought else ():
            if not sought or found.seq > last:
                return
            event = self.history.event(next(self.history.checked(found.seq)))
            if isinstance(event, kind):
                yield event

    def _ask(self, summary: Summary, seq: int, request: Request) -> None:
        pool = summary.rules.pool if summary.rules else None
        if pool and pool not in self._ledgers:
            self.without_ledger.add(pool)
        elif pool and (item := _item(request)):
            asked = _Asked(seq, pool, request, self._recorded(summary, request))
            self._accounts[summary.table, item].at_table += asked.cents
            if exchange := self._ledgers[pool].exchange(summary.table, request.id):
                self._meet(summary.table, asked, exchange)
            else:
                self._not_entered[request.id] = asked

    def _meet(self, table: str, asked: _Asked, exchange: Exchange) -> None:
        """The two differ if the table stepped back, and then ended a prize or round otherwise."""
        ours, theirs = asked.request, exchange.request
        account, unasked = self._accounts[table, _item(ours)], self._unasked[asked.pool, table]
        in_period = exchange.seq in unasked
        unasked.discard(exchange.seq)
        ledger = self._ledgers[asked.pool]
        entered = asked.cents if ours == theirs else _entered(ledger, table, theirs)
        if not exchange.answer.ok:
            self.only_at_table.append(Unmatched(table, ours, asked.cents))
        elif slips := paid_twice(theirs, ours):
            self.paid_twice.append((table, _round(ours), slips))
            self.only_at_table.append(Unmatched(table, ours, asked.cents))
            # The table paid the first too, though its journal has lost it.
            account.at_table += entered * in_period
        else:
            account.timing -= entered * (not in_period)
            if entered != asked.cents:
                self.only_at_table.append(Unmatched(table, ours, asked.cents))
                self._told_otherwise.append(Unmatched(table, theirs, entered))

    def _recorded(self, summary: Summary, request: Request) -> int:
        """Taken from the round itself where it can be, and not from what the pool was told."""
        seats = summary.locked.bets.values() if summary.locked else ()
        staked = sum(
            stake.cents or 0 for bets in seats for bet, stake in bets.items() if bet.racked
        )
        match request.body:
            case Contribute():
                return staked
            case Reverse():
                return -staked
            case FixedPrizes(prizes=prizes, envy=envy):
                return prizes + envy
        return self._meter_cents

    def exhibits(self) -> list[Exhibit]:
        rows: list[Row] = [
            (table, item, *map(Cents, (a.at_table, a.timing, a.at_pool, a.unexplained)))
            for table in sorted({table for table, _ in self._accounts})
            for item in (_BETS, _METER, _FIXED)
            for a in [self._accounts[table, item]]
        ]
        heads = ("Table", "Money", "At the table", "Timing", "At the pool", "Unexplained")
        note = (
            "Bets are net of voids. Timing is what the pool entered on another day than the table "
            "did, or has yet to hear of."
        )
        return [Exhibit("Tables against the pool", heads, rows, note)] if self._ledgers else []


def _item(request: Request) -> str:
    items = {Contribute: _BETS, Reverse: _BETS, Award: _METER, FixedPrizes: _FIXED}
    return items.get(type(request.body), "")


def _round(request: Request) -> int:
    return 0 if isinstance(request.body, Join) else request.body.round


def _entered(ledger: LedgerReader, table: str, request: Request) -> int:
    """The pool's figure for a request that it carried out."""
    match body := request.body:
        case Contribute():
            return body.bets * body.stake
        case FixedPrizes():
            return body.prizes + body.envy
        case Reverse() if undone := ledger.exchange(table, body.contribution):
            return -_entered(ledger, table, undone.request)
        case Award() if claim := ledger.exchange(table, request_of(body.claim)):
            hits = claim.request.body.hits if isinstance(claim.request.body, Claim) else ()
            amounts = zip(hits, claim.answer.amounts, strict=False)
            won = sum(win.cents for win in claim.answer.wins if win.claim == body.claim)
            return won + sum(cents for hit, cents in amounts if hit.seat == body.seat)
    return 0
