"""The shipped drivers pass the tests that a plug-in must."""

import contextlib
import random
from types import SimpleNamespace

import pytest

from upcard_drivers.conformance import DriverConformance, ShufflerConformance
from upcard_drivers.registry import SHIPPED, settings_model
from upcard_sim.devices.beetek import Shoe
from upcard_sim.devices.feig import Reader
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.devices.scanners import HidPosScanner, KeyboardScanner, SerialScanner
from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.virtual_time import run_virtual
from upcard_sim.wire.virtual import VirtualPorts

DEVICES = {
    "barcode-hid-pos": HidPosScanner,
    "barcode-keyboard": KeyboardScanner,
    "barcode-serial": SerialScanner,
    "beetek": Shoe,
    "feig-rfid": lambda: Reader(random.Random(0)),
    "hid-keypad": Keypad,
    "modbus-io": lambda: ModbusBus([1, 2]),
    "shuffler-link": Shuffler,
}
KEYS = {
    "feig-rfid": {"antennas": {"seat1.ante": 1, "seat1.cards": 2}, "chip_map": "", "card_map": ""},
    "modbus-io": {"inputs": {"seat1.ante": "1:1", "seat2.ante": "2:1"}},
}


async def plugged_in(driver, *, usb):
    ports, device = VirtualPorts(), DEVICES[driver]()
    if usb and device.USB:
        cable = await ports.usb("device", device, device.USB)
    else:
        cable = await ports.serial("device", device, baud=38400)
    section = {"driver": driver} | cable.settings | KEYS.get(driver, {})
    settings = settings_model(driver).model_validate(section, context={"without_maps": True})
    return SimpleNamespace(
        settings=settings, ports=ports, device=device, unplug=cable.unplug, replug=cable.replug
    )


class TestEveryDriver(DriverConformance):
    run = staticmethod(run_virtual)

    @pytest.fixture(autouse=True, params=sorted(SHIPPED))
    def each_driver(self, request):
        self.driver = request.param

    @contextlib.asynccontextmanager
    async def harness(self):
        yield await plugged_in(self.driver, usb=True)


class TestShufflerLink(ShufflerConformance):
    run = staticmethod(run_virtual)

    @contextlib.asynccontextmanager
    async def harness(self):
        harness = await plugged_in("shuffler-link", usb=False)
        shuffler = harness.device

        async def load(cards):
            shuffler.load("blue", cards)

        async def when_offered(take):
            await shuffler.offered()
            return take()

        harness.load = load
        harness.take_packet = lambda: when_offered(shuffler.take_packet)
        harness.take_stub = lambda: when_offered(shuffler.take_stub)
        yield harness
