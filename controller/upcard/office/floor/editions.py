"""What each PC is sent: the staff who work at a table and, for a table, its game and settings."""

import threading

from sqlalchemy import Connection

from upcard.contract import office as contract
from upcard.contract.office import Edition
from upcard.office.floor import keys
from upcard.office.floor.staff import member_in
from upcard.office.floor.state import GAMING_DAY, LIMITS, SETTINGS, in_force, read_floor
from upcard.office.floor.versions import Subject, Version, last_number, matching
from upcard.office.pcs import Pc
from upcard.office.store.schema import versions
from upcard.staff.file import Member, as_toml


def edition_for(connection: Connection, pc: Pc) -> Edition | None:
    return Editions().of(connection, pc)


class Editions:
    """Every PC asks every few seconds, so all are made once for each new version."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._number: int | None = None
        self._made: dict[Pc | None, Edition | None] = {}

    def of(self, connection: Connection, pc: Pc) -> Edition | None:
        """None while the office has nothing for it, so that it keeps its own staff."""
        number = last_number(connection)
        with self._turn:
            if number != self._number:
                self._made, self._number = _make(connection), number
            return self._made.get(pc, self._made[None])


def _make(connection: Connection) -> dict[Pc | None, Edition | None]:
    floor, current = read_floor(connection), in_force(connection)
    members, hirings = _table_staff(connection)
    staff, of_staff = as_toml(members) if hirings else "", tuple(map(_told, hirings))

    def edition(*subjects: Subject, game: str = "", settings: str = "") -> Edition | None:
        told = (*of_staff, *(_told(current[each]) for each in subjects if each in current))
        if not told:
            return None
        number = max(each.number for each in told)
        return Edition(number=number, versions=told, staff=staff, game=game, settings=settings)

    made: dict[Pc | None, Edition | None] = {None: edition()}
    for id, table in floor.tables.items():
        game = table[keys.GAME]
        made[Pc("table", id)] = edition(
            *(Subject("game", game), LIMITS, SETTINGS, GAMING_DAY, Subject("table", id)),
            game=floor.games[game],
            settings=keys.as_toml(floor.laid_over(table)),
        )
    return made


def _table_staff(connection: Connection) -> tuple[list[Member], list[Version]]:
    """With each one's last version, and each dismissal. No table learns who watches it."""
    working: dict[str, Member] = {}
    last: dict[str, Version] = {}
    for version in matching(connection, versions.c.kind == "staff"):
        member = member_in(version)
        if member and member.person:
            working[version.name], last[version.name] = member, version
        elif working.pop(version.name, None):
            last[version.name] = version
    return list(working.values()), list(last.values())


def _told(version: Version) -> contract.Version:
    return contract.Version.model_validate(version._asdict() | {"subject": str(version.subject)})
