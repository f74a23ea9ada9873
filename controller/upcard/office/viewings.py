"""The record of each time that surveillance was given hidden cards."""

from sqlalchemy import Connection, select

from upcard.office.store.acts import Act, record_act
from upcard.office.store.schema import acts

_KIND = "viewing"


def record_viewing(connection: Connection, by: str, what: str) -> None:
    """To be committed before anything is shown. `what` completes "the hidden cards of"."""
    record_act(connection, _KIND, by, f"Was given the hidden cards of {what}.")


def viewings(connection: Connection, before: int | None, limit: int) -> list[Act]:
    """Newest first. `before` is the number of the last on the page before."""
    found = select(acts).where(acts.c.kind == _KIND).order_by(acts.c.number.desc()).limit(limit)
    if before is not None:
        found = found.where(acts.c.number < before)
    return [Act(*row) for row in connection.execute(found)]
