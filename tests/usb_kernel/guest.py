"""Runs inside the virtual machine, and says what the real drivers report through real libusb."""

import asyncio
import json
from dataclasses import asdict
from pathlib import Path

from upcard.technician.attached import usb_devices
from upcard_drivers.links import SystemPorts
from upcard_drivers.readings import CodeScanned, KeyPressed, Online
from upcard_drivers.registry import settings_model

QEMU_KEYBOARD = {"vendor": "0627", "product": "0001", "serial_number": "PAD-1"}


def say(**facts):
    print("guest:", json.dumps(facts))


def owner():
    """The kernel driver that has the keyboard. It is usbfs while a program has claimed it."""
    return Path("/sys/bus/usb/devices/1-1:1.0/driver").resolve().name


async def serve(driver, is_last):
    readings = asyncio.Queue()
    settings = settings_model(driver)(driver=driver, **QEMU_KEYBOARD)
    task = asyncio.create_task(settings.build(SystemPorts()).run(readings.put))
    while True:
        reading = await readings.get()
        facts = asdict(reading) | ({"owner": owner()} if isinstance(reading, Online) else {})
        say(reading=type(reading).__name__, **facts)
        if is_last(reading):
            break
    task.cancel()
    await asyncio.wait([task])
    say(owner=owner())


asyncio.run(serve("hid-keypad", lambda reading: reading == KeyPressed("void")))
asyncio.run(serve("barcode-keyboard", lambda reading: isinstance(reading, CodeScanned)))
say(listed=[asdict(device) for device in usb_devices()])
