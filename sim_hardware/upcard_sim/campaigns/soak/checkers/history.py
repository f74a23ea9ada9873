"""Every loss is named before money moves, and is then recovered or listed. Nothing else is named.

It keeps its own copy of each commit as it lands, and is told how many a harmed store still has. So
it knows what was lost without asking the product.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from upcard.contract.pool import (
    Anchor,
    Answer,
    Award,
    Claim,
    FixedPrizes,
    Request,
)
from upcard.pool.book.accounts import Balances
from upcard.pool.book.entries import Broken, Changed, Entry, PoolAlarm, Reopen, Served, SettlePrize
from upcard.pool.book.terms import Terms
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.postgres.address import Address
from upcard.round.events.base import Event
from upcard.round.events.losses import HistoryLost
from upcard.round.events.play import Locked
from upcard.round.events.progressive import (
    Answered,
    PrizeOpened,
    PrizePaid,
    PrizeRejected,
    Requested,
)
from upcard.round.events.table import Deviated
from upcard.round.state import State
from upcard_sim.campaigns.soak.checkers.draws import DrawSecrecy
from upcard_sim.campaigns.soak.ids import Won, round_of, won_by
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.truth.levels import Levels

_A_REQUEST = re.compile(r"request ([^\s,:]+)")


class _Record(NamedTuple):
    event: Event
    anchor: str


class _Serving(NamedTuple):
    turn: int
    before: list[Balances]
    after: list[Balances]


@dataclass
class TableHistory:
    """`written_off` are the rounds that a loss touched, and `gone` its requests and anchors.

    `paid` is the cage's record, `rejected` surveillance's, and `told` all that was said of a loss.
    `blind` are those in which a prize was ended when nothing in reach could know of the loss.
    """

    records: list[_Record] = field(default_factory=list)
    answers: dict[str, Answer] = field(default_factory=dict)
    paid: dict[Won, PrizePaid] = field(default_factory=dict)
    rejected: set[Won] = field(default_factory=set)
    told: set[str] = field(default_factory=set)
    written_off: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    blind: set[str] = field(default_factory=set)
    # Each round's first request for fixed prizes, and those that a step back then changed.
    fixed: dict[str, FixedPrizes] = field(default_factory=dict)
    closed_otherwise: set[str] = field(default_factory=set)
    # All that each loss took, until it is named; and whether its own PC can tell of one.
    unnamed: list[set[str]] = field(default_factory=list)
    evident: bool = False

    def is_written_off(self, name: str) -> bool:
        return round_of(name) in self.written_off

    def note_fixed_prizes(self, request: Request) -> None:
        body = request.body
        if isinstance(body, FixedPrizes) and self.fixed.setdefault(request.id, body) != body:
            self.closed_otherwise.add(request.id)


class HistoryChecker:
    def __init__(self, notebook: Notebook) -> None:
        self.tables: defaultdict[str, TableHistory] = defaultdict(TableHistory)
        self.twins: Counter[str] = Counter()
        self._notebook, self._tally = notebook, notebook.report.histories
        self.draws = DrawSecrecy(notebook)
        self.entries: list[Entry] = []
        self._served: dict[tuple[str, str], Served] = {}
        self._first_served: dict[tuple[str, str], _Serving] = {}
        self._last_recovered = 0
        self._turns = 0
        self._stopped = self._evident = self._unnamed = False
        self._listed: set[str] = set()
        self._twins_named: Counter[str] = Counter()

    def journal_took(self, name: str, before: State, events: Sequence[Event], anchor: str) -> None:
        table = self.tables[name]
        for event in events:
            table.records.append(_Record(event, anchor))
            if isinstance(event, Requested):
                table.note_fixed_prizes(event.request)
            match event:
                case HistoryLost():
                    self._table_names(name, before, event)
                case Requested(request=request) if (name, request.id) not in self._served:
                    # Asked anew under a lost one's id, which is then no trace of the loss.
                    table.unnamed = [gone - {request.id} for gone in table.unnamed]
                case Answered(answer=answer) if answer.ok:
                    table.answers[answer.id] = answer
                case PrizePaid() | PrizeRejected():
                    self._prize_ends(name, event, joined=before.pool_trouble is None)
                case Locked() if table.evident:
                    self._complain(name, "a round was locked before the journal's loss was named")
                case Deviated(deviation=deviation) if deviation.code == "twin":
                    self._twin_named(name)

    def journal_fell(self, name: str, kept: int, back_at: State, *, evident: bool) -> bool:
        """`evident` says that it is behind its witness, or was restored. False if all is there."""
        table = self.tables[name]
        table.records, lost = table.records[:kept], table.records[kept:]
        if not (lost or evident):
            self._tally["nothing-lost"] += 1
            return False
        events = [record.event for record in lost]
        gone = {each.request.id for each in events if isinstance(each, Requested)}
        gone |= {record.anchor for record in lost}
        table.gone |= gone
        table.unnamed.append(gone)
        table.evident = evident
        table.written_off |= {each.id for each in events if isinstance(each, Locked)}
        table.written_off |= {prize.round_id for prize in back_at.prizes}
        # A win can open rounds after its own.
        table.written_off |= {
            each.prize.round_id for each in events if isinstance(each, PrizeOpened)
        }
        table.written_off |= {back_at.round.id} if back_at.round else set()
        for event in events:
            if isinstance(event, Answered):
                table.answers.pop(event.answer.id, None)
        return True

    def ledger_took(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.seq <= len(self.entries):
                continue
            before = _balances(self.entries[-1]) if self.entries else []
            self.entries.append(entry)
            self.draws.ledger_took([entry])
            match entry.event:
                case Served() as served:
                    self._served[entry.table, served.request.id] = served
                    if not isinstance(served.request.body, Anchor):
                        self._money_moves(entry, served, before)
                case Broken(message=message):
                    self._pool_names(message)
                case Changed(change=Reopen() as reopen):
                    self._reopened(reopen)
                case Changed(change=SettlePrize()):
                    self._tally["prize-settled-by-hand"] += 1
                case PoolAlarm(code="twin"):
                    self._twin_named("pool")

    def read_ledger(self, home: Path | Address) -> None:
        """For what a command or a start has entered."""
        with LedgerReader(home) as ledger:
            self.ledger_took(ledger.between(len(self.entries) + 1, ledger.head[0], {}))

    def check_levels(self, terms: Terms) -> Levels:
        """Over the entries that the ledger now has. Call it also before it loses any."""
        levels = Levels(terms.told, self.entries)
        for fault in levels.faults:
            self._notebook.complain("money", "the pool", fault)
        return levels

    def ledger_fell(self, kept: int, *, evident: bool) -> None:
        if kept == len(self.entries) and not evident:
            self._tally["nothing-lost"] += 1
            return
        del self.entries[kept:]
        self._served, self._stopped = {}, False
        for entry in self.entries:
            if isinstance(entry.event, Served):
                self._served[entry.table, entry.event.request.id] = entry.event
            elif entry.kind in ("broken", "reopen"):
                self._stopped = entry.kind == "broken"
        self._tally["traceless"] += self._unnamed
        self._unnamed, self._evident = not self._stopped, evident and not self._stopped
        self._tally["named"] += self._stopped

    def twin_started(self, name: str) -> Callable[[], bool]:
        """Returns a way to ask whether the first has named it."""
        self.twins[name] += 1
        before = self._twins_named[name]
        return lambda: self._twins_named[name] > before

    def twin_went_unnoticed(self, name: str, *, stopped: bool) -> None:
        self._complain(name, "its twin was never named" if stopped else "its twin did not stop")

    def first_displaced(self, name: str) -> None:
        self._complain(name, "it was running, and gave way to its twin")

    def served(self, name: str) -> Iterator[Served]:
        return (served for (table, _), served in self._served.items() if table == name)

    def awarded(self, name: str) -> Iterator[Won]:
        """By the table, or by two people at the pool."""
        for entry in self.entries:
            match entry.event:
                case Served(request=Request(body=Award() as award)) if entry.table == name:
                    yield won_by(award.claim, award.seat)
                case Changed(change=SettlePrize(paid=True) as prize) if prize.table == name:
                    yield won_by(prize.claim, prize.seat)

    def check_at_rest(self) -> None:
        if self._stopped or self._evident:
            self._complain("pool", "it is still stopped" if self._stopped else "a loss is unnamed")
        self._tally["traceless"] += self._unnamed
        self._require_recovered()
        for name, table in self.tables.items():
            if table.evident or self._is_traced(name):
                self._complain(name, "its journal's loss was never named")
            self._tally["traceless"] += len(table.unnamed)
            self._check_written_off_prizes(name)
        for name, request in self._first_served.keys() - self._served.keys():
            self._tally["request-lost-by-both"] += request not in self.tables[name].answers

    def _table_names(self, name: str, before: State, lost: HistoryLost) -> None:
        """What the pool says may come later than the loss, and then must be of what was lost."""
        table, earlier = self.tables[name], before.loss
        table.told.update(lost.found)
        news = set(lost.loss.named).difference(earlier.named if earlier else ())
        untrue = [n for n in news if n not in table.gone and not table.is_written_off(n)]
        if untrue or not (table.unnamed or news or (earlier and not earlier.compared)):
            self._complain(name, f"a loss is named where there was none: {' '.join(lost.found)}")
        self._tally["named"] += len(table.unnamed)
        table.unnamed, table.evident = [], False

    def _is_traced(self, name: str) -> bool:
        """Whether the pool holds anything that the journal has lost and not yet named."""
        unnamed = self.tables[name].unnamed
        requests = (each.request for each in self.served(name))
        marks = (each.body.head if isinstance(each.body, Anchor) else each.id for each in requests)
        return bool(unnamed) and not set[str]().union(*unnamed).isdisjoint(marks)

    def _prize_ends(self, name: str, ended: PrizePaid | PrizeRejected, *, joined: bool) -> None:
        table, won = self.tables[name], won_by(ended.prize, ended.seat)
        if table.evident or (joined and self._is_traced(name)):
            self._complain(name, "a prize was ended before the journal's loss was named")
        elif table.unnamed and table.is_written_off(ended.prize):
            table.blind.add(won[0])
        if isinstance(ended, PrizeRejected):
            table.rejected.add(won)
        if not isinstance(ended, PrizePaid) or not ended.slip:
            return
        if ended.after_loss == "already-paid":
            self._tally["prize-not-paid-again"] += 1
        elif won in table.paid and won[0] in table.blind:
            self._tally["prize-paid-twice-blind"] += 1
        elif won in table.paid and ended.after_loss is None:
            self._complain(name, f"round {ended.round}'s prize was paid twice, with no warning")
        table.paid.setdefault(won, ended)

    def _money_moves(self, entry: Entry, served: Served, before: list[Balances]) -> None:
        name, request = entry.table, served.request.id
        if served.recovered:
            self._recovered(entry, served, before)
            return
        self._turns += 1
        self._first_served[name, request] = _Serving(self._turns, before, _balances(entry))
        table = self.tables[name]
        last = next(reversed(table.answers), None)
        if self._stopped or self._evident or (last and self._is_missing(name, last)):
            self._complain("pool", f"{name}'s money moved in a ledger that had lost entries")
        if request not in table.gone and self._is_traced(name):
            self._complain(name, "its money moved before its journal's loss was named")

    def _recovered(self, entry: Entry, served: Served, before: list[Balances]) -> None:
        self._tally["request-recovered"] += 1
        if first := self._first_served.get((entry.table, served.request.id)):
            what = f"{entry.table}'s request {served.request.id}"
            if first.turn < self._last_recovered:
                self._complain("pool", f"{what} was recovered out of its turn")
            if first.before == before and first.after != _balances(entry):
                self._complain("pool", f"{what} was not recovered to the cent")
            self._last_recovered = first.turn

    def _pool_names(self, message: str) -> None:
        if not (self._unnamed or self._stopped or any(self._missing())):
            self._complain("pool", f"a loss is named where there was none: {message}")
        self._tally["named"] += self._unnamed
        self._stopped, self._unnamed, self._evident = True, False, False

    def _reopened(self, reopen: Reopen) -> None:
        self._stopped, self._last_recovered = False, 0
        self._listed.update(_A_REQUEST.findall(" ".join(reopen.unrecovered)))
        self._require_recovered()

    def _require_recovered(self) -> None:
        for name, request in self._missing():
            self._complain("pool", f"{name}'s request {request} is neither recovered nor listed")
        for name, table in self.tables.items():
            for answer in table.answers.values():
                served = self._served.get((name, answer.id))
                if served and (served.amounts or ()) != answer.amounts:
                    self._complain("pool", f"{name}'s claim {answer.id} stands at another amount")
                if served and (served.wins or ()) != answer.wins:
                    self._complain("pool", f"{name}'s chips of {answer.id} have other wins")

    def _missing(self) -> Iterator[tuple[str, str]]:
        for name, table in self.tables.items():
            yield from ((name, each) for each in table.answers if self._is_missing(name, each))

    def _is_missing(self, name: str, request: str) -> bool:
        return (name, request) not in self._served and request not in self._listed

    def _check_written_off_prizes(self, name: str) -> None:
        """Where the pool still has the claim, it has paid once what the cage paid, and no other."""
        table, at_pool = self.tables[name], Counter(self.awarded(name))
        for entry in self.entries:
            match entry.event:
                case Served(request=Request(id=id_, body=Claim(hits=hits))) if entry.table == name:
                    at_pool.update({won_by(id_, hit.seat): 0 for hit in hits})
                case Served(wins=wins) if wins and entry.table == name:
                    at_pool.update({won_by(win.claim, win.seat): 0 for win in wins})
        for won, times in at_pool.items():
            due = int(won in table.paid and table.paid[won].meter_cents > 0)
            if won[0] in table.written_off - table.blind and times != due:
                what = f"seat {won[1]}'s prize in {won[0]} has {times} awards, where {due} is due"
                self._complain(name, what)

    def _twin_named(self, name: str) -> None:
        self._twins_named[name] += 1
        if self._twins_named[name] > self.twins[name]:
            self._complain(name, "a twin is named where there was none")

    def _complain(self, name: str, what: str) -> None:
        self._notebook.complain("history", "the pool" if name == "pool" else name, what)


def _balances(entry: Entry) -> list[Balances]:
    return [level.balances for level in entry.moved.values()]
