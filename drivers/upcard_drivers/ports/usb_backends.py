"""What pyusb talks to: libusb, or a stand-in that the settings name by entry point.

This is the only file that uses pyusb's private parts. Its public `get_backend` always gives the
same libusb context, which without udevd never learns of a replug, and nothing public makes another.
So pyproject.toml caps its version, and tests/drivers/ports fails if those parts move.
"""

import contextlib
from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import Any

from usb.backend import libusb1

from upcard_drivers.ports.link import LinkError

ENTRY_POINT_GROUP = "upcard.usb_backends"


@contextlib.contextmanager
def usb_backend(name: str | None = None, address: str = "") -> Iterator[Any]:
    """A fresh view of the bus. Nothing found through it may be used after the block."""
    if name is not None:
        yield _stand_in(name, address)
        return
    shared = libusb1.get_backend()
    if shared is None:
        why = "libusb is missing, so no USB device can be opened. Install libusb-1.0-0."
        raise LinkError("no-libusb", why)
    context = _OwnContext(shared.lib)
    try:
        yield context
    finally:
        context.close()


def _stand_in(name: str, address: str) -> Any:
    for entry in entry_points(group=ENTRY_POINT_GROUP, name=name):
        return entry.load()(address)
    why = f"No USB backend is called {name!r}. Remove `backend` to use real devices."
    raise LinkError("settings", why)


class _OwnContext(libusb1._LibUSB):  # type: ignore[misc]  # noqa: SLF001
    def __init__(self, library: Any) -> None:
        super().__init__(library)
        self._listed: list[Any] = []

    def enumerate_devices(self) -> list[Any]:
        devices = list(super().enumerate_devices())
        self._listed += devices
        return devices

    def close(self) -> None:
        # Left to the garbage collector, a device could be freed after its context.
        for device in self._listed:
            device.finalize()
        self.finalize()
