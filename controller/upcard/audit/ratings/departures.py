"""What a session's decisions gave up against best play, told so that no hidden hand shows."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from upcard.audit.ratings.takings import stake_of
from upcard.audit.sources.hands import Hand
from upcard.game.bets import Bet

# The exact cost of one fold would all but name its cards.
FEWEST_HIDDEN = 5
_BLUR = Fraction(1, 10)


class Cost(NamedTuple):
    """`cents` is the cost of the hands whose Ante is known. Either is None if there were none."""

    judged: int
    unsized: int
    antes: Fraction | None
    cents: int | None


@dataclass(slots=True)
class _Sum:
    """`priced` hands have a known Ante, and those came to `staked`."""

    judged: int = 0
    unsized: int = 0
    antes: Fraction = field(default_factory=Fraction)
    priced: int = 0
    staked: int = 0
    cents: Fraction = field(default_factory=Fraction)

    def blurred(self) -> "_Sum":
        """The cents come from the Antes, or the two together would tell which hand it was."""
        if self.judged < FEWEST_HIDDEN:
            return _Sum()
        antes = round(self.antes / _BLUR) * _BLUR
        cents = antes * self.staked / self.judged
        return _Sum(self.judged, self.unsized, antes, self.priced, self.staked, cents)


class Departures:
    def __init__(self) -> None:
        self._shown, self._hidden = _Sum(), _Sum()

    def add(self, hand: Hand) -> None:
        if hand.void or (prospect := hand.prospect()) is None:
            return
        sums, cost = self._hidden if hand.hidden else self._shown, prospect.cost(hand.multiple)
        sums.judged += 1
        sums.unsized += hand.multiple is None and len(prospect.multiples) > 1
        sums.antes += cost
        if ante := stake_of(hand, Bet.ANTE):
            sums.priced += 1
            sums.staked += ante[0]
            sums.cents += cost * ante[0]

    def cost(self, *, ended: bool, with_folded: bool) -> Cost:
        """While a session lasts, two readings of it would differ by the cost of one hand."""
        blurred = self._hidden.blurred() if ended else _Sum()
        shown, hidden = self._shown, self._hidden if with_folded else blurred
        return Cost(
            judged := shown.judged + hidden.judged,
            shown.unsized + hidden.unsized,
            shown.antes + hidden.antes if judged else None,
            round(shown.cents + hidden.cents) if shown.priced + hidden.priced else None,
        )
