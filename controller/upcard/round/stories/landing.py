"""One way in which a packet could have reached a place, and what it costs.

A cost is an integer: 100 is ten times less likely, and 200 a hundred times. Zero is a place that
got no packet, whose touches were therefore all strays. So a landing that explains a touch has a
negative cost, and a story's cost is the sum of its landings.
"""

from collections.abc import Sequence
from math import inf, log10
from typing import Literal, NamedTuple

from upcard.round.stories.touches import NEVER

# A dealer keeps a pace. Two carries in a row seldom differ by more than this ratio, and a pause
# to talk is never dearer than the last.
_EVEN_RATIO, EVEN, _UNEVEN_SLOPE, _MOST_UNEVEN = 1.3, -30, 350, 90
_EVEN_LOG = log10(_EVEN_RATIO)

How = Literal["singly", "late", "hidden", "missed", "in-hand"]


class Landing(NamedTuple):
    """The packet came down between `since_ms` and `until_ms`.

    It was seen `singly`, or seen `late`, with the next packet already taken. Or it was `hidden`
    under something or by a blind sensor, `missed` a sensor that was watching, or is `in-hand`.
    `carried_ms` is 0 unless it was seen. `manner` is what a very short carry, or a long wait before
    the next take, adds to its cost. That is the dealer's own way, so a story pays for it once.
    """

    cost: int
    since_ms: float
    until_ms: float
    how: How
    carried_ms: int = 0
    manner: int = 0

    def after(self, earlier: Sequence["Landing"], by_ms: float) -> int:
        """Its cost when it follows these, which had all come down by then."""
        cost, since_ms, until_ms, _, carried_ms, manner = self
        if since_ms < by_ms <= until_ms < inf:
            cost += cost_of(max(0.1, (until_ms - by_ms) / (until_ms - since_ms)))
        if not carried_ms:
            return cost
        if manner:
            paid = 0
            for each in earlier:
                paid = each.manner if each.manner > paid else paid
            cost += manner - paid if manner > paid else 0
        if not (earlier and (last_ms := earlier[-1].carried_ms)):
            return cost - EVEN
        uneven = abs(log10(carried_ms / last_ms)) - _EVEN_LOG
        if uneven <= 0:
            return cost
        dearer = _UNEVEN_SLOPE * uneven
        return cost + (round(dearer) if dearer < _MOST_UNEVEN - EVEN else _MOST_UNEVEN - EVEN)


ON_TOP = Landing(0, -inf, inf, "hidden")
"""The dealer's second packet, which no sensor can tell from the first."""


def cost_of(odds: float) -> int:
    return round(-100 * log10(odds if odds > NEVER else NEVER))
