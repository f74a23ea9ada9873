"""The tests that every driver must pass, for the authors of plug-ins.

Subclass `DriverConformance` or `ShufflerConformance` under a name that pytest collects, and
supply a harness that works your device or a simulation of it.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import wraps
from typing import Any, Generic, Protocol, TypeVar

from upcard_drivers import readings as r
from upcard_drivers.device import DeviceSettings
from upcard_drivers.links import Ports
from upcard_drivers.maps.files import DECK
from upcard_drivers.registry import settings_model

R = TypeVar("R")
PATIENCE_S = 60


class Harness(Protocol):
    """A device that is plugged in and idle, and the settings that reach it."""

    settings: DeviceSettings
    ports: Ports

    def unplug(self) -> None: ...

    def replug(self) -> None: ...


class ShufflerHarness(Harness, Protocol):
    async def load(self, cards: Sequence[str]) -> None:
        """Put a deck in to be shuffled."""

    async def take_packet(self) -> Sequence[str]:
        """Wait for a packet and take it. Returns its true cards, bottom to top."""

    async def take_stub(self) -> Sequence[str]:
        """Wait for the stub and take it. Returns its true cards, in dealing order."""


H = TypeVar("H", bound=Harness)


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise AssertionError(rule)


class Recording:
    """A running driver and all that it has reported."""

    def __init__(self, settings: DeviceSettings, ports: Ports) -> None:
        self.driver = settings.build(ports)
        self.readings: list[r.Reading] = []
        self._arrived = asyncio.Event()

    async def report(self, reading: r.Reading) -> None:
        self.readings.append(reading)
        self._arrived.set()

    def of(self, kind: type[R]) -> list[R]:
        return [reading for reading in self.readings if isinstance(reading, kind)]

    async def until(self, condition: Callable[[], bool], what: str) -> None:
        try:
            async with asyncio.timeout(PATIENCE_S):
                while not condition():
                    self._arrived.clear()
                    await self._arrived.wait()
        except TimeoutError:
            raise AssertionError(f"The driver never reported {what}.") from None

    async def wait_for(self, kind: type[R], count: int = 1) -> R:
        await self.until(lambda: len(self.of(kind)) >= count, f"{kind.__name__} number {count}")
        return self.of(kind)[count - 1]

    def senses(self) -> dict[tuple[str, str], object]:
        """The latest from each sensor and antenna, by its kind and its spot."""
        latest: dict[tuple[str, str], object] = {}
        for reading in self.readings:
            match reading:
                case r.SpotsChanged(changes):
                    latest |= {("presence", change.spot): change.covered for change in changes}
                case r.ChipsRead(spot, value) | r.CardsRead(spot, value):
                    latest["antenna", spot] = value
        return latest


@asynccontextmanager
async def recording(settings: DeviceSettings, ports: Ports) -> AsyncIterator[Recording]:
    record = Recording(settings, ports)
    task = asyncio.create_task(record.driver.run(record.report))
    try:
        yield record
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=PATIENCE_S)
        if task.done() and not task.cancelled():
            task.result()
        require(task.cancelled(), "run() must serve until it is cancelled, and then stop.")


def _with_harness(test: Callable[[Any, H], Awaitable[None]]) -> Callable[[Any], None]:
    @wraps(test)
    def run(suite: "DriverConformance[H]") -> None:
        async def main() -> None:
            async with suite.harness() as harness:
                await test(suite, harness)

        suite.run(main())

    # Or pytest would look for a fixture to fill the harness argument.
    del run.__wrapped__
    return run


class DriverConformance(ABC, Generic[H]):
    @abstractmethod
    def harness(self) -> AbstractAsyncContextManager[H]: ...

    def run(self, test: Coroutine[Any, Any, None]) -> None:
        """Override this to use another event loop, such as one in virtual time."""
        asyncio.run(test)

    @_with_harness
    async def test_its_settings_are_found_by_name_and_are_strict(self, device: H) -> None:
        model = settings_model(device.settings.driver)
        require(isinstance(device.settings, model), "The entry point must name the settings.")
        require(model.model_config.get("extra") == "forbid", "A misspelt key must be an error.")
        require(bool(device.settings.model_dump_json()), "Settings must dump, for their digest.")

    @_with_harness
    async def test_a_device_absent_at_start_is_taken_up_when_it_appears(self, device: H) -> None:
        device.unplug()
        async with recording(device.settings, device.ports) as record:
            require(bool((await record.wait_for(r.Offline)).why), "Offline must say why.")
            require(not record.of(r.Online), "An absent device is not online.")
            device.replug()
            await record.wait_for(r.Online)

    @_with_harness
    async def test_orders_are_accepted_while_the_link_is_down(self, device: H) -> None:
        device.unplug()
        async with recording(device.settings, device.ports) as record:
            await record.wait_for(r.Offline)
            for order in (r.Lamps(frozenset({"no-such-lamp"})), r.Unload(2**31), r.Survey(1)):
                record.driver.order(order)
            if _sensors(device.settings):
                await record.wait_for(r.Surveyed)
            device.replug()
            await record.wait_for(r.Online)

    @_with_harness
    async def test_spots_are_unknown_while_the_link_is_down(self, device: H) -> None:
        sensors = _sensors(device.settings)
        async with recording(device.settings, device.ports) as record:

            def known() -> set[tuple[str, str]]:
                return {key for key, value in record.senses().items() if value is not None}

            await record.wait_for(r.Online)
            await record.until(lambda: known() == sensors, "every spot")
            device.unplug()
            await record.wait_for(r.Offline)
            await record.until(lambda: not known(), "that its spots are unknown")
            device.replug()
            await record.wait_for(r.Online, 2)
            await record.until(lambda: known() == sensors, "every spot after the replug")
            if sensors:
                record.driver.order(r.Survey(7))
                require(await record.wait_for(r.Surveyed) == r.Surveyed(7), "Echo the token.")

    @_with_harness
    async def test_a_stopped_driver_frees_its_device(self, device: H) -> None:
        for _ in range(2):
            async with recording(device.settings, device.ports) as record:
                await record.wait_for(r.Online)


class ShufflerConformance(DriverConformance[ShufflerHarness]):
    @_with_harness
    async def test_packets_and_the_stub_are_reported_as_taken(
        self, device: ShufflerHarness
    ) -> None:
        require(device.settings.abilities().deals == "packets", "A shuffler deals packets.")
        async with recording(device.settings, device.ports) as record:
            shuffle = await _shuffle(device, record)
            record.driver.order(r.Release(shuffle, (5, 3)))
            for index in range(2):
                cards = tuple(await device.take_packet())
                packet = await record.wait_for(r.PacketTaken, index + 1)
                require(packet.cards == cards, "A packet's cards run from bottom to top.")
                require((packet.shuffle, packet.index) == (shuffle, index), "Count from 0.")
                require(len(record.of(r.PacketTaken)) == index + 1, "A card inside is a secret.")
            record.driver.order(r.Unload(shuffle))
            stub = r.StubUnloaded(shuffle, tuple(await device.take_stub()))
            require(await record.wait_for(r.StubUnloaded) == stub, "A stub is in dealing order.")

    @_with_harness
    async def test_a_restart_recalls_the_deal_and_never_deals_twice(
        self, device: ShufflerHarness
    ) -> None:
        async with recording(device.settings, device.ports) as record:
            shuffle = await _shuffle(device, record)
            record.driver.order(r.Release(shuffle, (5,)))
            cards = tuple(await device.take_packet())
            await record.wait_for(r.PacketTaken)
        async with recording(device.settings, device.ports) as record:
            record.driver.order(r.Release(shuffle, (5,)))
            again = await record.wait_for(r.PacketTaken)
            require((again.index, again.cards) == (0, cards), "Report the live shuffle again.")
            record.driver.order(r.Unload(shuffle))
            left = len(await device.take_stub())
            require(left == len(DECK) - 5, "A repeated Release must deal nothing more.")

    @_with_harness
    async def test_an_order_given_while_unplugged_is_kept(self, device: ShufflerHarness) -> None:
        async with recording(device.settings, device.ports) as record:
            shuffle = await _shuffle(device, record)
            device.unplug()
            await record.wait_for(r.Offline)
            record.driver.order(r.Unload(shuffle))
            device.replug()
            async with asyncio.timeout(PATIENCE_S):
                await device.take_stub()
            await record.wait_for(r.StubUnloaded)
            require(await _shuffle(device, record) != shuffle, "A shuffle's id is never reused.")


async def _shuffle(device: ShufflerHarness, record: Recording) -> int:
    await record.wait_for(r.Online)
    before = len(record.of(r.ShuffleFinished))
    await device.load(DECK)
    finished = await record.wait_for(r.ShuffleFinished, before + 1)
    require(finished.count == len(DECK), "A whole deck counts 52.")
    return finished.shuffle


def _sensors(settings: DeviceSettings) -> set[tuple[str, str]]:
    able = settings.abilities()
    antennas = able.chip_antennas | able.card_antennas
    return {("presence", spot) for spot in able.spots} | {("antenna", spot) for spot in antennas}
