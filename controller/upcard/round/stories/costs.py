"""How unlikely each way is in which a packet could have reached a place.

A cost is an integer: 100 is ten times less likely, and 200 a hundred times. Zero is a place that
got no packet, whose touches were therefore all strays. So a landing that explains a touch has a
negative cost, and a story's cost is the sum of its landings.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import inf, log10, prod
from operator import attrgetter
from typing import Literal, NamedTuple

from upcard.round.places import Place
from upcard.round.rules import Habits, Timing
from upcard.round.state import Take, Touch
from upcard.round.stories.evidence import TOUCHES_WEIGHED, Evidence, by_place
from upcard.round.stories.spells import Movement
from upcard.round.stories.touches import NEVER, Handling, Weighed

_AT_MS = attrgetter("at_ms")
_TOUCHES_TRIED = 2  # As its landing, from when a packet is taken.
_WAYS_KEPT = 2
_SELDOM = 0.005  # A third packet, or the stub, is taken with one still in hand.
_ODDEST_MANNER = 80
_TAKES_BOTH_FIRST = 0.1  # The dealer's two packets.
_HELD_UP = 0.4  # A packet that is late comes down only after a stray has.
# A dealer keeps a pace. Two carries in a row seldom differ by more than this ratio, and a pause
# to talk is never dearer than the last.
_EVEN_RATIO, _EVEN, _UNEVEN_SLOPE, _MOST_UNEVEN = 1.3, -30, 350, 90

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
        cost = self.cost
        if self.since_ms < by_ms <= self.until_ms < inf:
            cost += _cost(max(0.1, (self.until_ms - by_ms) / (self.until_ms - self.since_ms)))
        if not self.carried_ms:
            return cost
        if self.manner:
            cost += max(0, self.manner - max((each.manner for each in earlier), default=0))
        if not (earlier and (last_ms := earlier[-1].carried_ms)):
            return cost - _EVEN
        uneven = abs(log10(self.carried_ms / last_ms)) - log10(_EVEN_RATIO)
        return cost + round(min(_MOST_UNEVEN - _EVEN, _UNEVEN_SLOPE * max(0, uneven)))


ON_TOP = Landing(0, -inf, inf, "hidden")
"""The dealer's second packet, which no sensor can tell from the first."""


class _Spot(NamedTuple):
    """`handled[i]` is the odds of all that follows touch i, if the cards had come by then."""

    touches: Sequence[Weighed] = ()
    handled: Sequence[float] = ()


class Scales:
    """Weighs landings by a table's habits."""

    def __init__(self, evidence: Evidence, habits: Habits, timing: Timing) -> None:
        self._evidence, self._habits = evidence, habits
        self._handling = Handling(habits, timing.brush_ms, evidence.now_ms)
        self.two_handed = _cost(habits.two_handed_percent / 100)
        self._carry_ms, self._shortest_ms = timing.carry_ms, max(5, timing.carry_ms // 6)
        # From a take to its landing, from there to the next take, and from take to take.
        self._carry = Movement(timing.carry_ms)
        self._reach = Movement(timing.carry_ms / 2.5)
        self._beat = Movement(timing.carry_ms * 1.3)
        self._blind_from_ms: dict[Place, float] = dict.fromkeys(evidence.unwatched, -inf)
        touches = by_place(evidence.touches, evidence.takes[0].since_ms)
        for place, all_of_them in touches.items():
            for unweighed in all_of_them[TOUCHES_WEIGHED:][:1]:
                self._blind_from_ms.setdefault(place, unweighed.began.since_ms)
            del all_of_them[TOUCHES_WEIGHED:]
        self._spots = {place: self._spot(place, touches) for place in touches}

    def is_bare(self, place: Place) -> bool:
        """Watched throughout, and never touched."""
        return place not in self._spots and place not in self._blind_from_ms

    def landings(self, packet: int, place: Place) -> list[Landing]:
        """The likeliest ways for this place's hand to begin with this packet, cheapest first.

        One in which it goes unseen is always kept, so that every order of places has a story.
        """
        ways = enumerate(sorted(self._landings(packet, place)))
        return [way for rank, way in ways if rank < _WAYS_KEPT or way.until_ms == inf]

    def _spot(self, place: Place, of_each: Mapping[Place, Sequence[Touch]]) -> _Spot:
        beside = [touch for other in of_each if _adjoin(place, other) for touch in of_each[other]]
        owned = place in self._evidence.planned
        touches = [self._handling.weigh(touch, beside, owned=owned) for touch in of_each[place]]
        odds, then, handled = 1.0, None, list[float]()
        for touch in reversed(touches):
            if then or place not in self._blind_from_ms:
                odds *= self._handling.after_lifting(touch.gone_ms, then)
            handled.insert(0, odds)
            then = touch
        return _Spot(touches, handled)

    def _landings(self, packet: int, place: Place) -> Iterator[Landing]:
        evidence, share = self._evidence, self._evidence.share(place)
        takes, spot = evidence.takes[packet:], self._spots.get(place, _Spot())
        take, later = takes[0], takes[share:][:2]
        due_ms = take.at_ms + self._carry_ms / 2
        first = bisect_left(spot.touches, take.since_ms, key=_AT_MS)
        for touch, handled in islice(zip(*spot, strict=True), first, first + _TOUCHES_TRIED):
            since_ms = max(touch.since_ms, take.since_ms)
            # From a shoe the first cards may be on their way while the last is drawn.
            carried_ms = touch.at_ms - take.since_ms
            in_reach = min(1, 0.04 + (10 * carried_ms / self._carry_ms) ** 2)
            prompt = self._prompt(since_ms, takes[:2])
            manner = min(_ODDEST_MANNER, _cost(in_reach * prompt))
            carried_ms += self._shortest_ms // 3  # So a poll's jitter is not taken for unevenness.
            odds = self._lands_at(since_ms, takes, share) / prompt * touch.as_packet * handled
            how: How = "late" if later and later[0].since_ms < since_ms else "singly"
            yield Landing(_cost(odds) + _EVEN, since_ms, touch.at_ms, how, carried_ms, manner)
        # What lay there when the packet was due, and what came next.
        after = bisect_right(spot.touches, due_ms, key=_AT_MS)
        for touch, handled in islice(zip(*spot, strict=True), max(0, after - 1), after + 1):
            if (covered_ms := max(due_ms - touch.since_ms, self._shortest_ms)) < touch.longest_ms:
                odds = self._handling.under_a_stray(touch, covered_ms) * handled
                if touch.since_ms > due_ms:
                    odds *= _HELD_UP * self._carry.outlasts(touch.since_ms - take.at_ms)
                since_ms = max(take.since_ms, touch.since_ms)
                yield Landing(_cost(odds), since_ms, touch.gone_ms, "hidden")
        unseen = 1.0
        if after < len(spot.touches):
            unseen = spot.handled[after] * self._handling.after_lifting(due_ms, spot.touches[after])
        if self._blind_from_ms.get(place, inf) < take.at_ms + self._carry_ms:
            yield Landing(_cost(unseen), take.since_ms, inf, "hidden")
        else:
            yield Landing(_cost(unseen / self._habits.miss_one_in), take.since_ms, inf, "missed")
        if packet + share + 1 >= evidence.to_place:
            odds = self._carry.outlasts(evidence.now_ms - takes[:share][-1].at_ms)
            odds *= self._overtaken_by(later)
            yield Landing(_cost(odds), evidence.now_ms, inf, "in-hand")

    def _prompt(self, landed_ms: float, takes: Sequence[Take]) -> float:
        """Less than 1 if the dealer was slow to go back for the next packet."""
        if len(takes) < 2 or takes[1].stub:
            return 1.0
        take, then = takes
        slow = self._reach.is_usual(then.since_ms - landed_ms)
        return (
            1.0 if slow == 1 else min(1.0, slow / self._beat.is_usual(then.since_ms - take.at_ms))
        )

    def _lands_at(self, landed_ms: float, takes: Sequence[Take], share: int) -> float:
        """The chance, for each millisecond. A dealer may take both packets before laying either."""
        odds = self._in_rhythm(landed_ms, takes[0], takes[1:3])
        if len(takes) >= share > 1:
            both = Take(takes[0].since_ms, takes[share - 1].at_ms)
            odds += _TAKES_BOTH_FIRST * self._in_rhythm(landed_ms, both, takes[share:][:2])
        return odds

    def _in_rhythm(self, landed_ms: float, take: Take, later: Sequence[Take]) -> float:
        """A hand that lays a packet down goes straight back for the next."""
        carried_ms = landed_ms - take.at_ms
        odds = 1.0
        if later and (next_ms := later[0].since_ms) < landed_ms:
            odds = self._overtaken_by([each for each in later if each.since_ms < landed_ms])
            if 0 <= later[-1].since_ms - landed_ms < self._carry_ms:
                # Nothing was taken while both hands were full, so that delay is in every story.
                carried_ms = min(carried_ms, next_ms - take.at_ms + self._carry_ms / 2)
            next_take = 1 / max(carried_ms, self._reach.usually_within_ms)
        elif later:
            next_take = self._reach.takes(next_ms - landed_ms)
        if later and not later[0].stub:
            odds *= next_take / self._beat.takes(next_ms - take.at_ms)
        return odds * self._carry.takes(carried_ms)

    def _overtaken_by(self, sooner: Sequence[Take]) -> float:
        """The chance that these are taken first. Nobody has a third hand, and a stub needs both."""
        return prod(_SELDOM if held or take.stub else 1 for held, take in enumerate(sooner))


def _adjoin(one: Place, other: Place) -> bool:
    return bool(one.seat and other.seat and abs(one.seat - other.seat) == 1)


def _cost(odds: float) -> int:
    return round(-100 * log10(max(odds, NEVER)))
