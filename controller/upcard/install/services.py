"""Users, folders and units."""

import contextlib
import sys
from collections.abc import Iterable
from pathlib import Path

from upcard.install.machine import Machine, explained, shipped

_UNITS = Path("/etc/systemd/system")
_PROGRAMS = Path(sys.executable).parent


def make_users(machine: Machine) -> None:
    machine.put(Path("/etc/sysusers.d/upcard.conf"), shipped("upcard.sysusers"))
    machine.put(Path("/etc/tmpfiles.d/upcard.conf"), shipped("upcard.tmpfiles"))
    machine.run("systemd-sysusers", "upcard.conf")
    machine.run("systemd-tmpfiles", "--create", "upcard.conf")
    with explained(link := machine.at(Path("/usr/local/bin/upcard"))):
        link.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            link.symlink_to(_PROGRAMS / "upcard")


def write_units(machine: Machine, units: Iterable[str]) -> None:
    for name in (name for unit in units for name in _files_of(unit)):
        machine.put(_UNITS / name, shipped(name).replace("/opt/upcard/bin", str(_PROGRAMS)))


def _files_of(unit: str) -> list[str]:
    if unit.endswith(".timer"):
        return [unit, unit.removesuffix(".timer") + ".service"]
    return ["".join(unit.partition("@")[:2]) + ".service"]


def start(machine: Machine, units: Iterable[str], *, waiting: bool = True) -> None:
    """Now, and at every boot. With `waiting`, each is ready before the next is started."""
    machine.run("systemctl", "daemon-reload")
    for unit in units:
        machine.run("systemctl", "enable", unit)
        machine.run("systemctl", "restart", *(() if waiting else ("--no-block",)), unit)
