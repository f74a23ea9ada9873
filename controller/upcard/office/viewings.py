"""The record of each time that hidden cards left the office."""

from sqlalchemy import Connection, select

from upcard.office.store.acts import Act, record_act
from upcard.office.store.schema import acts

VIEWING = "viewing"


def record_viewing(connection: Connection, by: str, what: str) -> None:
    """To be committed before anything is shown. `what` completes "the hidden cards of"."""
    record_act(connection, VIEWING, by, f"Was given the hidden cards of {what}.")


def viewings(connection: Connection, before: int | None, limit: int) -> list[Act]:
    """Newest first. `before` is the number of the last on the page before."""
    found = select(acts).where(acts.c.kind == VIEWING).order_by(acts.c.number.desc()).limit(limit)
    if before is not None:
        found = found.where(acts.c.number < before)
    return [Act(*row) for row in connection.execute(found)]
