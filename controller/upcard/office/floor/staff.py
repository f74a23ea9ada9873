"""The floor's staff. Each person is a subject, so changes to two people never collide."""

import contextlib
from collections.abc import Iterator

from sqlalchemy import Connection, delete, insert, select

from upcard.clock import wall_ms
from upcard.office.floor.versions import Subject, Version, latest, latest_of_each, matching, record
from upcard.office.pcs import Pc
from upcard.office.store.acts import record_act
from upcard.office.store.schema import authors, codes, sign_ins, versions
from upcard.staff.file import Member, Staff, check_staff
from upcard_config.errors import UserError


def members(connection: Connection) -> dict[str, Member]:
    """By id in lower case."""
    found = ((each.name, member_in(each)) for each in latest_of_each(connection, "staff"))
    return {id: member for id, member in found if member}


def member(connection: Connection, id: str) -> Member | None:
    return member_in(latest(connection, Subject("staff", id.lower())))


def member_in(version: Version | None) -> Member | None:
    return Member.model_validate_json(version.body) if version and version.body else None


def has_manager(staff: Staff) -> bool:
    return any(each.role == "manager" and each.means for each in staff.values())


@contextlib.contextmanager
def editing(connection: Connection, by: Member | str) -> Iterator[dict[str, Member]]:
    """Like a staff file's. Each person who differs at the end gets a version.

    `by` is who is signed in, or else words for whoever ran a command.
    """
    signed = by.signature if isinstance(by, Member) else by
    before = members(connection)
    after = dict(before)
    yield after
    check_staff(after)
    if not has_manager(after):
        raise UserError("That would leave no manager who can sign in. Add a manager first.")
    for id in before | after:
        old, new = before.get(id), after.get(id)
        if new != old:
            body = new.model_dump_json() if new else None
            made = record(connection, Subject("staff", id), body, signed)
            if isinstance(by, Member):
                connection.execute(insert(authors).values(version=made.number, staff=by.id.lower()))
        if old and access(new) != access(old):
            _end_access(connection, id, signed)


def author_of(connection: Connection, version: Version) -> str | None:
    """The id of whoever made this version of a person. None for a command on the office's PC."""
    id: str | None = connection.scalar(select(authors.c.staff).filter_by(version=version.number))
    if id:
        return id
    # Older stores kept no id, so find whose signature it bears.
    ever = filter(None, map(member_in, matching(connection, versions.c.kind == "staff")))
    return next((each.id.lower() for each in ever if each.signature == version.by), None)


def _end_access(connection: Connection, id: str, by: str) -> None:
    """An unused code is a way in too, and is worth a PC's records."""
    connection.execute(delete(sign_ins).filter_by(staff=id))
    unused = delete(codes).filter_by(staff=id).where(codes.c.expires_ms > wall_ms())
    for row in connection.execute(unused.returning(codes.c.kind, codes.c.id)).all():
        record_act(connection, "pc", by, f"The code for {Pc(*row)} ends with its giver's access.")


def access(member: Member | None) -> tuple[str | None, ...]:
    """All that decides what a person can do, and who can pass for them."""
    return (member.role, member.pin_hash, member.badge_hash) if member else ()
