"""The floor's tables, for a program that defines them or sets up their PCs."""

from typing import NamedTuple

from sqlalchemy import Connection

from upcard.office.floor.edits import edits_of, save
from upcard.office.floor.keys import GAME, POOL, TABLE_KEYS, Values
from upcard.office.floor.state import read_floor
from upcard.office.floor.versions import Subject

_KEYS = {"name": "table.name", "game": GAME, "pool": POOL}
_KEYS |= {key: key for key in ("rig", "seats", "progressive_only")}


class Table(NamedTuple):
    """`game` is one of the floor's, or a shipped one. `own` are values over the floor's, such as
    `{"limits.ante.minimum": "25"}`.
    """

    id: str
    name: str = ""
    game: str = "four-card-poker"
    rig: str = "standard"
    seats: int = 7
    pool: str | None = None
    progressive_only: bool = False
    own: Values = {}


def define_table(
    connection: Connection, table: Table, by: str, approved_by: str | None = None
) -> None:
    """In place of any with its id. Raises `UserError`."""
    floor, subject = read_floor(connection), Subject("table", table.id)
    given = {field: str(getattr(table, field) or "") for field in _KEYS}
    given["progressive_only"] = given["progressive_only"].lower()
    values = dict.fromkeys(floor[subject], "") | {_KEYS[it]: text for it, text in given.items()}
    save(connection, edits_of(floor, subject, {**values, **table.own}), by, approved_by)


def tables(connection: Connection) -> dict[str, Table]:
    return {id: _table(id, values) for id, values in read_floor(connection).tables.items()}


def _table(id: str, values: Values) -> Table:
    given = {field: values.get(key, TABLE_KEYS[key].default) for field, key in _KEYS.items()}
    return Table(
        id,
        given["name"],
        given["game"],
        given["rig"],
        int(given["seats"]),
        given["pool"] or None,
        given["progressive_only"] == "true",
        {key: value for key, value in values.items() if key not in _KEYS.values()},
    )
