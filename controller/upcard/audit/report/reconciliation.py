"""Sets the money that the tables recorded beside what the pool entered, to the cent."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from upcard.audit.output.document import Cents, Exhibit, Row
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.summaries import Summary
from upcard.contract.pool import Award, Claim, Contribute, FixedPrizes, Request, Reverse
from upcard.journal.records import Record
from upcard.pool.book.entries import Served
from upcard.pool.ledger.reader import LedgerReader
from upcard.round.events.base import Event
from upcard.round.events.progressive import Answered, PrizePaid, Requested
from upcard.round.events.table import Checkpoint, Restored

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
    """`cents` is the table's own figure, and None for a request from before the period."""

    ledger: LedgerReader
    table: str
    request: Request
    cents: int | None


class Reconciliation(Part):
    """`first_heads` has each table's last record from before the ledgers were opened."""

    def __init__(
        self, scope: Scope, ledgers: Mapping[str, LedgerReader], first_heads: Mapping[str, int]
    ) -> None:
        super().__init__(scope)
        self._first_heads = first_heads
        self.restored: set[str] = set()
        self._ledgers = ledgers
        self._accounts: dict[tuple[str, str], _Totals] = defaultdict(_Totals)
        self._unanswered: dict[str, _Asked] = {}
        self._meter_cents = 0
        self.without_journal: set[str] = set()
        self.without_ledger: set[str] = set()
        for ledger in ledgers.values():
            for entry in ledger.entries(scope.period.start_ms, scope.period.end_ms):
                if isinstance(entry.event, Served) and (item := _item(entry.event.request)):
                    cents = _entered(ledger, entry.table, entry.event.request)
                    if entry.table in first_heads:
                        self._accounts[entry.table, item].at_pool += cents
                    else:
                        self.without_journal.add(entry.table)

    @property
    def unexplained(self) -> bool:
        return any(account.unexplained for account in self._accounts.values())

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        match event:
            case Checkpoint():
                for request in event.state.requests:
                    self._ask(summary, request, None)
            case PrizePaid():
                self._meter_cents = event.meter_cents
            case Requested(request=request):
                within = record.at_ms in self.scope.period
                self._ask(summary, request, self._recorded(summary, request) if within else None)
            case Answered() if asked := self._unanswered.pop(event.answer.id, None):
                self._match(asked, answered=record.seq <= self._first_heads[summary.table])
            case Restored():
                self.restored.add(summary.table)

    def finish(self) -> None:
        while self._unanswered:
            self._match(self._unanswered.popitem()[1], answered=False)

    def _ask(self, summary: Summary, request: Request, cents: int | None) -> None:
        pool = summary.rules.pool if summary.rules else None
        if pool and pool not in self._ledgers:
            self.without_ledger.add(pool)
        elif pool and _item(request):
            self._unanswered[request.id] = _Asked(
                self._ledgers[pool], summary.table, request, cents
            )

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

    def _match(self, asked: _Asked, *, answered: bool) -> None:
        ledger, table, request, cents = asked
        exchange = ledger.exchange(table, request.id)
        entered_within = exchange is not None and exchange.at_ms in self.scope.period
        if cents is not None:
            account = self._accounts[table, _item(request)]
            account.at_table += cents
            if (exchange.answer.ok and not entered_within) if exchange else not answered:
                account.timing -= cents
        elif exchange and exchange.answer.ok and entered_within:
            self._accounts[table, _item(request)].timing += _entered(ledger, table, request)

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


def _entered(ledger: LedgerReader, table: str, request: Request) -> int:
    """The pool's figure for a request that it carried out."""
    match body := request.body:
        case Contribute():
            return body.bets * body.stake
        case FixedPrizes():
            return body.prizes + body.envy
        case Reverse() if undone := ledger.exchange(table, body.contribution):
            return -_entered(ledger, table, undone.request)
        case Award() if claim := ledger.exchange(table, body.claim):
            hits = claim.request.body.hits if isinstance(claim.request.body, Claim) else ()
            amounts = zip(hits, claim.answer.amounts, strict=False)
            return sum(cents for hit, cents in amounts if hit.seat == body.seat)
    return 0
