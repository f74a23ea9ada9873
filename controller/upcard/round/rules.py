"""Everything that governs a round: the game, the house's policy, and what the rig can sense.

The journal holds the rules in force, so a round finishes under those that it began with. A new
setting needs a default under which the old rounds were played.
"""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from upcard.contract.base import Level, Model, Ruling
from upcard.game.bets import Bet
from upcard.game.money import Money
from upcard.game.rules import Game
from upcard.round.places import Place, Spot, place_of, spot_of

Milliseconds = Annotated[int, Field(ge=1, le=3_600_000)]
Percent = Annotated[int, Field(ge=1, le=99)]


class Section(Model):
    model_config = ConfigDict(extra="forbid")


class Timing(Section):
    brush_ms: Milliseconds = Field(900, description="A spot covered for less was only brushed.")
    restack_ms: Milliseconds = Field(2000, description="Chips lifted for less were restacked.")
    press_ms: Milliseconds = Field(8000, description="How long a press waits for a still felt.")
    rest_ms: Milliseconds = Field(6000, description="A doubtful bet must lie this long to count.")
    linger_ms: Milliseconds = Field(15_000, description="How long a hand or a drink is waited out.")
    landing_ms: Milliseconds = Field(5000, description="The longest wait for a packet to land.")
    carry_ms: Milliseconds = Field(1800, description="The longest carry of a packet, undelayed.")
    up_card_ms: Milliseconds = Field(30_000, description="From the deal to the up card's scan.")
    stall_ms: Milliseconds = Field(60_000, description="The longest pause within a deal.")


class Habits(Section):
    """How people handle cards, by which the order check weighs what it sees. All assumed."""

    two_handed_percent: Percent = Field(30, description="Dealers who take the next packet early.")
    slide_percent: Percent = Field(10, description="Packets slid over a neighbour's spot.")
    quick_lift_percent: Percent = Field(25, description="Hands that are lifted as they land.")
    put_back_percent: Percent = Field(90, description="Lifted hands that go back on the spot.")
    miss_one_in: int = Field(
        200, ge=2, le=100_000, description="One packet in so many misses its sensor."
    )
    stray_every_ms: Milliseconds = Field(
        100_000, description="Mean time between strays on a card spot."
    )
    linger_percent: Percent = Field(20, description="Strays that stay for seconds.")


class Procedure(Section):
    up_card: Literal["auto", "scan", "key", "sample", "unchecked"] = Field(
        "auto", description="How the sixth card is checked; auto scans it if there is a scanner."
    )
    sample_percent: int = Field(10, ge=1, le=100, description="Rounds keyed in under sample.")
    showdown: Literal["optional", "dealer", "all"] = Field(
        "optional", description="Whose hands must be scanned or keyed in before results show."
    )
    stub_count_every: int = Field(
        5, ge=0, le=1000, description="Rounds between stub counts if no device counts; 0 is never."
    )
    repeated_run: int = Field(
        6, ge=6, le=52, description="Cards in a row from a deck's last order that stop play."
    )
    observe_only: bool = Field(False, description="Record what would stop play; stop nothing.")


class Awards(Section):
    verify_above: Money = Field(500_000, description="A supervisor verifies a seat that wins more.")
    verify_above_odds: int = Field(500, ge=1, description="And any award at longer odds to 1.")
    second_approval_above: Money = Field(
        500_000, description="A second person approves a larger award."
    )
    tax_amount: Money = Field(200_000, description="The least award that is flagged for tax.")
    tax_multiple: int = Field(300, ge=0, description="And the least multiple of its wager.")


class Limit(Section):
    """A supervisor may set others, between `lowest` and `highest`."""

    minimum: Money = Field(description="The least stake.")
    maximum: Money = Field(description="The largest stake.")
    lowest: Money | None = Field(
        None, description="The least minimum that a supervisor may set, if lower."
    )
    highest: Money | None = Field(
        None, description="The largest maximum that a supervisor may set, if higher."
    )

    @property
    def approved(self) -> tuple[int, int]:
        """With no range given, the limits can only be narrowed."""
        return self.lowest or self.minimum, self.highest or self.maximum


class Handling(Section):
    """A house's own treatment of one deviation code."""

    level: Level | None = Field(None, description="note, warn or hold.")
    rulings: tuple[Ruling, ...] | None = Field(
        None, description="One or more of that code's rulings, the default first."
    )


class Rig(Section):
    """Derived from the configured devices."""

    seats: int = Field(7, ge=1, le=7)
    deals: Literal["packets", "cards"] | None = None
    scanner: bool = False
    spots: tuple[Spot, ...] = ()
    chip_antennas: tuple[Spot, ...] = ()
    card_antennas: tuple[Spot, ...] = ()

    @cached_property
    def sensed(self) -> frozenset[Spot]:
        return frozenset((*self.spots, *self.chip_antennas, *self.card_antennas))

    @cached_property
    def progressive_only(self) -> bool:
        """A retrofit that senses no other bet, and so knows nothing of the base game."""
        bets = {spot.use for spot in self.sensed if isinstance(spot.use, Bet)}
        return self.deals is None and bets == {Bet.PROGRESSIVE}


class Rules(Section):
    game: Game
    rig: Rig
    pool: str | None = None
    limits: dict[Bet, Limit] = {}
    timing: Timing = Timing()
    habits: Habits = Habits()
    procedure: Procedure = Procedure()
    awards: Awards = Awards()
    deviations: dict[str, Handling] = {}

    def with_limits(self, limits: dict[Bet, Limit]) -> "Rules":
        return self.model_copy(update={"limits": self.limits | limits}) if limits else self

    @cached_property
    def bet_spots(self) -> dict[int, dict[Bet, Spot]]:
        """For each seat, the spot of each bet that a device watches. No other bet is offered."""
        return {
            seat: {
                bet: spot_of(seat, bet)
                for bet in self.game.bets
                if spot_of(seat, bet) in self.rig.sensed
            }
            for seat in range(1, self.rig.seats + 1)
        }

    @property
    def progressive_only(self) -> bool:
        return self.rig.progressive_only

    @property
    def shows_every_hand(self) -> bool:
        """On a retrofit, before any result. The dealer's hand is no use without the others."""
        antenna = Place.DEALER.card_spot in self.rig.card_antennas
        return not self.progressive_only and (antenna or self.procedure.showdown != "optional")

    @property
    def offered(self) -> list[Bet]:
        """A bet is offered where it is sensed, and the progressive only with a pool."""
        sensed = set().union(*self.bet_spots.values())
        return [bet for bet in self.game.bets if bet in sensed and (self.pool or not bet.pooled)]

    @property
    def unread(self) -> list[Bet]:
        """The bets on offer whose stake, at some seat, only a person can give."""
        spots = (each for seat in self.bet_spots.values() for each in seat.items())
        unread = {bet for bet, spot in spots if spot not in self.rig.chip_antennas}
        return [bet for bet in self.offered if bet in unread and not bet.racked]

    @cached_property
    def card_spots(self) -> dict[Place, Spot]:
        """The card spot of each place that has one."""
        places = (*map(place_of, self.bet_spots), Place.DEALER)
        return {place: place.card_spot for place in places if place.card_spot in self.rig.sensed}
