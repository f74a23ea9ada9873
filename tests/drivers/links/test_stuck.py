"""A device that never lets go of a call holds up no commit, no other device and no stop."""

import asyncio
import contextlib
import gc
import socket
import subprocess
import sys
import threading

import pytest
import serial

from tests.support.driving import PATIENCE_S, running, until
from upcard.offload import in_thread
from upcard.table.settings.devices import MAX_DEVICES
from upcard_drivers.links import SystemPorts, reconnect
from upcard_drivers.readings import KeyPressed, Offline, Online
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.wire.real import RealBench
from upcard_sim.wire.usb_backend import SimulatedBus
from upcard_sim.wire.virtual import VirtualPorts

real_time = pytest.mark.real_time
ANTE = {"inputs": {"seat1.ante": "1:1"}}


class Trap:
    """Stands in for a call, and holds each caller until the test is over."""

    def __init__(self):
        self.held = []
        self.over = threading.Event()
        gc.collect()  # pyusb closes a forgotten device from whichever thread collects it.
        # An earlier test's device, once let go, may still be closing.
        self._earlier = set(threading.enumerate()) - {threading.current_thread()}

    def __call__(self, *_, **__):
        if (caller := threading.current_thread()) not in self._earlier:
            self.held.append(caller)
            self.over.wait()
        raise OSError("let go")


@pytest.fixture
def trap():
    @contextlib.asynccontextmanager
    async def set_until_the_loop_ends():
        try:
            yield (trap := Trap())
        finally:
            trap.over.set()

    return set_until_the_loop_ends()


@pytest.fixture
def bench(tmp_path):
    return RealBench(tmp_path)


async def device_server(bench, name):
    cable = await bench.tcp(name, ModbusBus(), baud=115200)
    return cable, "modbus-io", cable.settings | ANTE


async def serial_port(bench, name):
    cable = await bench.serial(name, ModbusBus(), baud=115200)
    return cable, "modbus-io", cable.settings | ANTE


async def usb_shuffler(bench, name):
    cable = await bench.usb(name, Shuffler(), Shuffler.USB)
    return cable, "shuffler-link", cable.settings


CALLS = {
    "name lookup": (device_server, socket, "getaddrinfo"),
    "connect": (device_server, socket, "create_connection"),
    "serial open": (serial_port, serial.Serial, "open"),
    "serial close": (serial_port, serial.Serial, "close"),
    "USB listing": (usb_shuffler, SimulatedBus, "enumerate_devices"),
    "USB write": (usb_shuffler, SimulatedBus, "bulk_write"),
    "USB read": (usb_shuffler, SimulatedBus, "bulk_read"),
    "USB release": (usb_shuffler, SimulatedBus, "release_interface"),
}


@real_time
@pytest.mark.parametrize("call", CALLS)
async def test_a_whole_table_of_stuck_devices_holds_up_nothing(bench, trap, monkeypatch, call):
    plug_in, owner, name = CALLS[call]
    monkeypatch.setattr(reconnect, "LAST_CLOSE_S", 0.001)
    stuck = [await plug_in(bench, f"stuck{number}") for number in range(MAX_DEVICES)]
    sound = await bench.usb("sound", keypad := Keypad(), keypad.USB)
    async with asyncio.timeout(PATIENCE_S), contextlib.AsyncExitStack() as table:
        with monkeypatch.context() as patch:
            patch.setattr(serial.Serial, "__del__", lambda port: None)
            patch.setattr(owner, name, trap)
            drivers = [
                await table.enter_async_context(running(SystemPorts(), driver, **keys))
                for _, driver, keys in stuck
            ]
            if call in ("serial close", "USB release"):
                for (cable, _, _), driver in zip(stuck, drivers, strict=True):
                    await driver.next(Online)
                    cable.unplug()
            await until(lambda: len(trap.held) >= MAX_DEVICES)

        assert await in_thread(lambda: "committed") == "committed"
        async with running(SystemPorts(), "hid-keypad", **sound.settings) as keys:
            await keys.next(Online)
            keypad.press("lock")
            assert await keys.next(KeyPressed) == KeyPressed("lock")
        if plug_in is not usb_shuffler:
            assert (await drivers[0].survey()).get("seat1.ante") is None

    assert len(trap.held) == MAX_DEVICES
    assert all(thread.is_alive() and thread.daemon for thread in trap.held)


@real_time
async def test_a_plug_in_that_fills_the_default_executor_holds_up_no_commit(trap):
    for _ in range(64):
        asyncio.get_running_loop().run_in_executor(None, trap.over.wait)

    async with asyncio.timeout(PATIENCE_S):
        assert await in_thread(lambda: "committed") == "committed"


def test_a_process_ends_while_a_device_still_holds_a_call():
    program = """
import asyncio, threading, serial
from upcard_drivers.links import SystemPorts
from upcard_drivers.ports.addresses import SerialAddress

held = threading.Event()
serial.serial_for_url = lambda *_, **__: (held.set(), threading.Event().wait())

async def main():
    asyncio.create_task(SystemPorts().open_serial(SerialAddress(port="socket://127.0.0.1:1")))
    await asyncio.to_thread(held.wait)

asyncio.run(main())
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)

    assert (ended.returncode, ended.stderr) == (0, b"")


async def test_a_device_whose_open_hangs_is_named_and_taken_up_if_the_open_ends():
    class Slow(VirtualPorts):
        opens = 0

        async def open_serial(self, settings):
            self.opens += 1
            await asyncio.sleep(20)
            return await super().open_serial(settings)

    await (ports := Slow()).serial("/dev/spots", ModbusBus(), baud=9600)
    async with running(ports, "modbus-io", port="/dev/spots", **ANTE) as driver:
        assert "/dev/spots does not open" in (await driver.next(Offline)).why
        assert await driver.survey() == {"seat1.ante": None}
        await driver.next(Online)
        assert await driver.survey() == {"seat1.ante": False}

    assert ports.opens == 1


@real_time
@pytest.mark.parametrize("call", ["claim_interface", "bulk_read", "bulk_write"])
async def test_a_call_that_libusb_does_not_support_is_that_devices_fault(bench, monkeypatch, call):
    def unsupported(*_):
        raise NotImplementedError("Operation not supported or unimplemented on this platform")

    monkeypatch.setattr(SimulatedBus, call, unsupported)
    _, name, keys = await usb_shuffler(bench, "A1")
    async with running(SystemPorts(), name, **keys) as driver:
        assert "cannot be driven through libusb" in (await driver.next(Offline)).why
