"""Does the ledger hold all that a table remembers? If not, it has stepped back, or is another's."""

from typing import Protocol

from upcard.contract.pool import Join, Mark, Sent
from upcard.pool.book.book import MAX_TABLES, Book, OutOfReach
from upcard.pool.book.entries import Broken
from upcard.pool.book.joining import is_stranger


class Committed(Protocol):
    """The ledger. A table has been told only of what was committed to it."""

    def has_served(self, table: str, request_id: str) -> bool: ...

    def hash_at(self, seq: int) -> bytes | None: ...


def hold_to(book: Book, table: str, sent: Sent, ledger: Committed, at_ms: int) -> None:
    """Call it before a request is served. Each table that is ahead is named once."""
    state, body = book.state, sent.body
    if is_stranger(state, body) if isinstance(body, Join) else table not in state.admitted:
        return
    if table in state.breaks or len(state.breaks) >= MAX_TABLES:
        return
    request, head = sent.follows, sent.head
    if sent.unnumbered and state.made_good_ms:
        request = None
    if request and ((table, request) in state.given_up or ledger.has_served(table, request)):
        request = None
    # What was lost before a recovery is no news.
    if head and (head.era < state.era or _holds(head, ledger)):
        head = None
    if request or head:
        message = _lacking(table, request, head)
        book.note(table, Broken(code="behind", message=message, request=request, head=head), at_ms)


def _holds(head: Mark, ledger: Committed) -> bool:
    try:
        return (ledger.hash_at(head.entry) or b"").hex() == head.hash
    except OutOfReach:
        return True


def _lacking(table: str, request: str | None, head: Mark | None) -> str:
    lacked = [f"{table}'s request {request}, which the pool had answered"] if request else []
    lacked += [f"the entry {head.entry:,} that {table} had heard of"] if head else []
    return f"The ledger lacks {', and '.join(lacked)}. It has stepped back, or been replaced."
