"""The faults that come at any moment, last for a while, and are then put right."""

import asyncio
import math
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence

from upcard_sim.campaigns.soak.floor import SoakFloor
from upcard_sim.campaigns.soak.report import Fault, SoakReport
from upcard_sim.devices.beetek import Shoe
from upcard_sim.runtime.services import Service
from upcard_sim.table import Table
from upcard_sim.wire.cable import CLEAN, LOSSY, Conditions

# The mean time between one table's faults at a real pace, and between the floor's.
_TABLE_GAP_S = 90.0
_FLOOR_GAP_S = 25.0
_LONGEST_S = 8.0
_LONGEST_JUMP_MS = 3 * 3_600_000
# A shoe's lines have no checksum, so nothing could tell a flipped bit from another card.
_SHOE_NOISE = Conditions(junk=0.2, losses=0.03)

Sabotage = Callable[[], Awaitable[None]]


class Saboteur:
    def __init__(self, floor: SoakFloor, rng: random.Random, report: SoakReport) -> None:
        self._floor, self._rng, self._report = floor, rng, report
        self.noisy_until_s: defaultdict[str, float] = defaultdict(float)
        # By table, and under None for the floor's own faults.
        self._stop: defaultdict[str | None, asyncio.Event] = defaultdict(asyncio.Event)
        self._tasks: defaultdict[str | None, list[asyncio.Task[None]]] = defaultdict(list)

    def start(self, strength: float) -> None:
        """Each kind has its own time, so that they overlap."""
        floor = self._floor
        self._repeat(
            None, _FLOOR_GAP_S / strength, self._restart_broker, self._partition, self._jump
        )
        self._repeat(None, 3 * _FLOOR_GAP_S / strength, lambda: self._kill(floor.pool, "pool-kill"))
        for table in floor.tables.values():
            self._plague(table, _TABLE_GAP_S * table.equipment.pace.scale / strength)

    async def stop(self) -> None:
        """Returns when everything has been mended."""
        await asyncio.gather(*map(self.spare, self._tasks))

    async def spare(self, table: str | None) -> None:
        self._stop[table].set()
        await asyncio.gather(*self._tasks[table])

    def _plague(self, table: Table, gap_s: float) -> None:
        self._repeat(table.id, 2 * gap_s, lambda: self._unplug(table))
        self._repeat(table.id, 2 * gap_s, lambda: self._add_noise(table))
        self._repeat(table.id, 6 * gap_s, lambda: self._kill(table.controller, "controller-kill"))
        if table.equipment.shuffler:
            self._repeat(table.id, 6 * gap_s, lambda: self._power_cycle(table))

    def _repeat(self, table: str | None, gap_s: float, *strikes: Sabotage) -> None:
        self._tasks[table].append(self._floor.spawn(self._until(self._stop[table], gap_s, strikes)))

    async def _until(self, stop: asyncio.Event, gap_s: float, strikes: Sequence[Sabotage]) -> None:
        while True:
            try:
                await asyncio.wait_for(stop.wait(), self._rng.expovariate(1 / gap_s))
                return
            except TimeoutError:
                pass
            await self._rng.choice(strikes)()

    async def _last(self, fault: Fault) -> None:
        self._report.faults[fault] += 1
        await asyncio.sleep(_LONGEST_S * self._rng.random() ** 2)

    async def _kill(self, service: Service, fault: Fault) -> None:
        await service.kill()
        await self._last(fault)
        await service.start()

    async def _restart_broker(self) -> None:
        self._floor.broker.stop()
        await self._last("broker-restart")
        self._floor.broker.start()

    async def _partition(self) -> None:
        tables = self._floor.tables
        name = self._rng.choice(["pool", *tables, *(f"{table}-terminal" for table in tables)])
        self._floor.broker.partition(name)
        await self._last("partition")
        self._floor.broker.heal(name)

    async def _jump(self) -> None:
        self._report.faults["clock-jump"] += 1
        jump_ms = round(_LONGEST_JUMP_MS * self._rng.uniform(-1, 1) ** 5)
        if self._rng.random() < 0.5:
            self._floor.clock_offset_ms += jump_ms
        self._floor.pool_skew_ms -= jump_ms

    async def _unplug(self, table: Table) -> None:
        device = self._rng.choice(list(table.equipment.cables))
        table.equipment.unplug(device)
        await self._last("device-unplugged")
        table.equipment.replug(device)

    async def _add_noise(self, table: Table) -> None:
        """On serial lines only. USB checks and resends its own packets."""
        cable = self._rng.choice([each for each in table.equipment.cables.values() if not each.usb])
        cable.conditions = _SHOE_NOISE if isinstance(cable.device, Shoe) else LOSSY
        self.noisy_until_s[table.id] = math.inf
        await self._last("line-noise")
        cable.conditions = CLEAN
        self.noisy_until_s[table.id] = asyncio.get_running_loop().time()

    async def _power_cycle(self, table: Table) -> None:
        if shuffler := table.equipment.shuffler:
            self._report.faults["shuffler-power-cycle"] += 1
            shuffler.power_cycle()
