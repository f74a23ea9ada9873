"""Writes what commissioning has found into a table's settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from upcard.table.settings.file import read_table
from upcard.technician.walk import WalkResult
from upcard.technician.wiring import wires_of
from upcard_config.editing import edited
from upcard_config.errors import UserError
from upcard_config.files import replacing
from upcard_config.reader import SettingsFile
from upcard_config.text_files import read_text
from upcard_drivers.device import DeviceSettings
from upcard_drivers.modbus.settings import ModbusSettings


def write(path: Path, changes: Mapping[str, Any]) -> None:
    """Only settings that a table could run are written. Raises `UserError`."""
    text = edited(read_text(path), str(path), changes)
    read_table(SettingsFile(path, {"without_maps": True}, text=text))
    try:
        was = path.stat()
        with replacing(path.resolve()) as file:
            if os.geteuid() == 0:
                os.fchown(file.fileno(), was.st_uid, was.st_gid)
            os.fchmod(file.fileno(), was.st_mode & 0o777)
            file.write(text.encode())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Run this as its owner.") from None


def rewired(devices: Mapping[str, DeviceSettings], walked: WalkResult) -> dict[str, Any]:
    changes: dict[str, dict[str, Any]] = {name: {} for name in devices}
    had = [each for name, device in devices.items() for each in wires_of(name, device)]
    for spot, wire in walked.moved:
        section = f"{wire.kind}s"
        for old in (old for name, old in had if (name, old.kind) == (spot, wire.kind)):
            changes[old.device].setdefault(section, {})[spot] = None
        value = int(wire.address) if wire.address.isdecimal() else wire.address
        changes[wire.device].setdefault(section, {})[spot] = value
    seen = {spot for spot, _ in walked.polarity}
    for name, device in devices.items():
        if isinstance(device, ModbusSettings):
            found = {spot for (spot, it), on in walked.polarity.items() if on and it.device == name}
            if (inverted := set(device.inverted) - seen | found) != set(device.inverted):
                changes[name]["inverted"] = sorted(inverted) or None
    return {"devices": changes}
