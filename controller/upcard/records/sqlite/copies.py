"""Backing up and restoring a journal or a ledger. No copy appears until it has been checked."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from upcard.records.errors import StoreRefused
from upcard.records.sqlite.database import (
    explained,
    open_read_only,
    require_sound,
    sole_cutter,
    sole_writer,
)
from upcard.records.sqlite.formats import Format
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import FIRST, LAST, Store
from upcard.records.witness import SUFFIX, Witness, lacks
from upcard_config.files import beside, new_file

_PARTS = ("", "-wal", "-shm")


@dataclass(frozen=True, slots=True)
class Contents:
    """`owner` is a table's id or a pool's. `seq` and `at_ms` are those of the last record."""

    owner: str
    seq: int
    at_ms: int | None


@dataclass(frozen=True, slots=True)
class LogType:
    """`check` reads a whole file, and raises if it is unsound. `mark` records a restore in it."""

    form: Format
    check: Callable[[Path], Contents]
    mark: Callable[[Path, Contents, int], None]


def back_up(source: Path, folder: Path, kind: LogType, now_ms: int) -> tuple[Path, Contents]:
    """Copies one moment of a file that may be in use, without delaying its writer."""
    require_no_step_back(source, kind.form)
    name = source.name.split(".")[0]
    target = folder / f"{name}.{stamp(now_ms)}.{kind.form.name}-backup.sqlite"
    with explained(target, kind.form):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _checked_copy(source, target, kind) as (_, contents):
            return target, contents


def restore(
    backup: Path, target: Path, kind: LogType, now_ms: int, *, owner: str, replace: bool
) -> tuple[Contents, Path | None]:
    """Also returns where the file that was in the way now is. Nothing is ever deleted."""
    form = kind.form
    with holding(target, form) as occupied:
        if occupied and not replace:
            raise StoreRefused(
                f"{target}: a {form.name} is already here, and may hold more than the backup. "
                "Add --replace to set it aside."
            )
        with _checked_copy(backup, target, kind) as (draft, contents):
            if contents.owner != owner:
                raise StoreRefused(
                    f"{backup}: this is the {form.name} of {contents.owner!r}, not of "
                    f"{owner!r}. Choose the right backup."
                )
            kind.mark(draft, contents, now_ms)
            aside = set_aside(target, now_ms)
            return contents, aside if occupied else None


def require_sound_file(path: Path, form: Format) -> None:
    """What a backup asks of its copy, asked of the file where it lies."""
    with contextlib.closing(open_read_only(path, form)) as file, explained(path, form):
        require_sound(file, path, form)


def require_no_step_back(
    path: Path, form: Format, instead: Callable[[], Store] | None = None
) -> None:
    """A file that has lost its latest commits passes every other check.

    `instead` opens a log that is kept elsewhere, though its witness is beside `path`.
    """
    if not (witnessed := Witness(path).read()) or not witnessed[0]:
        return
    seq = witnessed[0]
    with contextlib.closing(instead() if instead else SqliteStore.to_read(path, form)) as store:
        if not lacks(store, witnessed):
            return
        last = max((each[0] for each in store.read(FIRST, LAST, {}, 1, back=True)), default=0)
    found = f"it ends at {last:,}" if last < seq else "it has another there"
    raise StoreRefused(
        f"{store.path}: this {form.name} has stepped back or been replaced: record {seq:,} was "
        f"committed, but {found}. Keep its folder as evidence. Then restore any later backup, or "
        f"start the {form.recipe.writer}, which records the loss and waits for two people."
    )


@contextlib.contextmanager
def holding(path: Path, form: Format) -> Iterator[bool]:
    """Keeps any writer out, and yields whether a file, or a part of one, is there."""
    with explained(path, form):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with sole_writer(path, form), sole_cutter(path, form):
            yield any(beside(path, part).exists() for part in _PARTS)


@contextlib.contextmanager
def scratch(folder: Path, form: Format) -> Iterator[Path]:
    """A folder in this one, which audits pass over, and which goes afterwards."""
    with explained(folder, form):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", suffix=".draft", dir=folder) as hidden:
            yield Path(hidden)


@contextlib.contextmanager
def _checked_copy(source: Path, target: Path, kind: LogType) -> Iterator[tuple[Path, Contents]]:
    with new_file(target) as draft:
        with (
            contextlib.closing(open_read_only(source, kind.form)) as original,
            contextlib.closing(sqlite3.connect(draft)) as copy,
        ):
            original.backup(copy)
            with explained(source, kind.form):
                require_sound(copy, source, kind.form)
            # Without a log beside it, the copy is one file that opens on any medium.
            copy.execute("PRAGMA journal_mode = DELETE")
        try:
            contents = kind.check(draft)
        except StoreRefused as refusal:
            raise StoreRefused(str(refusal).replace(str(draft), str(source))) from None
        yield draft, contents


def set_aside(target: Path, now_ms: int) -> Path:
    """With its witness, which would only find the restore again."""
    aside, parts = beside(target, f".replaced-{stamp(now_ms)}"), (*_PARTS, SUFFIX)
    while any(beside(aside, part).exists() for part in parts):
        aside = beside(aside, "+")
    for part in parts:
        if beside(target, part).exists():
            beside(target, part).rename(beside(aside, part))
    return aside


def stamp(at_ms: int) -> str:
    return f"{datetime.fromtimestamp(at_ms // 1000, UTC):%Y%m%dT%H%M%SZ}"
