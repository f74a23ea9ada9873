"""When a story is more than the likeliest: it was plainly seen, and nothing else fits.

Long odds are not enough. Once in some thousands of misdeals, a drink and a quick lift together
look better than the truth, and `verified` must not be given then.
"""

from collections.abc import Iterator

from upcard.round.places import Place
from upcard.round.rules import Timing
from upcard.round.state import Touch
from upcard.round.stories.evidence import Evidence, by_place
from upcard.round.stories.search import Stories, Story


def is_certain(story: Story, near: Stories, evidence: Evidence, timing: Timing) -> bool:
    alone = near.whole and all(other.packets == story.packets for other in near.found)
    touches = by_place(evidence.touches, evidence.takes[0].since_ms)
    return alone and all(
        evidence.holds(place, packet)
        or _was_seen(story, place, touches.get(place, []), evidence, timing)
        for place, packet in story.packets.items()
    )


def _was_seen(
    story: Story, place: Place, touches: list[Touch], evidence: Evidence, timing: Timing
) -> bool:
    """It landed singly, lay for more than an instant, and nothing before it could be a packet."""
    landing = story.landings[place]
    if landing.how != "singly" or place in evidence.unwatched:
        return False
    *earlier, (_, began, ended) = (t for t in touches if t.began.at_ms <= landing.until_ms)
    if ended and ended.at_ms - began.at_ms < timing.brush_ms / 6:
        return False
    # A player may hold a hand for as long as they like, but the dealer's stays down.
    whole_ms = evidence.takes[evidence.to_place - 1].at_ms + timing.brush_ms / 3
    if place == Place.DEALER and (touches[-1].ended or (ended and ended.at_ms < whole_ms)):
        return False
    return not any(
        each.began.since_ms < landed_ms and taken_ms < each.ended.since_ms
        for taken_ms, landed_ms in _carries(story, evidence)
        for each in earlier
        if each.ended
    )


def _carries(story: Story, evidence: Evidence) -> Iterator[tuple[float, float]]:
    """The times in which a packet was in hand."""
    for place, packet in story.packets.items():
        yield evidence.takes[packet].since_ms, story.landings[place].until_ms
