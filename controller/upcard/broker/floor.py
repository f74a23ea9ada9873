"""A floor's file: its broker, its tables and its displays."""

import itertools
import ssl
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from upcard.fields import Id, SettingsModel, as_table_id
from upcard_config.hosts import Host, is_loopback
from upcard_config.reader import Key, read_settings

MAX_NAMES = 500
USUAL_PORT = 1883

EXAMPLE = """\
# Every device that may use a broker. Run `upcard broker` on this file after each change.

# The floor's broker. Leave this section out for tables that stand alone.
[floor]
host = "floor.casino.example"  # as the other PCs reach it; its certificate must name it
port = 8883
ca_file = "ca.pem"             # the authority that signed the certificate
cert_file = "floor.pem"
key_file = "floor.key"
pit_displays = ["pit-1"]       # see every table, and carry supervisors' commands
public_displays = ["lobby"]    # see only what players may, and can publish nothing
# management_systems = ["cms"] # are sent players' ratings, and see nothing else

# One section for each table, named by its id.
[tables.table-1]
pool = "floor"                 # the id of its progressive pool, if it has one
# port = 1883                  # of its own broker, which only its PC can reach

[tables.table-2]
pool = "floor"
"""

_Port = Annotated[int, Field(ge=1, le=65535)]


class FloorBroker(SettingsModel):
    host: Host = Field(description="The broker's name, as other PCs reach it.")
    port: _Port = Field(8883, description="Its port.")
    ca_file: Path | None = Field(
        None, description="The authority that signed the broker's certificate."
    )
    cert_file: Path | None = Field(None, description="That certificate, as PEM.")
    key_file: Path | None = Field(None, description="Its key.")
    allow_plaintext: bool = Field(False, description="Go without TLS.")
    pit_displays: tuple[Id, ...] = Field(
        (),
        max_length=MAX_NAMES,
        description="Display servers that see every table, and carry commands.",
    )
    public_displays: tuple[Id, ...] = Field(
        (), max_length=MAX_NAMES, description="Those that see only what players may."
    )
    management_systems: tuple[Id, ...] = Field(
        (), max_length=MAX_NAMES, description="Systems that are sent ratings, and nothing else."
    )


class TableBroker(SettingsModel):
    pool: Id | None = Field(None, description="The id of the table's pool.")
    port: _Port | None = Field(
        None, description="Its own broker's port, if not 1883 or, with --here, the next free."
    )


class FloorPlan(SettingsModel):
    floor: FloorBroker | None = None
    tables: dict[str, TableBroker] = Field(min_length=1, max_length=MAX_NAMES)

    @property
    def pools(self) -> list[str]:
        return sorted({table.pool for table in self.tables.values() if table.pool})

    def ports(self, *, one_pc: bool) -> dict[str, int]:
        """Each table's own broker's. On one PC, those that name none get the next that is free."""
        taken = {each.port for each in (self.floor, *self.tables.values()) if each}
        free = (port for port in itertools.count(USUAL_PORT) if port not in taken)
        return {
            id: table.port or (next(free) if one_pc else USUAL_PORT)
            for id, table in self.tables.items()
        }


def load_floor(path: Path, *, one_pc: bool = False) -> FloorPlan:
    return read_settings(path, FloorPlan, check=lambda floor: _problems(floor, one_pc))


def _problems(floor: FloorPlan, one_pc: bool) -> Iterator[tuple[Key, str]]:
    holders = {floor.floor.port: "the floor"} if floor.floor else {}
    for id, table in floor.tables.items():
        try:
            as_table_id(id)
        except ValueError as error:
            yield ("tables", id), str(error)
        if one_pc and table.port and (holder := holders.setdefault(table.port, id)) != id:
            yield (
                ("tables", id, "port"),
                f"{holder} has port {table.port} too, and --here puts both on this PC. "
                "Change it, or leave it out.",
            )
        if table.pool and not floor.floor:
            yield ("tables", id, "pool"), "a pool is reached through the floor. Add [floor]."
    if broker := floor.floor:
        named: set[str] = set()
        for key in ("pit_displays", "public_displays", "management_systems"):
            for name in getattr(broker, key):
                if name in named:
                    yield ("floor", key), f"{name} is listed twice. Give each its own name."
                named.add(name)
        yield from _tls_problems(broker)


def _tls_problems(broker: FloorBroker) -> Iterator[tuple[Key, str]]:
    files = {"ca_file": broker.ca_file, "cert_file": broker.cert_file, "key_file": broker.key_file}
    if not any(files.values()):
        if not (broker.allow_plaintext or is_loopback(broker.host)):
            yield (
                ("floor", "host"),
                "without TLS, PINs and badges would cross the network in clear. Set ca_file, "
                "cert_file and key_file, or waive it with allow_plaintext = true.",
            )
        return
    absent = [key for key, path in files.items() if not (path and path.is_file())]
    for key in absent:
        cause = f"there is no file {files[key]}" if files[key] else "it is missing"
        yield ("floor", key), f"{cause}. TLS needs ca_file, cert_file and key_file, as PEM."
    tls = broker.cert_file, broker.key_file, broker.ca_file
    if not absent and (cause := rehearse(broker.host, *tls)):
        yield (
            ("floor", "cert_file"),
            f"a table could not connect with these files ({cause}). Use a current certificate for "
            f"{broker.host}, its key with no passphrase, and the authority that signed it.",
        )


def rehearse(host: str, cert: Path | None, key: Path | None, authority: Path | None) -> str:
    """A handshake in memory finds now what would otherwise fail on every table. "" if it works."""
    to_server, to_client = ssl.MemoryBIO(), ssl.MemoryBIO()
    try:
        serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        serving.load_cert_chain(str(cert), key, password="")
        server = serving.wrap_bio(to_server, to_client, server_side=True)
        client = ssl.create_default_context(cafile=authority).wrap_bio(
            to_client, to_server, server_hostname=host
        )
        for side in (client, server) * 3:
            try:
                side.do_handshake()
            except ssl.SSLWantReadError:
                continue
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except ssl.SSLError as error:
        return (error.reason or "not_a_PEM_file").replace("_", " ").lower()
    except OSError as error:
        return str(error.strerror)
    return ""
