"""A change that waits for a second person. It is never edited, so what is approved was shown."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, insert, select, update

from upcard.clock import wall_ms
from upcard.contract.base import Model
from upcard.office.floor import staff
from upcard.office.floor.edits import Edit, save, tried
from upcard.office.floor.review import Edges, Review, review_of
from upcard.office.floor.versions import Version, latest, matching
from upcard.office.store.acts import record_act
from upcard.office.store.schema import requests, versions
from upcard.staff.file import Member
from upcard_config.errors import UserError

# A manager can make a person, or give one a new PIN, and then pass for them. After this long,
# that has been in a day's report.
SEASONING_MS = 24 * 3_600_000

Outcome = Literal["approved", "turned down", "withdrawn"]


class Asked(Model):
    edits: tuple[Edit, ...]
    review: Review
    edges: tuple[Edges, ...]

    @property
    def about(self) -> str:
        return "; ".join(each.of for each in self.review.changes)


class Request(NamedTuple):
    """`staff` is the id of the person who is named in `by`."""

    number: int
    at_ms: int
    staff: str
    by: str
    asked: Asked
    outcome: Outcome | None
    closed_ms: int | None
    closed_by: str | None
    reason: str | None


def ask(connection: Connection, asked: Asked, by: Member) -> int:
    """Asking again, as one does while the edges are slow to come, gives the same request."""
    for each in waiting(connection):
        if (each.staff, each.asked) == (by.id.lower(), asked):
            return each.number
    new = {"at_ms": wall_ms(), "staff": by.id.lower(), "by": by.signature}
    added = insert(requests).values(asked=asked.model_dump_json(), **new)
    number: int = connection.execute(added.returning(requests.c.number)).scalar_one()
    words = f"Request {number} asks for a second person: {asked.about}."
    record_act(connection, "request", by.signature, words)
    return number


def find(connection: Connection, number: int) -> Request | None:
    row = connection.execute(select(requests).filter_by(number=number)).first()
    return _request(row) if row else None


def waiting(connection: Connection) -> list[Request]:
    found = select(requests).filter_by(outcome=None).order_by(requests.c.number)
    return list(map(_request, connection.execute(found)))


def closed(connection: Connection, most: int) -> list[Request]:
    found = select(requests).where(requests.c.outcome.is_not(None))
    return list(
        map(_request, connection.execute(found.order_by(requests.c.number.desc()).limit(most)))
    )


def state_of(connection: Connection, request: Request) -> str:
    """Its outcome, "waiting" or "lapsed". A lapse is not stored, since its cause can be undone."""
    return request.outcome or ("lapsed" if why_lapsed(connection, request) else "waiting")


def why_lapsed(connection: Connection, request: Request) -> str:
    """Empty while it would still do exactly what it shows."""
    asker = staff.member(connection, request.staff)
    if asker is None or asker.role != "manager":
        return f"{request.by} is no longer a manager."
    try:
        review = review_of(*tried(connection, request.asked.edits))
    except UserError as error:
        return str(error)
    same = review == request.asked.review
    return "" if same else "Its games or tables have changed since it was asked for."


def why_not_second(connection: Connection, request: Request, second: Member) -> str:
    """Empty if this person may approve it."""
    if second.id.lower() == request.staff:
        return "You asked for this, so another manager or a supervisor must approve it."
    for id, who in ((second.id.lower(), second.signature), (request.staff, request.by)):
        if given := _given_access(connection, id):
            hours = -((wall_ms() - given.at_ms - SEASONING_MS) // 3_600_000)
            return (
                f"{given.by} gave {who} a role, PIN or badge in version {given.number}, and so "
                f"could pass for them. For {hours} h more they cannot be one of the two people. "
                "Use somebody else, or add somebody with `upcard staff` on the office's PC."
            )
    return ""


def _given_access(connection: Connection, id: str) -> Version | None:
    """The last time, lately, that another person gave them a way in at these pages."""
    lately = versions.c.at_ms > wall_ms() - SEASONING_MS
    own = versions.c.kind == "staff", versions.c.name == id
    for version in reversed(matching(connection, *own, lately)):
        old = staff.member_in(latest(connection, version.subject, before=version.number))
        gained = set(staff.access(staff.member_in(version))) - {None, *staff.access(old)}
        if gained and staff.author_of(connection, version) not in (None, id):
            return version
    return None


def close(connection: Connection, number: int, by: Member, approves: bool, reason: str) -> None:
    """Raises `UserError`."""
    request = find(connection, number)
    if request is None or request.outcome:
        raise UserError(f"Request {number} is not waiting, so nothing was done.")
    declined: Outcome = "withdrawn" if by.id.lower() == request.staff else "turned down"
    outcome = "approved" if approves else declined
    words = f"Request {number}, of {request.by}, is {outcome}: {request.asked.about}."
    if approves:
        if why := why_lapsed(connection, request) or why_not_second(connection, request, by):
            raise UserError(why)
        save(connection, request.asked.edits, request.by, by.signature)
        moved = (bet for each in request.asked.edges for bet in each.bets if bet.old != bet.new)
        words += "".join(f" House edge of {bet}: from {old} to {new}." for bet, old, new in moved)
    ended = {"outcome": outcome, "closed_ms": wall_ms(), "closed_by": by.signature}
    connection.execute(update(requests).filter_by(number=number).values(reason=reason, **ended))
    record_act(connection, "request", by.signature, words + (reason and f" Reason: {reason}"))


def _request(row: Row[Any]) -> Request:
    return Request._make(row)._replace(asked=Asked.model_validate_json(row.asked))
