"""What a journal holds, and how it can fail. A body may hold hidden cards, so no repr shows one."""

from dataclasses import dataclass, field
from pathlib import Path

from upcard_config.errors import UserError

# The controller's whole state, between rounds. A journal can be cut just before one.
CHECKPOINT = "checkpoint"
# Written by `upcard restore`. Whatever followed the backup on the old PC is not in this chain.
RESTORED = "restored"


@dataclass(frozen=True, slots=True)
class Entry:
    """`body` is JSON. `round` never decreases from one entry to the next."""

    at_ms: int
    round: int
    kind: str
    body: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Record:
    seq: int
    at_ms: int
    round: int
    kind: str
    body: str = field(repr=False)
    hash: bytes = field(repr=False)


class JournalUnavailable(UserError):
    """The disk took nothing of a commit. The same commit may be tried again."""


class JournalRefused(UserError):
    """The file is damaged, newer, another's or in use. It has not been changed."""


class ChainBroken(JournalRefused):
    """`seq` is the first record that is missing, or that does not follow from the one before."""

    def __init__(self, path: Path, seq: int, cause: str) -> None:
        super().__init__(
            f"{path}: record {seq} {cause}. Keep the file as evidence, and restore a backup."
        )
        self.path = path
        self.seq = seq
        self.cause = cause
