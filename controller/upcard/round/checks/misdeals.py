"""What to call a story that is not the planned deal, and whether it can be played."""

from typing import NamedTuple

from upcard.round.places import Place
from upcard.round.rules import Rules
from upcard.round.state import Deal
from upcard.round.stories.search import Story


class Misdeal(NamedTuple):
    code: str
    what: str
    seat: int | None = None


def name_misdeal(deal: Deal, story: Story) -> Misdeal:
    if list(story.packets) == list(deal.places):
        return Misdeal("wrong-order", "The card shows that the deal went as planned after all.")
    *planned, _ = deal.places
    seats: list[Place] = [place for place in story.packets if place != Place.DEALER]
    for place in seats:
        if place not in planned:
            what = f"Cards went to {place.words}, which has no bet."
            return Misdeal("packet-to-empty-seat", what, place.seat)
    if story.packets.get(Place.DEALER) == 0 and seats:
        return Misdeal("dealer-first", "The dealer was served first instead of last.")
    for place in planned if seats == sorted(seats) else ():
        if place not in seats:
            what = f"No cards reached {place.words}, which has a bet."
            return Misdeal("skipped-seat", what, place.seat)
    if len(seats) > 2 and seats == sorted(seats, reverse=True):
        what = "The deal went counterclockwise, from the dealer's right."
        return Misdeal("counterclockwise-deal", what)
    match sorted(
        place for place, due in zip(story.packets, deal.places, strict=False) if place != due
    ):
        case first, second if Place.DEALER not in (first, second):
            what = f"The packets for {first.words} and {second.words} went to each other."
            return Misdeal("swapped-packets", what)
    return Misdeal("wrong-order", "The packets went out in the wrong order.")


def can_be_played(rules: Rules, deal: Deal, story: Story) -> bool:
    """Every seat has a whole packet, and the dealer the right cards."""
    served = list(story.packets)
    whole = deal.all_taken and set(served) == set(deal.places) and served[-1] == Place.DEALER
    return whole and rules.game.deal.method == "packets"
