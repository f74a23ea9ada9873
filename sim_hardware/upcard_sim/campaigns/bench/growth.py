"""A short journal against one ten times as long: restart, memory, recall and size."""

import asyncio
import random
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from upcard.journal.reader import JournalReader
from upcard.round.stored import load_event
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.gauges import Measurements, need_mosquitto, scratch
from upcard_sim.campaigns.bench.histories import long_journal
from upcard_sim.campaigns.bench.restart import restart
from upcard_sim.floor import real_floor
from upcard_sim.table import Table
from upcard_sim.virtual_time import run_virtual

ROUNDS = 100_000
_ROOM_PER_ROUND = 24 * 1024
_RECALLS = 20


@dataclass
class _Journal:
    rounds: int
    path: Path
    restarts_s: list[float] = field(default_factory=list)
    rss_mib: list[float] = field(default_factory=list)
    recalls_ms: list[float] = field(default_factory=list)


def measure(seconds: float, *, rounds: int = ROUNDS) -> Measurements:
    need_mosquitto()
    with scratch() as folder:
        if shutil.disk_usage(folder).free < (needed := rounds * _ROOM_PER_ROUND):
            raise UserError(
                f"{folder.parent}: this needs {needed / 2**30:.1f} GiB free. "
                "Set TMPDIR to a folder on a larger disk."
            )
        recording = run_virtual(long_journal.record(folder / "recording"))
        short = _written(recording, folder, "short", rounds // 10)
        long = _written(recording, folder, "long", rounds)
        size = long.path.stat().st_size
        asyncio.run(_restart_in_turn(folder, {"short": short, "long": long}, seconds))
    return {
        "rounds": long.rounds,
        "restarts": len(long.restarts_s),
        "restart_s": median(long.restarts_s),
        "short_restart_s": median(short.restarts_s),
        "restart_ratio": median(long.restarts_s) / median(short.restarts_s),
        "rss_mib": max(long.rss_mib),
        "short_rss_mib": max(short.rss_mib),
        "recall_ms": median(long.recalls_ms),
        "short_recall_ms": median(short.recalls_ms),
        "kib_per_round": size / 1024 / long.rounds,
    }


def _written(
    recording: long_journal.PlayedStretch, folder: Path, table: str, least: int
) -> _Journal:
    """It ends one round short of a checkpoint, where a restart has the most to replay."""
    rounds = (max(least // CHECKPOINT_ROUNDS, 2) + 1) * CHECKPOINT_ROUNDS - 1
    journal = _Journal(rounds, folder / f"{table}.journal.sqlite")
    long_journal.write(recording, journal.path, table, rounds)
    return journal


async def _restart_in_turn(folder: Path, journals: dict[str, _Journal], seconds: float) -> None:
    luck = random.Random(1)
    async with real_floor(folder, broker="mosquitto") as floor:
        for name in journals:
            table = await floor.add_table(name, opened=False)
            await table.terminal.until(lambda _: True, "the controller")
            await table.controller.kill()
        end_s = time.monotonic() + seconds
        while True:
            for name, journal in journals.items():
                await _restart(floor.tables[name], journal)
                for _ in range(_RECALLS):
                    _recall(journal, luck.randint(1, journal.rounds))
            if time.monotonic() > end_s:
                return


async def _restart(table: Table, journal: _Journal) -> None:
    seconds, rss_mib, state = await restart(table)
    journal.restarts_s.append(seconds)
    journal.rss_mib.append(rss_mib)
    if state.round.number != journal.rounds + 1:
        raise UserError(f"After {journal.rounds} rounds, it restarted in {state.round.number}.")


def _recall(journal: _Journal, number: int) -> None:
    began_s = time.perf_counter()
    with JournalReader(journal.path) as reader:
        events = [load_event(each.kind, each.body) for each in reader.round(number)]
    journal.recalls_ms.append(1000 * (time.perf_counter() - began_s))
    if not events:
        raise UserError(f"Round {number} is not in the journal.")
