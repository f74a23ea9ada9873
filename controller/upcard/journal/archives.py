"""Where a journal's archives were put, and following records that go there during a reading."""

import contextlib
import os
from pathlib import Path

from upcard.records.errors import StoreUnavailable
from upcard.records.spliced import Spliced
from upcard.records.sqlite.formats import JOURNAL_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import LAST, Columns, Match, Store, base_of
from upcard_config.errors import UserError
from upcard_config.files import beside, new_file

_NOTE = ".archives"


def noted(journal: Path) -> list[Path]:
    """Oldest first. Any of them may since have been moved."""
    try:
        lines = beside(journal.resolve(), _NOTE).read_bytes().splitlines()
    except OSError:
        return []
    return [Path(os.fsdecode(line)) for line in lines]


def note(journal: Path, archive: Path) -> None:
    """It is only a help, and must not keep a full disk from being relieved."""
    paths = dict.fromkeys([*noted(journal), archive.resolve()])
    with contextlib.suppress(OSError), new_file(beside(journal.resolve(), _NOTE)) as draft:
        draft.write_bytes(b"".join(bytes(path) + b"\n" for path in paths))


class AsOpened(Spliced):
    """Has every record that the file had when it was opened, which `heading` describes."""

    def __init__(self, live: Store) -> None:
        super().__init__(live)
        self._heading = live.heading()
        self._reached = base_of(self._heading) or (0, b"")
        self._archives: list[tuple[range, Path]] = []

    def heading(self) -> Columns | None:
        return self._heading

    def follow(self) -> bool:
        base, before = base_of(self.live.heading()), self.start
        while base and base[0] > self._reached[0]:
            self._take_next_archive()
        return self.start != before

    def _take_next_archive(self) -> None:
        """All of it at once, since the rest of its records are about to leave too."""
        seq, digest = self._reached
        for path in reversed(noted(self.path)):
            with contextlib.suppress(UserError), _opened(path) as archive:
                if self._reached == base_of(archive.heading()) or archive.hash_at(seq) == digest:
                    for end, *_, end_hash in archive.read(seq + 1, LAST, {}, 1, back=True):
                        self._archives.append((range(seq + 1, end + 1), path))
                        self._reached, self.start = (end, end_hash), end + 1
                        return
        raise StoreUnavailable(
            f"{self.path}: older rounds were archived while it was being read. Try again."
        )

    def _read_older(
        self, first: int, last: int, match: Match, limit: int, *, back: bool
    ) -> list[Columns]:
        found: list[Columns] = []
        for seqs, path in self._archives[:: -1 if back else 1]:
            low, high = max(first, seqs[0]), min(last, seqs[-1])
            if low <= high and len(found) < limit:
                with _opened(path) as archive:
                    found += archive.read(low, high, match, limit - len(found), back=back)
        return found

    def _older_hash(self, seq: int) -> bytes | None:
        return next((each[-1] for each in self._read_older(seq, seq, {}, 1, back=False)), None)


def _opened(path: Path) -> contextlib.closing[SqliteStore]:
    return contextlib.closing(SqliteStore.to_read(path, JOURNAL_FILE))
