"""The habits of untidy people, which differ from one person to the next.

Nobody has measured a real table, so every figure is an assumption about how hands move. None is
taken from the controller's settings, and no time has a longest value for a setting to be put above.
"""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Spell:
    """A log-normal time. One in six is over e ** `spread` times the usual."""

    usual_ms: float
    spread: float

    def draw_ms(self, rng: random.Random) -> float:
        return self.usual_ms * math.exp(rng.gauss(0, self.spread))


TALKING = Spell(4000, 0.6)
SLIDING = Spell(180, 0.5)
SQUARING = Spell(700, 0.6)
BEFORE_LOOKING = Spell(2500, 0.6)
LOOKING = Spell(2000, 0.6)
TAP = Spell(160, 0.4)
PASSING = Spell(350, 0.6)
RESTING = Spell(3500, 0.7)
RESTACKING = Spell(700, 0.5)
NUDGED = Spell(2500, 0.6)
# From a fold until a player who regrets it puts down a Play after all.
REGRETTING = Spell(2500, 0.6)
# From being asked to move something until it has gone.
OBLIGING = Spell(900, 0.5)
# From the dealer's last look at the felt until the finger starts for the key.
GLANCE = Spell(200, 0.4)

AT_ONCE_MS = (200, 600)
SUPERVISORS_WALK_MS = (30_000, 600_000)

# The mean time between one and the next, on each spot or bet.
CARD_SPOT_COVERED_MS = 100_000
BET_SPOT_COVERED_MS = 500_000
BET_RESTACKED_MS = 300_000
ANTE_NUDGED_MS = 1_800_000
# The share of those things that stay for seconds.
STAYS_ON_A_CARD_SPOT = 0.2
STAYS_ON_A_BET_SPOT = 0.1
# The share of packets beside their sensor that are straightened before they are looked at.
STRAIGHTENED = 0.5


@dataclass(frozen=True)
class Crowd:
    """Who comes to a table. `untidiness` multiplies how often every untidy thing is done.

    A person stays for `stay_rounds` on average. `supervisor_away` is the share of calls for which
    the supervisor must cross the floor. A `brisk` crowd wastes no time in betting and paying.
    """

    untidiness: float = 1.0
    stay_rounds: int = 30
    supervisor_away: float = 1.0
    brisk: bool = False


@dataclass(frozen=True)
class DealerHabits:
    """Each number is a chance: for a packet, for the dealer's own hand, or for a keyed card."""

    carry: Spell
    reach: Spell
    talks: float
    takes_early: float
    slides: float
    misses: float
    squares_up: float
    miskeys: float
    # Goes by the felt, and does not wait for the terminal to ask.
    eager: bool


@dataclass(frozen=True)
class PlayerHabits:
    """Each number is a chance for a hand, but `restless` multiplies how often spots are touched."""

    lifts_at_once: float
    looks_again: float
    taps: float
    misses: float
    plays_early: float
    folds_early: float
    restless: float


@dataclass(frozen=True)
class Cast:
    """Everyone at the table. A seat with no bet has an onlooker, or a neighbour's elbow."""

    crowd: Crowd
    dealer: DealerHabits
    players: Mapping[int, PlayerHabits]


def next_cast(last: Cast | None, crowd: Crowd, seats: int, rng: random.Random) -> Cast:
    """The people of the next round: those of the last, but for any who have been replaced."""

    def stays() -> bool:
        return last is not None and last.crowd == crowd and rng.random() * crowd.stay_rounds > 1

    return Cast(
        crowd,
        last.dealer if last and stays() else _dealer(crowd.untidiness, rng),
        {
            seat: last.players[seat] if last and stays() else _player(crowd.untidiness, rng)
            for seat in range(1, seats + 1)
        },
    )


def supervisors_walk_ms(rng: random.Random) -> float:
    shortest, longest = SUPERVISORS_WALK_MS
    return shortest * math.pow(longest / shortest, rng.random())


def _dealer(untidiness: float, rng: random.Random) -> DealerHabits:
    return DealerHabits(
        carry=Spell(rng.uniform(300, 1500), rng.uniform(0.15, 0.35)),
        reach=Spell(rng.uniform(200, 600), 0.3),
        talks=_about(0.015 * untidiness, rng),
        takes_early=_some_people(0.3 * untidiness, 0.4, 1.0, rng),
        slides=_some_people(0.3 * untidiness, 0.1, 0.5, rng),
        misses=_about(untidiness / 200, rng),
        squares_up=_some_people(0.5 * untidiness, 0.3, 1.0, rng),
        miskeys=_about(untidiness / 300, rng),
        eager=rng.random() < 0.3,
    )


def _player(untidiness: float, rng: random.Random) -> PlayerHabits:
    return PlayerHabits(
        lifts_at_once=_about(0.25 * untidiness, rng),
        looks_again=_about(0.15 * untidiness, rng),
        taps=_some_people(0.15 * untidiness, 0.2, 0.8, rng),
        misses=_about(0.02 * untidiness, rng),
        plays_early=_some_people(0.3, 0.3, 1.0, rng),
        folds_early=_some_people(0.1 * untidiness, 0.3, 1.0, rng),
        restless=_about(untidiness, rng),
    )


def _about(mean: float, rng: random.Random) -> float:
    return rng.uniform(0, 2 * mean)


def _some_people(share: float, least: float, most: float, rng: random.Random) -> float:
    return rng.uniform(least, most) if rng.random() < share else 0.0
