"""Counts the dealer's hands that are weaker than a given strength and miss a player's cards.

Sweeping the dealer's hands from weakest to strongest, keep for every set of up to five cards the
number of hands so far that contain it. By inclusion and exclusion, the hands that contain none of
a player's cards are then a signed sum over the 32 subsets of those cards. To fix an up card, add
that card to each subset.
"""

from math import comb

import numpy as np
from numpy.typing import NDArray

from upcard.odds.sets import (
    RENAMINGS,
    SUBSET_SIZES,
    CardArray,
    Ints,
    Kinds,
    one_of_each_kind,
    subset_indexes,
)

_BATCH = 2048
_SUBSETS = np.argsort(SUBSET_SIZES[:32] % 2, kind="stable")
"""The 16 even subsets of five cards, then the 16 odd ones, ending with all five."""
_FOURS = np.flatnonzero(SUBSET_SIZES[_SUBSETS] == 4)


class DealerHands:
    """One dealer's hand of each kind, weakest first."""

    def __init__(self, kinds: Kinds, size: int) -> None:
        sets, counts = one_of_each_kind(size)
        strengths = kinds.strength(sets)
        order = np.argsort(strengths, kind="stable")
        self.sets, self.counts, self.strengths = sets[:, order], counts[order], strengths[order]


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
            weights = np.tile(self._hands.counts[batch], len(subsets))
            np.add.at(self.containing, subsets.ravel(), weights)
            self._swept = batch.stop


class Vantages:
    """What players see when they decide: their own cards, and the up card if there is one."""

    def __init__(self, kinds: Kinds, dealer_cards: int, up_card: bool) -> None:
        self._kinds = kinds
        self._one_more = kinds.with_one_more() if up_card else None
        self._symmetries = RENAMINGS // kinds.counts
        self.up_cards = 52 if up_card else 1
        self.unseen_hands = comb(46, dealer_cards - 1) if up_card else comb(47, dealer_cards)

    def of(self, players: CardArray) -> "Vantage":
        subsets = subset_indexes(players).take(_SUBSETS, axis=0)
        if self._one_more is None:
            own_rows = np.arange(subsets.size).reshape(subsets.shape)
            return Vantage(
                self._symmetries, self._kinds.of_index.take(subsets).reshape(-1, 1), own_rows
            )
        possible = np.ones((players.shape[1], 52), np.bool_)
        possible[np.arange(players.shape[1]), players] = False
        # Hands of one strength share most of their subsets, so each is looked up once.
        distinct, rows = np.unique(subsets[:31], return_inverse=True)
        kinds, rows = self._one_more.take(distinct, axis=0), rows.reshape(31, -1)
        # All five cards and the up card are one whole dealer's hand, so it is simply rated.
        fives = self._kinds.strengths.take(kinds.take(rows[_FOURS], axis=0)).max(axis=0)
        own = self._kinds.strengths.take(self._kinds.of_index.take(subsets[31]))
        return Vantage(self._symmetries, kinds, rows, possible, np.maximum(fives, own[:, None]))


class Vantage:
    """Some players' hands, one a row, with a column for each up card, or one column for none.

    `rows[subset, player]` is that subset's row of `kinds`. `symmetries` are by kind.
    """

    def __init__(
        self,
        symmetries: Ints,
        kinds: Ints,
        rows: NDArray[np.intp],
        possible: NDArray[np.bool_] | None = None,
        whole: Ints | None = None,
    ) -> None:
        self._kinds, self._rows, self._whole = kinds.astype(np.intp), rows, whole
        self._symmetries = symmetries.take(self._kinds)
        self.possible = np.ones((rows.shape[1], 1), np.bool_) if possible is None else possible

    def weaker(self, containing: Ints, strength: int) -> Ints:
        """The dealer's hands below `strength`, given a sweep that stopped there."""
        # A kind's count is shared among its sets. Taking 24 times each share keeps it whole.
        terms = (containing.take(self._kinds) * self._symmetries).take(self._rows, axis=0)
        # These sums may wrap around, but their difference is within range and so is exact.
        signed = terms[:16].sum(axis=0, dtype=np.int32) - terms[16:].sum(axis=0, dtype=np.int32)
        hands: Ints = signed // RENAMINGS
        if self._whole is not None:
            hands -= self._whole < strength
        return hands
