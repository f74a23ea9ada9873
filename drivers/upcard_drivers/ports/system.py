"""This computer's own serial and USB ports."""

import asyncio
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from upcard_drivers.ports.addresses import SerialAddress, UsbAddress
from upcard_drivers.ports.link import Link


class _Closeable(Protocol):
    def close(self) -> None: ...


_Handle = TypeVar("_Handle", bound=_Closeable)


class SystemPorts:
    """Imports pyserial and pyusb on first use, so that checking settings needs neither."""

    async def open_serial(self, settings: SerialAddress) -> Link:
        from upcard_drivers.ports.serial_link import SerialLink, open_port

        return SerialLink(settings.place(), await _open_in_thread(lambda: open_port(settings)))

    async def open_usb(self, settings: UsbAddress) -> Link:
        from upcard_drivers.ports.usb_device import claim
        from upcard_drivers.ports.usb_link import UsbLink

        return UsbLink(settings.place(), await _open_in_thread(lambda: claim(settings)))


async def _open_in_thread(opener: Callable[[], _Handle]) -> _Handle:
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
