"""The udev rules that give a table its USB devices."""

import re
from collections.abc import Iterable
from pathlib import Path

from upcard.install.machine import Machine, shipped
from upcard_drivers.device import DeviceSettings
from upcard_drivers.links import UsbSettings

_NAME = "70-upcard.rules"
_EXAMPLES = re.compile(r"^# These are the example.*\n(ATTRS.*\n)+", re.MULTILINE)


def grant(machine: Machine, devices: Iterable[DeviceSettings]) -> None:
    ids = {(it.vendor, it.product) for it in devices if isinstance(it, UsbSettings) and it.vendor}
    lines = "".join(
        f'ATTRS{{idVendor}}=="{vendor:04x}", ATTRS{{idProduct}}=="{product:04x}", '
        'GOTO="upcard_device"\n'
        for vendor, product in sorted(ids)
    )
    rules = _EXAMPLES.sub(lines, shipped(_NAME))
    machine.put(Path("/etc/udev/rules.d") / _NAME, rules, keeping=True)
    # A container has no udev.
    if machine.is_running("systemd-udevd"):
        machine.run("udevadm", "control", "--reload")
        machine.run("udevadm", "trigger", "--settle")
