"""What events carry. Journals hold these: a field is never renamed, and a new one has a default.

Fields that hold cards are left out of `repr`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.contract.base import Grade, Level, Person, Ruling
from upcard.contract.pool import HeardPrize
from upcard.game.bets import Bet
from upcard.round.places import Place, Spot, place_of

Cards = tuple[str, ...]
Decision = Literal["undecided", "play", "fold", "none"]
QueryCode = Literal["late-bet", "late-play", "pulled-bet"]


def request_of(claim: str) -> str:
    """The id of the one that made it. A win's claim is its contribution's, a dot and its level."""
    return claim.partition(".")[0]


def round_id_of(contribution: str) -> str:
    return contribution.removesuffix("-bets")


class Change(NamedTuple):
    spot: Spot
    covered: bool | None
    since_ms: int
    at_ms: int


class Stake(NamedTuple):
    cents: int | None = None
    source: Literal["read", "entered", "fixed", "unknown"] = "unknown"


class Refund(NamedTuple):
    seat: int
    bet: Bet
    cents: int | None


class PlannedPacket(NamedTuple):
    """A card dealt singly is a packet of one."""

    place: Place
    size: int


@dataclass(frozen=True, slots=True)
class Packet:
    """Bottom to top. None is a card that was not read."""

    cards: tuple[str | None, ...] = field(repr=False)
    at_ms: int


@dataclass(frozen=True, slots=True)
class Shuffle:
    id: int
    deck: str
    count: int
    missing: Cards = field(default=(), repr=False)
    doubled: Cards = field(default=(), repr=False)
    sort_mode: bool = False


@dataclass(frozen=True, slots=True)
class Device:
    role: Literal["deals", "scans", "other"]
    online: bool = False
    why: str = "Not heard from yet."
    identity: str = ""
    since_ms: int = 0


@dataclass(frozen=True, slots=True)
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
    withdrawn: bool = False  # It rested on something typed, which was then typed again.

    @property
    def disputes_a_closed_round(self) -> bool:
        """Then `about` is that round's id."""
        return self.code == "dispute" and bool(self.about)


@dataclass(frozen=True, slots=True)
class Press:
    """LOCK or REVEAL, waiting for a fresh poll of a still felt."""

    key: Literal["lock", "reveal"]
    token: int
    at_ms: int
    sampled: bool = False
    surveyed: bool = False
    waits_for: str = ""  # What the terminal asks to have cleared meanwhile.
    lifted: tuple[int, ...] = ()  # Seats whose Play was in the player's hand as it was pressed.
    lifted_cents: tuple[tuple[int, int], ...] = ()  # By seat, those that an antenna had read.


@dataclass(frozen=True, slots=True)
class Query:
    """A bet spot that has differed from the record since `since_ms`.

    `code` is what the reveal will raise if it still does. Once `shown`, the dealer is warned.
    """

    id: int
    code: QueryCode
    since_ms: int
    shown: bool = False


@dataclass(frozen=True, slots=True)
class CardEntry:
    """Cards being scanned or keyed in, for a place or for a prize."""

    of: str
    cards: Cards = field(default=(), repr=False)
    keyed: bool = False
    by: Person | None = None


@dataclass(frozen=True, slots=True)
class Prize:
    """An award that a supervisor must verify. It outlives its round if the pool is unreachable."""

    id: str
    round: int
    seat: int
    title: str
    bets: tuple[Bet, ...]
    cards: Cards = field(repr=False)
    fixed_cents: int
    wagered: int
    stake_wanted: Bet | None = None
    claim: str | None = None
    meter_cents: int | None = None
    verified_by: Person | None = None
    stakes: tuple[tuple[Bet, Stake], ...] = ()
    awaits_cap: bool = False  # Its share of the payout cap turns on a stake that is still unknown.
    on_dealers_hand: bool = False  # So the dealer's cards are verified, after the seat's.
    seat_matched: Grade | None = None
    unclaimed: bool = False  # It rests on one person's entry, so the pool has not been told yet.
    level: str = ""  # The pool's title for it. Empty where the pool has only the one.
    by_chip: bool = False  # A must-hit-by win, which has no cards and no part in the settlement.

    @property
    def round_id(self) -> str:
        return self.id.partition("-seat")[0]

    @property
    def awaits_stake(self) -> bool:
        return self.stake_wanted is not None or self.awaits_cap

    @property
    def place_due(self) -> Place:
        """Whose cards are entered next."""
        return Place.DEALER if self.seat_matched else place_of(self.seat)

    @property
    def cents(self) -> int | None:
        if self.awaits_stake or (self.claim and self.meter_cents is None):
            return None
        return self.fixed_cents + (self.meter_cents or 0)


@dataclass(frozen=True, slots=True)
class Loss:
    """History that the journal lacks. `hold` is the one that it raised, which a trial does not."""

    hold: int | None = None
    at_ms: int = 0
    found: tuple[str, ...] = ()
    accepted_by: tuple[Person, ...] = ()
    rounds: tuple[str, ...] = ()  # Ids of those that were in play, or had or awaited a prize.
    cut: str = ""  # The one in play at the first loss since the pool was last compared.
    finished: str = ""  # That one, if the pool heard it close.
    compared: bool = False  # The pool has said what it has, up to its `entry`.
    entry: int = 0
    prizes: tuple[HeardPrize, ...] = ()  # As only the pool has them.
    named: tuple[str, ...] = ()  # All that only the pool has, so that none is raised twice.

    @property
    def open(self) -> bool:
        return self.hold is not None and len(self.accepted_by) < 2
