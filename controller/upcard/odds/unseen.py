"""Counts the dealer's hands by strength, when any cards at all may be known to be elsewhere.

`sweep.py` does the same for every one player at once, but cannot leave out a whole table's cards.
Here hands are counted by their ranks alone, and those with four of a suit are then moved up.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.game.cards import DECK, RANKS
from upcard.game.hands import strength_of_ranks

Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Ranks = tuple[int, ...]

_FLUSH = 4
_NUMBER = {card: number for number, card in enumerate(DECK)}
_CHOOSE = np.array([[comb(left, taken) for taken in range(5)] for left in range(5)], np.float64)
_BITS = 1 << np.arange(13)


class _Draws(NamedTuple):
    """Every way to draw so many ranks. A key has a digit for each rank, so keys add as draws do."""

    keys: Longs
    slots: Longs

    def ways(self, left: Longs) -> Floats:
        """How many sets of cards make each draw, with so many of each rank left."""
        ways: Floats = _CHOOSE[left].take(self.slots).prod(axis=0)
        return ways


class _Flushes(NamedTuple):
    """A row for each holding in the suit, as bits, and a column for each draw from the others."""

    holdings: Longs
    others: _Draws
    plain: NDArray[np.int16]
    best: NDArray[np.int16]


class Unseen:
    """For a dealer with so many cards. A *level* is a place in `strengths`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._keys, plain = _rated(_with_repeats(size), suited=False)
        suits = (held for n in range(_FLUSH, size + 1) for held in combinations(range(13), n))
        self._suited_keys, suited = _rated(suits, suited=True)
        self.strengths: Longs = np.union1d(plain, suited)
        self._plain, self._suited = (self.levels(each).astype(np.int16) for each in (plain, suited))
        self._by_ranks = cache(self._plain_levels)
        self._with_flush = cache(lambda within, outside: list(self._flushes(within, outside)))

    def levels(self, strengths: Longs | Sequence[int]) -> Longs:
        """For each, the first level that is no weaker."""
        return self.strengths.searchsorted(strengths)

    def weaker(self, known: Sequence[str], elsewhere: Iterable[str] = ()) -> Floats:
        """By level, how many of the hands that hold `known` are below it. The last is all of them.

        The counts are whole numbers, and exact.
        """
        held = sorted((divmod(_NUMBER[card], 13) for card in known), key=lambda card: card[1])
        live = np.ones(52, np.int64)
        live[[_NUMBER[card] for card in (*known, *elsewhere)]] = 0
        by_suit = live.reshape(4, 13)
        left = by_suit.sum(axis=0)
        levels = [self._by_ranks(tuple(rank for _, rank in held))]
        weights = [_draws(self._size - len(held)).ways(left)]
        for suit, gone in enumerate((~(by_suit @ _BITS)).tolist()):
            within = tuple(rank for of, rank in held if of == suit)
            outside = tuple(rank for of, rank in held if of != suit)
            for holdings, others, plain, best in self._with_flush(within, outside):
                if len(rows := (holdings & gone == 0).nonzero()[0]):
                    ways = others.ways(left - by_suit[suit])[None].repeat(len(rows), 0).ravel()
                    levels += [best.take(rows, 0).ravel(), plain.take(rows, 0).ravel()]
                    weights += [ways, -ways]
        moved_up = np.concatenate(levels) + 1
        return np.bincount(moved_up, np.concatenate(weights), len(self.strengths) + 1).cumsum()

    def _plain_levels(self, known: Ranks) -> NDArray[np.int16]:
        return self._level_of(_key(known) + _draws(self._size - len(known)).keys)

    def _level_of(self, keys: Longs) -> NDArray[np.int16]:
        # Five of a rank has no key, but there is no way to draw it either.
        return self._plain.take(self._keys.searchsorted(keys), mode="clip")

    def _flushes(self, within: Ranks, outside: Ranks) -> Iterator[_Flushes]:
        hidden = self._size - len(within) - len(outside)
        for more in range(max(0, _FLUSH - len(within)), hidden + 1):
            holdings, keys = _holdings(more)
            possible = holdings & sum(1 << rank for rank in within) == 0
            in_suit, others = keys[possible] + _key(within), _draws(hidden - more)
            plain = self._level_of(in_suit[:, None] + _key(outside) + others.keys)
            flush = self._suited.take(self._suited_keys.searchsorted(in_suit))
            yield _Flushes(holdings[possible], others, plain, np.maximum(plain, flush[:, None]))


@cache
def unseen(size: int) -> Unseen:
    return Unseen(size)


def _key(ranks: Ranks) -> int:
    return sum(8**rank for rank in ranks)


def _with_repeats(size: int) -> Iterator[Ranks]:
    draws = combinations_with_replacement(range(13), size)
    return (draw for draw in draws if all(a != b for a, b in zip(draw, draw[4:], strict=False)))


def _rated(draws: Iterable[Ranks], *, suited: bool) -> tuple[Longs, Longs]:
    """Their keys, rising, and their strengths."""
    rated = sorted(
        (_key(draw), strength_of_ranks("".join(RANKS[rank] for rank in draw[::-1]), suited=suited))
        for draw in draws
    )
    keys, strengths = np.array(rated).T
    return keys.copy(), strengths.copy()


@cache
def _draws(size: int) -> _Draws:
    draws = list(_with_repeats(size))
    # A rank's first card stands for all of its copies. Slot 0 chooses none, in the one way.
    slots = [
        [
            5 * rank + draw.count(rank) if draw.index(rank) == at else 0
            for at, rank in enumerate(draw)
        ]
        for draw in draws
    ]
    return _Draws(np.array([*map(_key, draws)]), np.array(slots, np.int64).T.copy())


@cache
def _holdings(size: int) -> tuple[Longs, Longs]:
    """Each set of so many different ranks, as bits and as a key."""
    sets = list(combinations(range(13), size))
    bits = [sum(1 << rank for rank in ranks) for ranks in sets]
    return np.array(bits), np.array([*map(_key, sets)])
