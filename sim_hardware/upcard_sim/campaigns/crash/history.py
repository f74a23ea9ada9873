"""A table's journal, checked and replayed, with the state after each record."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from upcard.journal.reader import JournalReader
from upcard.round.events.base import Event
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event

E = TypeVar("E", bound=Event)


class ReplayStep(NamedTuple):
    at_ms: int
    event: Event
    state: State


class TableHistory:
    """Raises ChainBroken. `anchors` has the salted head at each record's number."""

    def __init__(self, path: Path) -> None:
        self.steps: list[ReplayStep] = []
        self.anchors: dict[int, str | None] = {}
        self.state = State()
        with JournalReader(path) as journal:
            self.table = journal.table
            for record in journal.checked():
                event = load_event(record.kind, record.body)
                self.state = evolve(self.state, event)
                self.steps.append(ReplayStep(record.at_ms, event, self.state))
                self.anchors[record.seq] = journal.anchor_at(record.seq)

    def events(self, kind: type[E]) -> Iterator[E]:
        return (step.event for step in self.steps if isinstance(step.event, kind))
