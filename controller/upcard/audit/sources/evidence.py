"""What the grades of a round's checks mean, one by one and taken together."""

from collections.abc import Mapping
from typing import get_args

from upcard.contract.base import Grade
from upcard.round.state import Round

GRADES: tuple[Grade, ...] = get_args(Grade)
MEANINGS: dict[Grade, str] = {
    "verified": "A sensor saw it.",
    "attested": "A person keyed it in without being shown the answer.",
    "assumed": "Nothing on this table could see it.",
    "inconclusive": "The sensors' reports fit more than one story.",
    "mismatch": "It was wrong.",
}
CHECKS = {
    "deck": "The deck was whole, and shuffled",
    "order": "Each packet went to its own place, in turn",
    "sixth-card": "The dealer's sixth card was the right one",
    "bets": "No bet changed after it was final",
    "hands": "The hands on the felt were those dealt",
    "pay-order": "Seats were settled from the highest down",
    "payouts": "Each seat was paid what it was due",
}
# With no deal on record, nothing saw the shuffle, or which cards there were.
UNRECORDED_CHECKS = CHECKS | {"deck": "The deck had 52 cards, and none was shown twice"}

# Those that decide who wins. Few rigs can see the others.
_OF_THE_DEAL = ("deck", "order", "sixth-card", "bets")


def overall(grades: Mapping[str, Grade]) -> Grade:
    """The weakest grade of the deal, or a mismatch if any check at all was one."""
    if "mismatch" in grades.values():
        return "mismatch"
    weakest: Grade = max(
        (grades[check] for check in _OF_THE_DEAL if check in grades),
        key=GRADES.index,
        default="assumed",
    )
    return weakest


def standing(closed: Round) -> str:
    """Void, unverified, or else the weakest grade of its deal."""
    if closed.refunds is not None:
        return "void"
    settlement = closed.showdown.settlement
    return overall(closed.grades) if settlement and settlement.whole else "unverified"
