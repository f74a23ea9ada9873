"""Opens what an audit command's arguments name: files and folders, and perhaps an office."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from upcard.audit.sources.shelf import Shelf, open_shelf
from upcard_config.errors import UserError
from upcard_config.reader import SettingsFile


def is_office(path: Path) -> bool:
    """A table's settings, a pool's or a display's may have an `[office]` too."""
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    file = SettingsFile(path)
    return file.has("office") and not any(map(file.has, ("table", "pool", "display")))


def office_among(sources: Sequence[Path]) -> Path | None:
    offices = {source.resolve(): source for source in sources if is_office(source)}
    if len(offices) > 1:
        raise UserError(f"{', '.join(map(str, offices.values()))}: name only one office.")
    return next(iter(offices.values()), None)


@contextlib.contextmanager
def open_sources(sources: Sequence[Path]) -> Iterator[Shelf]:
    if (office := office_among(sources)) is None:
        with open_shelf(sources) as shelf:
            yield shelf
        return
    # Imported only now, because SQLAlchemy is slow to load.
    from upcard.office.copies.shelving import shelve
    from upcard.office.settings import load_office
    from upcard.office.store.database import Database

    settings = load_office(office)
    with Database(settings) as database, open_shelf(sources, office) as shelf:
        shelve(shelf, office, settings, database)
        yield shelf
