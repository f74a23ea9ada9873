"""The audit's commands on two days of a floor and on twenty, each in a process of its own."""

import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

from upcard_sim.campaigns.bench.gauges import Measurements, scratch, upcard_s
from upcard_sim.campaigns.bench.histories import long_floor
from upcard_sim.virtual_time import run_virtual

TABLES, ROUNDS_A_DAY, REPEATED = 2, 240, 8
SHORT_DAYS, LONG_DAYS = 2, 20


def measure(
    seconds: float, *, rounds_a_day: int = ROUNDS_A_DAY, repeated: int = REPEATED
) -> Measurements:
    """`seconds` are shared between the lists and the report. Verifying takes what it takes."""
    with scratch() as folder:
        run_virtual(long_floor.record(folder / "recording", repeated))
        short, long, heads = folder / "short", folder / "long", folder / "heads.json"
        floor = long_floor.LongFloor(folder / "recording", long, TABLES, rounds_a_day)
        floor.add_days(SHORT_DAYS)
        shutil.copytree(long, short)
        floor.add_days(LONG_DAYS - SHORT_DAYS - 1)
        verified = floor.rounds
        one_core_s = upcard_s("verify", long, "--jobs", 1)
        all_cores_s = upcard_s("verify", long, "--heads", heads)
        floor.add_days(1)
        figures: Measurements = {
            "rounds": floor.rounds,
            "verify_rounds_per_s_one_core": verified / one_core_s,
            "verify_rounds_per_s": verified / all_cores_s,
            "verify_speedup": one_core_s / all_cores_s,
            "nightly_rounds": floor.rounds - verified,
            "nightly_s": upcard_s("verify", long, "--heads", heads),
        }
        # The first day has the most history after it.
        day = "--day", datetime.fromtimestamp(floor.began_ms / 1000, UTC).date()
        asked = {
            "rounds": ("--last", 3),
            "report": day,
            "hands": day,
            "sessions": day,
            "leads": day,
        }
        for name, options in asked.items():
            short_s, long_s = _in_turn(seconds / len(asked), name, options, short, long)
            figures |= {f"{name}_s": long_s, f"{name}_ratio": long_s / short_s}
    return figures


def _in_turn(seconds: float, name: str, options: tuple[object, ...], *folders: Path) -> list[float]:
    """The best time on each."""
    end_s, turns = time.monotonic() + seconds, list[list[float]]()
    while not turns or time.monotonic() < end_s:
        turns.append([upcard_s(name, folder, *options) for folder in folders])
    return [min(times) for times in zip(*turns, strict=True)]
