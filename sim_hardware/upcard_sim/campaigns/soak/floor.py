"""A virtual floor whose processes come back after a power cut, as systemd would bring them."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from pathlib import Path

from upcard.offload import inline
from upcard.pool.service.loop import PoolService
from upcard.pool.settings.file import PoolSettings
from upcard.table.controller import Controller
from upcard.table.settings.file import TableSettings
from upcard.table.surroundings import Surroundings
from upcard_sim.campaigns.soak.checkers.replay import Shadow
from upcard_sim.campaigns.soak.disks import Disk, FaultyJournal, FaultyLedger, Gremlin, PowerCut
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.floor import POOL_ID, VirtualFloor
from upcard_sim.people.terminal import Terminal
from upcard_sim.rig.equipment import Equipment
from upcard_sim.rig.settings_files import Sections, merged
from upcard_sim.rig.shipped import FASTEST_PACE, install, rig_sections
from upcard_sim.world.pace import Pace

# Far longer than any run of faults, so that only a table that will never go on is given up.
PATIENCE_S = 300.0
# A stalled deal is caught by a deadline, and nothing is learnt by waiting out a long one.
_DEADLINE_MS = 20_000
# Polls are most of the cost of a virtual round. This still sees each packet land by itself.
_POLL_MS = 160
_LONGEST_BOOT_S = 4.0


class SoakFloor(VirtualFloor):
    """The pool is on a PC of its own, whose clock is `pool_skew_ms` ahead of the tables'."""

    def __init__(self, folder: Path, seed: int, notebook: Notebook, gremlin: Gremlin) -> None:
        super().__init__(folder, seed, keep_log=False)
        self.pool_skew_ms = 0
        self.shadows: dict[str, Shadow] = {}
        self._notebook, self._gremlin = notebook, gremlin

    async def build_table(self, game: str, rig: str, seats: int, *, one_unit: bool) -> SoakTable:
        """Not yet started. With `one_unit`, every spot is wired to one large I/O module."""
        name, scale = rig, FASTEST_PACE[rig]
        seed = f"{self._seed}/{name}"
        pace = Pace(scale, random.Random(f"{seed}/people"))
        equipment = Equipment(self.ports, pace, seed=seed)
        shipped = rig_sections(game, rig, pace, table_id=name, seats=seats, pool=POOL_ID)
        spots: Sections = {
            "poll_ms": round(_POLL_MS * scale),
            "reply_timeout_ms": round(100 * scale),
        }
        if one_unit:
            spots |= _on_one_unit(shipped["devices"]["spots"])
        deadlines = dict.fromkeys(("up_card_ms", "stall_ms"), round(_DEADLINE_MS * scale))
        sections = merged(shipped, {"timing": deadlines, "devices": {"spots": spots}})
        settings = await install(self.folder / f"{name}.toml", rig, sections, equipment)
        terminal = Terminal(name, self.client(f"{name}-terminal"), self.wall_ms, PATIENCE_S)
        table = SoakTable(settings, equipment, terminal, self._controller(settings), seed=seed)
        table.hire_staff()
        self.tables[name], self.shadows[name] = table, Shadow(name, self._notebook)
        self.services.append(table.controller)
        self.spawn(table.run())
        return table

    def pool_wall_ms(self) -> int:
        return self.wall_ms() + self.pool_skew_ms

    async def _run_controller(self, settings: TableSettings) -> None:
        await self._keep_running(lambda: self._control(settings))

    async def _run_pool(self, settings: PoolSettings) -> None:
        await self._keep_running(lambda: self._serve_pool(settings))

    async def _keep_running(self, process: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await process()
            except* PowerCut:
                await asyncio.sleep(_LONGEST_BOOT_S * self._boots.random() ** 2)

    async def _control(self, settings: TableSettings) -> None:
        shadow = self.shadows[settings.id]
        with FaultyJournal.open(settings.journal_path, settings.id, durable=False) as journal:
            boot, bus = self._new_boot(), self.client(settings.id)
            around = Surroundings(
                self.ports, bus, journal, boot, self.wall_ms, random.Random(boot), inline
            )
            self.controllers[settings.id] = controller = Controller(settings, around)
            shadow.compare(controller.state, "recovered at a start")
            journal.disk = Disk("controller", self._gremlin)
            journal.on_landing = lambda entries: shadow.follow(controller.state, entries)
            await controller.run()

    async def _serve_pool(self, settings: PoolSettings) -> None:
        with FaultyLedger.open(settings, self.pool_wall_ms(), durable=False) as ledger:
            ledger.disk = Disk("pool", self._gremlin)
            bus, boot = self.client("pool"), self._new_boot()
            await PoolService(
                settings, ledger, bus, boot=boot, wall_ms=self.pool_wall_ms, offload=inline
            ).run()


def _on_one_unit(spots: Sections) -> Sections:
    return {
        wiring: {name: f"1:{channel}" for channel, name in enumerate(spots[wiring], 1)}
        for wiring in ("inputs", "lamps")
    }
