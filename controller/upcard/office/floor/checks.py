"""Refuses at the office what a table would refuse, as far as can be known without its devices."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from upcard.fields import as_table_id
from upcard.game.wording import listed
from upcard.office.floor.keys import GAME, POOL, TABLE_KEYS, Values, as_toml, title
from upcard.office.floor.state import Floor, shipped_texts
from upcard.table.settings.file import check_edition
from upcard_config.errors import UserError
from upcard_config.problems import Problem, SettingsError, dotted, suggest

_MAX_NAMED = 5


class Fault(NamedTuple):
    """With no `tables`, it is in the floor's own limits or settings."""

    key: str
    message: str
    tables: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = f" at {some_of(self.tables)}" if self.tables else ""
        return f"{title(self.key)}{where}: {self.message}"


class Unsound(UserError):
    def __init__(self, *faults: Fault) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def some_of(ids: tuple[str, ...] | list[str]) -> str:
    rest = len(ids) - _MAX_NAMED
    return listed([*ids[:_MAX_NAMED], f"{rest} more"] if rest > 1 else ids)


def check(old: Floor, new: Floor) -> None:
    """The floor's values must be sound by themselves too, for the tables that are yet to come."""
    bare = Floor({it: values for it, values in new.subjects.items() if it.kind != "game"})
    general = {fault: None for name in shipped_texts() for fault in _faults(bare, {GAME: name})}
    if general:
        raise Unsound(*(Fault(*each) for each in general))
    found: dict[tuple[str, str], list[str]] = {}
    for id, table in new.tables.items():
        if id not in old.tables or _given(new, table) != _given(old, old.tables[id]):
            for fault in (*_own_faults(id, table), *_faults(new, table)):
                found.setdefault(fault, []).append(id)
    if found:
        raise Unsound(*(Fault(*fault, tuple(ids)) for fault, ids in found.items()))


def _given(floor: Floor, table: Values) -> tuple[str, Values] | None:
    game = floor.games.get(table.get(GAME, ""))
    return (game, floor.laid_over(table)) if game else None


def _own_faults(id: str, table: Values) -> Iterator[tuple[str, str]]:
    try:
        if as_table_id(id) != id:
            yield "id", "it has capitals. Write it in lower case."
    except ValueError as error:
        yield "id", str(error)
    for name, key in TABLE_KEYS.items():
        if key.options and table.get(name, key.default) not in key.options:
            yield name, f"it is not one of the choices. {suggest(table[name], key.options)}"
    is_retrofit = table.get("rig") == "retrofit"
    if table.get("progressive_only") == "true" and not (is_retrofit and POOL in table):
        yield "progressive_only", "it is for a retrofit that has a pool. Give it both."


def _faults(floor: Floor, table: Values) -> Iterator[tuple[str, str]]:
    if (given := _given(floor, table)) is None:
        yield GAME, f"the floor has no such game. {suggest(table.get(GAME, ''), floor.games)}"
        return
    yield from _refused(as_toml(given[1]), given[0])


# The first page tries each waiting request again, every few seconds.
@lru_cache(maxsize=1024)
def _refused(settings: str, game: str) -> tuple[tuple[str, str], ...]:
    try:
        check_edition(settings, game)
    except SettingsError as error:
        return tuple(map(_at_the_office, error.problems))
    return ()


def _at_the_office(problem: Problem) -> tuple[str, str]:
    key = dotted(tuple(part for part in problem.key if isinstance(part, str)))
    return key, problem.message.replace("Remove [progressive].", "Give it no pool.")
