"""A PC joins the floor. Each step can be taken again, and none replaces what is the PC's own."""

import hmac
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from upcard.broker import roles
from upcard.broker.floor import FloorBroker
from upcard.clock import wall_ms
from upcard.contract import joining as wire
from upcard.contract.base import Message
from upcard.contract.joining import Belongings, Code, Invitation, Knock, Welcome
from upcard.contract.office import CHECK_IN, CheckedIn, CheckIn, Edition
from upcard.courier import editions
from upcard.display.settings import load_display
from upcard.game.rules import Game
from upcard.install.brokers import floor_login
from upcard.install.line import ask, authority_of
from upcard.install.machine import RECORDS, SETTINGS, Machine, explained
from upcard.install.open_table import refuse_an_open_table
from upcard.install.roles import change_settings, give_broker, need_display, need_mosquitto
from upcard.install.services import make_users
from upcard.office_link import OfficeLink
from upcard.pool.settings.file import load_pool
from upcard.pool.settings.template import pool_toml
from upcard.table.digests import software_version
from upcard.table.settings.editions import settings_of
from upcard.table.settings.file import load_table
from upcard.table.settings.template import joined_table_toml, map_files
from upcard_config.editing import edited
from upcard_config.errors import UserError
from upcard_config.reader import read_settings

_LINKS = SETTINGS / "office"
_EDITIONS = Path("/var/lib/upcard-courier")
# With the code, it gives the credential. So a join that is run again is known as the same PC's.
_SEED = _LINKS / "joining"


class Joining:
    """Making one spends the code, once it is sure that this PC can be what the code is for."""

    def __init__(self, machine: Machine, url: str, code: Code) -> None:
        self._machine, self._host = machine, urlsplit(url).hostname or ""
        authority, knock = authority_of(url, code), Knock(secret=code.secret)
        make_users(machine)
        self._credential = self._credential_for(code)
        with tempfile.TemporaryDirectory() as folder:
            trial = _link(Machine(Path(folder)), url, "table", authority, self._credential)
            self.invitation = ask(trial, wire.LOOK, knock, Invitation)
            self.kind, self.id = self.invitation.kind, self.invitation.id
            self._refuse_another_pc()
            if self.kind == "table":
                harm = "joining restarts it under the office's staff and limits"
                refuse_an_open_table(machine, harm)
            self.welcome = ask(trial, wire.ENTER, knock, Welcome)
        self.link = _link(machine, url, self.kind, authority, self._credential)
        self.settings = machine.settings(self.kind)

    def fetch_edition(self) -> Edition:
        said = CheckIn(software=software_version(), clock_ms=wall_ms())
        if (edition := ask(self.link, CHECK_IN, said, CheckedIn).edition) is None:
            raise UserError("The office has no staff yet. Add a manager there.")
        editions.install(edition, self.link.folder)
        self._machine.run("chown", "-R", "upcard:upcard", str(self.link.folder))
        return edition

    def write_settings(self, edition: Edition) -> str:
        """Returns where they came from, in words."""
        had, kept = self.settings.exists(), self.welcome.belongings
        if self.kind == "display":
            # Its old settings may name a certificate, which stays with the old PC.
            kept = Belongings()
            need_display(self._machine)
        elif not had:
            self._put(kept if kept.settings else self._template(edition))
        for kind, changes in self._logins().items():
            change_settings(self._machine, kind, changes | self._office(), keeping=had)
        if had:
            return "this PC's own are kept"
        return "those of the PC before this one" if kept.settings else "new"

    def finish(self) -> None:
        ask(self.link, wire.DONE, Message(), Message)
        self._machine.at(_SEED).unlink()

    def _credential_for(self, code: Code) -> str:
        if not (seed := self._machine.at(_SEED)).exists():
            self._machine.put(_SEED, secrets.token_hex(32), 0o600)
        with explained(seed):
            return hmac.digest(seed.read_bytes(), code.secret.encode(), "sha256").hex()

    def _refuse_another_pc(self) -> None:
        machine, kind = self._machine, self.kind
        need_mosquitto(machine, kind)
        is_now = None
        if machine.settings("table").exists():
            is_now = "table", load_table(machine.settings("table")).id
        elif kind == "pool" and machine.settings("pool").exists():
            is_now = "pool", load_pool(machine.settings("pool")).id
        if is_now not in (None, (kind, self.id)):
            raise UserError(
                f"{machine.settings(is_now[0])}: this PC is {' '.join(is_now)}, and the code is "
                f"for {kind} {self.id}. It is not spent. Use it at that PC, or get one for this."
            )
        if kind != "pool" and machine.settings("display").exists():
            load_display(machine.settings("display"))

    def _template(self, edition: Edition) -> Belongings:
        if self.kind == "pool":
            return Belongings(settings=pool_toml(pool_id=self.id))
        rig, seats = self.invitation.rig, self.invitation.seats
        game = read_settings(Path(f"edition {edition.number}, game"), Game, text=edition.game)
        has_pool = settings_of(edition.settings, "the edition").has("progressive", "pool")
        only = self.invitation.progressive_only
        text = joined_table_toml(
            game, rig, self.id, seats, has_pool=has_pool, progressive_only=only
        )
        return Belongings(
            settings=text,
            files={name: rows.encode() for name, rows in map_files(rig).items()},
        )

    def _put(self, files: Belongings) -> None:
        """The settings go last, since a second run takes them to mean that all is here."""
        for name, content in files.files.items():
            if not self._machine.at(SETTINGS / name).exists():
                self._machine.put(SETTINGS / name, content)
        # Records that were copied from the old PC's disk are root's, or have its users' numbers.
        self._machine.run("chown", "-R", "upcard:upcard", str(self._machine.at(RECORDS)))
        here = {self.kind: {"data_dir": str(self._machine.at(RECORDS))}, **self._office()}
        text = edited(files.settings, "the office's copy of the settings", here)
        self._machine.put(SETTINGS / self.settings.name, text)

    def _office(self) -> dict[str, Any]:
        return {"office": self.link.model_dump(mode="json")}

    def _logins(self) -> dict[str, dict[str, Any]]:
        machine, password = self._machine, wire.broker_password(self._credential)
        port = self.invitation.broker_port
        floor = FloorBroker(host=self._host, port=port, ca_file=self.link.ca_file)
        if self.kind == "table":
            need_display(machine)
            return give_broker(machine, self.id, floor, password)
        role = roles.pool_service if self.kind == "pool" else roles.pit_display
        return {self.kind: {"mqtt": floor_login(machine, role(self.id), floor, password)}}


def _link(machine: Machine, url: str, kind: str, authority: bytes, credential: str) -> OfficeLink:
    """The display is in the group upcard, so only the owner may read the credential."""
    ca_file, credential_file = _LINKS / "authority.pem", _LINKS / f"{kind}.credential"
    machine.put(credential_file, f"{credential}\n", 0o400, "upcard")
    if authority:
        machine.put(ca_file, authority)
    return OfficeLink(
        url=url,
        ca_file=machine.at(ca_file) if authority else None,
        credential_file=machine.at(credential_file),
        folder=machine.at(_EDITIONS / kind),
    )
