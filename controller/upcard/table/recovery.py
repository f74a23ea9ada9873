"""The state that a journal leads to."""

from typing import NamedTuple

from upcard.journal.records import CHECKPOINT, RESTORED
from upcard.journal.writer import Journal
from upcard.records.errors import StoreRefused
from upcard.round.evolve import evolve
from upcard.round.state import ClosedRound, State
from upcard.round.stored import load_event


class Recovered(NamedTuple):
    state: State
    closed: list[ClosedRound]
    last_record_ms: int | None


def recover(journal: Journal) -> Recovered:
    state, last_record_ms = State(), None
    closed: list[ClosedRound] = []
    for record in journal.since_last(CHECKPOINT, skip=1):
        try:
            state = evolve(state, load_event(record.kind, record.body))
        except (ValueError, KeyError):
            # The cause is left out, because it may quote a hidden card.
            raise StoreRefused(
                f"{journal.path}: record {record.seq} ({record.kind}) cannot be replayed. If a "
                "newer release wrote it, install that release; otherwise restore a backup."
            ) from None
        if record.kind == "round-closed" and state.previous:
            closed.append(state.previous)
        if record.kind != RESTORED:
            last_record_ms = record.at_ms
    return Recovered(state, closed, last_record_ms)
