"""Admits surveillance at the command line, and slows whoever guesses a PIN there."""

from sqlalchemy import Connection, delete, insert, select

from upcard.clock import wall_ms
from upcard.contract.commands import Credential
from upcard.office.floor import staff
from upcard.office.store.acts import record_act
from upcard.office.store.schema import wrong_pins
from upcard.office.viewings import record_viewing
from upcard.staff.roster import NotRecognised, Recogniser

_WHERE = "on the command line"
# Quiet has forgiven every wrong PIN by then.
_DAY_MS = 86_400_000


def admit_viewer(connection: Connection, id: str, pin: str, what: str) -> str | None:
    """Records the viewing, or says why not. The caller commits either way."""
    id, everybody, now_ms = id.strip().lower(), staff.members(connection), wall_ms()
    if id not in everybody:
        id = ""  # It may be a PIN in the wrong place, so it is not kept.
    credential = Credential(staff=id, pin=pin[:64])
    try:
        member = _recogniser(connection, now_ms).identify(everybody, credential, now_ms, _WHERE)
    except NotRecognised as refused:
        if refused.code == "too-many-attempts":
            return refused.message
        connection.execute(insert(wrong_pins), {"staff": id, "at_ms": now_ms})
        whose = f"id {everybody[id].id}" if id else "an unknown id"
        words = f"Asked for hidden cards with a wrong PIN for {whose}."
        record_act(connection, "wrong-pin", f"Somebody {_WHERE}", words)
        return f"{refused.message} Check both, or leave --as out."
    connection.execute(delete(wrong_pins).filter_by(staff=id))
    if member.role != "surveillance":
        return (
            f"hidden cards are for surveillance alone, and the role of {member.id} is "
            f"{member.role}. Leave --as out."
        )
    record_viewing(connection, member.signature, f"{what}, {_WHERE}")
    return None


def _recogniser(connection: Connection, now_ms: int) -> Recogniser:
    """As it would be if it had seen every try. A clock that was set back must shut nobody out."""
    at_ms, recogniser = wrong_pins.c.at_ms, Recogniser()
    connection.execute(delete(wrong_pins).where(at_ms < now_ms - _DAY_MS))
    for row in connection.execute(select(wrong_pins).where(at_ms <= now_ms).order_by(at_ms)):
        recogniser.count_wrong_pin(row.staff, row.at_ms, _WHERE)
    return recogniser
