"""Simulated devices that another process can open: pseudo-terminals, TCP and a USB socket."""

import asyncio
import contextlib
import os
import termios
import tty
from pathlib import Path
from typing import Self, cast

from upcard_sim.devices.base import Device, UsbModel
from upcard_sim.wire.cable import Cable
from upcard_sim.wire.usb_hub import UsbCable, UsbHub


class RealBench:
    """`async with RealBench(folder) as bench`. Serial ports appear in the folder, by name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._cleanup = contextlib.AsyncExitStack()
        self._hub: UsbHub | None = None

    async def __aenter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cleanup.aclose()

    async def serial(self, name: str, device: Device, *, baud: int, bits: int = 10) -> Cable:
        cable = _PtyCable(device, self._folder / name, baud, bits)
        self._cleanup.callback(cable.unplug)
        return cable

    async def tcp(self, name: str, device: Device, *, baud: int, bits: int = 10) -> Cable:
        cable = Cable(device, {"baud": baud}, bits / baud)
        loop = asyncio.get_running_loop()
        server = await loop.create_server(lambda: _DeviceServer(cable), "127.0.0.1", 0)
        cable.settings["port"] = f"socket://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self._cleanup.callback(server.close)
        self._cleanup.callback(cable.unplug)
        return cable

    async def usb(self, name: str, device: Device, model: UsbModel) -> UsbCable:
        if self._hub is None:
            self._hub = await self._cleanup.enter_async_context(UsbHub())
        return self._hub.plug_in(name, device, model)


class _PtyCable(Cable):
    """Like a USB adapter, it comes back under a new name, behind the same symbolic link."""

    def __init__(self, device: Device, path: Path, baud: int, bits: int) -> None:
        # A pseudo-terminal has no parity, and refuses to be opened with it a second time.
        settings = {"port": str(path), "baud": baud} | ({"parity": "none"} if bits > 10 else {})
        super().__init__(device, settings, bits / baud)
        self._path = path
        self._speed: int | None = getattr(termios, f"B{baud}", None)
        self.replug()

    def replug(self) -> None:
        if self.in_use:
            return
        super().replug()
        # The far end is held open too, or this end would fail whenever no host has the port.
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        if self._speed is not None:
            modes = termios.tcgetattr(self._far)
            modes[tty.ISPEED] = modes[tty.OSPEED] = self._speed
            termios.tcsetattr(self._far, termios.TCSANOW, modes)
        os.set_blocking(self._near, False)
        if self._path.is_symlink():
            self._path.unlink()
        self._path.symlink_to(os.ttyname(self._far))
        self._loop.add_reader(self._near, self._readable)
        self.connect(self._write, self._remove)

    def inject(self, data: bytes) -> None:
        if self.plugged:
            self._compare_baud()
        super().inject(data)

    def _compare_baud(self) -> None:
        self._wrong_baud = self._speed not in (None, termios.tcgetattr(self._far)[tty.OSPEED])

    def _readable(self) -> None:
        self._compare_baud()
        with contextlib.suppress(BlockingIOError):
            self.from_host(os.read(self._near, 4096))

    def _write(self, data: bytes) -> None:
        with contextlib.suppress(BlockingIOError):  # Nobody is reading, so the bytes are lost.
            os.write(self._near, data)

    def _remove(self) -> None:
        self._loop.remove_reader(self._near)
        self._path.unlink(missing_ok=True)
        os.close(self._near)
        os.close(self._far)


class _DeviceServer(asyncio.Protocol):
    """Serves one client at a time."""

    def __init__(self, cable: Cable) -> None:
        self._cable = cable
        self._serving = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self._cable.plugged and not self._cable.in_use:
            self._serving = True
            self._cable.connect(self._transport.write, self._hang_up)
        else:
            self._hang_up()

    def data_received(self, data: bytes) -> None:
        self._cable.from_host(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._serving:
            self._cable.disconnect()

    def _hang_up(self) -> None:
        self._serving = False
        self._transport.abort()
