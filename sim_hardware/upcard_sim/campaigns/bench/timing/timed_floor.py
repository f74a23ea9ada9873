"""A real floor that notes when each message reaches its clients, and can have a slow disk."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from upcard.table.settings.file import TableSettings
from upcard_drivers.mqtt.bus import Bus, Delivery
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.campaigns.bench.timing import bare, slow_disk
from upcard_sim.devices.base import Device
from upcard_sim.floor import PATIENCE_S, RealFloor
from upcard_sim.runtime.broker import running_broker
from upcard_sim.runtime.processes import start_module
from upcard_sim.runtime.services import ProcessService, Service
from upcard_sim.wire.real import RealBench

Receipts = list[tuple[float, Delivery]]


class _TimedBus(MqttBus):
    def __init__(self, port: int, name: str, receipts: Receipts) -> None:
        super().__init__(MqttSettings(port=port), f"upcard-sim-{name}")
        self._receipts = receipts

    async def run(
        self,
        *,
        subscriptions: Sequence[str],
        will: Delivery | None,
        on_delivery: Callable[[Delivery], None],
        on_link: Callable[[bool], None],
    ) -> None:
        def noted(delivery: Delivery) -> None:
            self._receipts.append((time.perf_counter(), delivery))
            on_delivery(delivery)

        await super().run(
            subscriptions=subscriptions, will=will, on_delivery=noted, on_link=on_link
        )


class TimedFloor(RealFloor):
    receipts: Receipts
    commit_delay_s: float

    def client(self, name: str) -> Bus:
        return _TimedBus(self.broker.port, name, self.receipts)

    def _controller(self, settings: TableSettings) -> Service:
        if not self.commit_delay_s:
            return super()._controller(settings)
        arguments = (str(self.commit_delay_s), "run", settings.path)
        log = self.folder / f"{settings.id}.log"
        return ProcessService(arguments, log, self.spawn, slow_disk.__name__)

    @contextlib.asynccontextmanager
    async def bare_pipeline(self) -> AsyncIterator["BarePipeline"]:
        """On the same disk and broker as the tables, and heard by the same kind of client."""
        cable = await self._bench.serial("bare", device := Device(), baud=115_200)
        pipeline = BarePipeline(device, self.receipts)
        cable.on_arrival = pipeline.note_arrival
        database = self.folder / "bare.sqlite"
        arguments = (cable.settings["port"], database, self.broker.port, self.commit_delay_s)
        with start_module(bare.__name__, *arguments, log=self.folder / "bare.log") as child:
            pipeline.pid = child.pid
            self.spawn(pipeline.listen(self.client("bare")))
            await pipeline.hear()
            yield pipeline


class BarePipeline:
    def __init__(self, device: Device, receipts: Receipts) -> None:
        self.pid = 0
        self._device, self._receipts = device, receipts
        self._heard = asyncio.Event()
        self._number = 0
        self._sent_s = self._heard_s = 0.0

    def note_arrival(self, _: bytes) -> None:
        self._sent_s = time.perf_counter()

    async def listen(self, bus: Bus) -> None:
        def note(_: Delivery) -> None:
            self._heard_s = self._receipts[-1][0]
            self._heard.set()

        await bus.run(
            subscriptions=[bare.TOPIC], will=None, on_delivery=note, on_link=lambda _: None
        )

    async def hear(self) -> None:
        async with asyncio.timeout(PATIENCE_S):
            await self._heard.wait()
        self._heard.clear()

    async def sample_ms(self) -> float:
        self._number += 1
        self._device.send(b'{"number": %d}\n' % self._number)
        await self.hear()
        return 1000 * (self._heard_s - self._sent_s)


@contextlib.asynccontextmanager
async def timed_floor(folder: Path, commit_delay_s: float = 0.0) -> AsyncIterator[TimedFloor]:
    with running_broker(folder, kind="mosquitto") as broker:
        async with RealBench(folder / "ports") as bench:
            floor = TimedFloor(folder, 1, bench, broker)
            floor.receipts, floor.commit_delay_s = [], commit_delay_s
            async with floor.running():
                yield floor
