"""Does a supervisor spare one seat for what gets other seats' hands killed, whatever the cards?

Nobody knows how often an honest supervisor spares a hand, only that the rate for one deviation is
the same at every seat. So the evidence is how well a rate of the seat's own foretold each ruling,
over the best that any one rate does in hindsight. That is never more than a test martingale.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from typing import NamedTuple

from upcard.audit.leads.clues import Played
from upcard.audit.leads.dealt import Dealt
from upcard.audit.leads.evidence import RICHEST
from upcard.round.deviations import CATALOGUE

_KILLS = {code for code, treatment in CATALOGUE.items() if "kill-hand" in treatment.rulings}


class Choice(NamedTuple):
    """A ruling that could have killed a hand. They sort by time."""

    played: Played
    seat: int
    code: str
    spared: bool

    def is_at(self, table: str | None, seat: int | None) -> bool:
        return (self.played.table, self.seat) == (table, seat)


def choices(dealt: Dealt, played: Played) -> Iterator[tuple[str, Choice]]:
    """With the supervisor's id. A seat's later rulings in a round follow from its first."""
    ruled = set()
    for call in dealt.calls:
        if call.seat and call.seat not in ruled and call.code in _KILLS and call.ruling != "void":
            ruled.add(call.seat)
            yield call.by.id, Choice(played, call.seat, call.code, call.ruling != "kill-hand")


def evidence(made: Sequence[Choice], table: str | None, seat: int | None) -> Iterator[float]:
    """After each of one supervisor's choices. Harshness to the seat is not looked for."""
    tallies: defaultdict[tuple[str, bool], Counter[bool]] = defaultdict(Counter)
    hindsight: dict[str, float] = {}
    surplus: dict[str, float] = {}
    foretold = 0.0
    for choice in made:
        tally = tallies[choice.code, choice.is_at(table, seat)]
        foretold += log((tally[choice.spared] + 0.5) / (tally.total() + 1))
        tally[choice.spared] += 1
        here = tallies[choice.code, True]
        both = here + tallies[choice.code, False]
        hindsight[choice.code] = sum(count * log(count / both.total()) for count in both.values())
        surplus[choice.code] = here[True] - here.total() * both[True] / both.total()
        most = log(RICHEST) if sum(surplus.values()) > 0 else 0
        yield exp(min(foretold - sum(hindsight.values()), most))
