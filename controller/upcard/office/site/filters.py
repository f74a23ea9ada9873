"""Reads a form that asks for something, and keeps what was typed beside what was wrong with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import Connection

from upcard.game.wording import sentence_case
from upcard.office.copies.store import find_copies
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

    def field(self, name: str) -> dict[str, str]:
        """The arguments that draw it again."""
        value, problem = self.typed.get(name, ""), self.problems.get(name, "")
        return {"name": name, "value": value, "problem": problem}


def known_tables(connection: Connection) -> list[str]:
    owners = {copy.owner for copy in find_copies(connection) if copy.kind == "table"}
    # So table-2 comes before table-10.
    return sorted(owners, key=lambda id: (id.rstrip("0123456789"), len(id), id))
