"""How an event loop runs a blocking job, such as a commit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Protocol, TypeVar

T = TypeVar("T")

# Not the loop's default executor, which libraries and plug-ins fill with connects and name lookups.
_WORKERS = ThreadPoolExecutor(thread_name_prefix="offload")
# A commit needs the interpreter for about this long, and then only waits for the disk.
_HEAD_START_S = 0.0005
# A quick disk is waited for on the spot, which saves three turns of the loop.
_ON_THE_SPOT_S = 0.002

Meanwhile = Callable[[], None]


class Offload(Protocol):
    async def __call__(self, job: Callable[[], T], /) -> T: ...


class Overlap(Protocol):
    """An `Offload` in which the loop does `meanwhile` before it waits for the job."""

    async def __call__(self, job: Callable[[], T], meanwhile: Meanwhile | None = None, /) -> T: ...


async def in_thread(job: Callable[[], T], meanwhile: Meanwhile | None = None, /) -> T:
    """A blocking job is seen through even if its caller is cancelled, so a stop cuts no commit."""
    begun = _WORKERS.submit(job)
    try:
        if meanwhile:
            wait([begun], _HEAD_START_S)
            meanwhile()
            wait([begun], _ON_THE_SPOT_S)
    finally:
        if not begun.done():
            await _see_through(asyncio.wrap_future(begun))
    return begun.result()


async def _see_through(running: asyncio.Future[T]) -> None:
    try:
        await asyncio.shield(running)
    finally:
        if not running.done():
            await asyncio.wait([running])


async def inline(job: Callable[[], T], meanwhile: Meanwhile | None = None, /) -> T:
    """For virtual time, where the clock would run on while a thread worked."""
    if meanwhile:
        meanwhile()
    return job()
