"""All that is done with a parcel before its receipt is given."""

from upcard.contract.office import JournalParcel, LedgerParcel, Receipt
from upcard.office.copies.forks import note_fork
from upcard.office.copies.indexing import index
from upcard.office.copies.receiving import Forked, receive
from upcard.office.pcs import Pc
from upcard.office.store.database import Database


def take_in(database: Database, pc: Pc, parcel: JournalParcel | LedgerParcel) -> Receipt:
    """Its records are durable, and its rounds can be found. Raises `Refused`."""
    try:
        with database.writing() as connection:
            copy, receipt = receive(connection, pc, parcel)
    except Forked as fork:
        if fork.copy.parting != fork.seq:
            with database.writing() as connection:
                note_fork(connection, fork.copy, fork.seq)
        raise
    if copy:
        index(database, copy)
    return receipt
