"""The office's copies, as the audit commands and documents read journals and ledgers."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from upcard.audit.sources.history import History
from upcard.audit.sources.shelf import Owner, Shelf
from upcard.office.copies.store import copy_numbered, find_copies, open_journal, open_ledger
from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database
from upcard.records.errors import StoreRefused


def shelve(shelf: Shelf, path: Path, settings: OfficeSettings, database: Database) -> None:
    """Adds every copy, as all stand at one moment. `path` names the office in messages."""
    connection = shelf.closing.enter_context(database.looking())
    own = settings.office
    shelf.owners.append(Owner(path, "office", False, own.data_dir, settings.gaming_day, True))
    for copy in find_copies(connection):
        try:
            if copy.kind == "table":
                shelf.add_journal(open_journal(connection, copy))
            else:
                shelf.copied_ledgers.append(open_ledger(connection, copy))
        except StoreRefused as error:
            shelf.refused.append(error)


@contextlib.contextmanager
def office_shelf(settings: OfficeSettings, database: Database) -> Iterator[Shelf]:
    shelf = Shelf([path := Path("the office")], path)
    with shelf.closing:
        shelve(shelf, path, settings, database)
        yield shelf


@contextlib.contextmanager
def one_history(database: Database, number: int) -> Iterator[History | None]:
    """Of the copy that the index named, superseded or not. It costs nothing for the others."""
    with database.looking() as connection:
        copy = copy_numbered(connection, number)
        if copy is None or copy.kind != "table":
            yield None
        else:
            yield History([open_journal(connection, copy._replace(superseded=False))])
