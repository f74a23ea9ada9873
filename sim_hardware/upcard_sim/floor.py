"""A floor of simulated tables, with a pool and a broker. It works alike in both kinds of time.

    async with virtual_floor(folder, seed=1) as floor:     # or real_floor(folder)
        await floor.add_pool()
        table = await floor.add_table(game="crazy-4-poker", rig="standard")
        round_ = await table.play()
        assert table.differences(round_) == []

In virtual time the controller and the pool are tasks, on in-memory links and broker, and one seed
reproduces a run. In real time they are processes, on pseudo-terminals and a real broker.
"""

import asyncio
import contextlib
import os
import random
import tomllib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from upcard import clock
from upcard.contract.ratings import Rating
from upcard.failures import first_of
from upcard.game.library import load_game
from upcard.journal.writer import Journal
from upcard.offload import inline
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.loop import PoolService
from upcard.pool.settings.file import PoolSettings, load_pool
from upcard.pool.settings.template import pool_toml
from upcard.table.controller import Controller
from upcard.table.ratings import Wanted
from upcard.table.settings.file import TableSettings
from upcard.table.surroundings import Surroundings
from upcard.twins import SIMULATED, Holder
from upcard_drivers.mqtt.bus import Bus
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.people.terminal import Terminal
from upcard_sim.rig.equipment import Equipment
from upcard_sim.rig.pools import levels_of
from upcard_sim.rig.settings_files import merged, write_toml
from upcard_sim.rig.shipped import install, rig_sections
from upcard_sim.rig.staff import write_staff_file
from upcard_sim.runtime.broker import Broker, BrokerProgram, running_broker
from upcard_sim.runtime.memory_broker import MemoryBroker
from upcard_sim.runtime.services import Job, ProcessService, Service, TaskService
from upcard_sim.table import Table
from upcard_sim.wire.cable import DeviceBench
from upcard_sim.wire.real import RealBench
from upcard_sim.wire.virtual import VirtualPorts
from upcard_sim.world.pace import Pace

if TYPE_CHECKING:
    from upcard_sim.rig.office import Office

POOL_ID = "floor"
# Noon on 1 January 2026, UTC: when virtual time begins.
EPOCH_MS = 1_767_268_800_000
# Beyond the controller's own longest wait, this covers a process starting on a busy PC.
PATIENCE_S = 60.0

Changes = Mapping[str, Any]


class Floor(ABC):
    """Settings, journals, the ledger and logs all go in `folder`.

    Once it has an `office`, each pool and table that is added is defined there, and joins it.
    """

    broker: MemoryBroker | Broker
    pool: Service
    pool_settings: PoolSettings
    _table_class = Table

    def __init__(self, folder: Path, seed: int, bench: DeviceBench, mqtt_port: int) -> None:
        self.folder = folder.absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.tables: dict[str, Table] = {}
        self.services: list[Service] = []
        self.office: Office | None = None
        self._seed = seed
        self._bench = bench
        self._mqtt_port = mqtt_port
        self._has_pool = False
        self._group = asyncio.TaskGroup()
        self._tasks: set[asyncio.Task[None]] = set()

    @abstractmethod
    def wall_ms(self) -> int: ...

    def clock_of(self, table: str) -> Callable[[], int]:
        """The wall clock of that table's PC, which its terminal shares."""
        return self.wall_ms

    @abstractmethod
    def client(self, name: str) -> Bus:
        """A new connection to the broker. Run it with `spawn`."""

    def spawn(self, job: Job) -> "asyncio.Task[None]":
        """Run something for as long as the floor lasts. Its failure is the floor's."""
        task = self._group.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def add_pool(
        self, game: str = "four-card-poker", settings: Changes | None = None
    ) -> None:
        """Tables that are added afterwards join it. `settings` changes sections of the template.

        A game that names levels gets those of the example pool.
        """
        path = self.folder / "pool.toml"
        text = pool_toml(
            game, pool_id=POOL_ID, simulated=True, mqtt_port=self._mqtt_port, data_dir="."
        )
        write_staff_file(self.folder / "staff.toml")
        usual = {"pool": {"allow_player_edge": True}, **levels_of(load_game(game))}
        usual |= self.office.join("pool", POOL_ID) if self.office else {}
        write_toml(path, merged(merged(tomllib.loads(text), usual), settings or {}))
        self.pool_settings = load_pool(path)
        self.pool = self._pool_service(self.pool_settings)
        self.services.append(self.pool)
        self._has_pool = True
        await self.pool.start()

    async def add_table(
        self,
        table_id: str | None = None,
        *,
        game: str = "four-card-poker",
        rig: str = "standard",
        seats: int = 7,
        pace: float = 1.0,
        settings: Changes | None = None,
        opened: bool = True,
    ) -> Table:
        """`settings` changes sections of the rig's template, as {"procedure": {"up_card": "key"}}.

        With `opened`, it returns once the table is open, staffed, and joined to any pool.
        """
        table_id = table_id or f"table-{len(self.tables) + 1}"
        seed = f"{self._seed}/{table_id}"
        equipment = Equipment(
            self._bench,
            Pace(pace, random.Random(f"{seed}/people")),
            seed=seed,
            first_shuffle=self._first_shuffle(),
        )
        pool = POOL_ID if self._has_pool else None
        shipped = rig_sections(
            game, rig, pace, table_id=table_id, seats=seats, pool=pool, mqtt_port=self._mqtt_port
        )
        path = self.folder / f"{table_id}.toml"
        sections = merged(shipped, settings or {})
        if self.office:
            self.office.define(sections, rig)
            sections |= self.office.join("table", table_id)
        loaded = await install(path, rig, sections, equipment)
        patience_s = PATIENCE_S + loaded.rules.timing.stall_ms / 1000
        bus, wall_ms = self.client(f"{table_id}-terminal"), self.clock_of(table_id)
        terminal = Terminal(table_id, bus, wall_ms, patience_s)
        table = self._table_class(loaded, equipment, terminal, self._controller(loaded), seed=seed)
        self.tables[table_id] = table
        self.services.append(table.controller)
        self.spawn(table.run())
        await table.controller.start()
        if opened:
            await table.open()
        return table

    def keepers(self) -> dict[str, TableSettings | PoolSettings]:
        """Each table and any pool, by id."""
        pool = {POOL_ID: self.pool_settings} if self._has_pool else {}
        return {**{id: table.settings for id, table in self.tables.items()}, **pool}

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with self._group:
                try:
                    yield
                finally:
                    await asyncio.gather(*(service.stop() for service in self.services))
                    for task in self._tasks:
                        task.cancel()
        except BaseExceptionGroup as failures:
            raise first_of(failures) from None

    @abstractmethod
    def _first_shuffle(self) -> int: ...

    @abstractmethod
    def _controller(self, settings: TableSettings) -> Service: ...

    @abstractmethod
    def _pool_service(self, settings: PoolSettings) -> Service: ...


class VirtualFloor(Floor):
    """`controllers` has each table's latest controller, for a checker that wants its state."""

    broker: MemoryBroker

    def __init__(self, folder: Path, seed: int, *, keep_log: bool) -> None:
        self.ports = VirtualPorts()
        super().__init__(folder, seed, self.ports, MqttSettings().port)
        self.broker = MemoryBroker(keep_log=keep_log)
        self.controllers: dict[str, Controller] = {}
        self.clock_offset_ms = EPOCH_MS
        self._boots = random.Random(f"{seed}/boots")
        self._now_s = asyncio.get_running_loop().time

    def wall_ms(self) -> int:
        return self.clock_offset_ms + int(self._now_s() * 1000)

    def client(self, name: str) -> Bus:
        return self.broker.client(name)

    def _first_shuffle(self) -> int:
        return 1

    def _new_boot(self) -> str:
        return self._boots.randbytes(6).hex()

    def _controller(self, settings: TableSettings) -> Service:
        return TaskService(lambda: self._run_controller(settings), self.spawn)

    def _pool_service(self, settings: PoolSettings) -> Service:
        return TaskService(lambda: self._run_pool(settings), self.spawn)

    async def _run_controller(self, settings: TableSettings) -> None:
        with Journal.open(
            settings.journal_path, settings.id, durable=False, entropy=self._boots.randbytes
        ) as journal:
            await self._boot_controller(settings, journal).run()

    async def _run_pool(self, settings: PoolSettings) -> None:
        with Ledger.open(settings, self.wall_ms(), durable=False) as ledger:
            await self._boot_pool(settings, ledger, self.wall_ms).run()

    def _boot_controller(self, settings: TableSettings, journal: Journal) -> Controller:
        boot, bus = self._new_boot(), self.client(settings.id)
        holder, wall_ms = self._holder(settings.journal_path), self.clock_of(settings.id)
        around = Surroundings(
            self.ports, bus, journal, boot, wall_ms, random.Random(boot), inline, holder, rate=_rate
        )
        self.controllers[settings.id] = Controller(settings, around)
        return self.controllers[settings.id]

    def _boot_pool(
        self, settings: PoolSettings, ledger: Ledger, wall_ms: Callable[[], int]
    ) -> PoolService:
        bus, boot = self.client("pool"), self._new_boot()
        holder = self._holder(settings.ledger_path)
        return PoolService(
            settings,
            ledger,
            bus,
            boot=boot,
            wall_ms=wall_ms,
            offload=inline,
            holder=holder,
            chance=random.Random(boot),
        )

    def _holder(self, store: Path) -> Holder:
        """A store in another folder is on another PC."""
        return replace(SIMULATED, lock=os.path.relpath(store, self.folder))


class RealFloor(Floor):
    broker: Broker

    def __init__(self, folder: Path, seed: int, bench: RealBench, broker: Broker) -> None:
        super().__init__(folder, seed, bench, broker.port)
        self.broker = broker

    def wall_ms(self) -> int:
        return clock.wall_ms()

    def client(self, name: str) -> Bus:
        return MqttBus(MqttSettings(port=self.broker.port), f"upcard-sim-{name}")

    def process(self, name: str, *arguments: str | Path) -> ProcessService:
        """Any `upcard` command, with its output in NAME.log."""
        return ProcessService(arguments, self.folder / f"{name}.log", self.spawn)

    async def start(self, name: str, *arguments: str | Path) -> ProcessService:
        """The same, running until the floor ends."""
        self.services.append(service := self.process(name, *arguments))
        await service.start()
        return service

    async def start_couriers(self) -> None:
        """One for each table, and one for any pool."""
        for name, settings in self.keepers().items():
            await self.start(f"{name}-courier", "courier", settings.path)

    async def close(self) -> None:
        """Stops the tables before the pool, or each journal would end with an outage of it."""
        await asyncio.gather(*(table.controller.stop() for table in self.tables.values()))
        if self._has_pool:
            await self.pool.stop()

    def _first_shuffle(self) -> int:
        """A journal may be kept from an earlier run, and a shuffle's id must never repeat."""
        return self.wall_ms()

    def _controller(self, settings: TableSettings) -> Service:
        return self.process(settings.id, "run", settings.path)

    def _pool_service(self, settings: PoolSettings) -> Service:
        return self.process("pool", "pool", settings.path)


@contextlib.asynccontextmanager
async def virtual_floor(
    folder: Path, *, seed: int = 1, keep_log: bool = True
) -> AsyncIterator[VirtualFloor]:
    """`keep_log` keeps every MQTT message in `floor.broker.log`; a long run turns it off."""
    floor = VirtualFloor(folder, seed, keep_log=keep_log)
    async with floor.running():
        yield floor


@contextlib.asynccontextmanager
async def real_floor(
    folder: Path, *, seed: int = 1, broker: BrokerProgram | None = None
) -> AsyncIterator[RealFloor]:
    with running_broker(folder, kind=broker) as started:
        async with RealBench(folder / "ports") as bench:
            floor = RealFloor(folder, seed, bench, started)
            async with floor.running():
                try:
                    yield floor
                finally:
                    await floor.close()


async def _rate(journal: Path, wanted: Wanted) -> list[Rating]:
    """In this process, because virtual time would run on while another worked."""
    from upcard.audit.ratings.worker import rate  # Only a floor that ends a session loads NumPy.

    return rate(journal, wanted)
