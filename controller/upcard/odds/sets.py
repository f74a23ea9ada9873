"""Sets of cards as NumPy arrays, and the suit symmetry that makes them few enough to count.

A card is its place in DECK, and a batch of sets is an array with one column for each set, its
cards rising down the column. Every set of up to five cards has an *index*: smaller sets first,
then in colexicographic order. Sets that differ only by a renaming of suits are of one *kind*.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, combinations_with_replacement, permutations
from math import comb

import numpy as np
from numpy.typing import NDArray

from upcard.game.cards import DECK
from upcard.game.hands import five_card_rank, rate

CardArray = NDArray[np.int8]
Ints = NDArray[np.int32]

SUIT_ORDERS = np.array([*permutations(range(4))])
RENAMINGS = len(SUIT_ORDERS)
"""The ways to rename four suits."""

# _STEP[n, card] is what `card` adds to the index of a set of n lower cards.
_STEP = np.array(
    [[comb(card, size + 1) + comb(52, size) for card in range(52)] for size in range(6)], np.int32
)
# Three bits count the cards of each rank, above one that is left for a flush.
_RANK_BITS = 2 << 3 * (np.arange(52) % 13)
SUBSET_SIZES = np.array([subset.bit_count() for subset in range(64)])
"""The size of the subset in each row of `subset_indexes`."""


def sets_up_to(size: int) -> int:
    return sum(comb(52, smaller) for smaller in range(size + 1))


def indexes(sets: CardArray) -> Ints:
    total = np.zeros(sets.shape[1], np.int32)
    for place, cards in enumerate(sets):
        total += _STEP[place].take(cards)
    return total


def subset_indexes(sets: CardArray) -> Ints:
    """The index of every subset of each set. The bits of a row's number say which cards it has."""
    found = np.zeros((1 << len(sets), sets.shape[1]), np.int32)
    for place, cards in enumerate(sets):
        half = 1 << place
        steps = _STEP.take(cards, axis=1).take(SUBSET_SIZES[:half], axis=0)
        np.add(found[:half], steps, out=found[half : 2 * half])
    return found


def one_of_each_kind(size: int) -> tuple[CardArray, Ints]:
    """One set of each kind, and how many sets are of that kind."""
    batches = [_kinds_of_shape(shape) for shape in _shapes(size)]
    return np.hstack([sets for sets, _ in batches]), np.hstack([counts for _, counts in batches])


class Kinds:
    """The kind of every set of up to five cards, and each kind's size, count and strength.

    `renaming_of_index` is the row of `SUIT_ORDERS` that gives a set's suits their names in the
    example of its kind.
    """

    def __init__(self) -> None:
        self.of_index = np.zeros(sets_up_to(5), np.int32)
        self.renaming_of_index = np.zeros(sets_up_to(4), np.int8)
        self.sizes = np.zeros(1, np.int32)
        self.counts = np.ones(1, np.int32)
        self.strengths = np.zeros(1, np.int32)
        for size in range(1, 6):
            sets, counts = one_of_each_kind(size)
            kinds = np.arange(len(counts), dtype=np.int32) + len(self.counts)
            for renaming, renamed in enumerate(_renamings(sets)):
                found = indexes(renamed)
                self.of_index[found] = kinds
                if size < 5:
                    self.renaming_of_index[found] = renaming
            self.sizes = np.hstack([self.sizes, np.full_like(counts, size)])
            self.counts = np.hstack([self.counts, counts])
            self.strengths = np.hstack([self.strengths, self.strength(sets)])

    def strength(self, sets: CardArray) -> Ints:
        """Four cards are rated by the table's own code, and more by the best that they contain."""
        if len(sets) < 4:
            return np.zeros(sets.shape[1], np.int32)
        if len(sets) == 4:
            return _by_pattern(sets, lambda hand: rate(hand)[0])
        without = indexes(sets[1:])
        best = self.strengths.take(self.of_index.take(without))
        for place in range(len(sets) - 1):
            # The card that was left out comes back, in the place of the next one.
            without += _STEP[place].take(sets[place]) - _STEP[place].take(sets[place + 1])
            np.maximum(best, self.strengths.take(self.of_index.take(without)), out=best)
        return best

    def with_one_more(self) -> Ints:
        """[kind, card] is the kind of an example of up to four cards with that card added.

        Where the example already has the card, the entry means nothing.
        """
        tables = [self.of_index.take(_STEP[:1])]
        for size in range(1, 5):
            sets, _ = one_of_each_kind(size)
            added = np.tile(np.arange(52, dtype=np.int8), sets.shape[1])
            larger = _rising(np.vstack([sets.repeat(52, axis=1), added]))
            tables.append(self.of_index.take(indexes(larger), mode="clip").reshape(-1, 52))
        return np.vstack(tables)


def five_card_ranks(hands: CardArray) -> Ints:
    return _by_pattern(hands, five_card_rank)


def names(sets: CardArray) -> Iterator[list[str]]:
    return ([DECK[card] for card in cards] for cards in sets.T.tolist())


def _by_pattern(hands: CardArray, rating: Callable[[list[str]], int]) -> Ints:
    """Asks the table's own code once for each choice of ranks, all of one suit and not."""
    patterns = _RANK_BITS.take(hands).sum(axis=0) + (hands[0] // 13 == hands[-1] // 13)
    _, examples, alike = np.unique(patterns, return_index=True, return_inverse=True)
    return np.array([*map(rating, names(hands[:, examples]))], np.int32)[alike]


def _choices(cards: int, size: int) -> CardArray:
    return np.array(list(combinations(range(cards), size)), np.int8)


def _shapes(size: int) -> Iterator[tuple[int, ...]]:
    """The lengths of the four suits, longest first."""
    lengths = combinations_with_replacement(range(size, -1, -1), 4)
    return (shape for shape in lengths if sum(shape) == size)


def _kinds_of_shape(shape: tuple[int, ...]) -> tuple[CardArray, Ints]:
    holdings = [_choices(13, length) for length in shape]
    chosen = np.indices([len(holding) for holding in holdings], np.int16).reshape(4, -1)
    for suit in range(1, 4):
        if shape[suit] == shape[suit - 1]:
            chosen = chosen.compress(chosen[suit] <= chosen[suit - 1], axis=1)
    # Suits that hold the same ranks can be swapped without making another set.
    counts = np.full(chosen.shape[1], RENAMINGS, np.int32)
    alike = np.ones_like(counts)
    for suit in range(1, 4):
        same = (chosen[suit] == chosen[suit - 1]) & (shape[suit] == shape[suit - 1])
        alike = np.where(same, alike + 1, 1)
        counts //= alike
    suits = [(holdings[suit].T + 13 * suit).take(chosen[suit], axis=1) for suit in range(4)]
    return np.vstack(suits), counts


def _renamings(sets: CardArray) -> Iterator[CardArray]:
    """The sets that each row of `SUIT_ORDERS` would rename to these."""
    places = sets.astype(np.intp)
    for suits in SUIT_ORDERS.argsort(axis=1):
        renamed = (13 * suits[:, None] + np.arange(13)).astype(np.int8)
        yield _rising(renamed.take(places))


def _rising(sets: CardArray) -> CardArray:
    """Whole rows are exchanged, since `np.sort` is slow on many short columns."""
    for low, high in combinations(sets, 2):
        low[:], high[:] = np.minimum(low, high), np.maximum(low, high)
    return sets
