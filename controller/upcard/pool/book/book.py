"""Turns requests into entries and answers. It has no clock, and writes nothing.

The book runs ahead of the ledger by the entries in `unwritten`. Until they are committed, neither
its answers nor its state may be shown to anyone.
"""

from typing import Protocol

from upcard.contract.base import Refused
from upcard.contract.pool import (
    Answer,
    Award,
    Claim,
    Contribute,
    FixedPrizes,
    Join,
    Reject,
    Request,
    Reverse,
    Win,
)
from upcard.game.levels import THE_METER
from upcard.pool.book import changes, claims, draws, wagers
from upcard.pool.book.accounts import Balances
from upcard.pool.book.entries import (
    ARCHIVE_AWAY,
    ARCHIVE_LOST,
    Broken,
    Changed,
    Drawn,
    Earmark,
    Entry,
    Moved,
    Opened,
    PoolAlarm,
    PoolEvent,
    Recovered,
    Refusal,
    Served,
    Standing,
)
from upcard.pool.book.joining import judge_join
from upcard.pool.book.moves import Funds, Moves
from upcard.pool.book.state import PoolState

MAX_TABLES = 10_000
MAX_OPEN_ALARMS_PER_TABLE = 20
STOPPED = (
    "The pool has stopped, because its ledger may lack bets or prizes. Call a technician, who will "
    "see why with `upcard meter`."
)
GIVEN_UP = (
    "Its archive is lost, so the pool cannot tell if it was carried out. No money has moved now."
)


class OutOfReach(Exception):
    """Part of the past is archived, and cannot be read now. Nothing has been decided."""


class Past(Protocol):
    def request(self, table: str, request_id: str) -> Entry | None: ...

    def reversal(self, table: str, contribution: str) -> Entry | None: ...


def first_entry(opened: Opened, at_ms: int) -> Entry:
    funds = {level.name: Moves(Balances(), level) for level in opened.terms.levels}
    for moves in funds.values():
        moves.seed(moves.terms.seed)
    return _entry(1, at_ms, "", opened, funds)


class Book:
    def __init__(self, state: PoolState, past: Past, chance: draws.Chance | None = None) -> None:
        """Without `chance` it draws no secret, as when it replays a ledger."""
        self.state, self._chance = state, chance
        self.unwritten: list[Entry] = []
        self._past = past
        self._requests: dict[tuple[str, str], Entry] = {}
        self._reversed: set[tuple[str, str]] = set()

    def committed(self) -> None:
        self.unwritten = []
        self._requests.clear()
        self._reversed.clear()

    def serve(self, table: str, request: Request, at_ms: int) -> Answer:
        """Raises OutOfReach, with an alarm, where the table must go on asking."""
        self._draw(at_ms)
        if isinstance(request.body, Join):
            return self._join(table, request.id, request.body, at_ms)
        try:
            return self._answer(table, request, at_ms)
        except OutOfReach as away:
            if (table, request.id) in self.state.given_up:
                return _no(request.id, ARCHIVE_LOST, GIVEN_UP)
            why = (
                f"Request {request.id} waits. {away} If that archive is lost for good, run "
                f"`upcard meter` with --give-up {table}/{request.id}"
            )
            self.complain(table, ARCHIVE_AWAY, why, at_ms)
            raise

    def _answer(self, table: str, request: Request, at_ms: int) -> Answer:
        if earlier := self._earlier(table, request.id):
            return self._repeat(table, request, earlier, at_ms)
        if self.state.breaks:
            return _no(request.id, "not-joined", STOPPED)
        if table not in self.state.admitted:
            return _no(request.id, "not-joined", "This table has not joined the pool.")
        entry, alarm = self.decide(table, request, at_ms)
        self.enter(entry, alarm)
        self._draw(at_ms)
        return entry.answer()

    def wagered(self, table: str, void: Reverse) -> int:
        """The cents that were staked in the round that this voids."""
        entry = self._earlier(table, void.contribution)
        wager = entry and _outcome(entry).request.body
        return wager.bets * wager.stake if isinstance(wager, Contribute) else 0

    def change(self, changed: Changed, at_ms: int) -> Entry:
        entry, alarm = self.decide_change(changed, at_ms)
        self.enter(entry, alarm)
        self._draw(at_ms)
        return entry

    def decide(
        self, table: str, request: Request, at_ms: int, recovered: Recovered | None = None
    ) -> tuple[Entry, PoolAlarm | None]:
        """The entry that a new request would make, and any alarm that would follow it."""
        funds = self.state.funds()
        try:
            served, alarm = self._carry_out(table, request, funds, recovered)
        except Refused as refused:
            refusal = Refusal(request=request, code=refused.code, message=refused.message)
            return self.noted(table, refusal, at_ms), None
        return _entry(self.state.seq + 1, at_ms, table, served, funds), alarm

    def decide_change(self, changed: Changed, at_ms: int) -> tuple[Entry, PoolAlarm | None]:
        funds, alarm = changes.carry_out(self.state, changed)
        return _entry(self.state.seq + 1, at_ms, "", changed, funds), alarm

    def enter(self, entry: Entry, alarm: PoolAlarm | None = None) -> None:
        """What was just decided."""
        self.state.evolve(entry)
        self.unwritten.append(entry)
        if entry.request_id:
            self._requests[entry.table, entry.request_id] = entry
        if entry.reverses:
            self._reversed.add((entry.table, entry.reverses))
        if alarm is not None:
            self.note(entry.table, alarm, entry.at_ms)

    def complain(self, table: str, code: str, message: str, at_ms: int) -> None:
        """Raise an alarm about a table's messages, unless that would let it fill the ledger."""
        if table not in self.state.standings:
            return
        raised = [(a.code, a.message) for a in self.state.alarms if a.table == table]
        if (code, message) not in raised and len(raised) < MAX_OPEN_ALARMS_PER_TABLE:
            self.note(table, PoolAlarm(code=code, message=message), at_ms)

    def note(self, table: str, event: Standing | PoolAlarm | Broken | Drawn, at_ms: int) -> None:
        """Enter something that moves no money."""
        self.enter(self.noted(table, event, at_ms))

    def noted(self, table: str, event: PoolEvent, at_ms: int) -> Entry:
        return _entry(self.state.seq + 1, at_ms, table, event, self.state.funds())

    def _draw(self, at_ms: int) -> None:
        if self._chance and not self.state.breaks:
            for level in self.state.levels.values():
                if drawn := draws.draw(level, self._chance):
                    self.note("", drawn, at_ms)

    def _join(self, table: str, request_id: str, join: Join, at_ms: int) -> Answer:
        known = self.state.standings
        if table not in known and len(known) >= MAX_TABLES:
            return _no(request_id, "pool-full", f"A pool takes at most {MAX_TABLES:,} tables.")
        standing = judge_join(self.state, join)
        if standing != known.get(table):
            self.note(table, standing, at_ms)
        if standing.code is None and self.state.breaks:
            return _no(request_id, "stopped", STOPPED)
        if standing.code is None:
            return Answer(id=request_id, ok=True, terms=self.state.terms.told)
        return _no(request_id, standing.code, standing.message or "")

    def _repeat(self, table: str, request: Request, first: Entry, at_ms: int) -> Answer:
        asked = _outcome(first).request
        if request == asked or claims.ends_alike(asked, request):
            return first.answer()
        message = f"Request {request.id} came again with different contents. The first stands."
        self.complain(table, "conflict", message, at_ms)
        refusal = _no(request.id, "conflict", message)
        return refusal.model_copy(update={"entered": first.answer().entered})

    def _carry_out(
        self, table: str, request: Request, funds: Funds, recovered: Recovered | None
    ) -> tuple[Served, PoolAlarm | None]:
        state, alarm, amounts = self.state, None, None
        earmarks: tuple[Earmark, ...] = ()
        wins: tuple[Win, ...] = ()
        commitments: tuple[str, ...] = ()
        match request.body:
            case Contribute() as wager:
                told = recovered.wins if recovered else None
                won = wagers.contribute(state, funds, request.id, wager, told)
                wins, earmarks = tuple(win for win, _ in won), tuple(prize for _, prize in won)
                commitments = recovered.commitments if recovered else state.commitments()
            case Reverse() as void:
                wagers.reverse(state, funds, self._contribution(table, void))
            case FixedPrizes() as paid:
                wagers.pay_fixed_prizes(state, funds, paid)
            case Claim() as claim:
                promised = recovered.amounts if recovered else ()
                earmarks = claims.set_aside(state, funds, claim, promised)
                cents = {seat: cents for each in earmarks for seat, cents in each.seats.items()}
                amounts = tuple(cents[hit.seat] for hit in claim.hits)
            case Award() as ruling:
                alarm = claims.award(state, funds, table, ruling)
            case Reject() as rejection:
                alarm = claims.reject(state, funds, table, rejection)
        served = Served(
            request=request,
            amounts=amounts,
            holds=earmarks or None,
            wins=wins or None,
            commitments=commitments or None,
            era=state.era,
            recovered=recovered,
        )
        return served, alarm

    def _contribution(self, table: str, void: Reverse) -> Entry:
        key = (table, void.contribution)
        entry = self._earlier(*key)
        if entry is None or entry.kind != "contribute":
            raise Refused(
                "unknown-contribution", f"Round {void.round} has no contribution to reverse."
            )
        if key in self._reversed or self._past.reversal(*key):
            raise Refused(
                "already-reversed", f"Round {void.round}'s contribution is already reversed."
            )
        return entry

    def _earlier(self, table: str, request_id: str) -> Entry | None:
        return self._requests.get((table, request_id)) or self._past.request(table, request_id)


def _outcome(entry: Entry) -> Served | Refusal:
    if not isinstance(entry.event, Served | Refusal):
        raise TypeError(f"entry {entry.seq} is not a request's")
    return entry.event


def _entry(seq: int, at_ms: int, table: str, event: PoolEvent, funds: Funds) -> Entry:
    top, *others = funds.values()
    lower = {
        each.terms.name: Moved(transfers=tuple(each.transfers), balances=each.balances)
        for each in others
    }
    return Entry(
        seq=seq,
        at_ms=at_ms,
        table=table,
        event=event,
        transfers=tuple(top.transfers),
        balances=top.balances,
        top=None if top.terms.name == THE_METER else top.terms.name,
        lower=lower or None,
    )


def _no(request_id: str, code: str, message: str) -> Answer:
    return Answer(id=request_id, ok=False, code=code, message=message)
