"""One numbered sequence of every change. Each version holds the whole of one subject."""

from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select

from upcard.clock import wall_ms
from upcard.office.store.schema import versions

Kind = Literal["staff", "game", "limits", "settings", "gaming-day", "table"]


class Subject(NamedTuple):
    """`name` is a person's, game's or table's id. What is the whole floor's has none."""

    kind: Kind
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".strip()


class Version(NamedTuple):
    """With no `body`, the subject is removed. People are given as their name and id."""

    number: int
    at_ms: int
    kind: Kind
    name: str
    body: str | None
    by: str
    approved_by: str | None

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.name)


def last_number(connection: Connection) -> int:
    return connection.scalar(select(func.max(versions.c.number))) or 0


def latest(connection: Connection, subject: Subject, *, before: int = 0) -> Version | None:
    found = select(versions).filter_by(**subject._asdict()).order_by(versions.c.number.desc())
    if before:
        found = found.where(versions.c.number < before)
    row = connection.execute(found.limit(1)).first()
    return Version(*row) if row else None


def latest_of_each(connection: Connection, *kinds: Kind, upto: int | None = None) -> list[Version]:
    """Now, or just after version `upto`. Those that are removed are among them."""
    last = select(func.max(versions.c.number)).where(versions.c.kind.in_(kinds))
    if upto is not None:
        last = last.where(versions.c.number <= upto)
    return matching(connection, versions.c.number.in_(last.group_by(*Subject._fields)))


def newest(
    connection: Connection, kind: str, name: str, before: int | None, most: int
) -> list[Version]:
    """An empty kind or name is any."""
    found = select(versions).order_by(versions.c.number.desc()).limit(most)
    if kind:
        found = found.filter_by(kind=kind)
    if name:
        found = found.where(func.lower(versions.c.name) == name.lower())
    if before:
        found = found.where(versions.c.number < before)
    return [Version(*row) for row in connection.execute(found)]


def matching(connection: Connection, *conditions: ColumnElement[bool]) -> list[Version]:
    found = select(versions).where(*conditions).order_by(versions.c.number)
    return [Version(*row) for row in connection.execute(found)]


def record(
    connection: Connection,
    subject: Subject,
    body: str | None,
    by: str,
    approved_by: str | None = None,
) -> Version:
    """Writers take turns, so the numbers have no gaps, and none is seen before a lower one."""
    version = Version(last_number(connection) + 1, wall_ms(), *subject, body, by, approved_by)
    connection.execute(insert(versions), version._asdict())
    return version
