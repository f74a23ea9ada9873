"""The floor's games, limits, settings and tables at one moment, and what they mean for a table."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

from sqlalchemy import Connection

from upcard.game.library import SHIPPED, shipped_games
from upcard.game.rules import Game
from upcard.office.floor.keys import GAME, POOL, TEXT, Values
from upcard.office.floor.versions import Subject, Version, latest_of_each
from upcard.office.pcs import Pc
from upcard_config.reader import read_settings

LIMITS, SETTINGS, GAMING_DAY = Subject("limits"), Subject("settings"), Subject("gaming-day")


class Floor:
    """A shipped game can be played as it is. Its first table makes it a version."""

    def __init__(self, subjects: Mapping[Subject, Values]) -> None:
        self.subjects = {subject: values for subject, values in subjects.items() if values}
        ids = (subject.name for subject in self.subjects if subject.kind == "table")
        self.tables = {id: self.subjects[Subject("table", id)] for id in sorted(ids, key=in_order)}
        own = {it.name: values[TEXT] for it, values in self.subjects.items() if it.kind == "game"}
        self.games = dict(sorted((shipped_texts() | own).items()))

    def __getitem__(self, subject: Subject) -> Values:
        if subject.kind == "game" and subject.name in self.games:
            return {TEXT: self.games[subject.name]}
        return self.subjects.get(subject, {})

    def game(self, name: str) -> Game:
        return game_in(self.games[name])

    def playing(self, game: str) -> list[str]:
        return [id for id, table in self.tables.items() if table.get(GAME) == game]

    def pcs(self, others: Iterable[Pc]) -> list[Pc]:
        """Those that it needs and these, tables first. So a pool's mistyped id is soon seen."""
        pools = (Pc("pool", table[POOL]) for table in self.tables.values() if POOL in table)
        every = {*others, *pools, *(Pc("table", id) for id in self.tables)}
        return sorted(every, key=lambda pc: (pc.kind != "table", pc.kind, in_order(pc.id)))

    def laid_over(self, table: Values) -> dict[str, str]:
        """A table's own values over the floor's, without those that cannot apply to it."""
        bets = self.game(table[GAME]).bets
        both = {**self[GAMING_DAY], **self[SETTINGS], **self[LIMITS], **table}

        def applies(section: str, name: str = "", *_: str) -> bool:
            return name in bets if section == "limits" else section != "progressive" or POOL in both

        return {key: value for key, value in both.items() if applies(*key.split("."))}


def in_force(connection: Connection, upto: int | None = None) -> dict[Subject, Version]:
    found = latest_of_each(
        connection, "game", "limits", "settings", "gaming-day", "table", upto=upto
    )
    return {each.subject: each for each in found}


def read_floor(connection: Connection, upto: int | None = None) -> Floor:
    """Now, or as it was just after version `upto`."""
    return Floor({it: values_in(each) for it, each in in_force(connection, upto).items()})


def values_in(version: Version | None) -> Values:
    return json.loads(version.body) if version and version.body else {}


@lru_cache(maxsize=64)
def game_in(text: str) -> Game:
    """Raises `SettingsError`."""
    return read_settings(Path("game"), Game, text=text)


@cache
def shipped_texts() -> dict[str, str]:
    return {name: (SHIPPED / f"{name}.toml").read_text("utf-8") for name in shipped_games()}


def in_order(id: str) -> str:
    """Table 2 comes before table 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(32), id.lower())
