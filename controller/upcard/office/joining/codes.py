"""One-time codes, and the hour in which a PC that has used one may fetch what it had."""

from typing import NamedTuple

from sqlalchemy import Connection, Table, delete, insert, select, update

from upcard.broker.mosquitto import password_hash
from upcard.clock import wall_ms
from upcard.contract.joining import Belongings, Code, broker_password
from upcard.office import pcs
from upcard.office.joining.certificates import authority_pem
from upcard.office.joining.invitations import invitation
from upcard.office.pcs import Pc
from upcard.office.settings import OfficeSettings
from upcard.office.store.acts import record_act
from upcard.office.store.schema import belongings, codes, joins
from upcard.office.viewings import VIEWING
from upcard.staff import hashing

LIFE_MS = 3_600_000


class Given(NamedTuple):
    pc: Pc
    by: str
    expires_ms: int


def give(
    connection: Connection, settings: OfficeSettings, pc: Pc, by: str, staff: str | None = None
) -> Code:
    """In place of any unused one for that PC. Only its hash is kept. Raises `UserError`.

    `staff` is the giver's id, in lower case. `staff.editing` ends the code with their access.
    """
    invitation(connection, pc, settings.office.broker_port)
    code = Code.new(authority_pem(settings))
    row = {"code_hash": hashing.of_random(code.secret), "expires_ms": wall_ms() + LIFE_MS}
    _put(connection, codes, pc, {**row, "by": by, "staff": staff})
    record_act(connection, "pc", by, f"A code is given for {pc} to join.")
    return code


def withdraw(connection: Connection, pc: Pc, by: str) -> bool:
    if withdrawn := bool(connection.execute(delete(codes).where(pc.row_in(codes))).rowcount):
        record_act(connection, "pc", by, f"The code for {pc} is withdrawn.")
    return withdrawn


def shut_out(connection: Connection, pc: Pc, by: str) -> bool:
    """Whether it had a credential or a code."""
    return any([withdraw(connection, pc, by), pcs.revoke(connection, pc, by)])


def unused(connection: Connection, secret: str | None = None) -> list[Given]:
    """All that are still good, or the one with this secret."""
    found = select(codes).where(codes.c.expires_ms > wall_ms()).order_by(codes.c.kind, codes.c.id)
    if secret is not None:
        found = found.where(codes.c.code_hash == hashing.of_random(secret))
    return [Given(Pc(it.kind, it.id), it.by, it.expires_ms) for it in connection.execute(found)]


def spend(connection: Connection, given: Given, credential: str, address: str | None) -> None:
    """The PC that it replaces loses its credential and its login at the broker."""
    connection.execute(delete(codes).where(given.pc.row_in(codes)))
    record_act(connection, "pc", given.by, f"The code for {given.pc} is used, from {address}.")
    pcs.admit(connection, given.pc, given.by, credential)
    row = {
        "credential_hash": hashing.of_random(credential),
        "broker_hash": password_hash(broker_password(credential)),
        "by": given.by,
        "open_until_ms": wall_ms() + LIFE_MS,
    }
    _put(connection, joins, given.pc, row)


def joining(connection: Connection, credential: str) -> Given | None:
    """The code that this PC has used, until its join is done or its time is up."""
    if pc := pcs.holder(connection, credential):
        mine = select(joins).filter_by(credential_hash=hashing.of_random(credential))
        if row := connection.execute(mine.where(joins.c.open_until_ms > wall_ms())).first():
            return Given(pc, row.by, row.open_until_ms)
    return None


def note_fetching(connection: Connection, given: Given) -> None:
    first = update(joins).where(given.pc.row_in(joins), ~joins.c.fetched).values(fetched=True)
    if connection.execute(first).rowcount:
        # A table's have every hidden card, and whoever holds the code can read them.
        kind = VIEWING if given.pc.kind == "table" else "pc"
        record_act(connection, kind, given.by, f"The new PC of {given.pc} fetches all its records.")


def finish(connection: Connection, pc: Pc) -> None:
    connection.execute(update(joins).where(pc.row_in(joins)).values(open_until_ms=0))


def keep_belongings(connection: Connection, pc: Pc, files: Belongings) -> None:
    _put(connection, belongings, pc, {"files": files.model_dump_json()})


def belongings_of(connection: Connection, pc: Pc) -> Belongings:
    kept = connection.scalar(select(belongings.c.files).where(pc.row_in(belongings)))
    return Belongings.model_validate_json(kept) if kept else Belongings()


def _put(connection: Connection, table: Table, pc: Pc, row: dict[str, object]) -> None:
    connection.execute(delete(table).where(pc.row_in(table)))
    connection.execute(insert(table), {**pc._asdict(), **row})
