"""Takes a parcel into its copy: each record once, and only if it extends the chain."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection, insert, update

from upcard.contract.base import Refused
from upcard.contract.office import TOO_LARGE, JournalParcel, LedgerParcel, Receipt
from upcard.journal.records import load
from upcard.office.copies.store import RECIPES, TABLES, Copy, CopyStore, find_copies
from upcard.office.pcs import Pc
from upcard.office.store.acts import record_act
from upcard.office.store.schema import copies
from upcard.pool.book.entries import Entry, Opened
from upcard.pool.ledger.log import columns_of
from upcard.records.errors import ChainBroken
from upcard.records.recipes import LEDGER_GENESIS, journal_genesis
from upcard.records.store import Columns, Head

# A PC has a new journal only when it has lost one. This bounds what a faulty one can start.
MAX_COPIES = 100


class Forked(Refused):
    """The PC's record `seq` follows from the office's copy, but the copy has another there."""

    def __init__(self, copy: Copy, seq: int) -> None:
        super().__init__(
            "forked",
            f"Record {seq:,} of {copy.owner}'s {RECIPES[copy.kind].name} is not the one that the "
            "office has. The PC has stepped back, been restored or been copied. Both keep their "
            "records, and a manager decides on the office's Copies page.",
        )
        self.copy, self.seq = copy, seq


def receive(
    connection: Connection, pc: Pc, parcel: JournalParcel | LedgerParcel
) -> tuple[Copy | None, Receipt]:
    """Raises `Refused`, and then the caller's transaction must be undone."""
    if parcel.owner != pc.id:
        raise _another_s(pc)
    if isinstance(parcel, JournalParcel):
        log, salt, base = parcel.journal, parcel.salt, parcel.base
        records: Sequence[Columns] = parcel.records
        if base[0] == 0 and base != journal_genesis(pc.id, log):
            raise _another_s(pc)
    else:
        log, salt, base = parcel.ledger.hex(), b"", LEDGER_GENESIS
        records = [_entry(pc, parcel, *each) for each in parcel.records]
    _check_chain(pc, parcel.after, records)
    copy = _copy_of(connection, pc, log)
    if copy is None:
        if parcel.after != base or not records:
            return None, Receipt(taken=parcel.after == base, reaches=base[0])
        copy = _begin(connection, pc, log, salt, base)
    if salt != copy.salt:
        raise _malformed("its salt is not that of the journal")
    store, (after, digest) = CopyStore(connection, copy), parcel.after
    if parcel.after != copy.base and store.hash_at(after) != digest:
        return copy, Receipt(taken=False, reaches=copy.head_seq)
    held = store.read(after + 1, after + len(records), {}, len(records), back=False)
    for ours, theirs in zip(held, records, strict=False):
        if ours[-1] != theirs[-1]:
            raise Forked(copy, theirs[0])
    if new := records[copy.head_seq - after :]:
        copy = _append(connection, copy, store, new)
    return copy, Receipt(taken=True, reaches=copy.head_seq)


def _entry(pc: Pc, parcel: LedgerParcel, body: bytes, digest: bytes) -> Columns:
    """What an entry is found by is taken from its hashed body."""
    try:
        entry = Entry.model_validate_json(body)
    except ValidationError:
        raise _malformed("it has an entry that this release does not know") from None
    opens = isinstance(entry.event, Opened) and (entry.event.pool, digest) == (pc.id, parcel.ledger)
    if entry.seq == 1 and not opens:
        raise _another_s(pc)
    found_by = columns_of(entry)[:-1]
    if abs(entry.at_ms) >= TOO_LARGE or any(
        "\0" in each for each in found_by if isinstance(each, str)
    ):
        raise _malformed(f"entry {entry.seq:,} has a time or a name that no pool writes")
    return *found_by, body, digest


def _check_chain(pc: Pc, after: Head, records: Sequence[Columns]) -> None:
    link = RECIPES[pc.kind].link
    for columns in records:
        if (after := (after[0] + 1, link(after[1], columns))) != (columns[0], columns[-1]):
            raise _malformed(f"record {after[0]:,} does not follow from the one before it")


def _copy_of(connection: Connection, pc: Pc, log: str) -> Copy | None:
    found = find_copies(connection, copies.c.log == log, ~copies.c.superseded)
    if found and (found[0].kind, found[0].owner) != pc:
        raise _another_s(pc)
    return found[0] if found else None


def _begin(connection: Connection, pc: Pc, log: str, salt: bytes, base: Head) -> Copy:
    its = copies.c.kind == pc.kind, copies.c.owner == pc.id
    if len(earlier := find_copies(connection, *its)) >= MAX_COPIES:
        message = f"The office has {MAX_COPIES} histories of {pc} already, and takes no more."
        raise Refused("too-many", message)
    if earlier:
        words = f"The PC of {pc} has begun a new {RECIPES[pc.kind].name}. The earlier one is kept."
        record_act(connection, "fork", str(pc), words)
    seq, digest = base
    row = {"kind": pc.kind, "owner": pc.id, "log": log, "salt": salt, "first_seq": seq + 1}
    row |= {"base_seq": seq, "base_hash": digest, "head_seq": seq, "head_hash": digest}
    connection.execute(insert(copies), {**row, "settled_seq": seq + 1, "indexed_seq": seq})
    return find_copies(connection, *its)[-1]


def _append(connection: Connection, copy: Copy, store: CopyStore, new: Sequence[Columns]) -> Copy:
    if copy.kind == "table":
        _check_records([*store.read(copy.head_seq, copy.head_seq, {}, 1, back=False), *new])
    names = ("copy", *RECIPES[copy.kind].columns)
    rows = [dict(zip(names, (copy.copy, *columns), strict=True)) for columns in new]
    connection.execute(insert(TABLES[copy.kind]), rows)
    moved = {"head_seq": new[-1][0], "head_hash": new[-1][-1], "parting": None}
    connection.execute(update(copies).where(copies.c.copy == copy.copy).values(moved))
    return copy._replace(**moved)


def _check_records(columns: Sequence[Columns]) -> None:
    """What every reader of a journal takes for granted."""
    try:
        records = [load(Path(), each) for each in columns]
    except ChainBroken as error:
        raise _malformed(f"record {error.seq:,} {error.cause}") from None
    for before, record in itertools.pairwise(records):
        if record.round < before.round:
            raise _malformed(f"record {record.seq:,} is of an earlier round than the one before it")


def _another_s(pc: Pc) -> Refused:
    return Refused("not-its-own", f"This is the credential of {pc}, and these records are not its.")


def _malformed(cause: str) -> Refused:
    remedy = "Run `upcard verify` on its PC, and check that the office is of no older release."
    return Refused("malformed", f"Nothing of this parcel is taken: {cause}. {remedy}")
