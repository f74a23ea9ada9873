"""The columns and hashes of a journal and of a ledger. Stored chains rest on every byte here."""

import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256

from upcard.records.store import Columns, Head


@dataclass(frozen=True, slots=True)
class Recipe:
    """Columns begin with `seq` and `at_ms`, and end with `body` and `hash`. Hashed text is bytes.

    `link` makes a record's hash from the hash before it. The three words are for messages.
    """

    columns: tuple[str, ...]
    link: Callable[[bytes, Columns], bytes]
    name: str
    writer: str
    mismatch: str

    def hashed(self, after: Head, records: Iterable[Columns]) -> Iterator[Columns]:
        """Each record with its last column added."""
        digest = after[1]
        for columns in records:
            digest = self.link(digest, columns)
            yield (*columns, digest)


def _journal_link(previous: bytes, columns: Columns) -> bytes:
    seq, at_ms, round, kind, body = columns[:5]
    numbers = struct.pack(">qqqq", seq, at_ms, round, len(kind))
    return sha256(previous + numbers + kind + body).digest()


def _ledger_link(previous: bytes, columns: Columns) -> bytes:
    """The body is the whole entry. The other columns repeat parts of it, for finding it."""
    return sha256(previous + columns[7]).digest()


def journal_genesis(table: str, journal_id: str) -> Head:
    """Ties the chain to one table and one journal, so that neither can be relabelled."""
    return 0, sha256(f"upcard journal 1\n{table}\n{journal_id}".encode()).digest()


LEDGER_GENESIS: Head = 0, sha256(b"upcard ledger 1").digest()

JOURNAL = Recipe(
    columns=("seq", "at_ms", "round", "kind", "body", "hash"),
    link=_journal_link,
    name="journal",
    writer="table",
    mismatch="does not match its hash: it was edited, added or moved",
)
LEDGER = Recipe(
    columns=("seq", "at_ms", "table_id", "kind", "request", "reverses", "lasting", "body", "hash"),
    link=_ledger_link,
    name="ledger",
    writer="pool",
    mismatch="does not match its hash: it was edited or moved",
)
# A ledger's copies of archived entries. No hash covers the columns after `hash`.
KEPT = replace(LEDGER, columns=(*LEDGER.columns, "before", "series", "since", "until", "archive"))
