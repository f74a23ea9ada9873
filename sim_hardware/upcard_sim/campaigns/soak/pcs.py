"""The PC of a table or of the pool: its power, its clock, and the files of its store."""

import asyncio
import contextlib
import random
import sqlite3
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path

from upcard.pool.ledger.reader import LedgerReader
from upcard.records.postgres.address import Address
from upcard_sim.runtime.memory_broker import MemoryClient
from upcard_sim.runtime.services import Service

# A disk's files at one moment, by what follows the store's name.
Image = dict[str, bytes]

LOG, WITNESS = "-wal", ".head"
_PARTS = ("", LOG, WITNESS)


class Pc:
    """`link` is that of the process which is running. `rows` names the store's table.

    A ledger that is in a `database` has no files here.
    """

    service: Service
    database: Address | None = None
    twin: asyncio.Task[None] | None = None

    def __init__(
        self, name: str, settings: Path, store: Path, rows: str, floor_ms: Callable[[], int]
    ) -> None:
        self.name, self.settings, self.store = name, settings, store
        self.clock_error_ms = 0
        self.link: MemoryClient | None = None
        self.powered = asyncio.Event()
        self.powered.set()
        self._rows, self._floor_ms = rows, floor_ms
        self._switch = asyncio.Lock()
        self._as_cut: Image | None = None

    def wall_ms(self) -> int:
        return max(0, self._floor_ms() + self.clock_error_ms)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Inside the open store, whose closing tidies its log away as no power cut would."""
        try:
            yield
        finally:
            self.link = None
            if self.twin:
                self.twin.cancel()
            self._as_cut = None if self.powered.is_set() else self.image()

    @contextlib.asynccontextmanager
    async def off(self) -> AsyncIterator[None]:
        """Meanwhile its files are as a power cut left them, and nothing else can start it."""
        async with self._switch:
            self.powered.clear()
            await self.service.kill()
            if image := self._as_cut:
                self.put_back(image)
            self._as_cut = None
            yield
            self.powered.set()
            await self.service.start()

    def image(self) -> Image:
        files = {part: _part(self.store, part) for part in _PARTS}
        return {part: file.read_bytes() for part, file in files.items() if file.exists()}

    def put_back(self, image: Image) -> None:
        write_image(image, self.store)

    def damage_the_log(self, rng: random.Random) -> None:
        """A flipped bit, a cut tail, or no log at all. Most damage is near its end."""
        image = self.image()
        log = bytearray(image.pop(LOG, b""))
        if log and (harm := rng.choice(("flip", "cut", "delete"))) != "delete":
            at = int((len(log) - 1) * (1 - rng.random() ** 3))
            log[at] ^= 1
            image[LOG] = bytes(log if harm == "flip" else log[:at])
        self.put_back(image)

    def records(self) -> int | None:
        """What SQLite alone finds in a copy of the store, or None if it finds that damaged."""
        if self.database:
            with LedgerReader(self.database) as ledger:
                return ledger.head[0]
        if not self.store.exists():
            return 0
        with tempfile.TemporaryDirectory() as folder:
            write_image(self.image(), copy := Path(folder, "copy"))
            with (
                contextlib.closing(sqlite3.connect(copy)) as store,
                contextlib.suppress(sqlite3.DatabaseError),
            ):
                store.execute("PRAGMA synchronous = OFF")
                if store.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
                    return int(store.execute(f"SELECT count(*) FROM {self._rows}").fetchone()[0])
        return None


def write_image(image: Image, store: Path) -> None:
    store.parent.mkdir(parents=True, exist_ok=True)
    for part in (*_PARTS, "-shm"):
        _part(store, part).unlink(missing_ok=True)
    for part, content in image.items():
        _part(store, part).touch(mode=0o600)
        _part(store, part).write_bytes(content)


def _part(store: Path, part: str) -> Path:
    return store.with_name(store.name + part)
