"""The hash chain. Each hash covers the one before it and every column of its own record."""

import hashlib
import hmac
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from upcard.journal.records import NewRecord, Record
from upcard.records.errors import ChainBroken
from upcard.records.store import Head


def genesis(table: str, journal_id: str) -> Head:
    """Ties the chain to one table and one journal, so that neither can be relabelled."""
    return 0, hashlib.sha256(f"upcard journal 1\n{table}\n{journal_id}".encode()).digest()


def link(previous: bytes, seq: int, entry: NewRecord | Record) -> bytes:
    kind = entry.kind.encode()
    numbers = struct.pack(">qqqq", seq, entry.at_ms, entry.round, len(kind))
    return hashlib.sha256(previous + numbers + kind + entry.body.encode()).digest()


def salted(salt: bytes, head: Head) -> str:
    """A head that can leave the table: without the salt it confirms no guess at a hidden card."""
    return hmac.digest(salt, struct.pack(">q", head[0]) + head[1], "sha256").hex()


def checked(records: Iterable[Record], after: Head, path: Path) -> Iterator[Record]:
    """Yield each record once it is known to follow from `after`. Raises ChainBroken."""
    seq, previous = after
    for record in records:
        seq += 1
        if record.seq > seq:
            raise ChainBroken(path, seq, "is missing")
        if record.seq < seq:
            raise ChainBroken(path, record.seq, "does not belong in the chain")
        if link(previous, seq, record) != record.hash:
            raise ChainBroken(path, seq, "does not match its hash: it was edited, added or moved")
        previous = record.hash
        yield record
