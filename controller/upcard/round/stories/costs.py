"""Which landings the touches allow, and how unlikely each is."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import inf

from upcard.round.places import Place
from upcard.round.rules import Habits, Timing
from upcard.round.state import Touch
from upcard.round.stories.carries import Carry, Pace
from upcard.round.stories.evidence import TOUCHES_WEIGHED, Evidence, by_place
from upcard.round.stories.landing import EVEN, How, Landing, cost_of
from upcard.round.stories.touches import Handling, Weighed

_TOUCHES_TRIED = 2  # As its landing, from when a packet is taken.
_WAYS_KEPT = 2
_HELD_UP = 0.4  # A packet that is late comes down only after a stray has.


@dataclass(slots=True)
class _Spot:
    """`handled[i]` is the odds of all that follows touch i, if the cards had come by then."""

    touches: Sequence[Weighed]
    handled: Sequence[float]
    since_ms: Sequence[int]
    at_ms: Sequence[int]
    blind_from_ms: float
    landings: dict[int, list[Landing]]


class Scales:
    """Weighs landings by a table's habits, whatever cards have been read."""

    def __init__(self, evidence: Evidence, habits: Habits, timing: Timing) -> None:
        self._evidence, self._habits = evidence, habits
        self._handling = Handling(habits, timing.brush_ms, evidence.now_ms)
        self.two_handed = cost_of(habits.two_handed_percent / 100)
        self._pace, self._shortest_ms = Pace(timing.carry_ms), max(5, timing.carry_ms // 6)
        self._blind_from_ms: dict[Place, float] = dict.fromkeys(evidence.unwatched, -inf)
        touches = by_place(evidence.touches, evidence.takes[0].since_ms)
        for place, all_of_them in touches.items():
            for unweighed in all_of_them[TOUCHES_WEIGHED:][:1]:
                self._blind_from_ms.setdefault(place, unweighed.began.since_ms)
            del all_of_them[TOUCHES_WEIGHED:]
        self._spots = {place: self._spot(place, touches) for place in Place}
        self._carries = {
            share: [
                Carry(evidence, self._pace, packet, share) for packet in range(len(evidence.takes))
            ]
            for share in {1, evidence.dealers_share}
        }

    def is_bare(self, place: Place) -> bool:
        """Watched throughout, and never touched."""
        return not self._spots[place].touches and self._spots[place].blind_from_ms == inf

    def landings(self, place: Place, packets: Sequence[int]) -> dict[int, list[Landing]]:
        """The likeliest ways for this place's hand to begin with each packet, cheapest first."""
        carries, spot = self._carries[self._evidence.share(place)], self._spots[place]
        known = spot.landings
        known |= {each: self._ways(carries[each], spot) for each in packets if each not in known}
        return {packet: known[packet] for packet in packets}

    def _ways(self, carry: Carry, spot: _Spot) -> list[Landing]:
        """One in which it goes unseen is always kept, so that every order of places has a story."""
        first = bisect_left(spot.at_ms, carry.since_ms)
        after = bisect_right(spot.at_ms, carry.due_ms)
        ways = [self._unseen(carry, spot, after), *carry.in_hand]
        reached = bisect_right(spot.since_ms, carry.down_ms)
        for index in range(first, reached)[:_TOUCHES_TRIED]:
            ways.append(self._seen(carry, spot, index))
        for index in range(after and after - 1, after + 1 if after < reached else reached):
            if hidden := self._hidden(carry, spot, index):
                ways.append(hidden)
        ways.sort()
        if len(ways) > _WAYS_KEPT:
            ways[_WAYS_KEPT:] = [way for way in ways[_WAYS_KEPT:] if way.until_ms == inf]
        return ways

    def _spot(self, place: Place, of_each: Mapping[Place, Sequence[Touch]]) -> _Spot:
        beside = [touch.began for other in _neighbours(place) for touch in of_each.get(other, ())]
        owned = place in self._evidence.planned
        touches = [
            self._handling.weigh(touch, beside, owned=owned) for touch in of_each.get(place, ())
        ]
        odds, then, handled = 1.0, None, list[float]()
        for touch in reversed(touches):
            if then or place not in self._blind_from_ms:
                odds *= self._handling.after_lifting(touch.gone_ms, then)
            handled.insert(0, odds)
            then = touch
        since_ms, at_ms = [each.since_ms for each in touches], [each.at_ms for each in touches]
        return _Spot(touches, handled, since_ms, at_ms, self._blind_from_ms.get(place, inf), {})

    def _seen(self, carry: Carry, spot: _Spot, index: int) -> Landing:
        touch = spot.touches[index]
        since_ms = touch.since_ms if touch.since_ms > carry.since_ms else carry.since_ms
        # From a shoe the first cards may be on their way while the last is drawn.
        carried_ms = touch.at_ms - carry.since_ms
        odds, manner = carry.landing(since_ms, carried_ms)
        odds *= touch.as_packet * spot.handled[index]
        how: How = "late" if carry.next_ms < since_ms else "singly"
        carried_ms += self._shortest_ms // 3  # So a poll's jitter is not taken for unevenness.
        return Landing(cost_of(odds) + EVEN, since_ms, touch.at_ms, how, carried_ms, manner)

    def _hidden(self, carry: Carry, spot: _Spot, index: int) -> Landing | None:
        """Under what lay there when the packet was due, or what came next."""
        touch = spot.touches[index]
        covered_ms = carry.due_ms - touch.since_ms
        held_up = covered_ms < 0
        if covered_ms < self._shortest_ms:
            covered_ms = self._shortest_ms
        if covered_ms >= touch.longest_ms:
            return None
        odds = self._handling.under_a_stray(touch, covered_ms) * spot.handled[index]
        if held_up:
            odds *= _HELD_UP * self._pace.carry.outlasts(touch.since_ms - carry.at_ms)
        since_ms = touch.since_ms if touch.since_ms > carry.since_ms else carry.since_ms
        return Landing(cost_of(odds), since_ms, touch.gone_ms, "hidden")

    def _unseen(self, carry: Carry, spot: _Spot, after: int) -> Landing:
        """`after` is the first touch since it was due."""
        odds = 1.0
        if after < len(spot.touches):
            odds = self._handling.after_lifting(carry.due_ms, spot.touches[after])
            odds *= spot.handled[after]
        if spot.blind_from_ms < carry.at_ms + self._pace.carry_ms:
            return Landing(cost_of(odds), carry.since_ms, inf, "hidden")
        return Landing(cost_of(odds / self._habits.miss_one_in), carry.since_ms, inf, "missed")


@cache
def _neighbours(place: Place) -> list[Place]:
    seat = place.seat
    return [other for other in Place if seat and other.seat and abs(seat - other.seat) == 1]
