"""Finds the journals, ledgers, dispute files and settings that a command's arguments mean."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from upcard.audit.sources.copied import CopiedJournal, is_superseded
from upcard.audit.sources.history import History
from upcard.fields import GamingDay
from upcard.journal.reader import JournalReader
from upcard.office_link import OfficeLink, read_edition
from upcard.pool.ledger.home import require_witnessed
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSection, ledger_file
from upcard.process import allow_many_files
from upcard.records.errors import damaged
from upcard.records.postgres.address import Address
from upcard.records.sqlite.copies import require_no_step_back
from upcard.records.sqlite.formats import (
    COPY_SUFFIXES,
    JOURNAL_FILE,
    LEDGER_ARCHIVE_FILE,
    LEDGER_FILE,
)
from upcard.table.settings import editions
from upcard.table.settings.sections import TableSection
from upcard_config.errors import UserError
from upcard_config.problems import clip
from upcard_config.reader import SettingsFile

DISPUTE_SUFFIX = ".dispute.html"

_STORED = (".journal", ".ledger", *COPY_SUFFIXES)
_SQLITE = b"SQLite format 3\0"
_APPLICATION_ID = slice(68, 72)
_LEDGER_ARCHIVE = LEDGER_ARCHIVE_FILE.application_id.to_bytes(4)
# SQLite's own check passes a file with a wrong one, which can be neither written nor backed up.
_WRITE_VERSION = slice(18, 19)


@dataclass(frozen=True, slots=True)
class Owner:
    """What audit needs of a table's settings or a pool's. `named` ones were an argument."""

    path: Path
    id: str
    is_table: bool
    data_dir: Path
    gaming_day: GamingDay
    named: bool
    database: Address | None = None


@dataclass
class Shelf:
    """`refused` has the reason for each file that would not open.

    To compare tables with a pool while all are running, ask for `ledgers` before `histories`. Then
    every entry of a ledger is in a history, and every answer up to `first_heads` is in a ledger.
    """

    sources: Sequence[Path]
    office: Path | None = None  # The source that is an office. The caller shelves its copies.
    owners: list[Owner] = field(default_factory=list)
    journals: list[JournalReader] = field(default_factory=list)
    ledger_paths: list[Path] = field(default_factory=list)
    ledger_archives: list[Path] = field(default_factory=list)
    # Each with the file that would hold its ledger otherwise.
    databases: dict[Address, Path] = field(default_factory=dict)
    copied_ledgers: list[LedgerReader] = field(default_factory=list)
    disputes: list[Path] = field(default_factory=list)
    refused: list[UserError] = field(default_factory=list)
    first_heads: dict[str, int] = field(default_factory=dict)
    closing: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @property
    def where(self) -> str:
        return ", ".join(map(str, self.sources))

    @property
    def journal_files(self) -> list[Path]:
        return [each.path for each in self.journals if not isinstance(each, CopiedJournal)]

    def add_journal(self, journal: JournalReader) -> None:
        self.first_heads[journal.id] = max(journal.head[0], self.first_heads.get(journal.id, 0))
        self.journals.append(journal)

    @cached_property
    def histories(self) -> list[History]:
        """Each as it stands at the first asking."""
        files: dict[tuple[str, str], list[JournalReader]] = {}
        for file in self.journals:
            files.setdefault((file.table, file.id), []).append(file)
        return [History(files[key]) for key in sorted(files)]

    @cached_property
    def ledgers(self) -> dict[str, list[LedgerReader]]:
        """Each pool's copies, as they stand at the first asking: the live one, then the longest."""
        found: dict[str, list[LedgerReader]] = {}
        homes: list[Path | Address] = [*self.ledger_paths, *self.databases]
        folders = [*dict.fromkeys(path.parent for path in self.ledger_archives)]
        for home in homes:
            try:
                ledger = self.closing.enter_context(LedgerReader(home, folders))
            except UserError as error:
                self.refused.append(error)
            else:
                found.setdefault(ledger.opened.pool, []).append(ledger)
        for ledger in self.copied_ledgers:
            found.setdefault(ledger.opened.pool, []).append(ledger)
        return {pool: sorted(found[pool], key=_precedence) for pool in sorted(found)}

    def tables(self, table: str | None = None) -> list[History]:
        """The histories asked for. Figures that left out a damaged file would mislead."""
        if self.refused:
            raise self.refused[0]
        if table is None:
            return self.histories
        chosen = [each for each in self.histories if each.table == table.strip().lower()]
        if not chosen:
            known = ", ".join(sorted({each.table for each in self.histories})) or "none"
            raise UserError(
                f'{self.where}: there is no journal of the table "{clip(table)}". Tables here: '
                f"{known}."
            )
        return chosen

    def steps_back(self) -> Iterator[UserError]:
        """One for each store that lacks what its PC last committed, and has not yet recorded it."""
        opened = {each.path for copies in self.ledgers.values() for each in copies}
        checks = [partial(require_no_step_back, each, JOURNAL_FILE) for each in self.journal_files]
        checks += [partial(require_witnessed, at, at) for at in self.ledger_paths if at in opened]
        checks += [
            partial(require_witnessed, address, file)
            for address, file in self.databases.items()
            if address.path in opened
        ]
        for check in checks:
            try:
                check()
            except UserError as error:
                yield error

    def nothing(self, wanted: str) -> UserError:
        if self.office:
            return UserError(f"{self.where}: no {wanted} has reached this office yet.")
        return UserError(
            f"{self.where}: there is no {wanted} here. Name the folder that is `data_dir` in the "
            "settings, or the settings file."
        )


def is_live(ledger: LedgerReader) -> bool:
    return ledger.in_database or ledger.path.name.endswith(".ledger.sqlite")


def _precedence(ledger: LedgerReader) -> tuple[bool, bool, int]:
    return not is_live(ledger), is_superseded(ledger), -ledger.head[0]


@contextlib.contextmanager
def open_shelf(sources: Sequence[Path], office: Path | None = None) -> Iterator[Shelf]:
    # Every journal's archive stays open, and a floor makes hundreds in a year.
    allow_many_files()
    shelf = Shelf(sources or (Path(),), office)
    with shelf.closing:
        for path, table in _files(shelf):
            try:
                _shelve(shelf, path, table)
            except UserError as error:
                shelf.refused.append(error)
        shelf.databases = _databases(shelf)
        yield shelf


def _files(shelf: Shelf) -> list[tuple[Path, str | None]]:
    """Each file once, with the only table whose journals are wanted from it, if there is one."""
    found: dict[tuple[Path, str | None], Path] = {}
    for source in shelf.sources:
        table = None
        if not os.path.exists(source):  # noqa: PTH110 (a name that is too long must not raise)
            raise UserError(f"{source}: there is no such file or folder. Check the path.")
        if shelf.office and source.resolve() == shelf.office.resolve():
            continue
        if source.is_dir():
            shelf.owners += _owners_near(source)
            paths = _under(source, shelf)
        elif source.suffix.lower() == ".toml":
            shelf.owners.append(owner := _owner(source, named=True))
            table = owner.id if owner.is_table else None
            paths = _under(owner.data_dir, shelf) if owner.data_dir.is_dir() else []
        else:
            shelf.owners += _owners_near(source.parent)
            paths = [source]
        for path in paths:
            found.setdefault((path.resolve(), table), path)
    return [
        (path, table)
        for (real, table), path in found.items()
        if table is None or (real, None) not in found
    ]


def _databases(shelf: Shelf) -> dict[Address, Path]:
    """A folder means the pools whose settings are near it. A file means only itself."""
    folders = [source.resolve() for source in shelf.sources if source.is_dir()]
    found = {
        owner.database.path: (owner.database, ledger_file(owner.data_dir, owner.id))
        for owner in shelf.owners
        if owner.database
        and (owner.named or any(map(owner.data_dir.resolve().is_relative_to, folders)))
    }
    return dict(found.values())


def _under(folder: Path, shelf: Shelf) -> list[Path]:
    def unreadable(error: OSError) -> None:
        if Path(error.filename).name != "lost+found":
            why = f"{error.filename}: {error.strerror}. Run this as the folder's owner."
            shelf.refused.append(UserError(why))

    paths: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        paths += filter(_is_ours, shown)
    return paths


def _is_ours(path: Path) -> bool:
    """By its name, so that a damaged one is not passed over, or else by its header."""
    if path.suffix != ".sqlite":
        return path.name.endswith(DISPUTE_SUFFIX)
    return path.stem.endswith(_STORED) or _header(path)[_APPLICATION_ID].startswith(b"Upc")


def _header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""


def _shelve(shelf: Shelf, path: Path, table: str | None) -> None:
    header = _header(path)
    if header.startswith(_SQLITE) and header[_WRITE_VERSION] > b"\2":
        raise damaged(path, "file", "its header forbids writing")
    if not header.startswith(_SQLITE) and path.suffix.lower() in (".html", ".htm"):
        shelf.disputes.append(path)
    elif header[_APPLICATION_ID] == _LEDGER_ARCHIVE or path.stem.endswith(".ledger-archive"):
        shelf.ledger_archives.append(path)
    elif header[_APPLICATION_ID] == LEDGER_FILE.application_id.to_bytes(4) or (
        not header.startswith(_SQLITE) and ".ledger" in path.name
    ):
        if path not in shelf.ledger_paths:
            shelf.ledger_paths.append(path)
    else:
        journal = shelf.closing.enter_context(JournalReader(path))
        if table in (None, journal.table):
            shelf.add_journal(journal)


def _owners_near(folder: Path) -> list[Owner]:
    """Settings in this folder or the one above it, whose data is kept here."""
    real, owners = folder.resolve(), []
    for path in (*sorted(folder.glob("*.toml")), *sorted(real.parent.glob("*.toml"))):
        # Most are some other kind of file.
        with contextlib.suppress(UserError, OSError):
            owner = _owner(path, named=False)
            if owner.data_dir.resolve().is_relative_to(real):
                owners.append(owner)
    return owners


def _owner(path: Path, *, named: bool) -> Owner:
    """Reads two sections only, so that an auditor needs no device maps and no broker's secrets."""
    file = SettingsFile(path)
    is_table = file.has("table")
    if not is_table and not file.has("pool"):
        raise UserError(
            f"{path}: it has no [table] or [pool]. Name a table's or a pool's settings."
        )
    section: TableSection | PoolSection | None
    if is_table:
        section = file.validate(TableSection, "table", given={"game": ""})
        if section and (office := file.optional(OfficeLink, "office")):
            kept = editions.last_good(file.folder / section.data_dir, section.id)
            file = editions.under(kept or read_edition(office.folder), file)
    else:
        section = file.validate(PoolSection, "pool")
    gaming_day = file.validate(GamingDay, "gaming_day")
    if section is None or gaming_day is None:
        raise file.error()
    database = section.address if isinstance(section, PoolSection) else None
    data_dir = file.folder / section.data_dir
    return Owner(path, section.id, is_table, data_dir, gaming_day, named, database)
