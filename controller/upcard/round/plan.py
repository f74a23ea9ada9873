"""Who is dealt what, and in which order."""

from collections.abc import Iterable

from upcard.game.hands import HAND_SIZE
from upcard.game.rules import Game
from upcard.round.places import Place, place_of
from upcard.round.values import PlannedPacket

_DEALERS_PACKETS: dict[str | None, tuple[int, ...]] = {
    None: (5,),
    "bottom-of-second": (5, 5),
    "top-of-second": (5, 5),
    "single-card": (5, 1),
    "packet-of-six": (6,),
}


def plan_deal(game: Game, seats: Iterable[int]) -> tuple[PlannedPacket, ...]:
    """Clockwise from the dealer's left, to the seats with a bet, dealer last."""
    players = [place_of(seat) for seat in sorted(seats)]
    if game.deal.method == "card-by-card":
        one_pass = [PlannedPacket(place, 1) for place in (*players, Place.DEALER)]
        return (*one_pass * HAND_SIZE, *one_pass[-1:] * (game.dealer_cards - HAND_SIZE))
    return (
        *(PlannedPacket(place, HAND_SIZE) for place in players),
        *(PlannedPacket(Place.DEALER, size) for size in _DEALERS_PACKETS[game.deal.sixth_card]),
    )
