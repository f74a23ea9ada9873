"""A hand's way from the shuffler, wherever it goes: when it is likely to come down."""

from collections.abc import Sequence
from math import inf

from upcard.round.state import Take
from upcard.round.stories.evidence import Evidence
from upcard.round.stories.landing import Landing, cost_of
from upcard.round.stories.spells import Movement

_SELDOM = 0.005  # A third packet, or the stub, is taken with one still in hand.
_ODDEST_MANNER = 80
_TAKES_BOTH_FIRST = 0.1  # The dealer's two packets.


class Pace:
    """From a take to its landing, from there to the next take, and from take to take."""

    def __init__(self, carry_ms: int) -> None:
        self.carry_ms, self.reach_ms = carry_ms, carry_ms / 2.5
        self.carry, self.reach = Movement(carry_ms), Movement(self.reach_ms)
        self.beat = Movement(carry_ms * 1.3)


class _Rhythm:
    """A hand that lays a packet down goes straight back for the next.

    It had the packet at `at_ms`. `later` are the next two takes, if there were any.
    """

    def __init__(self, pace: Pace, at_ms: int, later: Sequence[Take]) -> None:
        self._pace, self._at_ms = pace, at_ms
        self.next_ms = self._last_ms = inf
        self._beat = self._usual_beat = 0.0
        # Nobody has a third hand, and a stub needs both.
        self._overtaken = _SELDOM if later and later[0].stub else 1
        self.overtaken_by_all = self._overtaken * (_SELDOM if len(later) > 1 else 1)
        if later:
            self.next_ms, self._last_ms = later[0].since_ms, later[-1].since_ms
            if not later[0].stub:
                self._beat = pace.beat.takes(self.next_ms - at_ms)
                self._usual_beat = pace.beat.is_usual(self.next_ms - at_ms)

    def lands_at(self, landed_ms: float) -> float:
        """The chance, for each millisecond."""
        pace, carried_ms, odds = self._pace, landed_ms - self._at_ms, 1.0
        if self.next_ms < landed_ms:
            odds = self.overtaken_by_all if self._last_ms < landed_ms else self._overtaken
            if 0 <= self._last_ms - landed_ms < pace.carry_ms:
                # Nothing was taken while both hands were full, so that delay is in every story.
                carried_ms = min(carried_ms, self.next_ms - self._at_ms + pace.carry_ms / 2)
            if self._beat:
                odds *= 1 / max(carried_ms, pace.reach_ms) / self._beat
        elif self._beat:
            odds = pace.reach.takes(self.next_ms - landed_ms) / self._beat
        return odds * pace.carry.takes(carried_ms)

    def prompt(self, landed_ms: float) -> float:
        """Less than 1 if the dealer was slow to go back for the next packet."""
        if not self._beat or self.next_ms - landed_ms <= self._pace.reach_ms:
            return 1.0
        return min(1.0, self._pace.reach.is_usual(self.next_ms - landed_ms) / self._usual_beat)


class Carry:
    """Of the hand that begins with this packet, and has a `share` of so many.

    It is `due` down at one time, and must be `down` by another. The `next` hand is then taken.
    """

    def __init__(self, evidence: Evidence, pace: Pace, packet: int, share: int) -> None:
        takes, later = evidence.takes[packet:][:share], evidence.takes[packet + share :][:2]
        self._carry_ms = pace.carry_ms
        self.since_ms, self.at_ms = takes[0].since_ms, takes[0].at_ms
        self._whole = self._first = _Rhythm(pace, takes[-1].at_ms, later)
        if share > 1:
            self._first = _Rhythm(pace, self.at_ms, evidence.takes[packet + 1 :][:2])
        self._may_take_both = len(takes) == share > 1
        self.due_ms, self.next_ms = self.at_ms + pace.carry_ms / 2, self._whole.next_ms
        # Nobody has a third hand, so it was down by about the time that two more were taken.
        self.down_ms = later[1].at_ms + pace.carry_ms if len(later) > 1 else inf
        self.in_hand: list[Landing] = []
        if packet + share + 1 >= evidence.to_place:
            odds = pace.carry.outlasts(evidence.now_ms - takes[-1].at_ms)
            odds *= self._whole.overtaken_by_all
            self.in_hand.append(Landing(cost_of(odds), evidence.now_ms, inf, "in-hand"))

    def landing(self, since_ms: float, carried_ms: float) -> tuple[float, int]:
        """Its chance for each millisecond, apart from the dealer's manner; and what that costs."""
        in_reach = 0.04 + (10 * carried_ms / self._carry_ms) ** 2
        prompt = self._first.prompt(since_ms)
        odd = in_reach * prompt if in_reach < 1 else prompt
        odds = self._first.lands_at(since_ms)
        if self._may_take_both:
            odds += _TAKES_BOTH_FIRST * self._whole.lands_at(since_ms)
        return odds / prompt, min(_ODDEST_MANNER, cost_of(odd)) if odd < 1 else 0
