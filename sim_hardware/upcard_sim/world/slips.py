"""The ways in which a dealer serves the places in a wrong order. One slip can follow another."""

import random
from collections.abc import Callable, Sequence

from upcard_sim.world.felt import DEALER

# From the places in the order of serving, and the empty seats, to the order after the slip.
Slip = Callable[[list[str], Sequence[str], random.Random], list[str]]


def _seats(places: Sequence[str]) -> list[str]:
    return [place for place in places if place != DEALER]


def _swapped(places: list[str], one: str, other: str) -> list[str]:
    return [{one: other, other: one}.get(place, place) for place in places]


def _neighbours_swapped(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    seats = _seats(places)
    first = rng.randrange(max(1, len(seats) - 1))
    return _swapped(places, *seats[first : first + 2]) if len(seats) > 1 else places


def _any_two_swapped(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    seats = _seats(places)
    return _swapped(places, *rng.sample(seats, 2)) if len(seats) > 1 else places


def _served_late(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    """A seat is passed over and then remembered, perhaps only after the dealer's own cards."""
    if len(places) < 2:
        return places
    due, served = sorted(rng.sample(range(len(places)), 2))
    return [*places[:due], *places[due + 1 : served + 1], places[due], *places[served + 1 :]]


def _served_early(places: list[str], empty: Sequence[str], rng: random.Random) -> list[str]:
    return _served_late(places[::-1], empty, rng)[::-1]


def _wrong_first_seat(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    seats = _seats(places)
    first = rng.randrange(1, max(2, len(seats)))
    return [*seats[first:], *seats[:first], DEALER]


def _counterclockwise(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    return [*reversed(_seats(places)), DEALER]


def _dealer_first(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    return [DEALER, *_seats(places)]


def _skipped_seat(places: list[str], _: Sequence[str], rng: random.Random) -> list[str]:
    seats = _seats(places)
    skipped = rng.choice(seats) if len(seats) > 1 else None
    return [place for place in places if place != skipped]


def _empty_seat(places: list[str], empty: Sequence[str], rng: random.Random) -> list[str]:
    unserved = [place for place in empty if place not in places]
    if not unserved:
        return places
    extra = rng.choice(unserved)
    turn = sum(place < extra for place in _seats(places))
    return [*places[:turn], extra, *places[turn:]]


SLIPS: dict[str, Slip] = {
    "swapped-packets": _neighbours_swapped,
    "any-two-swapped": _any_two_swapped,
    "served-late": _served_late,
    "served-early": _served_early,
    "wrong-first-seat": _wrong_first_seat,
    "counterclockwise-deal": _counterclockwise,
    "dealer-first": _dealer_first,
    "skipped-seat": _skipped_seat,
    "packet-to-empty-seat": _empty_seat,
}


def misdeal(
    places: Sequence[str], empty: Sequence[str], count: int, rng: random.Random
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """So many slips, and the order that they give. Each changes it, and none undoes another."""
    names: list[str] = []
    orders = [list(places)]
    while len(names) < count:
        name = rng.choice(list(SLIPS))
        if (order := SLIPS[name](orders[-1], empty, rng)) not in orders:
            names.append(name)
            orders.append(order)
        elif names and rng.random() < 1 / len(SLIPS):
            break  # A table of one seat has no second slip to make.
    return tuple(names), tuple(orders[-1])
