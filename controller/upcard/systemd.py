"""Tells systemd that a service is ready, or still alive. Elsewhere it does nothing."""

import asyncio
import contextlib
import os
import socket

from upcard.contract.base import HEARTBEAT_MS


def notify(state: str) -> None:
    """Send a state such as "READY=1" or "WATCHDOG=1". Never blocks and never raises."""
    address = os.environ.get("NOTIFY_SOCKET", "")
    if not address.startswith(("/", "@")):
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    # A lost message is for the watchdog to judge; it must not stop a round.
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
        link.setblocking(False)
        link.sendto(state.encode(), address)


async def stay_alive() -> None:
    """Until cancelled. For a service whose event loop is all that can get stuck."""
    notify("READY=1")
    while True:
        notify("WATCHDOG=1")
        await asyncio.sleep(HEARTBEAT_MS / 1000)
