"""The floor's PCs: each one's credential, and what it last said of itself."""

import secrets
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, insert, select, update

from upcard.clock import wall_ms
from upcard.contract.office import CheckIn, PcKind
from upcard.office.store.acts import record_act
from upcard.office.store.schema import pcs
from upcard.staff import hashing


class Pc(NamedTuple):
    kind: PcKind
    id: str

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    def row_in(self, table: Table) -> ColumnElement[bool]:
        return (table.c.kind == self.kind) & (table.c.id == self.id)


class Known(NamedTuple):
    """`heard_ms` is by the office's clock, so it can be set beside the PC's own in `said`."""

    pc: Pc
    revoked: bool
    heard_ms: int | None
    address: str | None
    said: CheckIn | None


def admit(connection: Connection, pc: Pc, by: str, credential: str = "") -> str:
    """A new credential, in place of any that it had. Only its hash is kept."""
    credential = credential or secrets.token_urlsafe(32)
    replaced = connection.execute(delete(pcs).where(pc.row_in(pcs))).rowcount
    row = {**pc._asdict(), "credential_hash": hashing.of_random(credential)}
    connection.execute(insert(pcs), row)
    how = "takes the place of the one before" if replaced else "joins the floor"
    record_act(connection, "pc", by, f"A PC for {pc} {how}.")
    return credential


def revoke(connection: Connection, pc: Pc, by: str) -> bool:
    """Whether it had a credential. What it has sent stays."""
    held = update(pcs).where(pc.row_in(pcs), pcs.c.credential_hash.is_not(None))
    if revoked := bool(connection.execute(held.values(credential_hash=None)).rowcount):
        record_act(connection, "pc", by, f"The credential of {pc} is revoked.")
    return revoked


def holder(connection: Connection, credential: str) -> Pc | None:
    found = select(pcs.c.kind, pcs.c.id).filter_by(credential_hash=hashing.of_random(credential))
    row = connection.execute(found).first()
    return Pc(*row) if row else None


def hear(connection: Connection, pc: Pc, said: CheckIn, address: str | None) -> None:
    heard = {"heard_ms": wall_ms(), "address": address, "check_in": said.model_dump_json()}
    connection.execute(update(pcs).where(pc.row_in(pcs)).values(heard))


def known(connection: Connection) -> list[Known]:
    return sorted(map(_known, connection.execute(select(pcs))), key=lambda each: each.pc)


def _known(row: Row[Any]) -> Known:
    said = CheckIn.model_validate_json(row.check_in) if row.check_in else None
    return Known(Pc(row.kind, row.id), row.credential_hash is None, row.heard_ms, row.address, said)
