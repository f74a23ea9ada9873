"""Reads the `[devices.NAME]` sections, and derives the rig from what those devices can do."""

import re
from collections.abc import Iterable, Mapping

from upcard.contract.topics import ID_PATTERN
from upcard.round.places import Spot
from upcard.round.rules import Rig
from upcard_config.problems import clip, match, suggest
from upcard_config.reader import SettingsFile
from upcard_drivers.device import Abilities, DeviceSettings
from upcard_drivers.registry import SHIPPED, DriverUnavailable, driver_names, settings_model

MAX_DEVICES = 32


def read_devices(file: SettingsFile) -> dict[str, DeviceSettings]:
    """The devices whose sections are sound. The rest are among the file's problems."""
    names = file.names("devices")
    if len(names) > MAX_DEVICES:
        file.complain(("devices",), f"there are {len(names)} devices. Use at most {MAX_DEVICES}.")
        return {}
    devices = {name.lower(): _read_device(file, name) for name in names}
    return {name: device for name, device in devices.items() if device is not None}


def _read_device(file: SettingsFile, name: str) -> DeviceSettings | None:
    if not re.fullmatch(ID_PATTERN, name.lower()):
        message = "this cannot name a device. Use up to 32 letters, digits, - and _."
        file.complain(("devices", name), message)
        return None
    driver = _driver(file, name)
    if driver is None:
        return None
    try:
        model = settings_model(driver)
    except DriverUnavailable as error:
        file.complain(("devices", name, "driver"), f"{error}.")
        return None
    return file.validate(model, "devices", name, given={"driver": driver})


def _driver(file: SettingsFile, name: str) -> str | None:
    key = ("devices", name, "driver")
    typed = file.get(*key)
    if isinstance(typed, str) and typed in SHIPPED:
        return typed  # Looking for plug-ins reads a file of every installed package.
    known = driver_names()
    if not isinstance(typed, str):
        if not file.blames(*key):
            message = (
                f'the device names no driver. Add driver = "NAME", one of: {", ".join(known)}.'
            )
            file.complain(key, message)
        return None
    driver = match(typed, known)
    if driver is None:
        file.complain(key, f'"{clip(typed)}" is not a driver. {suggest(typed, known)}')
    return driver


def rig_of(seats: int, abilities: Mapping[str, Abilities]) -> Rig:
    every = list(abilities.values())
    return Rig(
        seats=seats,
        deals=next((each.deals for each in every if each.deals), None),
        scanner=any(each.scans_cards for each in every),
        spots=_merged(each.spots for each in every),
        chip_antennas=_merged(each.chip_antennas for each in every),
        card_antennas=_merged(each.card_antennas for each in every),
    )


def _merged(groups: Iterable[frozenset[str]]) -> tuple[Spot, ...]:
    return tuple(sorted({Spot.named(spot) for group in groups for spot in group}))
