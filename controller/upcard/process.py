"""What the services and the audits do alike as processes."""

import asyncio
import contextlib
import ctypes
import resource
import signal
import sys
from collections.abc import Coroutine
from typing import Any

import structlog

_PR_SET_DUMPABLE = 4


def forbid_core_dumps() -> None:
    """Memory holds hidden cards and PINs.

    A limit of 0 is not enough: Linux ignores it when it pipes a core to a program, and Debian 12
    does not pass it on to systemd-coredump.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, ctypes.c_ulong(0))


def allow_many_files() -> None:
    """As many as the system allows. The usual 1,024 is only a default, for the sake of `select`."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def until_stopped(job: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C, SIGTERM and a hang-up end it in good order, however often they come."""
    task = asyncio.create_task(job)

    def stop(cause: signal.Signals) -> None:
        if not task.cancelling():
            structlog.get_logger().info("stopping", signal=cause.name)
            task.cancel()

    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for cause in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
        asyncio.get_running_loop().add_signal_handler(cause, stop, cause)
    with contextlib.suppress(asyncio.CancelledError):
        await task
