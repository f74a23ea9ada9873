"""A folder for each PC, holding its own secrets and nobody else's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from upcard.broker import mosquitto, roles
from upcard.broker.floor import FloorBroker, FloorPlan
from upcard.broker.installer import INSTALLED, OPEN_FILES, RELAY_SOCKET, RELAY_UNIT, installer
from upcard.broker.roles import User
from upcard_config.hosts import is_address, is_loopback

LOOPBACK = "127.0.0.1"
_PURPOSES = {"pool": "a progressive pool", "management": "a casino management system"}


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
    """With `here`, the files are used where they are written, and not installed under /etc.

    With a `root`, they are installed under that folder.
    """

    def __init__(
        self,
        floor: FloorPlan,
        out: Path,
        password: Callable[[str], str],
        *,
        here: bool,
        root: Path | None = None,
    ) -> None:
        self._root = root
        self._floor = floor
        self._out = out
        self._password = password
        self._here = here
        self._ports = floor.ports(one_pc=here)

    def bundles(self) -> list[Bundle]:
        bundles = [self.table(id) for id in self._floor.tables]
        if broker := self._floor.floor:
            guests = [("pools", roles.pool_service(pool)) for pool in self._floor.pools]
            guests += [("displays", roles.pit_display(name)) for name in broker.pit_displays]
            guests += [("displays", roles.public_display(name)) for name in broker.public_displays]
            systems = map(roles.management_system, broker.management_systems)
            guests += [("systems", user) for user in systems]
            bundles.insert(0, self._floor_broker(broker, [user for _, user in guests]))
            bundles += [self.guest(broker, group, user) for group, user in guests]
        if not self._here:
            for bundle in bundles:
                bundle.put("install.sh", installer(bundle.files))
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
        users = bridges + guests
        settings[1:1] = mosquitto.tuning(len(users))
        if len(users) > mosquitto.MANY_USERS:
            bundle.put("mosquitto/upcard-open-files.conf", [OPEN_FILES])
        self._add_broker(bundle, settings, users)
        return bundle

    def table(self, id: str) -> Bundle:
        table, port = self._floor.tables[id], self._ports[id]
        bundle = Bundle(self._out / "tables" / id, f"a table and its own broker, on port {port}")
        users = [role(id, table.pool) for role in (roles.controller, roles.terminal, roles.sign)]
        for user in users:
            self._add_client(bundle, user, {"host": LOOPBACK, "port": port})
        home = self._home(bundle, "mosquitto")
        settings = mosquitto.listener(home, port, LOOPBACK, tls=False)
        if broker := self._floor.floor:
            bridge = roles.bridge(id, table.pool)
            to_floor = self._bridge("floor", broker.host, broker.port, bridge)
            if broker.ca_file:
                bundle.files["mosquitto/ca.pem"] = broker.ca_file.read_bytes()
                to_floor.append(f"bridge_cafile {home / 'ca.pem'}")
            if self._here or is_address(broker.host):
                settings += to_floor
            else:
                # Most builds of Mosquitto serve nobody while they wait for DNS. So the name is
                # left to a second one, on which no screen depends.
                users.append(relay := roles.relay(id, table.pool))
                to_table = self._bridge("table", LOOPBACK, port, relay)
                bundle.put(
                    "mosquitto/relay.conf", mosquitto.relay(RELAY_SOCKET, to_table + to_floor)
                )
                bundle.put("mosquitto/upcard-relay.service", [RELAY_UNIT])
        self._add_broker(bundle, settings, users)
        return bundle

    def _bridge(self, name: str, host: str, port: int, user: User) -> list[str]:
        return mosquitto.bridge(name, f"{host}:{port}", user, self._password(user.name))

    def guest(self, broker: FloorBroker, group: str, user: User) -> Bundle:
        purpose = _PURPOSES.get(user.role, f"a {user.role} display")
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
        if self._here or self._root:
            settings[1:1] = mosquitto.as_this_user()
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
        if self._here:
            return bundle.folder.absolute() / part
        return self._root / INSTALLED[part].relative_to("/") if self._root else INSTALLED[part]
