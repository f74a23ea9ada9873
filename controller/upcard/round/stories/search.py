"""The cheapest stories. In each, packets land in the order taken, and every turn is served once.

A turn is a place's due. The dealer of a six-card hand has two, and an empty seat one that it should
never get. A set of turns is an integer, with a bit for each.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from typing import NamedTuple

from upcard.round.places import Place
from upcard.round.stories.costs import Scales
from upcard.round.stories.evidence import Evidence
from upcard.round.stories.landing import ON_TOP, Landing

# Bounds the work. Only a deal that the sensors say almost nothing about needs more.
MOST_STEPS = 120
# For each packet that goes neither to the next place round nor to the first that is still owed one.
# As if one deal in ten went wrong, so that the plan gets little benefit of the doubt.
SLIP = 100


class Story(NamedTuple):
    """`packets` is the first packet of each place's hand, in the order of serving."""

    cost: int
    packets: dict[Place, int]
    landings: dict[Place, Landing]


class Stories(NamedTuple):
    """Cheapest first. Unless `whole`, the search was cut short and others may fit as well."""

    found: list[Story]
    whole: bool


_Telling = tuple[int, float, bool, tuple[Landing, ...]]
"""One way to have served some turns: its cost, by when, whether with one hand, and its landings."""

_Branch = tuple[float, tuple[int, ...], int, int, Sequence[_Telling]]
"""The least that an order can cost; the order, and its set; its last turn's slip; and the tellings
of all but that turn."""

_UNTOLD: Sequence[_Telling] = ((0, -inf, True, ()),)

_Steps = list[tuple[int, int]]


@cache
def _sets(count: int, dealer: int, again: int) -> list[list[tuple[int, _Steps]]]:
    """By size, each set of so many turns, with each turn that can follow and the set it makes."""
    turns = [1 << index for index in range(count)]
    by_size: list[list[tuple[int, _Steps]]] = [[] for _ in range(count + 1)]
    for served in range(1 << count):
        if served & dealer or not served & again:
            steps = [(turn, served | turn) for turn in turns if not served & turn]
            by_size[served.bit_count()].append((served, steps))
    return by_size


class Search:
    def __init__(self, evidence: Evidence, scales: Scales) -> None:
        self.evidence, self._scales = evidence, scales
        self._two_handed = scales.two_handed
        due = [*evidence.planned, *[Place.DEALER] * (evidence.dealers_share - 1)]
        read_at = evidence.read.values()
        empty = [place for place in Place if place not in due]
        bare = [place for place in empty if scales.is_bare(place) and place not in read_at]
        # Nothing tells one bare seat from another, so the first stands for them all.
        places = [*due, *(place for place in empty if place not in bare[1:])]
        self._places = {1 << index: place for index, place in enumerate(places)}
        self._dealer, self._last_due = 1 << due.index(Place.DEALER), 1 << len(due) - 1
        self._again = self._last_due & ~self._dealer
        self._last_read = max(evidence.read, default=-1)
        self._moves: list[dict[int, Sequence[Landing]]] = [{} for _ in range(evidence.to_place + 2)]
        for turn, place in self._places.items():
            packets, on_top = self._packets_for(place), turn == self._again
            ways = dict.fromkeys(packets, (ON_TOP,)) if on_top else scales.landings(place, packets)
            for packet, landings in ways.items():
                self._moves[packet][turn] = landings
        self._cheapest = [
            {turn: moves[turn][0].cost if turn in moves else inf for turn in self._places}
            for moves in self._moves
        ]
        self._floors = self._cheapest_endings()

    def reading(self, read: Mapping[int, Place]) -> "Search":
        """Of the same deal, had these been the cards read. No landing is weighed again."""
        return Search(replace(self.evidence, read=read), self._scales)

    def story_of(self, order: Iterable[Place]) -> Story | None:
        """With these planned places served in this order, as far as the deal has gone."""
        turns = [turn for place in order for turn, its in self._places.items() if its == place]
        del turns[self.evidence.to_place :]
        tellings, served, last = _UNTOLD, 0, 0
        for packet, turn in enumerate(turns):
            tellings = self._extended(tellings, packet, turn, self._slip(served, last, turn), inf)
            served, last = served | turn, turn
        return self._story(turns, tellings[0]) if tellings and self._may_end(served) else None

    def within(self, margin: int) -> Stories:
        """Every story that costs at most so much more than the cheapest."""
        found: list[Story] = []
        limit = inf
        # Depth first, the most promising on top, so that the limit falls at once.
        stack = self._branches((), 0, _UNTOLD, limit)
        for _ in range(MOST_STEPS):
            if not stack:
                break
            _, order, served, slip, before = stack.pop()
            room = limit - self._floors[served]
            if tellings := self._extended(before, len(order) - 1, order[-1], slip, room):
                if tellings[0][0] <= limit and self._may_end(served):
                    found.append(story := self._story(order, tellings[0]))
                    limit = min(limit, story.cost + margin)
                stack += self._branches(order, served, tellings, limit)
            while stack and stack[-1][0] > limit:
                stack.pop()
        found = [story for story in found if story.cost <= limit]
        return Stories(sorted(found, key=lambda story: story.cost), whole=not stack)

    def _branches(
        self, order: tuple[int, ...], served: int, tellings: Sequence[_Telling], limit: float
    ) -> list[_Branch]:
        last, branches = order[-1] if order else 0, []
        so_far, floors, beyond = tellings[0][0], self._floors, limit + 1
        for turn, cost in self._cheapest[len(order)].items():
            if not served & turn and (least := so_far + cost + floors[served | turn]) < beyond:
                slip = self._slip(served, last, turn)
                if least + slip < beyond:
                    branches.append((least + slip, (*order, turn), served | turn, slip, tellings))
        branches.sort(reverse=True)
        return branches

    def _slip(self, served: int, last: int, turn: int) -> int:
        first_owed = ~served & (served + 1)
        # The dealer's second packet is in turn only straight after the first.
        in_turn = turn == last << 1 or (turn == first_owed and turn != self._again)
        if in_turn and turn <= self._last_due:
            return 0
        # A dealer who has set off the wrong way round goes on so.
        return SLIP // 4 if turn == last >> 1 and last < self._dealer else SLIP

    def _packets_for(self, place: Place) -> list[int]:
        """A dealer who has given away every packet makes up a hand from what follows them."""
        evidence = self.evidence
        last = min(evidence.to_place + (place == Place.DEALER), len(evidence.takes))
        return [packet for packet in range(last) if evidence.allows(place, packet)]

    def _may_end(self, served: int) -> bool:
        return bool(served & self._ending_turns(served.bit_count()))

    def _ending_turns(self, packets: int) -> int:
        """After so many packets, the deal may be over if one of these has been served.

        A dealer who has a whole hand may think that it is, and discard the rest.
        """
        if packets <= self._last_read:
            return 0
        return ~0 if packets >= self.evidence.to_place else self._last_due

    def _cheapest_endings(self) -> list[float]:
        """For each set, the least that the rest can cost if the order of landings is ignored."""
        floors = [inf] * (1 << len(self._places))
        by_size = _sets(len(self._places), self._dealer, self._again)
        for costs, sets in reversed(list(zip(self._cheapest, by_size, strict=False))):
            ends = self._ending_turns(sets[0][0].bit_count())
            for served, steps in sets:
                least = 0 if served & ends else inf
                for turn, then in steps:
                    if (through := costs[turn] + floors[then]) < least:
                        least = through
                floors[served] = least
        return floors

    def _story(self, order: Sequence[int], telling: _Telling) -> Story:
        cost, *_, landed = telling
        firsts = [packet for packet, turn in enumerate(order) if turn != self._again]
        packets = {self._places[order[packet]]: packet for packet in firsts}
        landings = {place: landed[packet] for place, packet in packets.items()}
        return Story(cost, packets, landings)

    def _extended(
        self, tellings: Sequence[_Telling], packet: int, turn: int, slip: int, limit: float
    ) -> list[_Telling]:
        """By one packet, cheapest first.

        A dearer telling is kept if it leaves more room: it ends sooner, or has paid for two hands.
        """
        landings, longer = self._moves[packet].get(turn, ()), []
        for cost, by_ms, one_handed, so_far in tellings:
            for landing in landings:
                least, since_ms, until_ms, how, _, _ = landing
                if cost + slip + least > limit:
                    break
                if until_ms < by_ms:
                    continue
                total, still = cost + slip + landing.after(so_far, by_ms), one_handed
                if one_handed and how == "late":
                    # Taking early is a dealer's habit, so it is paid for once.
                    total, still = total + self._two_handed, False
                if total <= limit:
                    ends_ms = since_ms if since_ms > by_ms else by_ms
                    longer.append((total, ends_ms, still, (*so_far, landing)))
        if len(longer) < 2:
            return longer
        longer.sort()
        kept: list[_Telling] = []
        soonest_ms = two_handed_ms = inf
        for telling in longer:
            _, by_ms, one_handed, _ = telling
            if by_ms < (soonest_ms if one_handed else two_handed_ms):
                kept.append(telling)
                soonest_ms = by_ms if by_ms < soonest_ms else soonest_ms
                two_handed_ms = two_handed_ms if one_handed else by_ms
        return kept
