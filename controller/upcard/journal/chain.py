"""A journal as a log: whose chain it is, and how its records are hashed."""

import bisect
import hmac
import struct
from dataclasses import dataclass, field

from upcard.journal.archives import AsOpened
from upcard.journal.records import NewRecord, Record, load
from upcard.records.errors import damaged
from upcard.records.log import Log
from upcard.records.recipes import JOURNAL, journal_genesis
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import LAST, Head, Store


@dataclass(frozen=True, slots=True)
class Identity:
    """A store's heading is these three, and then the two parts of the log's base."""

    id: str
    table: str
    salt: bytes = field(repr=False)

    def salted(self, head: Head) -> str:
        """A head that can leave the table: without the salt it confirms no guess at a card."""
        return hmac.digest(self.salt, struct.pack(">q", head[0]) + head[1], "sha256").hex()


def journal_in(store: Store) -> tuple[Identity, Log[Record]]:
    """The log stays as it is now, though older rounds be archived meanwhile."""
    store = AsOpened(store) if isinstance(store, SqliteStore) else store
    match store.heading():
        case str(id), str(table), bytes(salt), int(seq), bytes(digest):
            if seq > 0 or (seq, digest) == journal_genesis(table, id):
                return Identity(id, table, salt), Log(store, JOURNAL, (seq, digest), load)
    raise damaged(store.path, JOURNAL.name, "its identity does not match its chain")


def start_of(log: Log[Record], round: int) -> int:
    """The number of the first record of this round or a later one, or one past the end."""

    def reached(seq: int) -> bool:
        record = log.find(seq, LAST, {}, back=False)
        return record is None or record.round >= round

    seqs = range(log.base[0] + 1, log.head()[0] + 1)
    return seqs.start + bisect.bisect_left(seqs, True, key=reached)


def link(previous: bytes, seq: int, record: NewRecord) -> bytes:
    return JOURNAL.link(previous, record.columns(seq))
