"""A simulated floor's office: its settings, its staff, and what a manager would define at it."""

import asyncio
import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from upcard.contract.office import PcKind
from upcard.courier.editions import install
from upcard.courier.outboxes import ready_in
from upcard.game.library import SHIPPED, load_game, shipped_games
from upcard.journal.reader import JournalReader
from upcard.office import pcs
from upcard.office.copies.store import Copy, find_copies
from upcard.office.floor import edits, keys, staff, tables
from upcard.office.floor.editions import edition_for
from upcard.office.floor.state import LIMITS, SETTINGS, read_floor
from upcard.office.settings import load_office
from upcard.office.store.database import Database
from upcard.office.store.schema import copies
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSettings
from upcard.staff import changes
from upcard.table.settings.file import TableSettings
from upcard_config.text_files import read_text
from upcard_sim.rig.settings_files import Sections, write_toml
from upcard_sim.rig.staff import OFFICE_STAFF
from upcard_sim.runtime.processes import free_port

OFFICE_FILE = "office.toml"

_BY, _APPROVED_BY = "The simulator", "The simulator's second manager"
_MAX_GAME_BYTES = 2**20
_LOOK_S = 0.1


@contextlib.contextmanager
def open_office(
    folder: Path, *, in_postgres: bool = False, keeps_postgres: bool = False
) -> Iterator["Office"]:
    """It is not served. One from an earlier run keeps its records and its versions."""
    folder.mkdir(parents=True, exist_ok=True)
    own: Sections = {"port": free_port(), "data_dir": "office"}
    with contextlib.ExitStack() as closing:
        if in_postgres:
            # Only here, since psycopg is an extra.
            from upcard_sim.runtime.postgres import running_postgres, url_of

            kept = folder / "postgres" if keeps_postgres else None
            server = closing.enter_context(running_postgres(kept))
            own |= {"database": url_of(server), "database_password_file": server.password_file}
        write_toml(path := folder.absolute() / OFFICE_FILE, {"office": own})
        yield Office(path, closing.enter_context(Database(load_office(path), create=True)))


class Office:
    """Couriers are pointed at `url`, which may be changed to something in between."""

    def __init__(self, path: Path, database: Database) -> None:
        self.path, self.database = path, database
        self.settings = load_office(path)
        self.url = self.settings.url
        self._floors: keys.Values | None = None
        with database.writing() as connection:
            _hire(connection)

    def define(self, sections: Mapping[str, Any], rig: str) -> None:
        """A table, as these settings have it. The first gives the floor its limits and timing."""
        table, values = sections["table"], dict(_laid_down(sections))
        with self.database.writing() as connection:
            if self._floors is None:
                self._floors = _set_the_floors(connection, values)
            own = {key: text for key, text in values.items() if self._floors.get(key) != text}
            game = _define_game(connection, table["game"])
            defined = tables.Table(table["id"], "", game, rig, table["seats"], own=own)
            tables.define_table(connection, defined, _BY, _APPROVED_BY)

    def join(self, kind: PcKind, id: str) -> Sections:
        """Gives a PC its credential and its edition, and returns the section that names them."""
        pc, folder = pcs.Pc(kind, id), self.path.parent / f"{id}.office"
        with self.database.writing() as connection:
            credential, edition = pcs.admit(connection, pc, _BY), edition_for(connection, pc)
        if edition:
            install(edition, folder)
        (path := folder / "credential").touch(mode=0o600)
        path.write_text(credential)
        credential_file = f"{folder.name}/{path.name}"
        return {
            "office": {"url": self.url, "folder": folder.name, "credential_file": credential_file}
        }

    def heads(self) -> dict[str, int]:
        """The last record that it has of each table and pool."""
        return {copy.owner: copy.head_seq for copy in self._copies()}

    async def catch_up(
        self, keepers: Mapping[str, TableSettings | PoolSettings], patience_s: float
    ) -> list[str]:
        """Waits until it has, and can find, all that these PCs may send. They must be at rest.

        Patience begins again whenever something comes. Returns any PCs that are still behind.
        """
        ready = {id: _ready_at(pc) for id, pc in keepers.items()}
        found, since_s = self._copies(), time.monotonic()
        while True:
            done = {c.owner: c.indexed_seq if c.kind == "table" else c.head_seq for c in found}
            behind = [id for id in ready if done.get(id, 0) < ready[id]]
            if not behind or time.monotonic() - since_s > patience_s:
                return behind
            await asyncio.sleep(_LOOK_S)
            if found != (found := self._copies()):
                since_s = time.monotonic()

    def _copies(self) -> list[Copy]:
        with self.database.reading() as connection:
            return find_copies(connection, ~copies.c.superseded)


def _ready_at(pc: TableSettings | PoolSettings) -> int:
    if isinstance(pc, PoolSettings):
        with LedgerReader(pc.ledger) as ledger:
            return ledger.head[0]
    with JournalReader(pc.journal_path) as journal:
        return ready_in(journal)


def _hire(connection: Connection) -> None:
    """Anybody who was dismissed or changed in an earlier run is as they were at first."""
    with staff.editing(connection, _BY) as members:
        for each in OFFICE_STAFF:
            if not each.is_among(members):
                members.pop(each.id, None)
                who = each.id, each.name, each.role
                changes.add(members, *who, pin=each.pin, badge=each.badge, quick=True)


def _set_the_floors(connection: Connection, values: keys.Values) -> keys.Values:
    """Only what every table has a value for, so that none inherits another's procedure."""
    floor, common = read_floor(connection), dict[str, str]()
    for subject, sections in ((LIMITS, ("limits.",)), (SETTINGS, ("timing.", "habits."))):
        ours = {key: text for key, text in values.items() if key.startswith(sections)}
        edits.set_values(connection, subject, dict.fromkeys(floor[subject], "") | ours, _BY)
        common |= ours
    return common


def _define_game(connection: Connection, game: str) -> str:
    path = SHIPPED / f"{game}.toml" if game in shipped_games() else Path(game)
    edits.set_game(connection, read_text(path, _MAX_GAME_BYTES), _BY, _APPROVED_BY)
    return load_game(game).name


def _laid_down(sections: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Each value that is a table's and the office's to set, as a manager would type it."""
    for name, value in sections.items():
        key = f"{within}{name}"
        if isinstance(value, Mapping):
            yield from _laid_down(value, f"{key}.")
        elif key in keys.KEYS and not key.startswith("gaming_day."):
            yield key, str(value).lower() if isinstance(value, bool) else str(value)
