"""Counts the dealer's hands that are weaker than a given strength and miss a player's cards.

Sweeping the dealer's hands from weakest to strongest, keep for every set of up to five cards the
number of hands so far that contain it. By inclusion and exclusion, the hands that contain none of
a player's cards are then a signed sum over the 32 subsets of those cards. To fix an up card, add
that card to each subset.
"""

from math import comb
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from upcard.odds.sets import (
    RENAMINGS,
    SUBSET_SIZES,
    SUIT_ORDERS,
    CardArray,
    Ints,
    Kinds,
    one_of_each_kind,
    subset_indexes,
)

_Places = NDArray[np.intp]

_ALL = slice(None)
_BATCH = 512
_FOURS = np.flatnonzero(SUBSET_SIZES[:32] == 4)


class DealerHands:
    """One dealer's hand of each kind, weakest first."""

    def __init__(self, kinds: Kinds, size: int) -> None:
        sets, counts = one_of_each_kind(size)
        # In pieces that stay in the processor's cache.
        strengths = np.hstack([*map(kinds.strength, np.array_split(sets, 64, axis=1))])
        order = np.argsort(strengths, kind="stable")
        self.sets = sets.take(order, axis=1)
        self.counts, self.strengths = counts.take(order), strengths.take(order)


class Sweep:
    """`containing[kind]` counts each swept hand once for every set of that kind in it."""

    def __init__(self, kinds: Kinds, hands: DealerHands) -> None:
        self._kinds = kinds
        self._hands = hands
        self._swept = 0
        self.containing = np.zeros(len(kinds.counts), np.int32)

    def advance(self, strength: int) -> None:
        """Take in every hand that is weaker than `strength`."""
        # A plain int would make NumPy widen the whole array on every search.
        stop = int(self._hands.strengths.searchsorted(np.int32(strength)))
        while self._swept < stop:
            batch = slice(self._swept, min(stop, self._swept + _BATCH))
            # Row 63 would be all of six cards, which is larger than any set that is counted.
            subsets = self._kinds.of_index.take(subset_indexes(self._hands.sets[:, batch])[:63])
            weights = self._hands.counts[None, batch].repeat(len(subsets), axis=0)
            np.add.at(self.containing, subsets.ravel(), weights.ravel())
            self._swept = batch.stop


class Vantages:
    """What players see when they decide: their own cards, and the up card if there is one."""

    def __init__(self, kinds: Kinds, dealer_cards: int, up_card: bool) -> None:
        self._kinds = kinds
        self._factors = _factors(kinds, int(up_card))
        self._one_more = _OneMore(kinds, self._factors) if up_card else None
        self.up_cards = 52 if up_card else 1
        self.unseen_hands = comb(46, dealer_cards - 1) if up_card else comb(47, dealer_cards)

    def of(self, players: CardArray) -> "Vantage":
        if self._one_more:
            return _WithUpCard(self._kinds, self._one_more, players)
        return _Blind(self._kinds, self._factors, players)


class Vantage(Protocol):
    """Some players' hands, one a row, with a column for each up card, or one column for none."""

    possible: NDArray[np.bool_]

    def weaker(self, containing: Ints, strength: int, players: slice = _ALL) -> Ints:
        """The dealer's hands below `strength`, given a sweep that stopped there."""


class _Blind:
    def __init__(self, kinds: Kinds, factors: Ints, players: CardArray) -> None:
        self._kinds = kinds.of_index.take(subset_indexes(players)[..., None])
        self._factors = factors.take(self._kinds)
        self.possible = np.ones((players.shape[1], 1), np.bool_)

    def weaker(self, containing: Ints, strength: int, players: slice = _ALL) -> Ints:
        return _missing(containing.take(self._kinds[:, players]) * self._factors[:, players])


class _OneMore:
    """By the kind of up to four cards and a card added to its example, what they then make."""

    def __init__(self, kinds: Kinds, factors: Ints) -> None:
        self.kinds = kinds.with_one_more().astype(np.intp)
        self.factors = factors.take(self.kinds)
        self.strengths = kinds.strengths.take(self.kinds)


class _WithUpCard:
    """A subset's row of up cards is that of its kind's example, with the suits in another order."""

    def __init__(self, kinds: Kinds, one_more: _OneMore, players: CardArray) -> None:
        subsets = subset_indexes(players)
        self._one_more = one_more
        self._kinds = kinds.of_index.take(subsets[:31]).astype(np.intp)
        self._suits = SUIT_ORDERS.take(kinds.renaming_of_index.take(subsets[:31]), axis=0)
        # All five cards and the up card are one whole dealer's hand, so it is simply rated.
        fives = _renamed(one_more.strengths, self._kinds[_FOURS], self._suits[_FOURS])
        own = kinds.strengths.take(kinds.of_index.take(subsets[31]))
        self._whole = np.maximum(fives.max(axis=0), own[:, None])
        self.possible = np.ones((players.shape[1], 52), np.bool_)
        self.possible[np.arange(players.shape[1]), players] = False

    def weaker(self, containing: Ints, strength: int, players: slice = _ALL) -> Ints:
        # Hands of like strength share most kinds of subset, so each is looked up once.
        distinct, rows = _distinct(self._kinds[:, players].copy(), len(self._one_more.kinds))
        terms = containing.take(self._one_more.kinds.take(distinct, axis=0))
        terms *= self._one_more.factors.take(distinct, axis=0)
        hands = _missing(_renamed(terms, rows, self._suits[:, players]))
        hands -= self._whole[players] < strength
        return hands


def _factors(kinds: Kinds, up_cards: int) -> Ints:
    """By kind, what turns its count into a term of the signed sum.

    The count is shared among the kind's sets. Taking 24 times each share keeps it whole.
    """
    factors: Ints = RENAMINGS // kinds.counts
    factors[(kinds.sizes - up_cards) % 2 == 1] *= -1
    return factors


def _missing(terms: Ints) -> Ints:
    """The hands that hold none of a player's cards, from a term for each subset of those."""
    # The sum may wrap around on the way, but it ends within range and so is exact.
    hands: Ints = terms.sum(axis=0, dtype=np.int32) // RENAMINGS
    return hands


def _renamed(table: Ints, rows: _Places, suits: _Places) -> Ints:
    """Rows of 52 cards, each with its four suits in the given order."""
    # NumPy is slow to broadcast over so few as four.
    places = (4 * rows).repeat(4).reshape(suits.shape) + suits
    return table.reshape(-1, 13).take(places, axis=0).reshape(*rows.shape, 52)


def _distinct(values: _Places, limit: int) -> tuple[_Places, _Places]:
    """As `np.unique` with its inverse, but with no sorting."""
    seen, places = np.zeros(limit, np.bool_), np.empty(limit, np.intp)
    seen[values] = True
    distinct = np.flatnonzero(seen)
    places[distinct] = np.arange(len(distinct))
    return distinct, places.take(values)
