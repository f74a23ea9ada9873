"""The heads that one verification reached, from which the next goes on.

The file holds no card, and no hash from a journal.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from upcard.audit.sources.history import History
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.walked import Lasting
from upcard.pool.book.entries import Broken
from upcard.pool.ledger.log import LASTING
from upcard.pool.ledger.reader import LedgerReader
from upcard_config.errors import UserError
from upcard_config.files import new_file
from upcard_config.text_files import read_text

_MAX_BYTES = 2**28


class JournalHead(BaseModel):
    """The replay begins again at `resume`, which is before any request that was not settled."""

    table: str
    seq: int
    anchor: str
    resume: int
    gaps: list[tuple[int, int]]
    lasting: Lasting


class Compared(BaseModel):
    """How far a ledger's entries have been held to the journals.

    `unsettled` ones were later than their journal, and `absent` has those of no journal, by table.
    `vouched` is each journal's last record whose anchor the pool has.
    """

    unsettled: set[int] = Field(default_factory=set)
    absent: dict[str, set[str]] = Field(default_factory=dict)
    vouched: dict[str, int] = Field(default_factory=dict)


class LedgerHead(BaseModel):
    """Entries before `first` were in an archive that was not there."""

    first: int
    seq: int
    digest: str
    compared: Compared


class Heads(BaseModel):
    """By a journal's id and a pool's.

    `full_ms` is when everything last passed, and `failed_ms` when a run last failed since then.
    """

    format: Literal["upcard heads 1"]
    at_ms: int
    full_ms: int
    failed_ms: int | None = None
    journals: dict[str, JournalHead]
    ledgers: dict[str, LedgerHead]


def digest_to(ledger: LedgerReader, seq: int) -> str:
    """Of this entry and the lasting ones before it, which together give the pool's state."""
    digest = sha256(ledger.hash_at(seq) or b"")
    for *_, stored in ledger.log.stored(1, seq, LASTING):
        digest.update(stored if isinstance(stored, bytes) else b"")
    return digest.hexdigest()


def departures(heads: Heads, shelf: Shelf) -> Iterator[str]:
    """One for each history that does not lead to its head."""
    ledgers, histories = shelf.ledgers, {history.id: history for history in shelf.histories}
    for id, head in heads.journals.items():
        if id not in histories:
            yield f"{head.table}: its journal ({id}) is not here."
        elif cause := _of_a_journal(histories[id], head):
            yield f"{histories[id].broken(head.seq, '').path}: record {head.seq} {cause}."
    for pool, its in heads.ledgers.items():
        if pool not in ledgers:
            yield f"pool {pool}: its ledger is not here."
        elif cause := _of_a_ledger(ledgers[pool][0], its):
            yield f"{ledgers[pool][0].path}: entry {its.seq} {cause}."


def _of_a_journal(history: History, head: JournalHead) -> str | None:
    try:
        found = history.anchor_at(head.seq)
        history.replay_from(head.resume)
    except UserError:
        return "or an earlier one cannot be read"
    if found is None:
        return "is missing, or in an archive that is not here"
    return None if found == head.anchor else "or an earlier one was rewritten"


def _of_a_ledger(ledger: LedgerReader, head: LedgerHead) -> str | None:
    if ledger.head[0] < head.seq:
        return "is missing"
    try:
        ledger.state_after(head.seq)
        same = digest_to(ledger, head.seq) == head.digest
    except UserError:
        return "or an earlier one is damaged, or in an archive that is not here"
    return None if same else "or an earlier one was rewritten"


def why_not_from(heads: Heads, shelf: Shelf) -> str | None:
    """What is here may bear on records from before the heads, which then need checking again."""
    for history in shelf.histories:
        head, gaps = heads.journals.get(history.id), history.gaps()
        for first, last in head.gaps if head else ():
            if not any(gap[0] <= first and last <= gap[1] for gap in gaps):
                return f"an archive of {history.table} is here that was not before"
        absent = (each.compared.absent for each in heads.ledgers.values())
        if head is None and any(history.table in tables for tables in absent):
            return f"a journal of {history.table} is here that was not before"
    for pool, (ledger, *_) in shelf.ledgers.items():
        if (its := heads.ledgers.get(pool)) is None or ledger.first < its.first:
            return f"entries of pool {pool} are here that were not before"
        try:
            since = (entry.event for entry in ledger.between(its.seq, ledger.head[0], LASTING))
            # Its recovery enters old requests anew.
            if ledger.state_after(its.seq).breaks or any(isinstance(e, Broken) for e in since):
                return f"pool {pool} has been stopped"
        except UserError:
            return f"the ledger of {pool} is damaged"
    return None


def read_heads(path: Path) -> Heads | None:
    """None if there are none yet. Raises now if new ones could not be written there."""
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):  # noqa: PTH112
        raise UserError(f"{path.parent}: no heads can be recorded there. Name a writable folder.")
    if not os.path.lexists(path):
        return None
    text = read_text(path, _MAX_BYTES)
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"checksum": checksum, **fields} if checksum == _checksum(fields):
                return Heads.model_validate(fields)
    raise UserError(
        f"{path}: this is not a file of heads, or it is damaged. Name a new file, and "
        "everything will be checked."
    )


def write_heads(path: Path, heads: Heads) -> None:
    fields = heads.model_dump(mode="json")
    text = json.dumps(fields | {"checksum": _checksum(fields)}, indent=1)
    try:
        with new_file(path.resolve()) as draft:
            draft.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. The new heads are not recorded.") from None


def _checksum(fields: object) -> str:
    """One wrong digit would pass records over, or blame a sound journal. This stops no forger."""
    return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
