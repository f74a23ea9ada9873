"""The names of places ("seat3", "dealer") and spots ("seat3.ante"), and who is dealt what."""

from collections.abc import Iterable
from typing import NamedTuple

from upcard.game.rules import Game

DEALER = "dealer"
HAND_SIZE = 5

_DEALERS_PACKETS: dict[str | None, tuple[int, ...]] = {
    None: (5,),
    "bottom-of-second": (5, 5),
    "top-of-second": (5, 5),
    "single-card": (5, 1),
    "packet-of-six": (6,),
}


class Unit(NamedTuple):
    """One packet of the deal. A card dealt singly is a packet of one."""

    place: str
    size: int


def place_of(seat: int) -> str:
    return f"seat{seat}"


def seat_of(place: str) -> int | None:
    """The seat of a place or a spot, or None for the dealer's."""
    return int(place[4]) if place.startswith("seat") else None


def spot_of(seat: int, name: str) -> str:
    return f"seat{seat}.{name}"


def in_words(place: str) -> str:
    return "the dealer" if place == DEALER else f"seat {seat_of(place)}"


def plan_deal(game: Game, seats: Iterable[int]) -> tuple[Unit, ...]:
    """Clockwise from the dealer's left, to the seats with a bet, dealer last."""
    players = [place_of(seat) for seat in sorted(seats)]
    if game.deal.method == "card-by-card":
        one_pass = [Unit(place, 1) for place in (*players, DEALER)]
        return (*one_pass * HAND_SIZE, *[Unit(DEALER, 1)] * (game.dealer_cards - HAND_SIZE))
    return (
        *(Unit(place, HAND_SIZE) for place in players),
        *(Unit(DEALER, size) for size in _DEALERS_PACKETS[game.deal.sixth_card]),
    )
