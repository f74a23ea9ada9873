"""Attach a device that only sends, and collect what its driver reports."""

import asyncio
import contextlib

from tests.support.driving import running
from upcard_drivers.conformance import recording
from upcard_drivers.readings import CardDrawn, Online
from upcard_drivers.registry import settings_model
from upcard_sim.wire import cable as wire
from upcard_sim.wire.cable import CLEAN
from upcard_sim.wire.virtual import VirtualPorts

USB = {"vendor": "1209", "product": "0001"}
LINKS = {"clean": wire.CLEAN, "bytes": wire.BYTE_BY_BYTE, "noisy": wire.NOISY, "slow": wire.SLOW}


@contextlib.asynccontextmanager
async def plugged_in(name, device, conditions=CLEAN, **keys):
    ports = VirtualPorts()
    cable = await ports.usb("A1", device, device.USB)
    cable.conditions = conditions
    async with running(ports, name, **cable.settings, **keys) as driver:
        await driver.next(Online)
        yield driver
        await asyncio.sleep(1)


@contextlib.asynccontextmanager
async def attached(driver, device, conditions=wire.CLEAN, before=lambda: None, **keys):
    ports = VirtualPorts()
    if driver == "barcode-keyboard":
        cable = await ports.usb("scanner", device, device.USB)
    else:
        cable = await ports.serial("port", device, baud=9600)
    cable.conditions = conditions
    before()
    await asyncio.sleep(1)
    settings = settings_model(driver)(driver=driver, **cable.settings | keys)
    async with recording(settings, ports) as record:
        await record.wait_for(Online)
        yield record


def drawn(readings):
    return [reading.card for reading in readings if isinstance(reading, CardDrawn)]
