"""All that the controller needs from outside, so that it runs the same in a simulation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Protocol, TypeVar

from upcard.journal.writer import Journal
from upcard_drivers.links import Ports
from upcard_drivers.mqtt.bus import Bus

T = TypeVar("T")


class Offload(Protocol):
    async def __call__(self, job: Callable[[], T], /) -> T: ...


async def in_thread(job: Callable[[], T], /) -> T:
    """A blocking job is seen through even if its caller is cancelled, so a stop cuts no commit."""
    running = asyncio.get_running_loop().run_in_executor(None, job)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.wait([running])
        raise


async def inline(job: Callable[[], T], /) -> T:
    """For virtual time, where the clock would run on while a thread worked."""
    return job()


@dataclass(frozen=True, slots=True)
class Surroundings:
    """`boot` is a short name that no other start of this table has had."""

    ports: Ports
    bus: Bus | None
    journal: Journal
    boot: str
    wall_ms: Callable[[], int]
    random: Random
    offload: Offload = in_thread
