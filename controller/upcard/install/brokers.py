"""A table's own Mosquitto, and any PC's login at the floor's."""

import secrets
import tomllib
from pathlib import Path
from typing import Any

from upcard.broker import roles
from upcard.broker.bundles import Bundle, Bundler
from upcard.broker.floor import FloorBroker, FloorPlan, TableBroker
from upcard.broker.installer import INSTALLED, RELAY, placing
from upcard.install.machine import Machine
from upcard.install.services import start
from upcard_config.passwords import read_password
from upcard_drivers.mqtt.settings import MqttSettings

# An `[mqtt]` section, as changes that also take out whatever it had before.
Login = dict[str, Any]


def own_broker(
    machine: Machine, table: str, port: int, floor: FloorBroker | None = None, password: str = ""
) -> tuple[Login, Login]:
    """The controller's login and the display's. Those that this PC has keep their passwords.

    It carries any pool's topics, and the floor's broker says which. So a table can change pools.
    """
    made = {roles.bridge(table, None).name: password}

    def password_of(user: str) -> str:
        kept = machine.at(INSTALLED["mqtt"] / f"{user}.password")
        if user not in made:
            made[user] = read_password(kept) if kept.exists() else secrets.token_hex(20)
        return made[user]

    own = TableBroker.model_construct(pool=roles.ANY if floor else None, port=port)
    plan = FloorPlan.model_construct(floor=floor, tables={table: own})
    bundle = Bundler(plan, Path(), password_of, here=False, root=machine.root).table(table)
    _place(machine, bundle)
    relayed = f"mosquitto/{RELAY}.service" in bundle.files
    if not relayed and machine.is_running(RELAY):
        # It would fight the broker's own bridge for its login.
        machine.run("systemctl", "disable", "--now", RELAY)
    start(machine, ["mosquitto", RELAY] if relayed else ["mosquitto"])
    users = roles.controller(table, None), roles.terminal(table, None)
    return _login(bundle, users[0]), _login(bundle, users[1])


def floor_login(machine: Machine, user: roles.User, floor: FloorBroker, password: str) -> Login:
    plan = FloorPlan.model_construct(floor=floor, tables={})
    bundler = Bundler(plan, Path(), lambda _: password, here=False, root=machine.root)
    _place(machine, bundle := bundler.guest(floor, "", user))
    return _login(bundle, user)


def _place(machine: Machine, bundle: Bundle) -> None:
    for name, content in bundle.files.items():
        target, mode, owner, group = placing(name)
        machine.put(target, content, mode, owner, group)


def _login(bundle: Bundle, user: roles.User) -> Login:
    section = tomllib.loads(bundle.files[f"mqtt/{user.name}.toml"].decode())["mqtt"]
    return {**dict.fromkeys(MqttSettings.model_fields), **section}
