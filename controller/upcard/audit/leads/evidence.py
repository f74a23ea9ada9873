"""A test martingale: the wealth of a gambler who bets, at fair odds, that something is wrong.

Each round gives a *factor* for each *theory* of what is wrong. If nothing is, a factor's mean is at
most 1, whatever came before. So the chance that the wealth ever reaches N is at most 1 in N
(Ville's inequality), however long play lasts and however often anyone looks.

The gambler's one unit is shared among the theories, and among the rounds at which each may begin.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log, log1p
from typing import NamedTuple

import numpy as np

from upcard.odds.unseen import Floats

# Wealth past this is thrown away, which keeps it in a float and errs on the honest side.
RICHEST = 1e200


class Theories(NamedTuple):
    """Each theory's share of the unit, and of another unit that is staked on `excuses`.

    Evidence counts only as far as it outgrows that of the excuses.
    """

    shares: Floats
    excuses: Floats


@dataclass(frozen=True, slots=True)
class Growth:
    """The evidence after each round, the round at which it was greatest, and the best theory."""

    evidence: Floats
    peak: int
    theory: int

    @property
    def greatest(self) -> float:
        return float(self.evidence[self.peak])


def grow(rounds: Iterable[Floats], theories: Theories) -> Growth:
    """There must be at least one round."""
    stakes, wealth = np.stack(theories), np.zeros(len(theories.shares))
    evidence: list[float] = []
    unstaked, greatest, peak, at_peak = 1.0, -1.0, 0, wealth
    for count, factors in enumerate(rounds):
        # Half is staked at once, and the rest so slowly that a cheat may begin at any round.
        kept = 0.5 / (1 + log1p(count / 30))
        wealth, unstaked = (wealth + (unstaked - kept)) * factors, kept
        suspicion, excuse = (stakes @ wealth).tolist()
        evidence.append((suspicion + unstaked) / max(excuse, 1))
        if evidence[-1] > greatest:
            greatest, peak, at_peak = evidence[-1], count, wealth
        if (most := max(suspicion, excuse)) > RICHEST:
            wealth = wealth * (RICHEST / most)
    return Growth(np.array(evidence), peak, int((at_peak * theories.shares).argmax()))


def onset(factors: Floats) -> int:
    """The round from which one theory's factors, to their end, make the most."""
    gained = np.cumsum([0.0, *map(log, factors[:-1])])
    return int(gained.argmin())
