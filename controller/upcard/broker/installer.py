"""The script that puts a PC's files in their places, and the unit that runs a table's relay."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from upcard.broker.mosquitto import HEADER

INSTALLED = {"mosquitto": Path("/etc/mosquitto/upcard"), "mqtt": Path("/etc/upcard/mqtt")}
RELAY_SOCKET = Path("/run/upcard-relay/socket")
RELAY_UNIT = f"""\
{HEADER}
[Unit]
Description=Upcard relay between the table's broker and the floor's
After=mosquitto.service
StartLimitIntervalSec=0

[Service]
ExecStart=mosquitto -c {INSTALLED["mosquitto"]}/relay.conf
User=mosquitto
RuntimeDirectory={RELAY_SOCKET.parent.name}
SyslogIdentifier=upcard-relay
Restart=always
RestartSec=1
NoNewPrivileges=yes
ProtectSystem=strict
ProtectHome=yes
PrivateDevices=yes

[Install]
WantedBy=multi-user.target"""

OPEN_FILES = f"""\
{HEADER}
[Service]
# One for each connection.
LimitNOFILE=16384"""

_UNIT = Path("/etc/systemd/system/upcard-relay.service")
RELAY = _UNIT.stem
_DROP_IN = Path("/etc/systemd/system/mosquitto.service.d/upcard-open-files.conf")
_FOR_SYSTEMD = {_UNIT.name: _UNIT, _DROP_IN.name: _DROP_IN}
_ELSEWHERE = {"upcard.conf": Path("/etc/mosquitto/conf.d/upcard.conf"), **_FOR_SYSTEMD}


class Placing(NamedTuple):
    target: Path
    mode: int
    owner: str = "root"
    group: str = "root"


def installer(names: Collection[str]) -> list[str]:
    lines = ["#!/bin/sh", HEADER, "set -eu", 'cd "$(dirname "$0")"']
    for name in sorted(names):
        target, mode, owner, group = placing(name)
        access = f"-m {mode:o} -o {owner}" + f" -g {group}" * (group != "root")
        lines.append(f'install -D {access} {name} "${{DESTDIR:-}}{target}"')
    if "mosquitto/upcard.conf" not in names:
        return lines
    lines += ['[ -z "${DESTDIR:-}" ] || exit 0']
    if f"mosquitto/{_DROP_IN.name}" in names:
        lines.append("systemctl daemon-reload")
    lines.append("systemctl restart mosquitto")
    if "mosquitto/relay.conf" in names:
        return [*lines, f"systemctl enable {RELAY}", f"systemctl restart {RELAY}"]
    # One left from earlier settings would fight the broker's own bridge for its login.
    return [*lines, f"[ ! -e {_UNIT} ] || systemctl disable --now {RELAY}"]


def placing(name: str) -> Placing:
    """The web server must not be able to read the password of the table beside it."""
    part, file = name.split("/")
    target = _ELSEWHERE.get(file, INSTALLED[part] / file)
    if file in ("passwords", "acl"):
        # Later Mosquittos warn that they will refuse these unless both owner and group are theirs.
        return Placing(target, 0o400, "mosquitto", "mosquitto")
    if part == "mosquitto" and file not in _FOR_SYSTEMD:
        return Placing(target, 0o640, group="mosquitto")
    if not file.endswith(".password"):
        return Placing(target, 0o644)
    owner = "upcard" if file.startswith(("table.", "pool.")) else "upcard-display"
    return Placing(target, 0o400, owner)
