"""Chromium on a PC's own screens. Run as a module, this tells a kiosk's unit what to open."""

import sys
from pathlib import Path

from upcard.clock import wall_ms
from upcard.display.pairing import pairing_link
from upcard.display.passes import Passes
from upcard.display.settings import load_display
from upcard.fields import as_table_id
from upcard.install.machine import Machine, shipped
from upcard.install.services import write_units
from upcard_config.reader import SettingsFile

SCREEN = "This PC's kiosk"
PROGRAMS = ("chromium", "sway", "seatd")


def set_up(machine: Machine, pages: tuple[str, ...]) -> list[str]:
    """Returns the units to start."""
    units = ["upcard-screens", *(f"upcard-kiosk@{page}" for page in pages)]
    write_units(machine, units)
    machine.put(Path("/etc/upcard-screens.conf"), shipped("upcard-screens.conf"))
    machine.put(Path("/etc/chromium/policies/managed/upcard.json"), shipped("upcard-kiosk.json"))
    return units


def address(machine: Machine, page: str) -> str:
    """For a staff page, a link that pairs the browser, in place of the one before it."""
    settings, table = load_display(machine.settings("display")), None
    if page != "pit":
        table = as_table_id(str(SettingsFile(machine.settings("table")).get("table", "id")).strip())
    if page == "sign":
        return f"{settings.url}/sign/{table}"
    passes = Passes(settings.display.data_dir)
    for id, each in passes.current(wall_ms()).items():
        if each.name == SCREEN:
            passes.revoke_screen(id)
    return pairing_link(settings, table, SCREEN)


if __name__ == "__main__":
    here, page = Machine(), sys.argv[1]
    here.put(Path(f"/run/upcard-kiosk-{page}.env"), f'ADDRESS="{address(here, page)}"\n', 0o600)
