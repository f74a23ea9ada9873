"""Any number of days of linked tables, whose journals and ledger `upcard verify` accepts.

Every table repeats a few rounds that were really played, under new numbers, and stands idle for
half of each day. The pool's own book answers each request. Times inside the events repeat.
"""

import contextlib
from collections.abc import Iterator
from itertools import cycle, groupby
from pathlib import Path
from typing import NamedTuple

from upcard.contract.pool import Anchor, Join, Request
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.pool.book.book import Book
from upcard.pool.book.entries import Standing
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool
from upcard.records.timeline import DAY_MS
from upcard.round.events.base import Event
from upcard.round.events.progressive import Answered, Requested
from upcard.round.events.sessions import SessionEnded
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_sim.campaigns.bench.histories.long_journal import SEATS, play_full_table

_POOL = "pool.toml"


class _Made(NamedTuple):
    """`waiting` are the requests that had no answer before this event."""

    round: int
    event: Event
    body: str
    waiting: tuple[Request, ...]


async def record(folder: Path, rounds: int) -> None:
    """A round that opens the table, and then so many to repeat, with nothing owed at the join."""
    await play_full_table(folder, rounds + 1, nobody_wins=(1, rounds + 1))


class LongFloor:
    def __init__(self, recording: Path, folder: Path, tables: int, rounds_a_day: int) -> None:
        self.folder, self.days, self._rounds_a_day = folder, 0, rounds_a_day
        self._tables = [f"table-{number}" for number in range(1, tables + 1)]
        with JournalReader(recording / "table-1.journal.sqlite") as journal:
            self.began_ms = next(journal.records()).at_ms
            by_round = groupby(journal.records(), key=lambda each: each.round)
            played = [[load_event(r.kind, r.body) for r in records] for _, records in by_round]
        opening, *others = (each for each in played if any(e.kind == "locked" for e in each))
        self._next, self._repeats, self._state = opening, cycle(others), State()
        folder.mkdir()
        (folder / _POOL).write_bytes((recording / _POOL).read_bytes())

    @property
    def rounds(self) -> int:
        return self.days * self._rounds_a_day * len(self._tables)

    def add_days(self, days: int) -> None:
        with contextlib.ExitStack() as closing:
            pool = load_pool(self.folder / _POOL)
            ledger = closing.enter_context(Ledger.open(pool, self.began_ms, durable=False))
            book = Book(ledger.state(), ledger)
            journals = [closing.enter_context(self._open(table)) for table in self._tables]
            for table in () if self.days else self._tables:
                book.note(table, Standing(name=table), self.began_ms)
            for day in range(self.days, self.days + days):
                for place in range(self._rounds_a_day):
                    at_ms = self.began_ms + day * DAY_MS + place * DAY_MS // 2 // self._rounds_a_day
                    number = self._state.number
                    events = [*self._round(ends_the_day=place + 1 == self._rounds_a_day)]
                    for journal in journals:
                        _commit(journal, book, events, number, at_ms)
                    ledger.append(book.unwritten)
                    book.committed()
        self.days += days

    def _open(self, table: str) -> Journal:
        return Journal.open(self.folder / f"{table}.journal.sqlite", table, durable=False)

    def _round(self, *, ends_the_day: bool) -> Iterator[_Made]:
        number, events, self._next = self._state.number, self._next, next(self._repeats)
        for event in events:
            yield self._made(_renumbered(event, self._state))
        if number % CHECKPOINT_ROUNDS == 0:
            yield self._made(Checkpoint(state=self._state))
        for seat in SEATS if ends_the_day else ():
            yield self._made(SessionEnded(seat=seat, by=None))

    def _made(self, event: Event) -> _Made:
        before, self._state = self._state, evolve(self._state, event)
        return _Made(before.number, event, event.dump(), before.requests)


def _renumbered(event: Event, state: State) -> Event:
    match event:
        case Requested(request=request) if not isinstance(request.body, Join):
            boot, _, what = request.id.split("-", 2)
            body = request.body.model_copy(update={"round": state.number})
            return Requested(request=Request(id=f"{boot}-{state.number}-{what}", body=body))
        case Answered(answer=answer):
            return Answered(answer=answer.model_copy(update={"id": state.requests[0].id}))
    return event


def _commit(journal: Journal, book: Book, events: list[_Made], number: int, at_ms: int) -> None:
    records = []
    for round, event, body, waiting in events:
        if isinstance(event, Answered):
            body = Answered(answer=book.serve(journal.table, waiting[0], at_ms)).dump()
        records.append(NewRecord(at_ms, round, event.kind, body))
    journal.append(records)
    seq, head = journal.anchor()
    anchor = Anchor(journal=journal.id, round=number, seq=seq, head=head)
    book.serve(journal.table, Request(id=f"bench-anchor-{seq}", body=anchor), at_ms)
