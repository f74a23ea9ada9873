"""What a courier does for each kind of PC: what it sends, and what it says of the PC."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from upcard.courier.outboxes import LedgerOutbox, Outbox, journal_outbox
from upcard.display.settings import load_display
from upcard.journal.reader import JournalReader
from upcard.office_link import OfficeLink
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import read_pool
from upcard.table.digests import code_digest
from upcard.table.settings.file import load_table
from upcard.table.standing import Standing, standing
from upcard_config.errors import UserError
from upcard_config.reader import SettingsFile


class Duty:
    """A display's: it has no records, and its staff are in force as soon as they are written."""

    def __init__(self, path: Path, office: OfficeLink | None) -> None:
        if office is None:
            raise UserError(f"{path}: it has no [office] section. Run `upcard join`.")
        self.path, self.office = path, office

    def standing(self, received: int) -> Standing:
        return Standing(received, {"code": code_digest()}, ())

    @contextlib.contextmanager
    def outbox(self) -> Iterator[Outbox | None]:
        """None until there are records."""
        yield None


class PoolDuty(Duty):
    def __init__(self, file: SettingsFile) -> None:
        self._pool = read_pool(file)
        super().__init__(file.path, self._pool.office)

    @contextlib.contextmanager
    def outbox(self) -> Iterator[Outbox | None]:
        home = self._pool.ledger
        if isinstance(home, Path) and not home.exists():
            yield None
            return
        with LedgerReader(home, [self._pool.data_dir]) as ledger:
            yield LedgerOutbox(ledger)


class TableDuty(Duty):
    def __init__(self, path: Path) -> None:
        self._table = load_table(path, without_maps=True)
        super().__init__(path, self._table.office)

    def standing(self, received: int) -> Standing:
        """A journal that cannot be read must not keep a dismissal from the table."""
        if not self._table.journal_path.exists():
            return Standing(0, {}, ("The table has yet to be started.",))
        try:
            with JournalReader(self._table.journal_path) as journal:
                return standing(self._table, journal)
        except UserError as error:
            return Standing(0, {}, (str(error),))

    @contextlib.contextmanager
    def outbox(self) -> Iterator[Outbox | None]:
        if not self._table.journal_path.exists():
            yield None
            return
        with journal_outbox(self._table.journal_path) as outbox:
            yield outbox


def duty_of(path: Path) -> Duty:
    file = SettingsFile(path)
    if file.has("table"):
        return TableDuty(path)
    if file.has("pool"):
        return PoolDuty(file)
    if file.has("display"):
        return Duty(path, load_display(path).office)
    raise UserError(f"{path}: it has no [table], [pool] or [display]. Name the PC's settings.")
