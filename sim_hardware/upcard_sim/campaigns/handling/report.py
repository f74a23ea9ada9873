"""The figures of a run, and the rounds behind the bad ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from upcard_sim.campaigns.handling.judging import Ending, Verdict


@dataclass(frozen=True)
class Misdeals:
    """Each has one of `endings`. Those `played_as_dealt` were held first, and then not voided.

    Those `settled_otherwise` were held, and still closed with a result that is not the felt's.
    """

    rounds: int
    endings: dict[str, int]
    graded_verified: int
    verified_with_only_the_stub_astray: int
    played_as_dealt: int
    settled_otherwise: int
    order_grades: dict[str, int]


@dataclass(frozen=True)
class CleanRounds:
    """A round counts once in `holds`, by its first. Presses count where no supervisor came."""

    rounds: int
    needed_a_supervisor: int
    holds: dict[str, int]
    after_a_miskeyed_card: int
    cost_a_card: int
    cards: dict[str, int]
    not_two_presses: int
    settled_otherwise: int
    stuck: int
    order_grades: dict[str, int]


@dataclass(frozen=True)
class BadRound:
    round: int
    game: str
    what: str
    details: tuple[str, ...]


@dataclass(frozen=True)
class Figures:
    misdeals: Misdeals
    clean: CleanRounds


@dataclass(frozen=True)
class Report(Figures):
    games: dict[str, Figures]
    bad_rounds: list[BadRound]


def report(verdicts: Sequence[Verdict]) -> Report:
    bad = [
        BadRound(each.round, each.game, what, _details(each))
        for each in sorted(verdicts, key=lambda each: each.round)
        if (what := _what_went_wrong(each))
    ]
    games = {
        game: _figures([each for each in verdicts if each.game == game])
        for game in sorted({each.game for each in verdicts})
    }
    whole = _figures(verdicts)
    return Report(whole.misdeals, whole.clean, games, bad)


def _figures(verdicts: Sequence[Verdict]) -> Figures:
    misdealt = [each for each in verdicts if each.slips]
    return Figures(_misdeals(misdealt), _clean([each for each in verdicts if not each.slips]))


def _misdeals(verdicts: Sequence[Verdict]) -> Misdeals:
    endings = Counter(each.ending for each in verdicts)
    return Misdeals(
        rounds=len(verdicts),
        endings={ending: endings[ending] for ending in get_args(Ending)},
        graded_verified=sum(each.once_verified and not each.as_planned for each in verdicts),
        verified_with_only_the_stub_astray=sum(
            each.once_verified and each.as_planned for each in verdicts
        ),
        played_as_dealt=sum("play-as-dealt" in " ".join(each.rulings) for each in verdicts),
        settled_otherwise=sum(
            bool(each.holds and each.differences) for each in verdicts if each.ending != "stuck"
        ),
        order_grades=_counted(each.order_grade for each in verdicts),
    )


def _clean(verdicts: Sequence[Verdict]) -> CleanRounds:
    held = [each for each in verdicts if each.holds]
    finished = [each for each in verdicts if each.ending != "stuck"]
    return CleanRounds(
        rounds=len(verdicts),
        needed_a_supervisor=len(held),
        holds=_counted(each.holds[0] for each in held),
        after_a_miskeyed_card=sum(each.miskeyed for each in held),
        cost_a_card=sum(each.cards > 0 for each in verdicts),
        cards=_counted(str(each.cards) for each in verdicts if each.cards),
        not_two_presses=sum(each.presses != 2 and not each.holds for each in finished),
        settled_otherwise=sum(bool(each.differences) for each in finished),
        stuck=len(verdicts) - len(finished),
        order_grades=_counted(each.order_grade for each in verdicts),
    )


def _what_went_wrong(verdict: Verdict) -> str | None:
    clean = not verdict.slips
    faults = {
        "stuck": verdict.ending == "stuck",
        "graded-verified": verdict.once_verified and not (clean or verdict.as_planned),
        "paid-on-wrong-cards": verdict.ending == "paid-on-wrong-cards",
        "settled-otherwise": bool(verdict.differences) and (clean or bool(verdict.holds)),
        "needed-a-supervisor": clean and bool(verdict.holds),
        "not-two-presses": clean and verdict.presses != 2,
    }
    return next((name for name, found in faults.items() if found), None)


def _details(verdict: Verdict) -> tuple[str, ...]:
    return (*verdict.slips, *verdict.rulings, *verdict.refusals, *verdict.differences[:1])


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda item: (-item[1], item[0])))
