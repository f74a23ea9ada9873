"""Admits surveillance at the command line. Each try is a new process, so the acts keep count."""

from sqlalchemy import Connection

from upcard.clock import wall_ms
from upcard.contract.commands import Credential
from upcard.office.floor import staff
from upcard.office.store.acts import acts_between, record_act
from upcard.office.viewings import VIEWING, record_viewing
from upcard.staff.roster import NotRecognised, Recogniser

_WHERE = "on the command line"
# Quiet has forgiven every wrong PIN by then.
_DAY_MS = 86_400_000


def admit_viewer(connection: Connection, id: str, pin: str, what: str) -> str | None:
    """Records the viewing, or says why not. The caller commits either way."""
    id, everybody, now_ms = id.strip().lower()[:64], staff.members(connection), wall_ms()
    named = everybody.get(id)
    # What is nobody's id may be a PIN in the wrong place.
    whose = f"id {named.id}" if named else "an unknown id"
    wrong = f"Asked for hidden cards with a wrong PIN for {whose}."
    recogniser = Recogniser()
    for act in acts_between(connection, now_ms - _DAY_MS, now_ms + 1):
        if act.words == wrong:
            recogniser.count_wrong_pin(id, act.at_ms, _WHERE)
        elif named and (act.kind, act.by) == (VIEWING, named.signature) and _WHERE in act.words:
            recogniser = Recogniser()
    try:
        member = recogniser.identify(everybody, Credential(staff=id, pin=pin[:64]), now_ms, _WHERE)
    except NotRecognised as refused:
        if refused.code == "too-many-attempts":
            return refused.message
        record_act(connection, "wrong-pin", f"Somebody {_WHERE}", wrong)
        return f"{refused.message} Check both, or leave --as out."
    if member.role != "surveillance":
        return (
            f"hidden cards are for surveillance alone, and the role of {member.id} is "
            f"{member.role}. Leave --as out."
        )
    record_viewing(connection, member.signature, f"{what}, {_WHERE}")
    return None
