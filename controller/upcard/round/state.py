"""All that the controller knows. Never changed in place: `evolve` returns a new one.

Times are milliseconds on the table's clock, which starts from the wall clock and never runs
backward. Fields that hold cards are left out of `repr`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.contract.base import Grade, Level, Person, Phase, Ruling
from upcard.contract.pool import Request
from upcard.game.settlement import Settlement
from upcard.round.places import Unit
from upcard.round.rules import Rules

Cards = tuple[str, ...]
Decision = Literal["undecided", "play", "fold", "none"]


class Sight(NamedTuple):
    """A spot has been this way since some time from `since_ms` to `at_ms`. None is unknown."""

    covered: bool | None
    since_ms: int
    at_ms: int


UNKNOWN = Sight(None, 0, 0)


class Chips(NamedTuple):
    cents: int | None
    at_ms: int


class Touch(NamedTuple):
    """One spell of a card spot being covered: a packet, or only a sleeve."""

    place: str
    began: Sight
    ended: Sight | None = None


class Stake(NamedTuple):
    cents: int | None = None
    source: Literal["read", "entered", "fixed", "unknown"] = "unknown"


class Refund(NamedTuple):
    seat: int
    bet: str
    cents: int | None


@dataclass(frozen=True)
class Tags:
    cards: Cards | None = field(repr=False)
    at_ms: int


@dataclass(frozen=True)
class Packet:
    """Bottom to top. None is a card that was not read."""

    cards: tuple[str | None, ...] = field(repr=False)
    at_ms: int


@dataclass(frozen=True)
class Shuffle:
    id: int
    deck: str
    count: int
    missing: Cards = field(default=(), repr=False)
    doubled: Cards = field(default=(), repr=False)
    sort_mode: bool = False


@dataclass(frozen=True)
class Device:
    role: Literal["deals", "scans", "other"]
    online: bool = False
    why: str = "Not heard from yet."
    identity: str = ""
    since_ms: int = 0


@dataclass(frozen=True)
class Deviation:
    """`about` is the spot or device concerned. `observed` would have held, but for the trial."""

    id: int
    code: str
    level: Level
    message: str
    at_ms: int
    about: str = ""
    seat: int | None = None
    rulings: tuple[Ruling, ...] = ()
    observed: bool = False
    shuffle: Shuffle | None = None  # The one at fault, before it is dealt.


@dataclass(frozen=True)
class GivenRuling:
    code: str
    ruling: Ruling
    by: Person
    reason: str


@dataclass(frozen=True)
class Press:
    """LOCK or REVEAL, waiting for a fresh poll of a still felt."""

    key: Literal["lock", "reveal"]
    token: int
    at_ms: int
    sampled: bool = False
    surveyed: bool = False


@dataclass(frozen=True)
class Seat:
    bets: dict[str, Stake]
    decision: Decision
    play: Stake = field(default_factory=Stake)
    declared: bool = False
    dead: bool = False
    barred: tuple[str, ...] = ()
    prize: Literal["paid", "rejected"] | None = None
    paid: int = 0


@dataclass(frozen=True)
class Entry:
    """Cards being scanned or keyed in, for a place or for a prize."""

    of: str
    cards: Cards = field(default=(), repr=False)
    keyed: bool = False
    by: Person | None = None


@dataclass(frozen=True)
class Prize:
    """An award that a supervisor must verify. It outlives its round if the pool is unreachable."""

    id: str
    round: int
    seat: int
    title: str
    bets: tuple[str, ...]
    cards: Cards = field(repr=False)
    fixed_cents: int
    wagered: int
    stake_wanted: str | None = None
    claim: str | None = None
    meter_cents: int | None = None
    verified_by: Person | None = None

    @property
    def cents(self) -> int | None:
        if self.stake_wanted or (self.claim and self.meter_cents is None):
            return None
        return self.fixed_cents + (self.meter_cents or 0)


@dataclass(frozen=True)
class Round:
    number: int
    id: str
    locked_ms: int
    dealer: Person
    seats: dict[int, Seat]
    plan: tuple[Unit, ...]
    shuffle: Shuffle | None
    by_hand: bool
    sampled: bool
    no_bets: tuple[str, ...]  # Spots that were covered at the lock and are no bet.
    moved_ms: int  # When the deal last moved, or play last resumed.
    packets: tuple[Packet, ...] = ()
    stub: tuple[str | None, ...] | None = field(default=None, repr=False)
    stub_count: int | None = None
    touches: tuple[Touch, ...] = ()
    gaps: tuple[str, ...] = ()  # Spots that were unknown at some time in this deal or settlement.
    hands: dict[str, Cards] = field(default_factory=dict, repr=False)
    in_doubt: bool = False  # Nobody can say who holds what, so no result is given.
    sixth: Entry | None = None
    up_card: str | None = field(default=None, repr=False)
    proved: dict[str, Grade] = field(default_factory=dict)
    grades: dict[str, Grade] = field(default_factory=dict)
    revealed_ms: int | None = None
    settlement: Settlement | None = field(default=None, repr=False)
    reportable: tuple[tuple[int, str], ...] = ()
    meter_prizes: dict[int, int] = field(default_factory=dict)  # Paid, by seat.
    to_settle: bool = False
    refunds: tuple[Refund, ...] | None = None

    @property
    def all_taken(self) -> bool:
        taken, planned = len(self.packets), len(self.plan)
        if taken != planned:
            return taken > planned
        return self.shuffle is not None or len(self.packets[-1].cards) >= self.plan[-1].size

    @property
    def progressive_bets(self) -> int:
        return sum("progressive" in seat.bets for seat in self.seats.values())


@dataclass(frozen=True)
class ClosedRound:
    round: Round
    deviations: tuple[Deviation, ...]
    rulings: tuple[GivenRuling, ...]


@dataclass(frozen=True)
class State:
    rules: Rules | None = None
    boot: str = ""
    phase: Phase = "closed"
    number: int = 1  # Of the round being played, or else the next.
    dealer: Person | None = None
    round: Round | None = None
    previous: ClosedRound | None = None
    press: Press | None = None
    entry: Entry | None = None
    notice: str | None = None

    felt: dict[str, Sight] = field(default_factory=dict)
    chips: dict[str, Chips] = field(default_factory=dict)
    tags: dict[str, Tags] = field(default_factory=dict)
    devices: dict[str, Device] = field(default_factory=dict)
    closed_spots: tuple[str, ...] = ()
    by_hand: bool = False

    ready: tuple[Shuffle, ...] = ()
    used: tuple[int, ...] = ()  # Recent shuffles, which a reconnect may report again.
    discards: tuple[int, ...] = ()
    last_orders: dict[str, Cards] = field(default_factory=dict, repr=False)
    retired: tuple[str, ...] = ()

    next_id: int = 1
    deviations: tuple[Deviation, ...] = ()  # Since the last round closed.
    rulings: tuple[GivenRuling, ...] = ()
    holds: tuple[Deviation, ...] = ()

    pool_trouble: str | None = "The progressive has not been reached yet."
    requests: tuple[Request, ...] = ()
    prizes: tuple[Prize, ...] = ()

    clock_ms: int = 0  # The latest time in any event, so that a restart can carry on from it.

    def sight(self, spot: str) -> Sight:
        if self.closed_spots and self.is_closed(spot):
            return UNKNOWN
        return self.felt.get(spot, UNKNOWN)

    def cents_on(self, spot: str) -> int | None:
        chips = self.chips.get(spot)
        return None if chips is None or self.is_closed(spot) else chips.cents

    def is_closed(self, spot: str) -> bool:
        return spot in self.closed_spots or spot.partition(".")[0] in self.closed_spots

    @property
    def prize_holds(self) -> bool:
        """A verified prize that only lacks an unreachable pool does not stop the base game."""
        return any(
            prize.round == self.number
            and not (prize.verified_by and prize.cents is None and self.pool_trouble)
            for prize in self.prizes
        )

    @property
    def held(self) -> bool:
        return bool(self.holds) or (bool(self.prizes) and self.prize_holds)
