"""What a journal holds. A body may hold hidden cards, so no repr shows one."""

from dataclasses import dataclass, field

# The controller's whole state, between rounds. A journal can be cut just before one.
CHECKPOINT = "checkpoint"
# Written by `upcard restore`. Whatever followed the backup on the old PC is not in this chain.
RESTORED = "restored"


@dataclass(frozen=True, slots=True)
class NewRecord:
    """Not yet numbered or hashed. `body` is JSON. `round` never decreases from one to the next."""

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
