"""The floor's staff. Each person is a subject, so changes to two people never collide."""

import contextlib
from collections.abc import Iterator

from sqlalchemy import Connection, delete

from upcard.clock import wall_ms
from upcard.office.floor.versions import Subject, Version, latest, latest_of_each, record
from upcard.office.pcs import Pc
from upcard.office.store.acts import record_act
from upcard.office.store.schema import codes, sign_ins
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
def editing(connection: Connection, by: str) -> Iterator[dict[str, Member]]:
    """Like a staff file's. Each person who differs at the end gets a version."""
    before = members(connection)
    after = dict(before)
    yield after
    check_staff(after)
    if not has_manager(after):
        raise UserError("That would leave no manager who can sign in. Add a manager first.")
    for id in before | after:
        old, new = before.get(id), after.get(id)
        if new != old:
            record(connection, Subject("staff", id), new.model_dump_json() if new else None, by)
        if old and access(new) != access(old):
            _end_access(connection, id, by)


def _end_access(connection: Connection, id: str, by: str) -> None:
    """An unused code is a way in too, and is worth a PC's records."""
    connection.execute(delete(sign_ins).filter_by(staff=id))
    unused = delete(codes).filter_by(staff=id).where(codes.c.expires_ms > wall_ms())
    for row in connection.execute(unused.returning(codes.c.kind, codes.c.id)).all():
        record_act(connection, "pc", by, f"The code for {Pc(*row)} ends with its giver's access.")


def access(member: Member | None) -> tuple[str | None, ...]:
    """All that decides what a person can do, and who can pass for them."""
    return (member.role, member.pin_hash, member.badge_hash) if member else ()
