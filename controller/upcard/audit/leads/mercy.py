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
from upcard.audit.leads.lead import FALSE_ALARMS, ROUNDS_TO_PULL, Lead, Subject
from upcard.audit.leads.wording import of_a_run
from upcard.audit.output.document import counted
from upcard.contract.base import Person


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


class Mercy:
    def __init__(self) -> None:
        # By a supervisor's id and a table.
        self._choices: defaultdict[tuple[str, str], list[Choice]] = defaultdict(list)
        self._supervisors: dict[str, Person] = {}

    def add(self, dealt: Dealt, played: Played) -> None:
        """A seat's later rulings in a round follow from its first."""
        ruled = set()
        for call in dealt.calls:
            if call.seat and call.seat not in ruled and call.could_kill and call.ruling != "void":
                ruled.add(call.seat)
                self._supervisors[call.by.id] = call.by
                choice = Choice(played, call.seat, call.code, call.ruling != "kill-hand")
                self._choices[call.by.id, dealt.table].append(choice)

    def ruled_on(self) -> list[tuple[str, str, int]]:
        """Each supervisor, with each table and seat at which they could have killed a hand."""
        return sorted({(*key, each.seat) for key, made in self._choices.items() for each in made})

    def leads(self, share: float, looked_at: int) -> Iterator[Lead]:
        """`share` is their part of the search's false alarms."""
        ruled_on = self.ruled_on()
        allowance = len(ruled_on) / share
        for supervisor, table, seat in ruled_on:
            made = sorted(self._choices[supervisor, table])
            growth = weigh(made, seat)
            peak, (greatest, codes) = max(growth.items(), key=lambda each: each[1].evidence)
            if (p := allowance / greatest) > FALSE_ALARMS:
                continue
            telling = [each for each in made if each.played <= peak and each.code in codes]
            spared = [each.played for each in telling if each.seat == seat and each.spared]
            run = of_a_run([*growth].index(peak) + 1, len(growth))
            yield Lead(
                subject=Subject("rulings", table, seat, supervisor),
                person=self._supervisors[supervisor],
                seat=seat,
                seen=" ".join(_in_words(telling, seat, code) for code in codes) + run,
                p=float(f"{p:.3g}"),
                looked_at=looked_at,
                pull=tuple(spared[-ROUNDS_TO_PULL:]),
                growth=tuple((played, each.evidence) for played, each in growth.items()),
                bar=allowance / FALSE_ALARMS,
            )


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


def _in_words(made: Sequence[Choice], seat: int, code: str) -> str:
    here = [each.spared for each in made if each.code == code and each.seat == seat]
    others = [each.spared for each in made if each.code == code and each.seat != seat]
    return (
        f"Of {counted(len(here), f'{code} ruling')} that could have killed this seat's hand, "
        f"{sum(here):,} spared it. At the table's other seats, "
        f"{sum(others):,} of {len(others):,} did."
    )
