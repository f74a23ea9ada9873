"""Who is signed in. `staff.editing` ends a sign-in along with the role or secret behind it."""

import secrets

from sqlalchemy import Connection, delete, insert, select

from upcard.clock import wall_ms
from upcard.display.door import SHIFT_MS
from upcard.office.floor import staff
from upcard.office.store.schema import sign_ins
from upcard.staff import hashing
from upcard.staff.file import Member


def begin(connection: Connection, member: Member) -> str | None:
    """Its secret, or None if the person was changed while their PIN was being checked."""
    if staff.access(staff.member(connection, member.id)) != staff.access(member):
        return None
    secret, now_ms = secrets.token_urlsafe(32), wall_ms()
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_ms <= now_ms))
    new = {"staff": member.id.lower(), "expires_ms": now_ms + SHIFT_MS}
    connection.execute(insert(sign_ins).values(secret_hash=hashing.of_random(secret), **new))
    return secret


def holder(connection: Connection, secret: str) -> Member | None:
    found = select(sign_ins.c.staff).filter_by(secret_hash=hashing.of_random(secret))
    id = connection.scalar(found.where(sign_ins.c.expires_ms > wall_ms()))
    return staff.member(connection, id) if id else None


def end(connection: Connection, secret: str) -> None:
    connection.execute(delete(sign_ins).filter_by(secret_hash=hashing.of_random(secret)))
