"""Which hands may be someone else's, and the fewest cards that would settle it."""

from collections.abc import Collection, Sequence
from itertools import combinations

from upcard.round.places import Place
from upcard.round.stories.search import Stories, Story

# Dearer than this, nothing on the spot looks like the packet or like its owner handling it.
_UNSEEN = 150

Doubt = frozenset[Place]
"""Places that stand or fall together: a card from any one of them settles all."""


def doubts(accepted: Story, rivals: Stories, named: Collection[Place]) -> set[Doubt]:
    """One for each rival, and one for each packet that was not seen to land."""
    unnamed = [place for place in accepted.packets if place not in named]
    found = {
        Doubt(place for place in unnamed if rival.packets.get(place) != accepted.packets[place])
        for rival in rivals.found
    }
    found |= {
        Doubt([place])
        for place in unnamed
        if accepted.landings[place].cost > _UNSEEN or not rivals.whole
    }
    return found - {Doubt()}


def first_to_ask(open_doubts: Collection[Doubt], that_matter: Sequence[Place]) -> Place | None:
    """The first of the fewest hands that settle every doubt about those that matter.

    `that_matter` is in the order in which the dealer would rather be asked.
    """
    live = [doubt for doubt in open_doubts if not doubt.isdisjoint(that_matter)]
    for count in range(1, len(that_matter) + 1 if live else 0):
        for asked in combinations(that_matter, count):
            if not any(doubt.isdisjoint(asked) for doubt in live):
                return asked[0]
    return None
