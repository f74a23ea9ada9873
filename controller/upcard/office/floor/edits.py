"""The one way in which games, limits, settings and tables change: value by value, from old to new.

So two managers who change different values both succeed, and one who would overwrite the other
is stopped.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from upcard.fields import GamingDay
from upcard.office import pcs
from upcard.office.floor import keys
from upcard.office.floor.checks import Fault, Unsound, check, some_of
from upcard.office.floor.keys import GAME, PLAYER_EDGE, POOL, TEXT, Values
from upcard.office.floor.state import GAMING_DAY, Floor, game_in, read_floor
from upcard.office.floor.versions import Subject, Version, latest, record
from upcard_config.errors import UserError


class Edit(NamedTuple):
    subject: Subject
    key: str
    old: str
    new: str


class Overtaken(UserError):
    """Somebody else has changed a value since it was seen."""


class NeedsSecondPerson(UserError):
    pass


def edits_of(floor: Floor, subject: Subject, typed: Values) -> list[Edit]:
    """A key that is not in `typed` stays as it is."""
    now = floor[subject]
    wanted = {key: text if key == TEXT else keys.tidy(key, text) for key, text in typed.items()}
    found = (Edit(subject, key, now.get(key, ""), new) for key, new in wanted.items())
    return [each for each in found if each.old != each.new]


def applied(floor: Floor, edits: Iterable[Edit]) -> Floor:
    subjects = dict(floor.subjects)
    for subject, key, _, new in edits:
        values = {**subjects.get(subject, {}), key: new}
        subjects[subject] = {key: value for key, value in values.items() if value}
    return Floor(subjects)


def tried(connection: Connection, edits: Sequence[Edit]) -> tuple[Floor, Floor]:
    """The floor as it is, and as it would be. Raises `Overtaken` or `Unsound`."""
    old = read_floor(connection)
    if overtaken := "\n".join(_overtaken(connection, old, edits)):
        raise Overtaken(overtaken)
    check(old, after := applied(old, edits))
    gone = {pcs.Pc("table", id) for id in old.tables if id not in after.tables}
    if joined := [each.pc.id for each in pcs.known(connection) if each.pc in gone]:
        message = "a PC has joined for it, so it stays on record. Revoke that PC instead."
        raise Unsound(Fault("id", message, tuple(joined)))
    return old, after


def _overtaken(connection: Connection, floor: Floor, edits: Sequence[Edit]) -> Iterator[str]:
    found: dict[tuple[str, str], list[str]] = {}
    for subject, key, was, new in edits:
        if (now := floor[subject].get(key, "")) not in (was, new):
            version = latest(connection, subject)
            what = "" if key == TEXT else f" {keys.title(key)} is now {now or 'not set'}."
            found.setdefault((version.by if version else "An upgrade", what), []).append(
                str(subject)
            )
    for (who, what), subjects in found.items():
        yield f"{who} has changed {some_of(subjects)} meanwhile.{what}"


def pays_by(floor: Floor, id: str) -> tuple[str, str, bool] | None:
    """All that decides what a table pays: its rules, its pool, and whether they may lose money."""
    if table := floor.tables.get(id):
        return floor.games[table[GAME]], table.get(POOL, ""), table.get(PLAYER_EDGE) == "true"
    return None


def needs_second_person(connection: Connection, old: Floor, new: Floor) -> bool:
    """A new table needs none, unless its PC is playing other rules already."""
    if old.games != new.games:
        return True
    said = {each.pc: each.said.digests for each in pcs.known(connection) if each.said}
    for id, table in new.tables.items():
        if id in old.tables:
            differs = pays_by(old, id) != pays_by(new, id)
        else:
            digest = new.game(table[GAME]).digest()
            playing = said.get(pcs.Pc("table", id), {}).get("rules", digest)
            differs = playing != digest or table.get(PLAYER_EDGE) == "true"
        if differs:
            return True
    return False


def save(
    connection: Connection, edits: Sequence[Edit], by: str, approved_by: str | None = None
) -> list[Version]:
    """One version for each subject that changes."""
    old, new = tried(connection, edits)
    if approved_by is None and needs_second_person(connection, old, new):
        raise NeedsSecondPerson("That changes what a table pays, so it needs a second person.")
    changed = [it for it in dict.fromkeys(edit.subject for edit in edits) if old[it] != new[it]]
    played = (Subject("game", table[GAME]) for table in new.tables.values())
    for subject in dict.fromkeys((*played, *changed)):
        # A shipped game is kept as it is today, so that no upgrade changes what a table pays.
        if old[subject] and subject not in old.subjects:
            record(connection, subject, _body(old[subject]), by)
    return [record(connection, each, _body(new[each]), by, approved_by) for each in changed]


def set_values(connection: Connection, subject: Subject, values: Values, by: str) -> None:
    """As in `set_values(connection, LIMITS, {"limits.ante.minimum": "10"}, by)`."""
    save(connection, edits_of(read_floor(connection), subject, values), by)


def set_game(connection: Connection, text: str, by: str, approved_by: str) -> None:
    subject = Subject("game", game_in(text).name)
    save(connection, edits_of(read_floor(connection), subject, {TEXT: text}), by, approved_by)


def follow_gaming_day(connection: Connection, day: GamingDay) -> None:
    """The floor has one, and it is office.toml's, by which the office divides its reports."""
    told = day.model_dump(mode="json", exclude_defaults=True)
    values = {f"gaming_day.{key}": value for key, value in told.items()}
    if values != read_floor(connection)[GAMING_DAY]:
        record(connection, GAMING_DAY, _body(values), "an edit of the office's settings file")


def _body(values: Values) -> str | None:
    return json.dumps(values, sort_keys=True) if values else None
