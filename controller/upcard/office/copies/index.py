"""Finds closed rounds without reading their records.

Each round has marks, such as its table and each of its seats. A search walks back through the
rounds that have its rarest mark, and looks up the others, until its page is full. So it takes
longer in a larger office only if each of its marks is common, and few rounds have them all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, exists, select, tuple_

from upcard.audit.recall.listing import ANY, known_as, remarks
from upcard.audit.sources.days import Period
from upcard.audit.sources.summaries import Summary
from upcard.contract.base import Model
from upcard.office.store.schema import copies, marks, rounds
from upcard_config.problems import fold

PAGE = 50

_EVERY = "round"
_SAMPLE = 200
# An award is marked with each of these that it reaches: a cent, and powers of ten from 10.00.
_AWARD_STEPS = (1, *(10**power for power in range(3, 12)))


class Listed(Model):
    """What a list says of a round."""

    dealer: str
    seats: tuple[int, ...]
    standing: str
    deviations: tuple[str, ...]
    remarks: tuple[str, ...]


class Cursor(NamedTuple):
    """A round's place in the index. Its `copy` and `number` name it."""

    locked_ms: int
    copy: int
    number: int


class Found(NamedTuple):
    """`lost` is a round that its table has lost since, and that no report counts."""

    cursor: Cursor
    table: str
    award: int
    lost: bool
    listed: Listed


@dataclass(frozen=True, slots=True)
class Wanted:
    """A round must meet every condition that is given. `deviation` is a code, or "any"."""

    period: Period = Period()  # noqa: RUF009 (it is frozen)
    table: str | None = None
    number: int | None = None
    seat: int | None = None
    dealer: str | None = None
    deviation: str | None = None
    min_award: int | None = None
    void: bool = False

    def marks(self) -> Iterator[str]:
        """A number is first, since few rounds share one."""
        if self.number is not None:
            yield f"number {self.number}"
        if self.void:
            yield "void"
        if self.deviation:
            yield f"deviation {self.deviation}"
        yield from [*_award_marks(self.min_award or 0)][-1:]
        if self.dealer:
            yield _dealer_mark(self.dealer)
        if self.table:
            yield f"table {self.table}"
        if self.seat:
            yield f"seat {self.seat}"


def marks_of(summary: Summary) -> set[str]:
    found = {_EVERY, f"number {summary.number}", f"table {summary.table}"}
    if locked := summary.locked:
        found.update(map(_dealer_mark, known_as(locked.dealer)))
        found.update(f"seat {seat}" for seat in locked.bets)
    if summary.codes:
        found.update(f"deviation {code}" for code in (ANY, *summary.codes))
    if summary.void:
        found.add("void")
    return found.union(_award_marks(summary.largest_award or 0))


def listed(summary: Summary) -> Listed:
    locked = summary.locked
    return Listed(
        dealer=locked.dealer.name if locked else "",
        seats=tuple(sorted(locked.bets)) if locked else (),
        standing=summary.standing,
        deviations=tuple(dict.fromkeys(summary.codes)),
        remarks=tuple(remarks(summary)),
    )


def find(
    connection: Connection, wanted: Wanted, before: Cursor | None = None, limit: int = PAGE
) -> list[Found]:
    """Newest first, by the table's clock at the lock. `before` is the last of the page before."""
    place = marks.c.locked_ms, marks.c.copy, marks.c.number
    within = select(*place).where(
        marks.c.locked_ms >= wanted.period.start_ms, marks.c.locked_ms < wanted.period.end_ms
    )
    if before:
        within = within.where(tuple_(*place) < tuple(before))
    rarest, *others = _rarest_first(connection, wanted, within)
    walked = within.where(marks.c.mark == rarest)
    for mark in others:
        other = marks.alias()
        same = (other.c[column.name] == column for column in place)
        walked = walked.where(exists().where(other.c.mark == mark, *same))
    if wanted.min_award:
        same = (rounds.c[column.name] == column for column in place[1:])
        walked = walked.where(exists().where(rounds.c.award >= wanted.min_award, *same))
    page = walked.order_by(*(column.desc() for column in place)).limit(limit).subquery()
    successor = copies.alias()
    lost = exists().where(
        successor.c.log == copies.c.log,
        successor.c.copy > copies.c.copy,
        successor.c.first_seq <= rounds.c.closed_seq,
    )
    query = (
        select(page, copies.c.owner, rounds.c.award, lost, rounds.c.listed)
        .join(rounds, (rounds.c.copy == page.c.copy) & (rounds.c.number == page.c.number))
        .join(copies, copies.c.copy == page.c.copy)
        .order_by(*(column.desc() for column in page.c))
    )
    return [
        Found(Cursor(*cursor), table, award, bool(is_lost), Listed.model_validate_json(text))
        for *cursor, table, award, is_lost, text in connection.execute(query)
    ]


def _rarest_first(connection: Connection, wanted: Wanted, within: Select[Any]) -> list[str]:
    """The rarer a mark is, the further back its latest few hundred rounds reach."""
    named = [*wanted.marks()] or [_EVERY]
    if len(named) == 1 or wanted.number is not None:
        return named
    latest = within.with_only_columns(marks.c.locked_ms).order_by(marks.c.locked_ms.desc())
    ends = (latest.where(marks.c.mark == mark).offset(_SAMPLE).limit(1) for mark in named)
    reached = connection.execute(select(*(end.scalar_subquery() for end in ends))).one()
    order = sorted(zip(reached, named, strict=True), key=lambda it: (it[0] is not None, it[0] or 0))
    return [mark for _, mark in order]


def _dealer_mark(who: str) -> str:
    # PostgreSQL's text cannot hold a NUL, and no name does.
    return f"dealer {fold(who)}".replace("\0", "\n")


def _award_marks(cents: int) -> Iterator[str]:
    return (f"award {step}" for step in _AWARD_STEPS if step <= cents)
