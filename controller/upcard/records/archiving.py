"""Moving a log's oldest records to a file of their own, while its writer goes on.

They are copied, read back from the disk, and only then dropped, a few at a time. So at any moment
each is in one place or in both, and a second run takes up the file that the first one left.
"""

import contextlib
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from upcard.records.errors import StoreRefused
from upcard.records.log import Log
from upcard.records.sqlite.database import explained
from upcard.records.sqlite.formats import Format
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import Columns, base_of
from upcard_config.errors import UserError

T = TypeVar("T")


def left_unfinished(
    log: Log[Any], form: Format, candidates: Iterable[Path], after: int, last: int
) -> tuple[Path, int] | None:
    """An archive of this log that has the records from `after`, and its end, if not past `last`."""
    for path in candidates:
        with contextlib.suppress(UserError), opened(path, form, log.load) as archive:
            end = archive.head()
            if archive.base[0] <= after < end[0] <= last and log.head_at(end[0]) == end:
                return path, end[0]
    return None


def write(
    log: Log[Any], form: Format, target: Path, identity: Columns, after: int, last: int
) -> None:
    """A file that has the name already is left for `read_back` to judge."""
    with explained(target, form):
        taken = target.exists()
    if not taken:
        deque(log.walk(after + 1, last), maxlen=0)
        heading = *identity, *(log.head_at(after) or ())
        SqliteStore.create(target, form, heading, log.stored(after + 1, last, {}), durable=True)


def read_back(log: Log[T], form: Format, path: Path, after: int, last: int) -> Iterator[T]:
    """All that the archive holds. Nothing may be dropped until this has run to its end."""
    with opened(path, form, log.load) as archive:
        if archive.base[0] > after or archive.head() != log.head_at(last):
            raise StoreRefused(
                f"{path}: a different archive has this name. Choose another folder with --to."
            )
        yield from archive.walk()


def clear_drafts(folder: Path, form: Format, pattern: str) -> None:
    """What a run that was killed had half written. Only the log's one archiver may."""
    with explained(folder, form):
        drafts = [*folder.glob(f".{pattern}.*.draft")]
    for draft in drafts:
        with contextlib.suppress(OSError):
            draft.unlink()


def by_turns(steps: Iterable[T], take: Callable[[T], None]) -> None:
    """After each step, the log's writer has it alone for longer than the step took.

    A writer that finds SQLite locked sleeps for about as long as it has already waited.
    """
    for step in steps:
        began_s = time.monotonic()
        # Ctrl-Z in mid-step would stop the writer too.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
        try:
            take(step)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        time.sleep(2 * (time.monotonic() - began_s))


@contextlib.contextmanager
def opened(path: Path, form: Format, load: Callable[[Path, Columns], T]) -> Iterator[Log[T]]:
    with contextlib.closing(SqliteStore.to_read(path, form)) as store:
        yield Log(store, form.recipe, base_of(store.heading()) or (0, b""), load)
