"""The tables that a server has heard from: an empty file each, for the command line to read.

It cannot ask the broker, where a second connection under the server's login throws the first off.
"""

import contextlib
from pathlib import Path

import structlog

log = structlog.get_logger()


class KnownTables:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "known-tables"

    def add(self, table: str) -> None:
        """A full disk must not take the pages down."""
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            (self._folder / table).touch()
        except OSError as error:
            log.warning("table not remembered", table=table, cause=error.strerror)

    def retire(self, table: str) -> None:
        with contextlib.suppress(OSError):
            (self._folder / table).unlink()

    def ids(self) -> list[str]:
        try:
            return sorted(path.name for path in self._folder.iterdir())
        except OSError:
            return []
