"""The office's copies of journals and ledgers. Each may be a little behind, or a lot."""

from upcard.journal.reader import JournalReader
from upcard.pool.ledger.log import OpenLedger
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.store import Store


class CopiedJournal(JournalReader):
    """It is `superseded` if its table stepped back, and the office has taken the new way."""

    def __init__(self, store: Store, *, superseded: bool = False) -> None:
        self._open(store)
        self.superseded = superseded


class CopiedLedger(LedgerReader):
    in_database = False

    def __init__(self, store: Store, *, superseded: bool = False) -> None:
        OpenLedger.__init__(self, store)
        self.superseded = superseded


def is_superseded(reader: JournalReader | LedgerReader) -> bool:
    return isinstance(reader, CopiedJournal | CopiedLedger) and reader.superseded
