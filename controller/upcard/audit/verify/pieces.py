"""A journal's replay, in pieces that meet at checkpoints and can be done in any order.

One piece holds a checkpoint to the facts of the records before it, and the next begins from it.
No check reads anything of a state but those facts, so the pieces find what one replay would.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from upcard.audit.sources.history import History
from upcard.audit.sources.replay import Unsound, advance_checked
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.findings import changed
from upcard.audit.verify.walked import Filed
from upcard.journal.records import Record
from upcard.round.events.base import Event
from upcard.round.events.losses import HistoryLost, LossAccepted
from upcard.round.events.play import RoundClosed
from upcard.round.events.progressive import Answered, PrizeOpened, Requested
from upcard.round.events.table import Checkpoint, Restored, Started
from upcard.round.state import State
from upcard_config.errors import UserError

# Records, which take about a second.
PIECE = 20_000

_NOTED = {
    each.kind
    for each in (Requested, Answered, PrizeOpened, Restored, Started, HistoryLost, LossAccepted)
}


class Named(NamedTuple):
    """A history, as another process finds it."""

    table: str
    id: str
    gaps: list[tuple[int, int]]

    def on(self, shelf: Shelf) -> History:
        for history in shelf.histories:
            if self == named(history):
                return history
        raise changed(self.table)


def named(history: History) -> Named:
    return Named(history.table, history.id, history.gaps())


class Noted(NamedTuple):
    """An event that bears on more than its own piece, with the pool and the boot that it had."""

    record: Filed
    event: Event
    pool: str | None
    boot: str


@dataclass
class Replayed:
    """As far as any `fault`. Missing rounds are as in a range."""

    noted: list[Noted] = field(default_factory=list)
    missing_rounds: set[tuple[int, int]] = field(default_factory=set)
    rounds: int = 0
    loss_is_open: bool = False
    fault: str | None = None

    def note(self, record: Record, event: Event, state: State) -> None:
        pool = state.rules.pool if state.rules else None
        filed = Filed(record.seq, record.at_ms, record.round, record.kind)
        self.noted.append(Noted(filed, event, pool, state.boot))


def pieces(history: History, first: int) -> Iterator[tuple[int, int]]:
    """The first and last record of each. `first` is a checkpoint, or else where it all begins."""
    for seq in range(first + PIECE, history.last, PIECE):
        # The replay will come to whatever is wrong here.
        with contextlib.suppress(UserError):
            for found in history.records(seq, seq + PIECE - 1, kinds=[Checkpoint.kind]):
                yield first, (first := found.seq)
                break
    yield first, history.last


def replay_piece(journal: Named, first: int, last: int, shelf: Shelf) -> Replayed:
    found = Replayed()
    try:
        _replay(journal.on(shelf), first, last, found)
    except UserError as error:
        found.fault = str(error)
    return found


def _replay(history: History, first: int, last: int, found: Replayed) -> None:
    state, reached = State(), 0
    for record in history.checked(first):
        event = history.event(record)
        if record.seq == first > history.first and isinstance(event, Checkpoint):
            state = event.state
        elif record.seq != reached + 1:
            state = _after_gap(history, record, event, state, found)
        try:
            state = advance_checked(state, record.round, event)
        except Unsound as error:
            raise history.broken(record.seq, str(error)) from None
        if record.kind in _NOTED:
            found.note(record, event, state)
        found.rounds += record.kind == RoundClosed.kind
        if (reached := record.seq) >= last:
            break
    if reached < last:
        raise history.broken(max(reached + 1, first), "is missing")
    found.loss_is_open = bool(state.loss and state.loss.open)


def _after_gap(
    history: History, record: Record, event: Event, before: State, found: Replayed
) -> State:
    """Archives are cut at checkpoints, so the replay can pick up where one is missing."""
    if not isinstance(event, Checkpoint):
        raise history.broken(record.seq - 1, "is missing, and no archive ends there")
    state = event.state
    waiting = (prize.round for prize in before.prizes)
    found.missing_rounds.add((min(waiting, default=before.number), state.number))
    for request in state.requests:
        found.note(record, Requested(request=request), state)
    return state
