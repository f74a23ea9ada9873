"""Journals of any length, from a stretch of rounds that were really played.

The stretch runs from one checkpoint to the next. It is appended again and again by the real writer,
with new round numbers, times and hashes, and each checkpoint is the state that replay reaches. Ids
and times inside the events repeat.
"""

import itertools
import os
import re
from collections.abc import Container
from functools import reduce
from pathlib import Path

from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, NewRecord
from upcard.journal.writer import Journal
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_sim import plans
from upcard_sim.floor import virtual_floor

SEATS = range(1, 8)
_NUMBER = re.compile(r"(\d+)")


class PlayedStretch:
    """`opening` is a journal up to its second checkpoint. The stretch lies between the two."""

    def __init__(self, path: Path) -> None:
        with JournalReader(path) as journal:
            first, self._last = journal.records(kinds=[CHECKPOINT])
            records = journal.records(last=self._last.seq)
            self.opening = [NewRecord(r.at_ms, r.round, r.kind, r.body) for r in records]
        self._stretch = self.opening[first.seq : -1]
        self.lasts_ms = self._last.at_ms - self._stretch[0].at_ms
        events = [load_event(each.kind, each.body) for each in self._stretch]
        once = reduce(evolve, events, load_event(CHECKPOINT, self._last.body).apply(State()))
        twice = reduce(evolve, events, once)
        words = (_NUMBER.split(Checkpoint(state=each).dump()) for each in (once, twice))
        self._words = list(zip(*words, strict=True))

    def again(self, turn: int, later_ms: int) -> list[NewRecord]:
        """Its repeat of this number, from 1, and the checkpoint that ends it."""
        later = turn * CHECKPOINT_ROUNDS
        rows = [(r.at_ms, r.round, r.kind, r.body) for r in self._stretch]
        rows.append((self._last.at_ms, self._last.round, CHECKPOINT, self._checkpoint(turn)))
        return [NewRecord(at_ms + later_ms, round + later, *rest) for at_ms, round, *rest in rows]

    def _checkpoint(self, turn: int) -> str:
        """Replaying would take minutes. Only counters differ, by as much with each repeat."""
        return "".join(
            one if one == two else str(int(one) + (turn - 1) * (int(two) - int(one)))
            for one, two in self._words
        )


async def play_full_table(folder: Path, rounds: int, nobody_wins: Container[int]) -> Path:
    """Seven seats, each with every bet, amid the sleeves and restacked chips of a real table.

    Returns its journal. Nothing is owed to the pool after a round that `nobody_wins`.
    """
    async with virtual_floor(folder, keep_log=False) as floor:
        await floor.add_pool()
        table = await floor.add_table(pace=0.25)
        for number in range(1, rounds + 1):
            hand = "high-card" if number in nobody_wins else ""
            seats = {
                seat: plans.seat(ante=10, aces_up=5, bad_beat=5, progressive=1, play=1, hand=hand)
                for seat in SEATS
            }
            await table.play(plans.RoundPlan(seats, noise=True))
    return table.settings.journal_path


async def record(folder: Path) -> PlayedStretch:
    checkpoints = CHECKPOINT_ROUNDS, 2 * CHECKPOINT_ROUNDS
    return PlayedStretch(await play_full_table(folder, checkpoints[-1], nobody_wins=checkpoints))


def write(recording: PlayedStretch, path: Path, table: str, rounds: int) -> None:
    with Journal.open(path, table, durable=False) as journal:
        journal.append(recording.opening)
        for turn in itertools.count(1):
            entries = recording.again(turn, turn * recording.lasts_ms)
            if entries[-1].round > rounds + 1:
                journal.append([entry for entry in entries if entry.round <= rounds])
                break
            journal.append(entries)
    # Otherwise a table's first commit would wait for all of this to reach the disk.
    with path.open("rb") as written:
        os.fsync(written.fileno())
