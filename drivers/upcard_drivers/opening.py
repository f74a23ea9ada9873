"""Opening something that blocks, without holding up the loop or leaking what comes too late."""

import asyncio
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar


class _Closeable(Protocol):
    def close(self) -> None: ...


_Handle = TypeVar("_Handle", bound=_Closeable)


async def open_in_thread(opener: Callable[[], _Handle]) -> _Handle:
    opening = asyncio.get_running_loop().run_in_executor(None, opener)
    try:
        return await asyncio.shield(opening)
    except asyncio.CancelledError:
        # A thread cannot be stopped, and what it opens would stay locked against the next user.
        opening.add_done_callback(_close_unwanted)
        raise


def _close_unwanted(opening: asyncio.Future[_Handle]) -> None:
    if not opening.cancelled() and opening.exception() is None:
        threading.Thread(target=opening.result().close).start()
