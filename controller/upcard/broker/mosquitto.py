"""Mosquitto 2's own file formats."""

import base64
import hashlib
import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

from upcard.broker.roles import User
from upcard_drivers.mqtt.connection import MAX_PAYLOAD_BYTES

HEADER = "# Written by Upcard, which will write it again. An edit here would be lost."
# Mosquitto's own default. The passwords are random, so more would add nothing.
_ITERATIONS = 101
# Defaults serve up to this many. systemd gives a service 1,024 open files.
MANY_USERS = 900


def acl(users: Iterable[User]) -> list[str]:
    lines = [HEADER]
    for user in users:
        lines += ["", f"user {user.name}"]
        lines += [f"topic read {topic}" for topic in user.reads]
        lines += [f"topic write {topic}" for topic in user.writes]
    return lines


def password_hash(password: str) -> str:
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ITERATIONS)
    encoded = (base64.b64encode(part).decode() for part in (salt, digest))
    return f"$7${_ITERATIONS}${'$'.join(encoded)}"


def password_hashes(passwords: Mapping[str, str]) -> list[str]:
    return [f"{name}:{password_hash(password)}" for name, password in passwords.items()]


def listener(home: Path, port: int, address: str, *, tls: bool) -> list[str]:
    """`home` is where the broker will find its other files. An empty address is every one."""
    lines = [
        HEADER,
        "allow_anonymous false",
        f"password_file {home / 'passwords'}",
        f"acl_file {home / 'acl'}",
        f"max_packet_size {MAX_PAYLOAD_BYTES}",
        "set_tcp_nodelay true",
        "",
        f"listener {port} {address}".strip(),
        "# Otherwise any user could throw another off, by connecting with its client id.",
        "use_username_as_clientid true",
    ]
    if tls:
        lines += [f"certfile {home / 'cert.pem'}", f"keyfile {home / 'key.pem'}"]
    return lines


def tuning(users: int) -> list[str]:
    """Only where it is needed, since Mosquitto means to make it the rule and drop the setting."""
    lines = [
        "# Upcard's subscriptions never overlap, and the check grows by the square of the tables.",
        "allow_duplicate_messages true",
    ]
    return lines if users > MANY_USERS else []


def as_this_user() -> list[str]:
    """Started by root, Mosquitto would become a user who cannot read root's files."""
    return ["user root"] if os.geteuid() == 0 else []


def relay(socket: Path, bridges: list[str]) -> list[str]:
    return [
        HEADER,
        f"max_packet_size {MAX_PAYLOAD_BYTES}",
        "set_tcp_nodelay true",
        "# It admits nobody. But with no listener, Mosquitto would open port 1883 to this PC.",
        "allow_anonymous false",
        f"listener 0 {socket}",
        *bridges,
    ]


def bridge(name: str, address: str, user: User, password: str) -> list[str]:
    lines = [
        "",
        f"connection {name}",
        f"address {address}",
        f"remote_clientid {user.name}",
        f"remote_username {user.name}",
        f"remote_password {password}",
        "# Nothing queues while the floor is away: state is retained, and requests are resent.",
        "cleansession true",
        "notifications false",
        "keepalive_interval 5",
        "# Given one number, Mosquitto 2.0.11 keeps its default of 5 to 30 s.",
        "restart_timeout 2 3",
    ]
    # At QoS 1, Mosquitto 2.0.11 never frees the slots of messages that a lost link left
    # unacknowledged: after 20, the bridge reconnects and stays mute. With a clean session, QoS 1
    # would deliver nothing more than QoS 0 does, and every table would acknowledge every meter.
    lines += [f"topic {topic} in 0" for topic in user.reads if topic not in user.writes]
    for topic in user.writes:
        # An `out` line would cancel the subscription of an `in` line for the same topic.
        lines.append(f"topic {topic} {'both' if topic in user.reads else 'out'} 0")
    return lines
