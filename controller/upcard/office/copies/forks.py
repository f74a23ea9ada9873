"""A PC whose history has parted from the office's copy, and a manager's way out of that."""

from sqlalchemy import Connection, insert, select, update

from upcard.contract.base import Refused
from upcard.office.copies.store import RECIPES, Copy, CopyStore, copy_numbered, open_journal
from upcard.office.store.acts import record_act
from upcard.office.store.schema import acts, copies


def note_fork(connection: Connection, copy: Copy, seq: int) -> None:
    """Its courier keeps trying, and the fork is recorded once."""
    current = update(copies).where(copies.c.copy == copy.copy, ~copies.c.superseded)
    connection.execute(current.values(parting=seq))
    words = f"{_whose(copy)} parts from the office's copy {copy.copy} at record {seq:,}."
    if not connection.scalar(select(acts.c.number).where(acts.c.words == words)):
        record_act(connection, "fork", f"{copy.kind} {copy.owner}", words)


def accept_fork(connection: Connection, number: int, seq: int, by: str, reason: str) -> None:
    """A new copy goes the PC's way. The old one stays whole, and its rounds can still be found."""
    old = copy_numbered(connection, number)
    if old is None or old.superseded or old.parting != seq:
        raise Refused("stale", "That is no longer how things stand. Look at the page again.")
    shared = seq - 1
    digest = CopyStore(connection, old).hash_at(shared) or old.base_hash
    new = old._replace(
        head_seq=shared,
        head_hash=digest,
        parent=old.copy,
        first_seq=seq,
        parting=None,
        settled_seq=_start_of_round(connection, old, seq),
        indexed_seq=shared,
        trouble="",
    )._asdict()
    del new["copy"]
    connection.execute(update(copies).where(copies.c.copy == number), {"superseded": True})
    connection.execute(insert(copies), new)
    kept = f"Records {seq:,} to {old.head_seq:,} as they were are kept, and no longer counted."
    words = f"{_whose(old)} is followed from record {seq:,}. {kept} Reason: {reason}"
    record_act(connection, "fork", by, words)


def _start_of_round(connection: Connection, copy: Copy, seq: int) -> int:
    """A round that was in play there has two endings, and both are indexed."""
    if copy.kind != "table":
        return seq
    journal = open_journal(connection, copy)
    return journal.start_of(next(journal.records(seq, seq)).round)


def _whose(copy: Copy) -> str:
    return f"The {RECIPES[copy.kind].name} on the PC of {copy.kind} {copy.owner}"
