"""Gives a PC that replaces a dead one the records that the office has of it, a parcel at a time."""

from sqlalchemy import Connection

from upcard.contract.joining import Returned
from upcard.contract.office import MAX_PARCEL_RECORDS, JournalParcel, LedgerParcel, that_fit
from upcard.office.copies.store import Copy, CopyStore, find_copies
from upcard.office.pcs import Pc
from upcard.office.store.schema import copies
from upcard.records.store import LAST


def latest_copy(connection: Connection, pc: Pc) -> Copy | None:
    its = copies.c.kind == pc.kind, copies.c.owner == pc.id, ~copies.c.superseded
    return max(find_copies(connection, *its), default=None)


def returned(connection: Connection, copy: Copy, after: int) -> Returned:
    store, after = CopyStore(connection, copy), max(after, copy.base_seq)
    head = after, store.hash_at(after) or copy.base_hash
    rows = store.read(after + 1, LAST, {}, MAX_PARCEL_RECORDS, back=False)
    if copy.kind == "table":
        journal = JournalParcel(
            owner=copy.owner,
            journal=copy.log,
            salt=copy.salt,
            base=copy.base,
            after=head,
            records=tuple(that_fit(rows)),
        )
        return Returned(reaches=copy.head, journal=journal)
    entries = tuple(row[-2:] for row in that_fit(rows))
    ledger = LedgerParcel(
        owner=copy.owner, ledger=bytes.fromhex(copy.log), after=head, records=entries
    )
    return Returned(reaches=copy.head, ledger=ledger)
