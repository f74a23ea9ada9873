"""Does a supervisor spare one seat for what gets other seats' hands killed, whatever the cards?

Nobody knows how often an honest supervisor spares a hand, only that the rate for one deviation is
the same at every seat of one table. Tables differ, by their limits for one. So the evidence is how
well a rate of the seat's own foretold each ruling, over the best that any one rate does in
hindsight. That is never more than a test martingale.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from typing import NamedTuple

from upcard.audit.leads.clues import Played
from upcard.audit.leads.dealt import Dealt
from upcard.audit.leads.evidence import RICHEST


class Choice(NamedTuple):
    """A ruling that could have killed a hand. They sort by time."""

    played: Played
    seat: int
    code: str
    spared: bool


class Weighed(NamedTuple):
    """The evidence so far, and the deviations that it comes from."""

    evidence: float
    codes: tuple[str, ...]


def choices(dealt: Dealt, played: Played) -> Iterator[tuple[str, Choice]]:
    """With the supervisor's id. A seat's later rulings in a round follow from its first."""
    ruled = set()
    for call in dealt.calls:
        if call.seat and call.seat not in ruled and call.could_kill and call.ruling != "void":
            ruled.add(call.seat)
            yield call.by.id, Choice(played, call.seat, call.code, call.ruling != "kill-hand")


def weigh(made: Sequence[Choice], seat: int) -> dict[Played, Weighed]:
    """After each round of one supervisor's choices at one table."""
    tallies: defaultdict[tuple[str, bool], Counter[bool]] = defaultdict(Counter)
    foretold: defaultdict[str, float] = defaultdict(float)
    gains: dict[str, float] = {}
    growth = {}
    for played, at, code, spared in made:
        tally = tallies[code, at == seat]
        foretold[code] += log((tally[spared] + 0.5) / (tally.total() + 1))
        tally[spared] += 1
        here = tallies[code, True]
        both = here + tallies[code, False]
        gain = foretold[code] - sum(count * log(count / both.total()) for count in both.values())
        # Harshness over one deviation must not pass for evidence of mercy over another.
        favoured = here[True] * both.total() > both[True] * here.total()
        gains[code] = gain if favoured else min(gain, 0)
        codes = tuple(sorted(each for each in gains if gains[each] > 0))
        growth[played] = Weighed(exp(min(sum(gains.values()), log(RICHEST))), codes)
    return growth
