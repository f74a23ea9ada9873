"""What each touch of a card spot may have been: a packet, its owner's handling, or a stray."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from upcard.round.rules import Habits
from upcard.round.state import Sight, Touch
from upcard.round.stories.spells import Kind, Spell

# No habit is trusted beyond these odds, so one odd touch cannot outweigh the rest of a deal.
NEVER = 1e-9
_SLID_TO_NOWHERE = 0.003
_MOVED_BY_ANOTHER = 0.1


@dataclass(slots=True)
class Weighed:
    """`as_stray` is a chance for each millisecond. The others are odds against a stray."""

    since_ms: int
    at_ms: int
    gone_ms: float
    shortest_ms: float
    longest_ms: float
    as_stray: float
    as_packet: float
    as_put_back: float


class Handling:
    """How people treat a card spot. Every time is in proportion to a sleeve's `brush_ms`."""

    def __init__(self, habits: Habits, brush_ms: int, now_ms: int) -> None:
        self._habits, self._now_ms = habits, now_ms
        self._instant_ms, self._longest_slide_ms = brush_ms / 6, brush_ms
        lingers, at_once = habits.linger_percent / 100, habits.quick_lift_percent / 100
        sleeve, drink = Kind(brush_ms / 2.5, 2.5, 1 - lingers), Kind(brush_ms * 4, 2, lingers)
        lifted, left = Kind(brush_ms / 2.25, 4, at_once), Kind(brush_ms * 4, 1.3, 1 - at_once)
        fidget, rest = Kind(brush_ms / 2, 1.3, 0.4), Kind(brush_ms * 30, 1.5, 0.6)
        self._stray, self._packet = Spell(sleeve, drink), Spell(lifted, left)
        self._put_back = Spell(fidget, rest)
        self._slide, self._look = Spell(Kind(brush_ms / 5, 3)), Spell(Kind(brush_ms * 1.8, 1.5))

    def weigh(self, touch: Touch, beside: Sequence[Sight], *, owned: bool) -> Weighed:
        """`beside` began the neighbours' touches. Cards that nobody owns are left to lie."""
        _, (_, since_ms, at_ms), ended = touch
        shortest_ms = (ended.since_ms if ended else self._now_ms) - at_ms
        longest_ms = ended.at_ms - since_ms + 1 if ended else inf
        every_ms = self._habits.stray_every_ms
        as_stray = self._stray.between(shortest_ms, longest_ms) / every_ms
        if shortest_ms < self._longest_slide_ms:
            as_stray += self._slide.between(shortest_ms, longest_ms) * self._slides_on(
                ended, beside
            )
        as_stray = max(as_stray, NEVER / every_ms)
        lies = self._packet.between(shortest_ms, longest_ms)
        if not owned:
            lies = _MOVED_BY_ANOTHER * lies + (1 - _MOVED_BY_ANOTHER) * (ended is None)
        put_back = self._put_back.between(shortest_ms, longest_ms)
        times = since_ms, at_ms, since_ms + longest_ms, shortest_ms, longest_ms
        return Weighed(*times, as_stray, lies / as_stray, put_back / as_stray)

    def after_lifting(self, lifted_ms: float, then: Weighed | None) -> float:
        """The odds of what came next, if it was cards that left the spot at this time."""
        share = self._habits.put_back_percent / 100
        until_ms = (then.at_ms if then else self._now_ms) - lifted_ms
        looking = self._look.outlasts(until_ms)
        kept = 1 - share + share * looking
        if then is None:
            return kept
        instant_ms = self._instant_ms
        back = share * (looking - self._look.outlasts(until_ms + instant_ms)) / instant_ms
        return kept + back * then.as_put_back

    def under_a_stray(self, touch: Weighed, covered_ms: float) -> float:
        """The odds that a stray began this touch, and a packet carried it on."""
        lies = self._packet.between(touch.shortest_ms - covered_ms, touch.longest_ms - covered_ms)
        stray = self._stray.outlasts(covered_ms) / self._habits.stray_every_ms
        return stray * lies / touch.as_stray

    def _slides_on(self, ended: Sight | None, beside: Sequence[Sight]) -> float:
        """A packet that is slid over a spot leaves it as it reaches the next."""
        instant_ms, arrives = self._instant_ms, False
        if ended:
            from_ms, until_ms = ended.since_ms - instant_ms / 2, ended.at_ms + instant_ms / 2
            arrives = any(from_ms < at_ms and since_ms < until_ms for _, since_ms, at_ms in beside)
        to_one_side = self._habits.slide_percent / 200
        return to_one_side / instant_ms * (1 if arrives else _SLID_TO_NOWHERE)
