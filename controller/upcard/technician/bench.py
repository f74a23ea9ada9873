"""Runs drivers with no table behind them.

A shuffler repeats its live deal to whoever opens it, so nothing in this package shows a card that a
device reported.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial

from upcard_config.errors import UserError
from upcard_drivers.device import Driver
from upcard_drivers.readings import Offline, Online, Order, Reading

Say = Callable[[str], None]
# Bounds the wait for a first word from a driver, even one that must first wait out a silence.
CONNECT_S = 15


class Bench:
    def __init__(self, drivers: Mapping[str, Driver]) -> None:
        self._drivers = drivers
        self._inbox: asyncio.Queue[tuple[str, Reading | Exception]] = asyncio.Queue()
        self._online: set[str] = set()

    def order(self, order: Order) -> None:
        for driver in self._drivers.values():
            driver.order(order)

    async def next(self) -> tuple[str, Reading]:
        name, reading = await self._inbox.get()
        if isinstance(reading, Exception):
            # Only the kind is given, because a plug-in's message could hold a card.
            kind = type(reading).__name__
            raise UserError(f"{name}: its driver stopped with {kind}. Tell the driver's maker.")
        if isinstance(reading, Online):
            self._online.add(name)
        return name, reading

    async def next_while_online(self) -> tuple[str, Reading]:
        name, reading = await self.next()
        if isinstance(reading, Offline):
            raise UserError(f"{name}: {reading.why}")
        return name, reading

    async def connect(self) -> list[tuple[str, Reading]]:
        """Wait until every device answers. Returns what they reported meanwhile."""
        readings = []
        async with at_most(CONNECT_S):
            while self._online != self._drivers.keys():
                readings.append(await self.next_while_online())
        if silent := ", ".join(sorted(self._drivers.keys() - self._online)):
            raise UserError(f"{silent}: no answer in {CONNECT_S} s. Run `upcard probe` for why.")
        return readings

    async def serve(self, name: str) -> None:
        try:
            await self._drivers[name].run(partial(self._report, name))
        except Exception as error:
            self._inbox.put_nowait((name, error))

    async def _report(self, name: str, reading: Reading) -> None:
        self._inbox.put_nowait((name, reading))


@contextlib.asynccontextmanager
async def running(drivers: Mapping[str, Driver]) -> AsyncIterator[Bench]:
    bench = Bench(drivers)
    tasks = [asyncio.create_task(bench.serve(name)) for name in drivers]
    try:
        yield bench
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@contextlib.asynccontextmanager
async def at_most(seconds: float) -> AsyncIterator[None]:
    """Leave the block quietly when the time is up."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            yield
