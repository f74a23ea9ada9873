"""A virtual floor whose processes come back after a power cut, as systemd would bring them."""

import asyncio
import random
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.offload import inline
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.loop import PoolService
from upcard.pool.settings.file import PoolSettings
from upcard.round.events.table import Restored
from upcard.table.controller import Controller
from upcard.table.settings.file import TableSettings
from upcard.table.surroundings import Surroundings
from upcard.twins import StoodDown
from upcard_drivers.mqtt.bus import Bus
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker
from upcard_sim.campaigns.soak.checkers.replay import Shadow
from upcard_sim.campaigns.soak.disks import Disk, FaultyJournal, FaultyLedger, Gremlin, PowerCut
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.pcs import WITNESS, Pc, write_image
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.floor import POOL_ID, VirtualFloor
from upcard_sim.rig.settings_files import Sections
from upcard_sim.rig.shipped import FASTEST_PACE, SCANNER, on_one_unit, rig_sections
from upcard_sim.runtime.services import Service, TaskService
from upcard_sim.wire.virtual import VirtualPorts

# Far longer than any run of faults, so that only a table that will never go on is given up.
PATIENCE_S = 300.0
# A stalled deal is caught by a deadline, and nothing is learnt by waiting out a long one.
_DEADLINE_MS = 20_000
# Polls are most of the cost of a virtual round. This still sees each packet land by itself.
_POLL_MS = 160
_LONGEST_BOOT_S = 4.0


class SoakFloor(VirtualFloor):
    """The pool is on a PC of its own, whose clock is `pool_skew_ms` ahead of the tables'."""

    _table_class = SoakTable
    serving: PoolService

    def __init__(self, folder: Path, seed: int, notebook: Notebook, gremlin: Gremlin) -> None:
        super().__init__(folder, seed, keep_log=False)
        self.pool_skew_ms = 0
        self.shadows: dict[str, Shadow] = {}
        self.pcs: dict[str, Pc] = {}
        self.history = HistoryChecker(notebook)
        self._notebook, self._gremlin = notebook, gremlin

    async def build_table(
        self, game: str, rig: str, seats: int, *, one_unit: bool, scans_all: bool = False
    ) -> SoakTable:
        """Named after its rig. With `one_unit`, every spot is wired to one large I/O module.

        With `scans_all`, it has a scanner, and every hand is shown to it.
        """
        pace = FASTEST_PACE[rig]
        spots: Sections = {"poll_ms": round(_POLL_MS * pace), "reply_timeout_ms": round(100 * pace)}
        if one_unit:
            shipped = rig_sections(game, rig, pace, table_id=rig, seats=seats, pool=POOL_ID)
            spots |= on_one_unit(shipped["devices"]["spots"])
        deadlines = dict.fromkeys(("up_card_ms", "stall_ms"), round(_DEADLINE_MS * pace))
        changes: Sections = {"timing": deadlines, "devices": {"spots": spots}}
        if scans_all:
            changes["devices"]["scanner"] = SCANNER
            changes["procedure"] = {"showdown": "all"}
        self.shadows[rig] = Shadow(rig, self._notebook)
        table = await self.add_table(
            rig, game=game, rig=rig, seats=seats, pace=pace, settings=changes, opened=False
        )
        table = cast(SoakTable, table)
        table.terminal.patience_s = PATIENCE_S
        table.supervisor.cage = self.history.tables[rig].paid
        table.supervisor.seen_rejected = self.history.tables[rig].rejected
        return table

    def pool_wall_ms(self) -> int:
        return self.wall_ms() + self.pool_skew_ms

    def clock_of(self, table: str) -> Callable[[], int]:
        return lambda: self.pcs[table].wall_ms()

    def client(self, name: str) -> Bus:
        link = self.broker.client(name)
        if name in self.pcs:
            self.pcs[name].link = link
        return link

    def note_harm(self, pc: Pc, *, restored: bool) -> bool:
        """Tells the checkers how much its store still has. True if a table has stepped back."""
        kept = (pc.records() or 0) - restored
        witnessed = int(pc.image().get(WITNESS, b"0").split()[0])
        evident = restored or witnessed > kept
        if pc.name == "pool":
            self.history.check_levels(self.pool_settings.terms)
            self.history.ledger_fell(kept, evident=evident)
            return False
        shadow = self.shadows[pc.name]
        shadow.step_back(kept, restored=restored)
        stepped_back = self.history.journal_fell(pc.name, kept, shadow.state, evident=evident)
        if restored:
            self.history.journal_took(pc.name, shadow.state, [Restored(backup_at_ms=0)], "")
        return stepped_back

    async def run_twin(self, pc: Pc) -> None:
        """From a copy of that PC's disk, on a PC with no devices, until it stands down."""
        boot, bus = self._new_boot(), self.client(f"{pc.name}-twin")
        store = self.folder / "twins" / boot / pc.store.name
        write_image(pc.image(), store)
        try:
            await (self._twin_pool if pc.name == "pool" else self._twin_table)(pc, store, bus, boot)
        except* StoodDown:
            pass
        finally:
            shutil.rmtree(store.parent)

    async def _twin_pool(self, pc: Pc, store: Path, bus: Bus, boot: str) -> None:
        settings, holder = replace(self.pool_settings, data_dir=store.parent), self._holder(store)
        with Ledger.open(settings, pc.wall_ms(), durable=False) as ledger:
            await PoolService(
                settings, ledger, bus, boot=boot, wall_ms=pc.wall_ms, offload=inline, holder=holder
            ).run()

    async def _twin_table(self, pc: Pc, store: Path, bus: Bus, boot: str) -> None:
        settings = replace(self.tables[pc.name].settings, data_dir=store.parent)
        ports, rng, holder = VirtualPorts(), random.Random(boot), self._holder(store)
        with Journal.open(store, pc.name, durable=False) as journal:
            around = Surroundings(ports, bus, journal, boot, pc.wall_ms, rng, inline, holder)
            await Controller(settings, around).run()

    def _controller(self, settings: TableSettings) -> Service:
        pc = Pc(settings.id, settings.path, settings.journal_path, "records", self.wall_ms)
        return self._install(pc, lambda: self._control(pc, settings))

    def _pool_service(self, settings: PoolSettings) -> Service:
        pc = Pc("pool", settings.path, settings.ledger_path, "entries", self.pool_wall_ms)
        pc.database = settings.database
        return self._install(pc, lambda: self._serve_pool(pc, settings))

    def _install(self, pc: Pc, process: Callable[[], Awaitable[None]]) -> Service:
        self.pcs[pc.name] = pc
        pc.service = TaskService(lambda: self._keep_running(pc, process), self.spawn)
        return pc.service

    async def _keep_running(self, pc: Pc, process: Callable[[], Awaitable[None]]) -> None:
        while True:
            await pc.powered.wait()
            try:
                await process()
            except* PowerCut:
                pass
            except* StoodDown:
                self.history.first_displaced(pc.name)
                raise
            await asyncio.sleep(_LONGEST_BOOT_S * self._boots.random() ** 2)

    async def _control(self, pc: Pc, settings: TableSettings) -> None:
        shadow, entropy = self.shadows[pc.name], self._boots.randbytes

        def on_landing(records: Sequence[NewRecord]) -> None:
            events = shadow.follow(controller.state, records)
            self.history.journal_took(pc.name, controller.state, events, journal.anchor()[1])

        opened = FaultyJournal.open(pc.store, pc.name, durable=False, entropy=entropy)
        with opened as journal, pc.running():
            controller = self._boot_controller(settings, journal)
            shadow.compare(controller.state, "recovered at a start")
            journal.disk, journal.on_landing = Disk("controller", self._gremlin), on_landing
            await controller.run()

    async def _serve_pool(self, pc: Pc, settings: PoolSettings) -> None:
        with FaultyLedger.open(settings, pc.wall_ms(), durable=False) as ledger, pc.running():
            self.history.read_ledger(settings.ledger)
            ledger.disk, ledger.on_landing = Disk("pool", self._gremlin), self.history.ledger_took
            self.serving = self._boot_pool(settings, ledger, pc.wall_ms)
            await self.serving.run()
