"""An open connection to one device, whatever carries it."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections import deque
from typing import Literal, Protocol

from upcard_drivers.ports.addresses import SerialAddress, UsbAddress

FailureCause = Literal["absent", "permission", "busy", "no-libusb", "settings", "silent", "flooded"]

# Bounds what may wait for a driver that is itself waiting on the table's inbox.
MAX_WAITING_BYTES = 64 * 1024


class LinkError(Exception):
    """A link cannot be opened, or has failed. The message gives place, cause and remedy."""

    def __init__(self, cause: FailureCause, message: str) -> None:
        super().__init__(message)
        self.cause = cause

    @classmethod
    def absent(cls, place: str) -> "LinkError":
        return cls("absent", f"{place} is not connected. Check its cable and its power.")


class Link(ABC):
    """One task reads. A subclass sends, and calls `arrived` and `failed` on the event loop."""

    def __init__(self, place: str, identity: str = "") -> None:
        self.place = place
        self.identity = identity
        self.heard_ms = 0  # When the bytes last returned by `read` arrived.
        self._loop = asyncio.get_running_loop()
        self._chunks: deque[tuple[bytes, float]] = deque()
        self._waiting_bytes = 0
        self._error: LinkError | None = None
        self._reader: asyncio.Future[None] | None = None

    async def read(self, timeout_s: float = math.inf) -> bytes:
        """The next bytes (on USB, one transfer), or b"" after the timeout or a `wake`.

        Raises LinkError once the link has failed and all that came before has been read.
        """
        if not self._chunks and self._error is None and timeout_s > 0:
            self._reader = self._loop.create_future()
            alarm = self._loop.call_later(timeout_s, self.wake) if timeout_s < math.inf else None
            try:
                await self._reader
            finally:
                self._reader = None
                if alarm is not None:
                    alarm.cancel()
        if self._chunks:
            data, heard_s = self._chunks.popleft()
            self._waiting_bytes -= len(data)
            self.heard_ms = int(heard_s * 1000)
            return data
        if self._error is not None:
            raise self._error
        return b""

    @abstractmethod
    def write(self, data: bytes, after_s: float = 0.0) -> None:
        """Send, at least `after_s` after the last byte heard. The next `read` raises a failure."""

    def wake(self) -> None:
        """End the `read` that is waiting, if one is."""
        if self._reader is not None and not self._reader.done():
            self._reader.set_result(None)

    def discard(self) -> None:
        """Forget all that has arrived and has not been read."""
        self._chunks.clear()
        self._waiting_bytes = 0

    async def close(self) -> None:
        self.failed(LinkError.absent(self.place))
        await self._release()

    def arrived(self, data: bytes) -> None:
        if self._error is not None:
            return
        if self._waiting_bytes + len(data) > MAX_WAITING_BYTES:
            why = f"{self.place} sends more than can be read. Check that it is the right device."
            self.failed(LinkError("flooded", why))
            return
        self._waiting_bytes += len(data)
        self._chunks.append((data, self._loop.time()))
        self.wake()

    def failed(self, error: LinkError) -> None:
        self._error = self._error or error
        self.wake()

    @abstractmethod
    async def _release(self) -> None: ...


class Ports(Protocol):
    """Where links come from: this computer, or a simulation. Both methods raise LinkError."""

    async def open_serial(self, settings: SerialAddress) -> Link: ...

    async def open_usb(self, settings: UsbAddress) -> Link: ...
