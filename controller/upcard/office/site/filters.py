"""Reads a form that asks for something, and keeps what was typed beside what was wrong with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from aiohttp import web
from sqlalchemy import Connection

from upcard.audit.recall import asking
from upcard.clock import wall_ms
from upcard.game.wording import sentence_case
from upcard.office.copies.index import Wanted, find
from upcard.office.copies.store import Copy, find_copies
from upcard.office.floor.state import in_order
from upcard.office.site.context import read
from upcard.office.site.pages import floor_calendar
from upcard_config.problems import clip

T = TypeVar("T")


@dataclass
class Filters:
    typed: Mapping[str, str]
    problems: dict[str, str] = field(default_factory=dict)

    def read(self, name: str, parse: Callable[[str], T]) -> T | None:
        """None for a field that is empty or wrong."""
        text = self.typed.get(name, "").strip()
        try:
            return parse(text) if text else None
        except ValueError as error:
            self.problems[name] = sentence_case(str(error)).rstrip(".") + "."
            return None

    def table(self, known: Sequence[str]) -> str | None:
        def one_of(text: str) -> str:
            if text.lower() not in known:
                raise ValueError(f'no records of a table "{clip(text)}" have reached the office')
            return text.lower()

        return self.read("table", one_of)

    def days(self, most: int, command: str) -> tuple[date, date] | None:
        """The first and the last. `command` is the one that takes more than the `most`."""
        day, to = self.read("day", asking.day), self.read("to", asking.day)
        if day is None:
            self.problems.setdefault("day", "Choose the date on which the gaming day begins.")
        elif to and to < day:
            self.problems["to"] = "This is before the first day. Change it, or clear it."
        elif to and (to - day).days >= most:
            self.problems["to"] = f"A page takes {most} days at most. `{command}` takes more."
        return (day, to or day) if day else None

    def field(self, name: str) -> dict[str, str]:
        """The arguments that draw it again."""
        value, problem = self.typed.get(name, ""), self.problems.get(name, "")
        return {"name": name, "value": value, "problem": problem}


async def latest_day(request: web.Request) -> date:
    last = await read(request, lambda connection: find(connection, Wanted(), limit=1))
    at_ms = min([wall_ms(), *(each.cursor.locked_ms for each in last)])
    return floor_calendar(request).day_of(at_ms)


def known_tables(connection: Connection) -> list[str]:
    return tables_among(find_copies(connection))


def tables_among(copies: Iterable[Copy]) -> list[str]:
    return sorted({copy.owner for copy in copies if copy.kind == "table"}, key=in_order)
