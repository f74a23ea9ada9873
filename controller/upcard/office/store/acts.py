"""What was done at the office that is no version: a viewing, a code given, a PC revoked."""

from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from upcard.clock import wall_ms
from upcard.office.store.schema import acts


class Act(NamedTuple):
    """`by` is a person's name and id. `words` are a sentence, and name no card or secret."""

    number: int
    at_ms: int
    kind: str
    by: str
    words: str


def record_act(connection: Connection, kind: str, by: str, words: str) -> None:
    connection.execute(insert(acts), {"at_ms": wall_ms(), "kind": kind, "by": by, "words": words})


def acts_between(connection: Connection, start_ms: int, end_ms: int) -> list[Act]:
    within = select(acts).where(acts.c.at_ms >= start_ms, acts.c.at_ms < end_ms)
    return [Act(*row) for row in connection.execute(within.order_by(acts.c.number))]
