"""Run a driver against a simulated device, and wait on what it reports."""

import asyncio
import contextlib

import pytest

from upcard_drivers.readings import SpotsChanged, Survey, Surveyed
from upcard_drivers.registry import settings_model
from upcard_sim.wire.cable import BYTE_BY_BYTE, CLEAN, NOISY, SLOW

PATIENCE_S = 30

over_every_link = pytest.mark.parametrize(
    "conditions", [CLEAN, BYTE_BY_BYTE, NOISY, SLOW], ids=["clean", "byte-by-byte", "noisy", "slow"]
)


def settings_for(driver, **keys):
    return settings_model(driver)(driver=driver, **keys)


class Running:
    def __init__(self, driver):
        self.order = driver.order
        self.readings = []
        self.inbox_has_room = asyncio.Event()
        self.inbox_has_room.set()
        self._more = asyncio.Event()
        self._seen = 0
        self._tokens = iter(range(1000, 1_000_000))

    async def report(self, reading):
        await self.inbox_has_room.wait()
        self.readings.append(reading)
        self._more.set()

    async def next(self, kind):
        """The first reading of this kind after the last one that this returned."""
        async with asyncio.timeout(PATIENCE_S):
            while True:
                while self._seen == len(self.readings):
                    self._more.clear()
                    await self._more.wait()
                self._seen += 1
                if isinstance(reading := self.readings[self._seen - 1], kind):
                    return reading

    async def survey(self):
        """The spots, as a fresh poll sees them."""
        self.order(Survey(token := next(self._tokens)))
        assert await self.next(Surveyed) == Surveyed(token)
        return {change.spot: change.covered for change in self.changes()}

    def all(self, kind):
        return [reading for reading in self.readings if isinstance(reading, kind)]

    def changes(self, spot=None):
        changes = [change for reading in self.all(SpotsChanged) for change in reading.changes]
        return [change for change in changes if spot in (None, change.spot)]


@contextlib.asynccontextmanager
async def running(ports, driver, **keys):
    built = settings_for(driver, **keys).build(ports)
    watched = Running(built)
    task = asyncio.create_task(built.run(watched.report))
    try:
        yield watched
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.002)
