"""Fetches a dead PC's records from the office, and puts them in place as a backup would be."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from upcard.clock import wall_ms
from upcard.contract.joining import RECORDS, Returned, Wanted
from upcard.install.line import ask
from upcard.office_link import OfficeLink
from upcard.pool.book.entries import Entry
from upcard.pool.ledger.log import columns_of
from upcard.records.recipes import LEDGER_GENESIS, Recipe
from upcard.records.sqlite.copies import Contents, LogType, restore, scratch
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import Columns
from upcard_config.errors import UserError


def bring_back(link: OfficeLink, target: Path, kind: LogType, owner: str) -> Contents:
    """Nothing appears until the whole chain is checked, and nothing that is there is replaced."""
    first = ask(link, RECORDS, Wanted(), Returned)
    journal = first.journal
    heading = (journal.journal, journal.owner, journal.salt, *journal.base) if journal else ()
    with scratch(target.parent, kind.form) as folder:
        records = _records(link, first, kind.form.recipe)
        SqliteStore.create(copy := folder / target.name, kind.form, heading, records, durable=False)
        return restore(copy, target, kind, wall_ms(), owner=owner, replace=False)[0]


def _records(link: OfficeLink, parcel: Returned, recipe: Recipe) -> Iterator[Columns]:
    head = parcel.journal.base if parcel.journal else LEDGER_GENESIS
    while True:
        for columns in (rows := _rows(parcel)):
            if (head := (head[0] + 1, recipe.link(head[1], columns))) != (columns[0], columns[-1]):
                raise _unsound(head[0])
            yield columns
        if head == parcel.reaches:
            return
        if not rows:
            raise _unsound(head[0] + 1)
        parcel = ask(link, RECORDS, Wanted(after=head[0]), Returned)


def _rows(parcel: Returned) -> list[Columns]:
    if parcel.ledger is None:
        return list(parcel.journal.records) if parcel.journal else []
    try:
        return [
            (*columns_of(Entry.model_validate_json(body))[:-1], body, digest)
            for body, digest in parcel.ledger.records
        ]
    except ValidationError:
        raise UserError("The ledger has an entry of a later release. Upgrade this PC.") from None


def _unsound(seq: int) -> UserError:
    return UserError(
        f"The office's copy is broken at record {seq:,}, so it is not used. Run `upcard verify` at "
        "the office, and `upcard restore` this PC's latest backup."
    )
