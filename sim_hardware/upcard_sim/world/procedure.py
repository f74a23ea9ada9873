"""The dealer's route round the table, for each way of dealing, and the ways it goes wrong."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from upcard.game.rules import Game
from upcard_sim.world.felt import DEALER, seat_place

HAND = 5


@dataclass(frozen=True)
class DealMove:
    """Take so many cards from the shuffler or shoe, and put them on a place.

    With `keep`, only the card at that position from the bottom goes there; the rest are discarded.
    A `place` of None discards them all.
    """

    place: str | None
    cards: int
    keep: int | None = None


def route(game: Game, seats: Sequence[int]) -> list[DealMove]:
    return route_through(game, [*map(seat_place, sorted(seats)), DEALER])


def mistaken_route(
    game: Game, seats: Sequence[int], mistake: str | None, seat: int, rng: random.Random
) -> list[DealMove]:
    """The route as it is really dealt. `seat` is the one that the mistake is made at."""
    places = [seat_place(number) for number in sorted(seats)]
    victim = seat_place(seat)
    match mistake:
        case "skipped-seat":
            return route_through(game, [*(place for place in places if place != victim), DEALER])
        case "packet-to-empty-seat":
            return route(game, [*seats, seat])
        case "counterclockwise-deal":
            return route_through(game, [*reversed(places), DEALER])
        case "swapped-packets":
            first = min(places.index(victim), len(places) - 2)
            places[first : first + 2] = places[first + 1], places[first]
            return route_through(game, [*places, DEALER])
        case "dealer-first":
            return route_through(game, [DEALER, *places])
        case "short-packet":
            moves = route(game, seats)
            return [replace(m, cards=HAND - 1) if m.place == victim else m for m in moves]
    return _with_wrong_sixth(route(game, seats), mistake, rng)


def positions(moves: Sequence[DealMove]) -> dict[str, list[int]]:
    """Where in the deck each place's cards come from."""
    found: dict[str, list[int]] = {}
    top = 0
    for move in moves:
        taken = list(range(top, top + move.cards))
        top += move.cards
        if move.place:
            kept = taken if move.keep is None else [taken[move.keep]]
            found.setdefault(move.place, []).extend(kept)
    return found


def route_through(game: Game, places: Sequence[str]) -> list[DealMove]:
    sixth = game.deal.sixth_card
    if game.deal.method == "card-by-card":
        passes = [DealMove(place, 1) for _ in range(HAND) for place in places]
        return passes + [DealMove(DEALER, 1)] * (game.dealer_cards - HAND)
    own = {
        None: [DealMove(DEALER, HAND)],
        "bottom-of-second": [DealMove(DEALER, HAND), DealMove(DEALER, HAND, keep=0)],
        "top-of-second": [DealMove(DEALER, HAND), DealMove(DEALER, HAND, keep=HAND - 1)],
        "single-card": [DealMove(DEALER, HAND), DealMove(DEALER, 1)],
        "packet-of-six": [DealMove(DEALER, HAND + 1)],
    }[sixth]
    return [
        move for place in places for move in (own if place == DEALER else [DealMove(place, HAND)])
    ]


def _with_wrong_sixth(
    moves: list[DealMove], mistake: str | None, rng: random.Random
) -> list[DealMove]:
    *before, last = moves
    match mistake:
        case "top-card-as-sixth":
            return [*before, replace(last, keep=HAND - 1)]
        case "middle-card-as-sixth":
            return [*before, replace(last, keep=rng.randrange(1, HAND - 1))]
        case "units-reversed":
            return [*before[:-1], last, before[-1]]
        case "no-sixth-card" if last.cards > HAND:
            return [*before, replace(last, cards=HAND)]
        case "no-sixth-card":
            return [*before, DealMove(None, last.cards)]
    return moves
