"""Of all that a table said about a round, what caught its mistake and what was a false alarm."""

from upcard.contract.views import DeviationView
from upcard.round.rules import Rules
from upcard_sim.truth.rounds import Round
from upcard_sim.world.mistakes import MISTAKES, OF_A_STAKE, OF_ONE_SEAT, Mistake

# Each says only that a spot was covered or bare, which untidy people make true, and holds nothing.
INNOCENT = ("covered-spot", "lifted-bet", "bet-returned", "lock-refused")
# Several slips can look alike to the sensors, so any of these catches a packet that has strayed.
_OF_THE_ORDER = (
    *(name for name, mistake in MISTAKES.items() if mistake.family == "order"),
    "wrong-order",
    "packet-count",
)
_OF_A_CARD = ("wrong-sixth-card", "unknown-sixth-card", "card-swap")
# These move no card from its place, and touch no bet.
_BESIDE_THE_RESULTS = (
    "missing-card",
    "unshuffled-deck",
    "repeated-run",
    "wrong-pay-order",
    "overpay",
)


def caught(round_: Round) -> bool:
    """Whether the table, and not a person, found the mistake that was made."""
    if not round_.plan.mistake or not was_made(round_):
        return False
    mistake = MISTAKES[round_.plan.mistake]
    return any(_shows(round_, mistake, each) for each in round_.deviations)


def was_made(round_: Round) -> bool:
    """An untidy dealer who was stopped before the slip has only meant to make it."""
    name = round_.plan.mistake or ""
    if round_.mistake_made and round_.plan.crowd and MISTAKES[name].family == "order":
        return round_.strayed or name == "short-packet"
    return round_.mistake_made


def mistake_of(round_: Round) -> str | None:
    return round_.plan.mistake if was_made(round_) else None


def can_mislead(mistake: str | None, rules: Rules) -> bool:
    """Whether a table that misses it may show results that are not the felt's."""
    if mistake in OF_A_STAKE:
        return bool(rules.rig.chip_antennas)
    return mistake is not None and mistake not in _BESIDE_THE_RESULTS


def false_alarms(round_: Round) -> list[str]:
    """Of a round with no mistake."""
    return [
        each.message
        for each in round_.deviations
        if each.level == "hold" or each.code not in INNOCENT
    ]


def _shows(round_: Round, mistake: Mistake, deviation: DeviationView) -> bool:
    code = deviation.code
    if mistake.family == "order":
        return code in _OF_THE_ORDER or (code in _OF_A_CARD and not round_.miskeyed)
    if code not in (mistake.name, *mistake.codes):
        return False
    if mistake.name == "missing-super-bonus":
        return deviation.message.startswith(f"Seat {round_.plan.mistake_seat} needs a Super Bonus")
    return mistake.name not in OF_ONE_SEAT or deviation.seat == round_.plan.mistake_seat
