"""All that the controller knows. Never changed in place: `evolve` returns a new one.

Its shape is free: add a field with a default, and see `stored.py` before you move one. Times are
milliseconds on the table's clock, which starts from the wall clock and never runs backward. Fields
that hold cards are left out of `repr`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.contract.base import Grade, Person, Phase, Ruling
from upcard.contract.pool import PoolTerms, Request, Win
from upcard.game.bets import Bet
from upcard.game.results import Settlement
from upcard.round.places import Closable, Place, Spot
from upcard.round.rules import Rules
from upcard.round.seating import Seating
from upcard.round.setup import Declined, Override, Setup, StaffSeen
from upcard.round.values import (
    CardEntry,
    Cards,
    Decision,
    Deviation,
    Device,
    Loss,
    Packet,
    PlannedPacket,
    Press,
    Prize,
    Query,
    Refund,
    Shuffle,
    Stake,
)


class Sight(NamedTuple):
    """A spot has been this way since some time from `since_ms` to `at_ms`. None is unknown."""

    covered: bool | None
    since_ms: int
    at_ms: int


UNKNOWN = Sight(None, 0, 0)


class Past(NamedTuple):
    """What came before a spot's last change."""

    rested: bool | None  # How it last lay for as long as a restack takes.
    restless_ms: int  # When it began to change from that.
    lain_ms: int | None = None  # When, since then, the first thing came that outlasted a brush.
    left_ms: int = 0  # When the last such thing went.


class Chips(NamedTuple):
    cents: int | None
    at_ms: int
    rested: int | None = None  # The last amount before this to lie for as long as a restack takes.


class Touch(NamedTuple):
    """One spell of a card spot being covered: a packet, or only a sleeve."""

    place: Place
    began: Sight
    ended: Sight | None = None


class Take(NamedTuple):
    """Cards left the shuffler at one time, or were drawn from the shoe between two."""

    since_ms: int
    at_ms: int
    stub: bool = False


class CardRead(NamedTuple):
    """Where a packet lies, as one of its cards showed."""

    place: Place
    keyed: bool
    asked: bool

    @property
    def entered(self) -> bool:
        """A person chose the card or typed it, so it may be a slip."""
        return self.keyed or self.asked


class Told(NamedTuple):
    """What a pool said of itself as this table last joined it."""

    pool: str
    terms: PoolTerms


@dataclass(frozen=True, slots=True)
class SealedWin:
    """A must-hit-by win that the pool has told of, and that nobody may know of yet."""

    round: int
    round_id: str
    stake: int
    win: Win


@dataclass(frozen=True, slots=True)
class Tags:
    cards: Cards | None = field(repr=False)
    at_ms: int


@dataclass(frozen=True, slots=True)
class GivenRuling:
    code: str
    ruling: Ruling
    by: Person
    reason: str


@dataclass(frozen=True, slots=True)
class Seat:
    bets: dict[Bet, Stake]
    decision: Decision
    play: Stake = field(default_factory=Stake)
    declared: bool = False
    dead: bool = False
    killed_ms: int = 0
    barred: tuple[Bet, ...] = ()
    prize: Literal["paid", "rejected"] | None = None
    paid: int = 0
    called_ms: int | None = None  # The first REVEAL press that found its Ante gone.
    lying: tuple[Spot, ...] = ()  # Covered at that press, and not seen bare since.
    stirred_ms: int | None = None  # The earliest that its Ante spot may have been bare.
    reinstated_ms: int = 0  # Bets that were swept before this ruling are not missed.
    owed: tuple[Spot, ...] = ()  # Those, until one has lain on its spot for longer than a restack.
    play_left: bool = False  # Something lay on its Play spot for that long, and was lost to sight.

    @property
    def staked(self) -> dict[Bet, Stake]:
        return {**self.bets, Bet.PLAY: self.play} if self.decision == "play" else self.bets


@dataclass(frozen=True)
class Deal:
    """The cards: where they should go, which have come out, and who holds what."""

    plan: tuple[PlannedPacket, ...]
    shuffle: Shuffle | None
    by_hand: bool
    sampled: bool
    # A retrofit's. It is `by_hand` and `in_doubt` too, and its `hands` are only those shown.
    unrecorded: bool = False
    packets: tuple[Packet, ...] = ()
    taken_ms: int = 0  # When a card last came out.
    takes: tuple[Take, ...] = ()  # One for each packet, and then the stub.
    touches: tuple[Touch, ...] = ()  # From the lock to the reveal.
    gaps: tuple[Closable, ...] | None = None  # The round's, as decisions opened.
    read: dict[int, CardRead] = field(default_factory=dict)  # By packet.
    doubted: tuple[Place, ...] = ()  # A card will settle these. Nothing can, once `in_doubt`.
    asked: Place | None = None
    stub: tuple[str | None, ...] | None = field(default=None, repr=False)
    stub_count: int | None = None
    counted_ms: int = 0
    hands: dict[Place, Cards] = field(default_factory=dict, repr=False)
    in_doubt: bool = False  # Nobody can say who holds what, so no result is given.
    sixth: CardEntry | None = None
    up_card: str | None = field(default=None, repr=False)

    @property
    def all_taken(self) -> bool:
        taken, planned = len(self.packets), len(self.plan)
        if taken != planned:
            return taken > planned
        return self.shuffle is not None or len(self.packets[-1].cards) >= self.plan[-1].size

    @property
    def places(self) -> list[Place]:
        """In the order in which they should be served."""
        return list(dict.fromkeys(due.place for due in self.plan))

    @property
    def dealers_packets(self) -> list[Packet]:
        pairs = zip(self.plan, self.packets, strict=False)
        return [packet for due, packet in pairs if due.place == Place.DEALER]

    @property
    def order(self) -> Cards:
        """Every card that was read, in the order that it came out."""
        dealt = (card for packet in self.packets for card in packet.cards)
        return tuple(card for card in (*dealt, *(self.stub or ())) if card)


@dataclass(frozen=True, slots=True)
class Showdown:
    """The hands as they were shown, and what they came to."""

    proved: dict[Place, Grade] = field(default_factory=dict)
    revealed_ms: int | None = None
    to_settle: bool = False
    settlement: Settlement | None = field(default=None, repr=False)
    settled_ms: int = 0
    reportable: tuple[tuple[int, Bet], ...] = ()
    meter_prizes: dict[int, int] = field(default_factory=dict)  # Paid, by seat.
    envy_only: tuple[int, ...] = ()  # Seats whose prize was only a verifying: no slip was paid.
    shown: int = 0  # Hands of an unrecorded deal, counting any that was then withdrawn.
    deck_count: int | None = None


@dataclass(frozen=True)
class Round:
    number: int
    id: str
    locked_ms: int
    dealer: Person
    seats: dict[int, Seat]
    no_bets: tuple[Spot, ...]  # Spots that were covered at the lock and are no bet.
    deal: Deal
    showdown: Showdown = field(default_factory=Showdown)
    touches: tuple[Touch, ...] = ()  # From the reveal.
    gaps: tuple[Closable, ...] = ()  # Unknown at some time in this deal or settlement.
    queries: dict[Spot, Query] = field(default_factory=dict)
    grades: dict[str, Grade] = field(default_factory=dict)
    sound_grades: dict[str, Grade] = field(default_factory=dict)  # Each one before a mismatch.
    ruled_ms: int = 0
    refunds: tuple[Refund, ...] | None = None
    inferred: tuple[str, ...] = ()  # The steps that a trial took by itself.
    levels: dict[str, str] = field(default_factory=dict)  # Titles by name, if there are several.

    @property
    def progressive_seats(self) -> tuple[int, ...]:
        return tuple(sorted(n for n, seat in self.seats.items() if Bet.PROGRESSIVE in seat.bets))

    @property
    def progressive_bets(self) -> int:
        return len(self.progressive_seats)


@dataclass(frozen=True, slots=True)
class ClosedRound:
    round: Round
    deviations: tuple[Deviation, ...]
    rulings: tuple[GivenRuling, ...]


@dataclass(frozen=True)
class State:
    rules: Rules | None = None
    boot: str = ""
    simulated: bool | None = None
    phase: Phase = "closed"
    number: int = 1  # Of the round being played, or else the next.
    dealer: Person | None = None
    round: Round | None = None
    previous: ClosedRound | None = None
    press: Press | None = None
    entry: CardEntry | None = None
    notice: str | None = None
    notice_code: str = ""

    felt: dict[Spot, Sight] = field(default_factory=dict)
    past: dict[Spot, Past] = field(default_factory=dict)
    faulty: tuple[Spot, ...] = ()
    chips: dict[Spot, Chips] = field(default_factory=dict)
    tags: dict[Spot, Tags] = field(default_factory=dict)
    devices: dict[str, Device] = field(default_factory=dict)
    closed_spots: tuple[Closable, ...] = ()
    by_hand: bool = False

    ready: tuple[Shuffle, ...] = ()
    used: tuple[int, ...] = ()  # Recent shuffles, which a reconnect may report again.
    discards: tuple[int, ...] = ()
    last_orders: dict[str, Cards] = field(default_factory=dict, repr=False)
    # Any other deck may have been dealt since its last order here. None if nothing was lost.
    dealt_since_loss: tuple[str, ...] | None = None
    retired: tuple[str, ...] = ()

    next_id: int = 1
    deviations: tuple[Deviation, ...] = ()  # Since the last round closed.
    rulings: tuple[GivenRuling, ...] = ()
    holds: tuple[Deviation, ...] = ()

    pool_trouble: str | None = "The progressive has not been reached yet."
    told: Told | None = None
    requests: tuple[Request, ...] = ()
    served: str | None = None  # The last request that this pool carried out.
    served_unnumbered: bool = False  # That pool ran release 1.
    prizes: tuple[Prize, ...] = ()
    sealed_wins: tuple[SealedWin, ...] = field(default=(), repr=False)
    slips: tuple[str, ...] = ()  # Of the latest prizes paid.

    seating: Seating = field(default_factory=Seating)
    setup: Setup | None = None
    setup_due: Setup | None = None
    declined: Declined | None = None
    overrides: dict[Bet, Override] = field(default_factory=dict)  # These are in `rules` too.
    limits_due: dict[Bet, Override] = field(default_factory=dict)
    staff: StaffSeen | None = None
    dismissed: bool = False  # The dealer finishes this round, and no other.

    witnessed: bool = False  # The last start kept a witness beside the journal.
    loss: Loss | None = None  # The latest, which is kept after it has been accepted.

    clock_ms: int = 0  # The latest time in any event, so that a restart can carry on from it.

    def sight(self, spot: Spot) -> Sight:
        if self.closed_spots and self.is_closed(spot):
            return UNKNOWN
        return self.felt.get(spot, UNKNOWN)

    def has_lain(self, spot: Spot, by_ms: int) -> bool:
        """Whether what covers it has been there for as long as a restack takes."""
        sight, pause_ms = self.sight(spot), self.rules.timing.restack_ms if self.rules else 0
        return sight.covered is True and by_ms - sight.at_ms >= pause_ms

    def is_as_found(self, spot: Spot) -> bool:
        """Unchanged since its sensor came back, so nothing says for how long it was so."""
        return self.past.get(spot) == Past(None, self.sight(spot).at_ms)

    def cents_on(self, spot: Spot) -> int | None:
        chips = self.chips.get(spot)
        return None if chips is None or self.is_closed(spot) else chips.cents

    def stake_on(self, spot: Spot) -> Stake | None:
        cents = self.cents_on(spot)
        return Stake(cents, "read") if cents else None

    def hears(self, role: Literal["deals", "scans"]) -> bool:
        return any(device.role == role and device.online for device in self.devices.values())

    def is_closed(self, spot: Spot) -> bool:
        return spot in self.closed_spots or spot.place in self.closed_spots

    def terms_of(self, pool: str | None) -> PoolTerms | None:
        return self.told.terms if self.told and self.told.pool == pool else None

    @property
    def usual_rules(self) -> Rules | None:
        """As the settings gave them, without any supervisor's limits."""
        usual = {bet: each.usual for bet, each in self.overrides.items()}
        return self.rules and self.rules.with_limits(usual)

    @property
    def pool_terms(self) -> PoolTerms | None:
        """Those of the pool that the rules in force name, if it has told any."""
        return self.terms_of(self.rules.pool if self.rules else None)

    @property
    def unrecorded(self) -> bool:
        return self.round is not None and self.round.deal.unrecorded

    @property
    def replays_lost_round(self) -> bool:
        """The round in play may have been finished, and paid, in history that is lost."""
        return bool(self.loss and self.round and self.round.id in self.loss.rounds)

    @property
    def picked(self) -> Place | None:
        """The place whose hand the dealer is entering."""
        return Place(self.entry.of) if self.entry and not self.entry.by else None

    @property
    def hand_prizes(self) -> list[Prize]:
        """Those that the round in play has won with its cards. A seat has at most one."""
        return [prize for prize in self.prizes if prize.round == self.number and not prize.by_chip]

    @property
    def prize_holds(self) -> bool:
        return any(map(self.is_held_by, self.prizes))

    def is_held_by(self, prize: Prize) -> bool:
        """A verified prize that only lacks an unreachable pool does not stop the base game."""
        waits = prize.verified_by and prize.cents is None and self.pool_trouble
        return prize.round == self.number and (prize.awaits_stake or prize.unclaimed or not waits)

    @property
    def prizes_in_turn(self) -> list[Prize]:
        """Those that ask for a stake, which others may be waiting for. Then in pay order."""
        asking = [prize for prize in self.prizes if prize.stake_wanted]
        rest = [prize for prize in self.prizes if not prize.stake_wanted]
        return [*asking, *sorted(rest, key=lambda prize: (prize.round, -prize.seat))]

    @property
    def held(self) -> bool:
        return bool(self.holds) or (bool(self.prizes) and self.prize_holds)
