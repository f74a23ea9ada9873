"""The files of the floor's Mosquitto, which has a login for each PC that has joined."""

import contextlib
import os
import signal
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, select

from upcard.broker import mosquitto, roles
from upcard.broker.bundles import LOOPBACK
from upcard.office.floor.tables import tables
from upcard.office.settings import OfficeSection
from upcard.office.store.schema import joins, pcs
from upcard_config.files import new_file
from upcard_config.passwords import read_password

Logins = dict[roles.User, str]


def logins(connection: Connection) -> Logins:
    """With the hash of each one's password. A table's reaches only the pool that it now has."""
    defined = tables(connection)
    current = select(joins).join(pcs, pcs.c.credential_hash == joins.c.credential_hash)
    found: Logins = {}
    for row in connection.execute(current.order_by(joins.c.kind, joins.c.id)):
        if row.kind != "table":
            role = roles.pool_service if row.kind == "pool" else roles.pit_display
            found[role(row.id)] = row.broker_hash
        elif row.id in defined:
            found[roles.bridge(row.id, defined[row.id].pool)] = row.broker_hash
    return found


def management_login(own: OfficeSection) -> Logins:
    """The casino's management system is no PC of ours, and so cannot join. Raises UserError."""
    if own.management_password_file is None:
        return {}
    password = read_password(own.management_password_file, "management system's")
    return {roles.management_system("casino"): mosquitto.password_hash(password)}


def write_broker(own: OfficeSection, users: Logins) -> bool:
    """Whether anything changed."""
    home = own.data_dir / "broker"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    changed = False
    for name, content in _files(own, home, users):
        if not (path := home / name).exists() or path.read_bytes() != content:
            with new_file(path) as draft:
                draft.write_bytes(content)
            changed = True
    return changed


def reload_broker(own: OfficeSection) -> None:
    """If it is running, it reads its files again, and drops whoever is no longer in them."""
    home = own.data_dir / "broker"
    with contextlib.suppress(OSError, ValueError):
        pid = int((home / "pid").read_text())
        # After a power cut, the number that it left may be another process's.
        if bytes(home / "upcard.conf") in Path(f"/proc/{pid}/cmdline").read_bytes():
            os.kill(pid, signal.SIGHUP)


def _files(own: OfficeSection, home: Path, users: Logins) -> Iterator[tuple[str, bytes]]:
    if own.cert_file:
        yield "cert.pem", own.cert_file.read_bytes()
        yield "key.pem", (own.key_file or own.cert_file).read_bytes()
    address = own.host if own.cert_file else LOOPBACK
    settings = mosquitto.listener(home, own.broker_port, address, tls=bool(own.cert_file))
    settings[1:1] = [*mosquitto.as_this_user(), f"pid_file {home / 'pid'}"]
    settings[1:1] = mosquitto.tuning(len(users))
    texts = {
        "acl": mosquitto.acl(users),
        "passwords": [f"{user.name}:{hashed}" for user, hashed in users.items()],
        "upcard.conf": settings,
    }
    for name, lines in texts.items():
        yield name, "".join(f"{line}\n" for line in lines).encode()
