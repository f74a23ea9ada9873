"""The Modbus cycle against the wire time of its frames; a chip to its lamp; and an idle table."""

import asyncio
import itertools
import random
import time
from pathlib import Path
from statistics import fmean

from upcard_drivers.modbus.settings import ModbusSettings
from upcard_drivers.precise_loop import run_precisely
from upcard_sim.campaigns.bench.gauges import (
    Measurements,
    cpu_s,
    need_mosquitto,
    percentile,
    pid_of,
    scratch,
)
from upcard_sim.campaigns.bench.timing.timed_floor import timed_floor
from upcard_sim.floor import PATIENCE_S
from upcard_sim.rig.shipped import SHIPPED_POLLING
from upcard_sim.table import Table
from upcard_sim.world.felt import bet_spot

SHIPPED_BAUD = 115_200
# What most modules are set to when they are bought.
FACTORY_BAUD = 9600


def measure(seconds: float) -> Measurements:
    need_mosquitto()
    with scratch() as folder:
        fast = run_precisely(_cycle(folder / "fast", SHIPPED_BAUD, seconds * 0.1))
        slow = run_precisely(_cycle(folder / "slow", FACTORY_BAUD, seconds * 0.1))
        shipped = run_precisely(_as_shipped(folder / "shipped", seconds * 0.7))
    return fast | {f"{key}_{FACTORY_BAUD}": value for key, value in slow.items()} | shipped


async def _cycle(folder: Path, baud: int, seconds: float) -> Measurements:
    """With no rest between cycles. The wire's time includes the silence before each request."""
    async with timed_floor(folder) as floor:
        table = await floor.add_table(settings={"devices": {"spots": {"baud": baud, "poll_ms": 0}}})
        bus = table.settings.devices["spots"]
        if not isinstance(bus, ModbusSettings):
            raise TypeError("the rig's spots are not on Modbus")
        requests = [unit.request for unit in bus.units()]
        frames_s = sum(len(each.frame) + each.reply_bytes for each in requests) * bus.byte_s()
        wire_s = frames_s + len(requests) * bus.gap_s()
        starts_s: list[float] = []

        def note(reply: bytes) -> None:
            if reply[:2] == requests[0].frame[:2]:
                starts_s.append(time.perf_counter())

        table.equipment.cables["spots"].on_arrival = note
        async with asyncio.timeout(seconds + PATIENCE_S):
            while len(starts_s) < 2 or starts_s[-1] - starts_s[0] < seconds:
                await asyncio.sleep(seconds / 10)
        cycle_s = fmean(later - earlier for earlier, later in itertools.pairwise(starts_s))
    return {
        "cycle_ms": 1000 * cycle_s,
        "wire_ms": 1000 * wire_s,
        "frames_ms": 1000 * frames_s,
        "cycle_ratio": cycle_s / wire_s,
    }


async def _as_shipped(folder: Path, seconds: float) -> Measurements:
    async with timed_floor(folder) as floor:
        table = await floor.add_table()
        lamps_ms = await _time_lamps(table, seconds * 0.7)
        pid = pid_of(table.controller)
        used_s, began_s = cpu_s(pid), time.monotonic()
        await asyncio.sleep(seconds * 0.3)
        idle = (cpu_s(pid) - used_s) / (time.monotonic() - began_s)
    return {
        "lamp_samples": len(lamps_ms),
        "lamp_p50_ms": percentile(lamps_ms, 50),
        "lamp_p99_ms": percentile(lamps_ms, 99),
        "idle_cpu_percent": 100 * idle,
    }


async def _time_lamps(table: Table, seconds: float) -> list[float]:
    """A chip goes down or comes up at a random seat, at a random point of the cycle."""
    switches: asyncio.Queue[tuple[str, float]] = asyncio.Queue()
    table.equipment.on_lamp = lambda name, _: switches.put_nowait((name, time.perf_counter()))
    luck, end_s = random.Random(1), time.monotonic() + seconds
    samples_ms: list[float] = []
    while not samples_ms or time.monotonic() < end_s:
        await asyncio.sleep(luck.uniform(0, SHIPPED_POLLING["poll_ms"] / 1000))
        spot, moved_s = bet_spot(luck.randint(1, 7), "ante"), time.perf_counter()
        if not table.felt.take_chips(spot):
            table.felt.put_chips(spot, 500)
        async with asyncio.timeout(PATIENCE_S):
            while (switch := await switches.get())[0] != spot:
                pass
        samples_ms.append(1000 * (switch[1] - moved_s))
    return samples_ms
