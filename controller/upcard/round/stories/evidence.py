"""What is known of one deal, with no card in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from upcard.game.hands import HAND_SIZE
from upcard.round.places import Place
from upcard.round.rules import Rules
from upcard.round.state import Deal, Round, Take, Touch

# A packet and a player's fidgeting need fewer. A spot is treated as unwatched from the next one.
TOUCHES_WEIGHED = 6


@dataclass(frozen=True, slots=True)
class Evidence:
    """`takes` are the packets, then the stub. The first `to_place` begin somebody's hand.

    Each place gets one packet, but the dealer gets `dealers_share`. `read` says where a
    packet lies, because a card of it was read there.
    """

    planned: tuple[Place, ...]
    dealers_share: int
    takes: tuple[Take, ...]
    to_place: int
    touches: tuple[Touch, ...]
    unwatched: frozenset[Place]
    read: Mapping[int, Place]
    now_ms: int

    def share(self, place: Place) -> int:
        return self.dealers_share if place == Place.DEALER else 1

    def allows(self, place: Place, packet: int) -> bool:
        """Whether the cards read let this packet go to this place."""
        return self.read.get(packet, place) == place

    def holds(self, place: Place, packet: int) -> bool:
        """Whether they show that it did. The dealer's sixth card says nothing of the other five."""
        return self.read.get(packet) == place


def evidence_of(rules: Rules, live: Round, read: Mapping[int, Place], now_ms: int) -> Evidence:
    deal = live.deal
    planned = tuple(deal.places)
    # Dealt card by card, only the first pass can be seen to land.
    packets = len(planned) if rules.game.deal.method == "card-by-card" else len(deal.plan)
    gaps = live.gaps if deal.gaps is None else deal.gaps
    return Evidence(
        planned=planned,
        dealers_share=packets - len(planned) + 1,
        takes=deal.takes,
        to_place=min(packets, len(deal.packets)),
        touches=deal.touches,
        unwatched=frozenset(
            place
            for place in {*planned, *rules.card_spots}
            if place not in rules.card_spots or place in gaps or place.card_spot in gaps
        ),
        read=read,
        now_ms=live.showdown.revealed_ms or now_ms,
    )


def packet_of(rules: Rules, deal: Deal, card: str) -> int:
    """Which take this card came out with, or the first of its hand if dealt card by card."""
    found = (index for index, packet in enumerate(deal.packets) if card in packet.cards)
    index, places = next(found, len(deal.plan)), len(deal.places)
    if rules.game.deal.method != "card-by-card":
        return index
    if index < places * HAND_SIZE:
        return index % places
    return places - 1 if index < len(deal.plan) else places


def by_place(touches: Iterable[Touch], since_ms: int) -> dict[Place, list[Touch]]:
    """Those that were still going on at `since_ms`, in order."""
    found: dict[Place, list[Touch]] = {}
    for touch in touches:
        if touch.ended is None or touch.ended.at_ms >= since_ms:
            found.setdefault(touch.place, []).append(touch)
    return found
