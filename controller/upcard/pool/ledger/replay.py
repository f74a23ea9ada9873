"""Proves a ledger by deciding every entry again from those before it.

Only facts are compared. Another release may word an entry differently, or store more in it.
"""

from collections.abc import Iterable
from pathlib import Path

from upcard.contract.base import Refused
from upcard.pool.book.accounts import Balances
from upcard.pool.book.book import Book, OutOfReach, Past, first_entry
from upcard.pool.book.draws import secrets_open_to
from upcard.pool.book.entries import Changed, Drawn, Earmark, Entry, Opened, Refusal, Served
from upcard.pool.book.state import PoolState
from upcard.records.errors import ChainBroken


class _PastUpTo:
    def __init__(self, past: Past, state: PoolState) -> None:
        self._past = past
        self._state = state

    def request(self, table: str, request_id: str) -> Entry | None:
        return self._if_past(self._past.request(table, request_id))

    def reversal(self, table: str, contribution: str) -> Entry | None:
        return self._if_past(self._past.reversal(table, contribution))

    def _if_past(self, entry: Entry | None) -> Entry | None:
        return entry if entry and entry.seq <= self._state.seq else None


def replay(state: PoolState, entries: Iterable[Entry], past: Past, path: Path) -> int:
    """Of those that follow `state`. Raises ChainBroken at the first whose money is wrong.

    Returns the number of the last.
    """
    past = _PastUpTo(past, state)
    for entry in entries:
        for name, moved in entry.moved.items():
            before = level.balances if (level := state.levels.get(name)) else Balances()
            if before.after(moved.transfers) != moved.balances:
                raise ChainBroken(path, entry.seq, "has balances that its transfers do not give")
        try:
            again = _decide_again(state, past, entry)
        except OutOfReach:
            # It voids a round whose archive is not here, and so has only its balances to go by.
            again = entry
        if again is None or _facts(again) != _facts(entry):
            raise ChainBroken(path, entry.seq, "is not what the pool's terms give")
        state.evolve(entry)
    return state.seq


def _facts(entry: Entry) -> tuple[object, ...]:
    """A fact that is added here must be left out for the entries that were stored without it."""
    facts = entry.seq, entry.table, entry.kind, [*entry.moved.items()]
    match entry.event:
        case Served(amounts=amounts, holds=earmarks, wins=wins, commitments=commitments):
            won = [(w.claim, w.level, w.seat, w.cents, w.secret, w.salt) for w in wins or ()]
            return *facts, amounts, [*map(_of_earmark, earmarks or ())], won, commitments
        case Refusal(code=code):
            return *facts, code
    return facts


def _of_earmark(prize: Earmark) -> tuple[object, ...]:
    what = prize.level, prize.claim, prize.line, prize.whole, prize.seats
    return *what, prize.reserve_cents, prize.house_cents


def _decide_again(state: PoolState, past: Past, entry: Entry) -> Entry | None:
    book = Book(state, past)
    match entry.event:
        case Opened() as opened:
            return first_entry(opened, entry.at_ms) if entry.seq == 1 else None
        case Served(request=request) | Refusal(request=request) as outcome:
            recovered = outcome.recovered if isinstance(outcome, Served) else None
            # A stopped pool serves nobody, and only a stopped one takes a table's word.
            if entry.table not in state.admitted or bool(recovered) != bool(state.breaks):
                return None
            # With no secret drawn, no chip could win.
            if not recovered and any(map(secrets_open_to, state.levels.values())):
                return None
            return book.decide(entry.table, request, entry.at_ms, recovered)[0]
        case Changed() as changed:
            try:
                return book.decide_change(changed, entry.at_ms)[0]
            except Refused:
                return None
        case Drawn(level=name, secret=secret):
            if name not in state.levels or secret not in secrets_open_to(state.levels[name]):
                return None
    return book.noted(entry.table, entry.event, entry.at_ms)
