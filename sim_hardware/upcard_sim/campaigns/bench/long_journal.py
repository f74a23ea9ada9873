"""Journals of any length, from a stretch of rounds that were really played.

The stretch runs from one checkpoint to the next. It is appended again and again by the real writer,
with new round numbers, times and hashes, and each checkpoint is the state that replay reaches. Ids
and times inside the events repeat.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, NewRecord, Record
from upcard.journal.writer import Journal
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_sim import plans
from upcard_sim.floor import virtual_floor

SEATS = range(1, 8)


@dataclass(frozen=True)
class PlayedStretch:
    """`opening` has the table's start and two checkpoints. `stretch` is what lies between them."""

    opening: list[Record]
    stretch: list[Record]


async def record(folder: Path) -> PlayedStretch:
    """Seven seats, each with every bet, amid the sleeves and restacked chips of a real table."""
    async with virtual_floor(folder, keep_log=False) as floor:
        await floor.add_pool()
        table = await floor.add_table(pace=0.25)
        for number in range(1, 2 * CHECKPOINT_ROUNDS + 1):
            # Just before a checkpoint nobody wins, so that nothing is owed to the pool across it.
            hand = "" if number % CHECKPOINT_ROUNDS else "high-card"
            seats = {
                seat: plans.seat(ante=10, aces_up=5, bad_beat=5, progressive=1, play=1, hand=hand)
                for seat in SEATS
            }
            await table.play(plans.RoundPlan(seats, noise=True))
    with JournalReader(table.settings.journal_path) as journal:
        first, second = journal.records(kinds=[CHECKPOINT])
        stretch = list(journal.records(first.seq + 1, second.seq - 1))
        return PlayedStretch(list(journal.records(last=second.seq)), stretch)


def write(recording: PlayedStretch, path: Path, table: str, rounds: int) -> None:
    with Journal.open(path, table, durable=False) as journal:
        journal.append([NewRecord(r.at_ms, r.round, r.kind, r.body) for r in recording.opening])
        for entries in _repeats(recording):
            if entries[-1].round > rounds + 1:
                journal.append([entry for entry in entries if entry.round <= rounds])
                return
            journal.append(entries)


def _repeats(recording: PlayedStretch) -> Iterator[list[NewRecord]]:
    stretch, last = recording.stretch, recording.opening[-1]
    events = [load_event(each.kind, each.body) for each in stretch]
    before = load_event(last.kind, last.body).apply(State())
    state = reduce(evolve, events, before)
    ids_used, lasts_ms = state.next_id - before.next_id, last.at_ms - stretch[0].at_ms
    for turn in itertools.count(1):
        later_ms, later = turn * lasts_ms, turn * CHECKPOINT_ROUNDS
        entries = [NewRecord(r.at_ms + later_ms, r.round + later, r.kind, r.body) for r in stretch]
        checkpoint = Checkpoint(state=state).dump()
        yield [*entries, NewRecord(last.at_ms + later_ms, state.number, CHECKPOINT, checkpoint)]
        state = _a_stretch_later(state, ids_used)


def _a_stretch_later(state: State, ids_used: int) -> State:
    """Only the counters differ, and replaying every event to learn that would take minutes."""
    number = state.number + CHECKPOINT_ROUNDS
    previous = state.previous and replace(
        state.previous, round=replace(state.previous.round, number=number - 1)
    )
    return replace(state, number=number, next_id=state.next_id + ids_used, previous=previous)
