"""What became of one round, judged from the felt."""

from dataclasses import dataclass
from typing import Literal

from upcard_sim.table import Table
from upcard_sim.truth.rounds import Round, lies_as_planned, paid_on_wrong_cards

# `paid-on-wrong-cards` counts whether or not the round was also held. The next four say when the
# first hold came. `called-by-the-dealer`: a player with no cards spoke up, and nothing had held.
# `harmless`: nothing held, and no hand that could change a payment was wrong.
Ending = Literal[
    "paid-on-wrong-cards",
    "held-before-decisions",
    "held-before-reveal",
    "caught-by-a-card",
    "held-after-reveal",
    "called-by-the-dealer",
    "harmless",
    "stopped-before-the-slip",
    "stuck",
]


@dataclass(frozen=True)
class Verdict:
    """`slips` is empty for a clean round. `cards` were entered to settle a doubt.

    `order_grade` is the last. `once_verified` also counts a grade that was shown and withdrawn.
    """

    round: int
    game: str
    slips: tuple[str, ...]
    ending: Ending
    order_grade: str
    once_verified: bool
    as_planned: bool
    holds: tuple[str, ...]
    rulings: tuple[str, ...]
    cards: int
    presses: int
    refusals: tuple[str, ...]
    miskeyed: bool
    differences: tuple[str, ...]


def judge(table: Table, round_: Round, number: int, slips: tuple[str, ...], stuck: str) -> Verdict:
    game = table.settings.rules.game
    wrong = paid_on_wrong_cards(round_, game)
    grade = round_.checks.get("order", "none")
    return Verdict(
        round=number,
        game=game.name,
        slips=slips,
        ending="stuck" if stuck else "paid-on-wrong-cards" if wrong else _ending(round_),
        order_grade=grade,
        once_verified=grade == "verified" or "order" in round_.once_verified,
        as_planned=lies_as_planned(round_, game),
        holds=tuple(code for code, _ in round_.holds),
        rulings=tuple(round_.rulings),
        cards=len(round_.cards_asked),
        presses=round_.presses,
        refusals=tuple(round_.refusals),
        miskeyed=round_.miskeyed,
        differences=(stuck,) if stuck else (*wrong, *table.differences(round_)),
    )


def _ending(round_: Round) -> Ending:
    if not round_.holds:
        return "harmless"
    if round_.plan.served and not round_.strayed:
        return "stopped-before-the-slip"
    code, phase = round_.holds[0]
    if code == "misdeal" and round_.floor_called:
        return "called-by-the-dealer"
    if phase == "settling":
        return "caught-by-a-card" if round_.cards_asked else "held-after-reveal"
    return "held-before-reveal" if phase == "deciding" else "held-before-decisions"
