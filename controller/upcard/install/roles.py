"""What a PC runs as the office, a table, a pool or a display, given its settings in /etc/upcard."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from upcard.broker.floor import USUAL_PORT, FloorBroker
from upcard.display.settings import load_display
from upcard.display.template import display_toml
from upcard.install import kiosk, usb
from upcard.install.brokers import own_broker
from upcard.install.machine import RECORDS, SETTINGS, Machine
from upcard.install.services import make_users, start, write_units
from upcard.office.settings import load_office
from upcard.pool.settings.file import load_pool
from upcard.staff.file import read_staff
from upcard.table.settings.advice import bet_warnings, edition_warnings
from upcard.table.settings.file import TableSettings, load_table
from upcard_config.editing import edited
from upcard_config.errors import UserError
from upcard_config.hosts import is_loopback
from upcard_config.reader import SettingsFile
from upcard_config.text_files import read_text
from upcard_drivers.mqtt.settings import MqttSettings

Say = Callable[[str], None]

DISPLAY_DATA = Path("/var/lib/upcard-display")
OFFICE_DATA = Path("/var/lib/upcard-office")


def need_mosquitto(machine: Machine, kind: str) -> None:
    if kind in ("office", "table") and not machine.has("mosquitto"):
        raise UserError("This PC has no broker. Run `apt-get install mosquitto`, and then this.")


def change_settings(
    machine: Machine, kind: str, changes: Mapping[str, Any], *, keeping: bool = False
) -> None:
    path = machine.settings(kind)
    text = edited(read_text(path), str(path), changes)
    machine.put(SETTINGS / path.name, text, keeping=keeping)


def need_display(machine: Machine) -> None:
    if not machine.settings("display").exists():
        text = display_toml(data_dir=str(machine.at(DISPLAY_DATA)))
        machine.put(SETTINGS / "display.toml", text)


def give_broker(
    machine: Machine, table: str, floor: FloorBroker | None = None, password: str = ""
) -> dict[str, dict[str, Any]]:
    """Returns changes to the table's settings and its display's. The port stays as it was."""
    had = SettingsFile(machine.settings("table")).optional(MqttSettings, "mqtt")
    port = had.port if had and is_loopback(had.host) else USUAL_PORT
    controller, terminal = own_broker(machine, table, port, floor, password)
    return {"table": {"mqtt": controller}, "display": {"mqtt": terminal}}


def install(machine: Machine, kind: str, say: Say) -> None:
    """It can be run again at any time, and restarts what it installs."""
    need_mosquitto(machine, kind)
    make_users(machine)
    units, pages = _ROLES[kind](machine, say)
    if kind != "office" and SettingsFile(machine.settings(kind)).has("office"):
        units.append(f"upcard-courier@{kind}")
    write_units(machine, units)
    start(machine, units)
    if units:
        say(f"{'Written, and not started' if machine.root else 'Running'}: {', '.join(units)}.")
    if missing := [program for program in kiosk.PROGRAMS if pages and not machine.has(program)]:
        say(f"No screen is set up, since this PC lacks {', '.join(missing)}.")
    elif pages:
        # A screen may not be plugged in yet, and is no reason to fail.
        start(machine, kiosk.set_up(machine, pages), waiting=False)
        say(f"This PC's screens show the {' and '.join(pages)} page. Ctrl+Alt+F2 gives a console.")


_Needs = tuple[list[str], tuple[str, ...]]


def _office(machine: Machine, say: Say) -> _Needs:
    path = machine.settings("office")
    if load_office(path).office.data_dir != (usual := machine.at(OFFICE_DATA)):
        raise UserError(
            f'{path}: the office\'s units keep its records in {usual}. Set data_dir = "{usual}", '
            "and mount any other disk there."
        )
    return ["upcard-office", "upcard-broker", "upcard-verify.timer"], ()


def _table(machine: Machine, say: Say) -> _Needs:
    table = load_table(machine.settings("table"))
    need_display(machine)
    for warning in _warnings(table):
        say(f"Warning: {warning}")
    if _lacks_a_broker(machine, table.mqtt):
        for kind, changes in give_broker(machine, table.id).items():
            change_settings(machine, kind, changes)
    usb.grant(machine, table.devices.values())
    _let_write(machine, table.data_dir, "upcard-table", "upcard-courier@table")
    _hand_over(machine)
    _display(machine, say)
    return ["upcard-table", "upcard-display"], ("dealer", "sign")


def _warnings(table: TableSettings) -> Iterator[str]:
    """A fresh office takes the place of a table's limits and staff with none."""
    yield from edition_warnings(table)
    yield from bet_warnings(table)
    if table.edition and all(it.role != "dealer" for it in read_staff(table.staff_file).values()):
        yield "No dealer can sign in. This table has only the office's staff, so add them there."


def _lacks_a_broker(machine: Machine, mqtt: MqttSettings | None) -> bool:
    """One that somebody has set up, here or elsewhere, is left alone."""
    if mqtt and (mqtt.username or not is_loopback(mqtt.host)):
        return False
    found = machine.at(Path("/etc/mosquitto/conf.d")).glob("*.conf")
    return all(path.name == "upcard.conf" for path in found)


def _pool(machine: Machine, say: Say) -> _Needs:
    pool = load_pool(path := machine.settings("pool"))
    _let_write(machine, pool.data_dir, "upcard-pool", "upcard-courier@pool")
    _hand_over(machine)
    if pool.database or pool.simulated or pool.ledger_path.exists():
        return ["upcard-pool"], ()
    say(
        f"This pool has no ledger, so it is not started. Set its seed and rates in {path}, and run:"
        f"\n  runuser -u upcard -- upcard pool {path} --create\n  upcard install pool"
    )
    return [], ()


def _display(machine: Machine, say: Say) -> _Needs:
    own = load_display(machine.settings("display")).display
    _let_write(machine, own.data_dir, "upcard-display")
    return ["upcard-display"], ("pit",)


def _hand_over(machine: Machine) -> None:
    """A new PC's records and staff are restored by root, since the service has no user yet."""
    # A running service's files come and go, which would fail `chown -R`.
    strays = "find", str(machine.at(RECORDS)), "-ignore_readdir_race", "!", "-user", "upcard"
    machine.run(*strays, "-execdir", "chown", "-h", "upcard:upcard", "{}", "+")
    if (staff := machine.at(SETTINGS / "staff.toml")).exists():
        machine.run("chgrp", "upcard", str(staff))


def _let_write(machine: Machine, folder: Path, *units: str) -> None:
    """A unit can write only to its usual folder, unless it is told of another."""
    if folder in (machine.at(RECORDS), machine.at(DISPLAY_DATA)):
        return
    user = "upcard-display" if "upcard-display" in units else "upcard"
    if not folder.exists():
        machine.run("install", "-d", "-m", "700", "-o", user, "-g", user, str(folder))
    quoted = json.dumps(str(folder), ensure_ascii=False).replace("%", "%%")
    for unit in units:
        drop_in = Path(f"/etc/systemd/system/{unit}.service.d/data-dir.conf")
        machine.put(drop_in, f"[Service]\nReadWritePaths={quoted}\n")


_ROLES = {"office": _office, "table": _table, "pool": _pool, "display": _display}
KINDS = tuple(_ROLES)
