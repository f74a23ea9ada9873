"""One game's figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf

from upcard_sim.campaigns.leads.run import CROWDS, PARTLY, WHOLE_HAND, Outcome, Session
from upcard_sim.people.strategies import HONEST

ONE_IN = 1000


@dataclass(frozen=True)
class Honest:
    """`flagged` sessions reached odds of ONE_IN, before allowing for any other being looked at."""

    sessions: int
    hands: int
    longest: int
    flagged: int


@dataclass(frozen=True)
class Caught:
    """In one crowd. Rounds are None where too few were flagged before they left."""

    flagged: int
    half_by_round: int | None
    most_by_round: int | None  # 95% of them.


@dataclass(frozen=True)
class Cheats:
    sessions: int
    rounds: int
    among: dict[str, Caught]


@dataclass(frozen=True)
class Figures:
    days: int
    days_with_a_lead: int
    honest: dict[str, Honest]
    cheats: dict[str, Cheats]


def figures(outcomes: Sequence[Outcome]) -> Figures:
    sorts: defaultdict[str, list[Session]] = defaultdict(list)
    for session in (session for outcome in outcomes for session in outcome.sessions):
        sorts[session.sort].append(session)
    days = [each for each in outcomes if each.share.trial == "day"]
    return Figures(
        len(days),
        sum(each.leads > 0 for each in days),
        {sort: _honest(sorts[sort]) for sort in (*HONEST, "lucky") if sort in sorts},
        {sort: _cheats(sorts[sort]) for sort in (WHOLE_HAND, *PARTLY) if sort in sorts},
    )


def _honest(sessions: Sequence[Session]) -> Honest:
    lengths = [each.rounds for each in sessions]
    flagged = sum(each.evidence >= ONE_IN for each in sessions)
    return Honest(len(sessions), sum(lengths), max(lengths), flagged)


def _cheats(sessions: Sequence[Session]) -> Cheats:
    among = {crowd: _caught([each.needed[crowd] for each in sessions]) for crowd in CROWDS}
    return Cheats(len(sessions), sessions[0].rounds, among)


def _caught(needed: list[int | None]) -> Caught:
    needed.sort(key=lambda rounds: rounds or inf)
    half, most = (needed[ceil(part * len(needed)) - 1] for part in (0.5, 0.95))
    return Caught(len(needed) - needed.count(None), half, most)
