"""What a journal's replay leaves to be compared with a ledger."""

from dataclasses import dataclass, field
from typing import NamedTuple

from upcard.audit.sources.days import HOUR_MS
from upcard.audit.sources.history import History
from upcard.audit.verify.disclosures import Disclosures
from upcard.contract.pool import Anchor, Award, Join, Reject
from upcard.pool.ledger.reader import Exchange

# How far the clock of the PC that made a restore may be behind the other side's.
SKEW_MS = HOUR_MS


class Filed(NamedTuple):
    """A record, without its body or its hash."""

    seq: int
    at_ms: int
    round: int
    kind: str


@dataclass
class Restore:
    """A step back, after which the journal goes on from `record`.

    `boots` are the starts that followed it, which cannot have made what it lost. Where the pool has
    said what it has, `entry` is the last that can be lost, and no clock is asked.
    """

    record: Filed
    boots: set[str] = field(default_factory=set)
    entry: int | None = None

    def lost(self, exchange: Exchange) -> bool:
        if exchange.request.id.partition("-")[0] in self.boots:
            return False
        if self.entry is not None:
            return exchange.seq <= self.entry
        match body := exchange.request.body:
            case Anchor():
                later = body.seq >= self.record.seq
            case Award() | Reject() | Join():
                later = True
            case _:
                later = body.round >= self.record.round
        return later and exchange.at_ms <= self.record.at_ms + SKEW_MS


@dataclass
class Lasting:
    """What a journal's records mean for all that follow them. Missing rounds are as in a range."""

    started: Filed | None = None
    restores: list[Restore] = field(default_factory=list)
    pools: set[str] = field(default_factory=set)
    missing_rounds: set[tuple[int, int]] = field(default_factory=set)


@dataclass
class Walked:
    """A journal from record `first`. `lasting` already tells of those up to `known`."""

    history: History
    first: int
    known: int = 0
    lasting: Lasting = field(default_factory=Lasting)
    whole: bool = False
    losses: list[str] = field(default_factory=list)
    disclosures: Disclosures = field(default_factory=Disclosures)
