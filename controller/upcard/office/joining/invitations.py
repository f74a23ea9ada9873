"""What a code can be for."""

from sqlalchemy import Connection

from upcard.contract.joining import Invitation
from upcard.office.floor.tables import tables
from upcard.office.pcs import Pc
from upcard_config.errors import UserError


def invitation(connection: Connection, pc: Pc, broker_port: int) -> Invitation:
    """Raises `UserError` for a table that the floor does not have."""
    rig = {}
    if pc.kind == "table":
        if (table := tables(connection).get(pc.id)) is None:
            raise UserError(f"The floor has no table {pc.id}. Add it on the office's pages first.")
        rig = {key: getattr(table, key) for key in ("rig", "seats", "progressive_only")}
    return Invitation(kind=pc.kind, id=pc.id, broker_port=broker_port, **rig)
