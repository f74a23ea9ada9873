"""Proves a ledger by deciding every entry again from those before it."""

from collections.abc import Iterable
from pathlib import Path

from upcard.pool.book.accounts import Balances
from upcard.pool.book.book import Book, Past, first_entry
from upcard.pool.book.entries import Changed, Entry, Opened, Served
from upcard.pool.book.refused import Refused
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


def replay(opened: Opened, entries: Iterable[Entry], past: Past, path: Path) -> int:
    """The number of entries. Raises ChainBroken at the first whose money is wrong."""
    state = PoolState(opened)
    past = _PastUpTo(past, state)
    balances = Balances()
    for entry in entries:
        balances = balances.after(entry.transfers)
        if balances != entry.balances:
            raise ChainBroken(path, entry.seq, "has balances that its transfers do not give")
        if _decide_again(state, past, entry) != entry:
            raise ChainBroken(path, entry.seq, "is not what the pool's terms give")
        state.evolve(entry)
    return state.seq


def _decide_again(state: PoolState, past: Past, entry: Entry) -> Entry | None:
    book = Book(state, past)
    match entry.event:
        case Opened() as opened:
            return first_entry(opened, entry.at_ms) if entry.seq == 1 else None
        case Served(request=request) if entry.table in state.admitted:
            return book.decide(entry.table, request, entry.at_ms)[0]
        case Served():
            return None
        case Changed() as changed:
            try:
                return book.decide_change(changed, entry.at_ms)
            except Refused:
                return None
    return entry.model_copy(update={"transfers": ()})
