"""A folder for each PC, holding its own secrets and nobody else's."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from upcard.broker import mosquitto, roles
from upcard.broker.floor import FloorBroker, FloorPlan
from upcard.broker.roles import User
from upcard_drivers.mqtt.settings import is_loopback

LOOPBACK = "127.0.0.1"
_INSTALLED = {"mosquitto": Path("/etc/mosquitto/upcard"), "mqtt": Path("/etc/upcard/mqtt")}


@dataclass(slots=True)
class Bundle:
    """`files` are named from the bundle's folder; `users` are those whose passwords it holds."""

    folder: Path
    purpose: str
    users: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def put(self, name: str, lines: Iterable[str]) -> None:
        self.files[name] = ("\n".join(lines) + "\n").encode()


class Bundler:
    """With `here`, the files are used where they are written, and not installed under /etc."""

    def __init__(self, floor: FloorPlan, out: Path, password: Callable[[str], str], *, here: bool):
        self._floor = floor
        self._out = out
        self._password = password
        self._here = here

    def bundles(self) -> list[Bundle]:
        bundles = [self._table(id) for id in self._floor.tables]
        if broker := self._floor.floor:
            guests = [("pools", roles.pool_service(pool)) for pool in self._floor.pools]
            guests += [("displays", roles.pit_display(name)) for name in broker.pit_displays]
            guests += [("displays", roles.public_display(name)) for name in broker.public_displays]
            bundles.insert(0, self._floor_broker(broker, [user for _, user in guests]))
            bundles += [self._guest(broker, group, user) for group, user in guests]
        if not self._here:
            for bundle in bundles:
                bundle.put("install.sh", _installer(bundle))
        return bundles

    def _floor_broker(self, broker: FloorBroker, guests: list[User]) -> Bundle:
        bundle = Bundle(self._out / "floor", "the floor's broker")
        bridges = [roles.bridge(id, table.pool) for id, table in self._floor.tables.items()]
        if broker.cert_file and broker.key_file:
            bundle.files["mosquitto/cert.pem"] = broker.cert_file.read_bytes()
            bundle.files["mosquitto/key.pem"] = broker.key_file.read_bytes()
        address = broker.host if is_loopback(broker.host) else ""
        home = self._home(bundle, "mosquitto")
        settings = mosquitto.listener(home, broker.port, address, tls=bool(broker.ca_file))
        self._add_broker(bundle, settings, bridges + guests)
        return bundle

    def _table(self, id: str) -> Bundle:
        table = self._floor.tables[id]
        bundle = Bundle(self._out / "tables" / id, "a table and its own broker")
        users = [role(id, table.pool) for role in (roles.controller, roles.terminal, roles.sign)]
        for user in users:
            self._add_client(bundle, user, {"host": LOOPBACK, "port": table.port})
        home = self._home(bundle, "mosquitto")
        settings = mosquitto.listener(home, table.port, LOOPBACK, tls=False)
        if broker := self._floor.floor:
            bridge = roles.bridge(id, table.pool)
            settings += mosquitto.bridge(home, broker, bridge, self._password(bridge.name))
            if broker.ca_file:
                bundle.files["mosquitto/ca.pem"] = broker.ca_file.read_bytes()
        self._add_broker(bundle, settings, users)
        return bundle

    def _guest(self, broker: FloorBroker, group: str, user: User) -> Bundle:
        purpose = "a progressive pool" if user.role == "pool" else f"a {user.role} display"
        bundle = Bundle(self._out / group / user.id, purpose)
        section: dict[str, object] = {"host": broker.host, "port": broker.port}
        if broker.ca_file:
            bundle.files["mqtt/ca.pem"] = broker.ca_file.read_bytes()
            section |= {"tls": True, "ca_file": str(self._home(bundle, "mqtt") / "ca.pem")}
        elif broker.allow_plaintext:
            section["allow_plaintext"] = True
        self._add_client(bundle, user, section)
        return bundle

    def _add_broker(self, bundle: Bundle, settings: list[str], users: list[User]) -> None:
        if self._here and os.geteuid() == 0:
            # Mosquitto would become a user who cannot read these files.
            settings.insert(1, "user root")
        bundle.put("mosquitto/upcard.conf", settings)
        bundle.put("mosquitto/acl", mosquitto.acl(users))
        passwords = {user.name: self._password(user.name) for user in users}
        bundle.put("mosquitto/passwords", mosquitto.password_hashes(passwords))

    def _add_client(self, bundle: Bundle, user: User, section: dict[str, object]) -> None:
        password_file = self._home(bundle, "mqtt") / f"{user.name}.password"
        section = {**section, "username": user.name, "password_file": str(password_file)}
        bundle.files[f"mqtt/{user.name}.toml"] = tomli_w.dumps({"mqtt": section}).encode()
        bundle.put(f"mqtt/{password_file.name}", [self._password(user.name)])
        bundle.users.append(user.name)

    def _home(self, bundle: Bundle, part: str) -> Path:
        return bundle.folder.absolute() / part if self._here else _INSTALLED[part]


def _installer(bundle: Bundle) -> list[str]:
    lines = ["#!/bin/sh", mosquitto.HEADER, "set -eu", 'cd "$(dirname "$0")"']
    for name in sorted(bundle.files):
        part, file = name.split("/")
        home = Path("/etc/mosquitto/conf.d") if file == "upcard.conf" else _INSTALLED[part]
        lines.append(f'install -D {_access(part, file)} {name} "${{DESTDIR:-}}{home / file}"')
    if "mosquitto/upcard.conf" in bundle.files:
        lines.append('[ -n "${DESTDIR:-}" ] || systemctl restart mosquitto')
    return lines


def _access(part: str, file: str) -> str:
    """The web server must not be able to read the password of the table beside it."""
    if part == "mosquitto":
        return "-m 640 -g mosquitto"
    if not file.endswith(".password"):
        return "-m 644 -o root"
    return f"-m 400 -o {'upcard' if file.startswith(('table.', 'pool.')) else 'upcard-display'}"
