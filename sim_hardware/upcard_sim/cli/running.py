"""What the commands that run in real time share."""

import asyncio
import contextlib
import signal

from upcard_sim.runtime.services import Job


async def until_stopped(job: Job) -> None:
    """Ctrl-C and SIGTERM end it in good order, however often they come."""
    task = asyncio.create_task(job)

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with contextlib.suppress(asyncio.CancelledError):
        await task
