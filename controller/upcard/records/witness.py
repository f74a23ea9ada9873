"""A log's last head, kept outside its store, which can lose its latest commits and still be sound.

It is written after each commit and never synced. So it may be behind the log, which means nothing,
but it is ahead only if records have been lost.
"""

import contextlib
import os
import re
import zlib
from pathlib import Path

from upcard.records.store import FIRST, LAST, Head, Store, base_of
from upcard_config.files import beside, new_file

SUFFIX = ".head"

_LINE = re.compile(rb"(\d{19}) ([0-9a-f]{64}) ([0-9a-f]{8})\n")


class Witness:
    """For the log that is, or would be, in the file `store`."""

    def __init__(self, store: Path) -> None:
        self.path = beside(store, SUFFIX)

    def read(self) -> Head | None:
        """None if there is none, or it is damaged. Beside a writer, read it before the log."""
        try:
            with self.path.open("rb") as file:
                line = file.readline(200)
        except OSError:
            return None
        if not (found := _LINE.fullmatch(line)):
            return None
        head = int(found[1]), bytes.fromhex(found[2].decode())
        return head if line == _line(head) else None

    def write(self, head: Head) -> None:
        """Never fails, since the commit has landed."""
        with contextlib.suppress(OSError):
            try:
                file = os.open(self.path, os.O_WRONLY | os.O_NOFOLLOW)
            except FileNotFoundError:
                with new_file(self.path, durable=False) as draft:
                    draft.write_bytes(_line(head))
                return
            # In place and of one length, so that it needs no free space and cannot be half there.
            try:
                os.write(file, _line(head))
            finally:
                os.close(file)


def lacks(store: Store, head: Head) -> bool:
    """Whether the log is behind this head, or has taken another way. An archived one is past."""
    seq, digest = head
    if store.hash_at(seq) == digest:
        return False
    if base := base_of(store.heading()):
        return seq >= base[0] and head != base
    return all(first[0] <= seq for first in store.read(FIRST, LAST, {}, 1, back=False))


def _line(head: Head) -> bytes:
    said = f"{head[0]:019d} {head[1].hex()}".encode()
    return b"%s %08x\n" % (said, zlib.crc32(said))
