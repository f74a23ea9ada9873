"""Ranks hands: by their best four cards for the game, and as five cards for the progressive.

A strength is an integer that orders hands. Its hexadecimal digits are the class and then the
four ranks in the order that they are compared, so a pair of aces with a king and a nine is
0x1EED9. "This hand or better" is therefore one comparison with a floor.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations
from operator import itemgetter

from upcard.game.cards import DECK, RANKS, SUITS

CLASSES = (
    "high_card",
    "pair",
    "two_pair",
    "straight",
    "flush",
    "three_of_a_kind",
    "straight_flush",
    "four_of_a_kind",
)
FIVE_CARD_CLASSES = (
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "royal_flush",
)

_VALUES = {rank: value for value, rank in enumerate(RANKS, 2)}
_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RANK_WORDS = dict(enumerate((*_WORDS, "jack", "queen", "king", "ace"), 2))
_HIGH_FIRST = {card: -4 * _VALUES[card[0]] + SUITS.index(card[1]) for card in DECK}
_CHOICES = {size: tuple(combinations(range(size), 4)) for size in (4, 5, 6)}
_CLASS_OF_SHAPE: dict[tuple[int, ...], str] = {
    (4,): "four_of_a_kind",
    (3, 1): "three_of_a_kind",
    (2, 2): "two_pair",
    (2, 1, 1): "pair",
}

_Pick = Callable[[Sequence[str]], tuple[str, ...]]


def _strength(name: str, values: Iterable[int] = ()) -> int:
    digits = zip(values, (12, 8, 4, 0), strict=False)
    return CLASSES.index(name) << 16 | sum(value << shift for value, shift in digits)


FLOORS = {
    **{name: _strength(name) for name in CLASSES},
    **{f"{_RANK_WORDS[value]}_high": _strength("high_card", [value]) for value in range(8, 15)},
    **{
        f"pair_of_{word}{'es' if word == 'six' else 's'}": _strength("pair", [value])
        for value, word in _RANK_WORDS.items()
        if value > 2
    },
    "four_aces": _strength("four_of_a_kind", [14]),
}
"""The hands that a game file can name, each with the least strength that makes it."""

FIVE_CARD_FLOORS = {name: rank for rank, name in enumerate(FIVE_CARD_CLASSES)}


def rate(cards: Sequence[str]) -> tuple[int, tuple[str, ...]]:
    """The strength of four to six cards, and the four that make it, most significant first."""
    ordered = sorted(cards, key=_HIGH_FIRST.__getitem__)
    text = "".join(ordered)
    strength, pick = _best(text[::2], False)
    suit = _flush_suit(text[1::2])
    if suit:
        suited = [card for card in ordered if card[1] == suit]
        flush, pick_flush = _best("".join(suited)[::2], True)
        if flush > strength:
            return flush, pick_flush(suited)
    return strength, pick(ordered)


def best_four(cards: Sequence[str]) -> tuple[str, ...]:
    return rate(cards)[1]


def strength_of_ranks(ranks: str, *, suited: bool) -> int:
    """The strength of these ranks, given highest first: all of one suit, or with no flush."""
    return _best(ranks, suited)[0]


def five_card_rank(cards: Sequence[str]) -> int:
    """The place of five cards in FIVE_CARD_CLASSES."""
    text = "".join(sorted(cards, key=_HIGH_FIRST.__getitem__))
    return five_card_rank_of_ranks(text[::2], text.count(text[1]) == 5)


@cache
def five_card_rank_of_ranks(ranks: str, suited: bool) -> int:
    """As `five_card_rank`, for ranks given highest first."""
    kinds = len(set(ranks))
    most = max(map(ranks.count, ranks))
    straight = ranks in "AKQJT98765432" or ranks == "A5432"
    if suited and straight:
        name = "royal_flush" if ranks == "AKQJT" else "straight_flush"
    elif kinds == 5:
        name = "flush" if suited else "straight" if straight else "high_card"
    elif kinds == 2:
        name = "four_of_a_kind" if most == 4 else "full_house"
    else:
        name = "three_of_a_kind" if most == 3 else "two_pair" if kinds == 3 else "pair"
    return FIVE_CARD_FLOORS[name]


def class_of(strength: int) -> str:
    return CLASSES[strength >> 16]


def ranks_of(strength: int) -> str:
    """The four ranks of a strength, as "A-A-K-9"."""
    return "-".join(("?A" + RANKS)[strength >> shift & 15] for shift in (12, 8, 4, 0))


@cache
def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


@cache
def _flush_suit(suits: str) -> str:
    return next((suit for suit in SUITS if suits.count(suit) >= 4), "")


@cache
def _best(ranks: str, suited: bool) -> tuple[int, _Pick]:
    ratings = [_rate_four(four, suited) for four in combinations(ranks, 4)]
    strength, order = best = max(ratings)
    places = _CHOICES[len(ranks)][ratings.index(best)]
    return _rating(strength, *[places[place] for place in order])


@cache
def _rating(strength: int, *places: int) -> tuple[int, _Pick]:
    # Thousands of rank patterns share each of these, which keeps the controller's cache small.
    return strength, itemgetter(*places)


@cache
def _rate_four(ranks: tuple[str, ...], suited: bool) -> tuple[int, tuple[int, ...]]:
    """Four ranks' strength, and their places from the most significant to the least."""
    values = [_VALUES[rank] for rank in ranks]
    if values == [14, 4, 3, 2]:
        values[0] = 1
    order = tuple(sorted(range(4), key=lambda place: (-ranks.count(ranks[place]), -values[place])))
    shape = tuple(sorted(map(ranks.count, set(ranks)), reverse=True))
    if shape in _CLASS_OF_SHAPE:
        name = _CLASS_OF_SHAPE[shape]
    elif max(values) - min(values) == 3:
        name = "straight_flush" if suited else "straight"
    else:
        name = "flush" if suited else "high_card"
    return _strength(name, [values[place] for place in order]), order
