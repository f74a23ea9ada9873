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
)
from upcard.pool.book import changes, claims, wagers
from upcard.pool.book.accounts import Balances
from upcard.pool.book.entries import (
    Changed,
    Entry,
    Opened,
    PoolAlarm,
    PoolEvent,
    Refusal,
    Served,
    Standing,
)
from upcard.pool.book.joining import judge_join
from upcard.pool.book.moves import Moves
from upcard.pool.book.state import PoolState

MAX_TABLES = 10_000
MAX_OPEN_ALARMS_PER_TABLE = 20


class Past(Protocol):
    def request(self, table: str, request_id: str) -> Entry | None: ...

    def reversal(self, table: str, contribution: str) -> Entry | None: ...


def first_entry(opened: Opened, at_ms: int) -> Entry:
    moves = Moves(Balances(), opened.terms)
    moves.seed(opened.terms.seed)
    return _entry(1, at_ms, "", opened, moves)


class Book:
    def __init__(self, state: PoolState, past: Past) -> None:
        self.state = state
        self.unwritten: list[Entry] = []
        self._past = past
        self._requests: dict[tuple[str, str], Entry] = {}
        self._reversed: set[tuple[str, str]] = set()

    def committed(self) -> None:
        self.unwritten = []
        self._requests.clear()
        self._reversed.clear()

    def serve(self, table: str, request: Request, at_ms: int) -> Answer:
        if isinstance(request.body, Join):
            return self._join(table, request.id, request.body, at_ms)
        if earlier := self._earlier(table, request.id):
            return self._repeat(table, request, _outcome(earlier), at_ms)
        if table not in self.state.admitted:
            return _no(request.id, "not-joined", "This table has not joined the pool.")
        entry, alarm = self.decide(table, request, at_ms)
        self._enter(entry)
        if alarm is not None:
            self.note(table, alarm, at_ms)
        return _outcome(entry).answer()

    def change(self, changed: Changed, at_ms: int) -> Entry:
        entry = self.decide_change(changed, at_ms)
        self._enter(entry)
        return entry

    def decide(self, table: str, request: Request, at_ms: int) -> tuple[Entry, PoolAlarm | None]:
        """The entry that a new request would make, and any alarm that would follow it."""
        moves = self._moves()
        try:
            served, alarm = self._carry_out(table, request, moves)
        except Refused as refused:
            refusal = Refusal(request=request, code=refused.code, message=refused.message)
            return _entry(self.state.seq + 1, at_ms, table, refusal, self._moves()), None
        return _entry(self.state.seq + 1, at_ms, table, served, moves), alarm

    def decide_change(self, changed: Changed, at_ms: int) -> Entry:
        moves = changes.carry_out(self.state, changed)
        return _entry(self.state.seq + 1, at_ms, "", changed, moves)

    def complain(self, table: str, code: str, message: str, at_ms: int) -> None:
        """Raise an alarm about a table's messages, unless that would let it fill the ledger."""
        if table not in self.state.standings:
            return
        raised = [(a.code, a.message) for a in self.state.alarms if a.table == table]
        if (code, message) not in raised and len(raised) < MAX_OPEN_ALARMS_PER_TABLE:
            self.note(table, PoolAlarm(code=code, message=message), at_ms)

    def note(self, table: str, event: Standing | PoolAlarm, at_ms: int) -> None:
        """Enter something that moves no money."""
        self._enter(_entry(self.state.seq + 1, at_ms, table, event, self._moves()))

    def _join(self, table: str, request_id: str, join: Join, at_ms: int) -> Answer:
        known = self.state.standings
        if table not in known and len(known) >= MAX_TABLES:
            return _no(request_id, "pool-full", f"A pool takes at most {MAX_TABLES:,} tables.")
        standing = judge_join(self.state, join)
        if standing != known.get(table):
            self.note(table, standing, at_ms)
        if standing.code is None:
            return Answer(id=request_id, ok=True)
        return _no(request_id, standing.code, standing.message or "")

    def _repeat(self, table: str, request: Request, first: Served | Refusal, at_ms: int) -> Answer:
        if request == first.request:
            return first.answer()
        message = f"Request {request.id} came again with different contents. The first stands."
        self.complain(table, "conflict", message, at_ms)
        return _no(request.id, "conflict", message)

    def _carry_out(
        self, table: str, request: Request, moves: Moves
    ) -> tuple[Served, PoolAlarm | None]:
        state, alarm = self.state, None
        match request.body:
            case Contribute() as wager:
                wagers.contribute(state, moves, wager)
            case Reverse() as void:
                wagers.reverse(state, moves, self._contribution(table, void))
            case FixedPrizes() as paid:
                wagers.pay_fixed_prizes(state, moves, paid)
            case Claim() as claim:
                earmarks = claims.set_aside(state, moves, claim)
                cents = {seat: cents for each in earmarks for seat, cents in each.seats.items()}
                amounts = tuple(cents[hit.seat] for hit in claim.hits)
                return Served(request=request, amounts=amounts, holds=earmarks), None
            case Award() as ruling:
                alarm = claims.award(state, moves, table, ruling)
            case Reject() as rejection:
                alarm = claims.reject(state, moves, table, rejection)
        return Served(request=request), alarm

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

    def _moves(self) -> Moves:
        return Moves(self.state.balances, self.state.terms)

    def _enter(self, entry: Entry) -> None:
        self.state.evolve(entry)
        self.unwritten.append(entry)
        if entry.request_id:
            self._requests[entry.table, entry.request_id] = entry
        if entry.reverses:
            self._reversed.add((entry.table, entry.reverses))


def _outcome(entry: Entry) -> Served | Refusal:
    if not isinstance(entry.event, Served | Refusal):
        raise TypeError(f"entry {entry.seq} is not a request's")
    return entry.event


def _entry(seq: int, at_ms: int, table: str, event: PoolEvent, moves: Moves) -> Entry:
    return Entry(
        seq=seq,
        at_ms=at_ms,
        table=table,
        event=event,
        transfers=tuple(moves.transfers),
        balances=moves.balances,
    )


def _no(request_id: str, code: str, message: str) -> Answer:
    return Answer(id=request_id, ok=False, code=code, message=message)
