"""Where to draw a lead's evidence. Places run from 0 to 1: across by round, and up by odds."""

from math import ceil, floor, log10
from typing import NamedTuple

from upcard.audit.leads.clues import Played
from upcard.audit.leads.lead import Lead

_MOST_POINTS, _LEVELS, _TICKS = 400, 5, 4
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Chart(NamedTuple):
    """`pulls` are the points of the rounds to pull, and `bar` the height that makes a lead."""

    line: list[tuple[float, float]]
    pulls: list[tuple[float, float]]
    bar: float
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, Played]]


def chart(lead: Lead) -> Chart:
    rounds = [played for played, _ in lead.growth]
    # Odds below even are no evidence of anything, and would only squeeze the rest.
    powers = [log10(max(evidence, 1)) for _, evidence in lead.growth]
    step = ceil(max(powers) / _LEVELS)
    top, last = step * ceil(max(powers) / step), max(len(rounds) - 1, 1)
    pulls = [at for at, played in enumerate(rounds) if played in lead.pull]
    spaced = range(0, len(rounds), ceil(len(rounds) / _MOST_POINTS))
    drawn = sorted({*spaced, *pulls, powers.index(max(powers)), len(rounds) - 1})
    ticks = sorted({floor((len(rounds) - 1) * tick / _TICKS) for tick in range(_TICKS + 1)})
    return Chart(
        line=[(at / last, powers[at] / top) for at in drawn],
        pulls=[(at / last, powers[at] / top) for at in pulls],
        bar=log10(lead.bar) / top,
        levels=[(power / top, _odds(power)) for power in range(0, top + 1, step)],
        ticks=[(at / last, rounds[at]) for at in ticks],
    )


def _odds(power: int) -> str:
    return f"{10**power:,}" if power <= 6 else "10" + str(power).translate(_RAISED)
