"""Which hands may be someone else's, and the fewest cards that would settle it."""

from collections.abc import Collection, Sequence
from itertools import combinations

from upcard.round.places import Place
from upcard.round.stories.evidence import Evidence
from upcard.round.stories.search import Stories, Story

# Dearer than this, nothing on the spot looks like the packet or like its owner handling it.
# Any lower, and packets that land under a sleeve would cost a card in far more clean rounds.
_UNSEEN = 150

Doubt = frozenset[Place]
"""Places that stand or fall together: a card from any one of them settles all."""


def doubts(accepted: Story, rivals: Stories, evidence: Evidence) -> set[Doubt]:
    """One for each rival, each packet that left no trace, and each two that nothing watched."""
    packets, landings = accepted.packets, accepted.landings
    unread = unread_in(packets, accepted, evidence)
    found = {
        Doubt(place for place in unread if rival.packets.get(place) != packets[place])
        for rival in rivals.found
    }
    found |= {Doubt([at]) for at in unread if landings[at].cost > _UNSEEN or not rivals.whole}
    blind = [at for at in unread if at in evidence.unwatched and not landings[at].carried_ms]
    return (found | set(map(Doubt, combinations(blind, 2)))) - {Doubt()}


def exchanges(accepted: Story, planned: Sequence[Place]) -> set[Doubt]:
    """Each ring of places that the story gives one another's packets."""
    went_to = dict(zip(planned, accepted.packets, strict=True))
    rings = set()
    for first in went_to:
        ring = [first]
        while (following := went_to.get(ring[-1], first)) != first:
            ring.append(following)
        if len(ring) > 1:
            rings.add(Doubt(ring))
    return rings


def unread_in(places: Collection[Place], accepted: Story, evidence: Evidence) -> Doubt:
    return Doubt(place for place in places if not evidence.holds(place, accepted.packets[place]))


def unconfirmed(rings: set[Doubt], accepted: Story, evidence: Evidence) -> set[Doubt]:
    """Sleeves can fake any part of an exchange, so only its last hand is taken on trust."""
    unread = (unread_in(ring, accepted, evidence) for ring in rings)
    return {Doubt(two) for places in unread for two in combinations(places, 2)}


def first_to_ask(open_doubts: Collection[Doubt], that_matter: Sequence[Place]) -> Place | None:
    """The first of the fewest hands that settle every doubt about those that matter.

    `that_matter` is in the order in which the dealer would rather be asked.
    """
    live = [doubt for doubt in open_doubts if not doubt.isdisjoint(that_matter)]
    alone = sum(Doubt([place]) in open_doubts for place in that_matter)  # Each needs its own card.
    for count in range(max(1, alone), len(that_matter) + 1 if live else 0):
        for asked in combinations(that_matter, count):
            if not any(doubt.isdisjoint(asked) for doubt in live):
                return asked[0]
    return None
