"""Bringing a ledger up to date: a rehearsal that writes nothing, and then the same for real."""

from collections.abc import Iterable

from upcard.contract.pool import Contribute
from upcard.pool.book.book import Book
from upcard.pool.book.entries import Broken, Changed, Entry, Served
from upcard.pool.book.recovery import Lost, Recovery
from upcard.pool.ledger.log import OpenLedger
from upcard.pool.ledger.writer import Ledger

# Bounds the memory that years of requests need.
_ENTRIES_A_COMMIT = 5000

_FOUND = Broken(code="behind", message="The tables' journals hold requests that the ledger lacks.")


class _Rehearsed:
    """The ledger, and all that a later request can name: each table's last contribution."""

    def __init__(self, ledger: OpenLedger) -> None:
        self._ledger = ledger
        self._last: dict[str, Entry] = {}

    def append(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if isinstance(entry.event, Served) and isinstance(entry.event.request.body, Contribute):
                self._last[entry.table] = entry

    def request(self, table: str, request_id: str) -> Entry | None:
        last = self._last.get(table)
        if last and last.request_id == request_id:
            return last
        return self._ledger.request(table, request_id)

    def reversal(self, table: str, contribution: str) -> Entry | None:
        return self._ledger.reversal(table, contribution)


def rehearse(ledger: OpenLedger, lost: Iterable[Lost], now_ms: int) -> Recovery:
    past = _Rehearsed(ledger)
    recovery = Recovery(Book(ledger.state(), past), ledger, now_ms)
    _enter(recovery, past, lost)
    return recovery


def recover(ledger: Ledger, lost: Iterable[Lost], reopening: Changed, now_ms: int) -> Entry:
    """If it is cut short, the pool stays stopped, and another run finishes it."""
    book = Book(ledger.state(), ledger)
    _enter(Recovery(book, ledger, now_ms), ledger, lost)
    entry = book.change(reopening, now_ms)
    ledger.append(book.unwritten)
    return entry


def _enter(recovery: Recovery, ledger: Ledger | _Rehearsed, lost: Iterable[Lost]) -> None:
    book = recovery.book
    for each in lost:
        if not book.state.breaks:
            book.note("", _FOUND, recovery.at_ms)
        recovery.enter(each)
        if len(book.unwritten) >= _ENTRIES_A_COMMIT:
            ledger.append(book.unwritten)
            book.committed()
