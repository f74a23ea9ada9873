"""A device's last byte to a subscriber's receipt, in turn with the same through a bare pipeline."""

import itertools
import random
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from upcard_drivers.precise_loop import run_precisely
from upcard_sim.campaigns.bench.gauges import (
    Measurements,
    need_mosquitto,
    peak_rss_mib,
    percentile,
    pid_of,
    scratch,
)
from upcard_sim.campaigns.bench.timing.stopwatch import Stopwatch
from upcard_sim.campaigns.bench.timing.timed_floor import timed_floor
from upcard_sim.campaigns.bench.timing.timed_round import TimedRound
from upcard_sim.rig.shipped import SHIPPED_POLLING

SLOW_COMMIT_S = 0.020
SLOW_SHARE = 0.2
# Shortens only the waits for a still felt, which are not timed.
PACE = 0.1
_SETTINGS = {
    "devices": {"spots": SHIPPED_POLLING},
    "timing": {"press_ms": None, "landing_ms": None, "up_card_ms": None, "stall_ms": None},
}


class _Run(NamedTuple):
    watch: Stopwatch
    first_round_worst_ms: float
    rss_mib: float
    bare_rss_mib: float

    @property
    def all_ms(self) -> list[float]:
        return list(itertools.chain(*self.watch.samples_ms.values()))


def measure(seconds: float) -> Measurements:
    need_mosquitto()
    with scratch() as folder:
        # First, so that the table whose memory is measured has no driver left to compile.
        slow = run_precisely(_play(folder / "slow", seconds * SLOW_SHARE, SLOW_COMMIT_S))
        run = run_precisely(_play(folder / "fast", seconds * (1 - SLOW_SHARE), 0.0))
    figures: Measurements = {"samples": len(run.all_ms)}
    for rank in (50, 99):
        table_ms, bare_ms = percentile(run.all_ms, rank), percentile(run.watch.bare_ms, rank)
        figures[f"p{rank}_ms"], figures[f"floor_p{rank}_ms"] = table_ms, bare_ms
        figures[f"p{rank}_ratio"] = table_ms / bare_ms
    figures |= {f"{kind}_p50_ms": median(each) for kind, each in run.watch.samples_ms.items()}
    one_commit_ms = median(slow.watch.bare_ms)
    return figures | {
        "first_round_worst_ms": run.first_round_worst_ms,
        "rss_mib": run.rss_mib,
        "floor_rss_mib": run.bare_rss_mib,
        "slow_p50_ms": median(slow.all_ms),
        "slow_floor_p50_ms": one_commit_ms,
        "slow_burst_commits": median(slow.watch.samples_ms["burst"]) / one_commit_ms,
    }


async def _play(folder: Path, seconds: float, commit_delay_s: float) -> _Run:
    async with timed_floor(folder, commit_delay_s) as floor, floor.bare_pipeline() as bare:
        table = await floor.add_table(pace=PACE, settings=_SETTINGS)
        watch = Stopwatch(table, floor.receipts, bare)
        timed, end_s = TimedRound(table, watch, random.Random(1)), time.monotonic() + seconds
        # Models are built at their first use, so the first round is reported apart.
        await timed.play()
        first_ms = max(itertools.chain(*watch.samples_ms.values()))
        watch.samples_ms.clear()
        watch.bare_ms.clear()
        while not watch.bare_ms or time.monotonic() < end_s:
            await timed.play()
        return _Run(watch, first_ms, peak_rss_mib(pid_of(table.controller)), peak_rss_mib(bare.pid))
