"""Sets of cards as NumPy arrays, and the suit symmetry that makes them few enough to count.

A card is its place in DECK, and a batch of sets is an array with one column for each set, its
cards rising down the column. Every set of up to five cards has an *index*: smaller sets first,
then in colexicographic order. Sets that differ only by a renaming of suits are of one *kind*.
"""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, permutations
from math import comb

import numpy as np
from numpy.typing import NDArray

from upcard.game.cards import DECK
from upcard.game.hands import five_card_rank, rate

CardArray = NDArray[np.int8]
Ints = NDArray[np.int32]

RENAMINGS = 24
"""The ways to rename four suits."""

# _STEP[n, card] is what `card` adds to the index of a set of n lower cards.
_STEP = np.array(
    [[comb(card, size + 1) + comb(52, size) for card in range(52)] for size in range(6)], np.int32
)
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
    """The kind of every set of up to five cards, and each kind's count and strength."""

    def __init__(self) -> None:
        self.of_index = np.zeros(sets_up_to(5), np.int32)
        self.counts = np.ones(1, np.int32)
        self.strengths = np.zeros(1, np.int32)
        for size in range(1, 6):
            sets, counts = one_of_each_kind(size)
            kinds = np.arange(len(counts), dtype=np.int32) + len(self.counts)
            for renamed in _renamings(sets):
                self.of_index[indexes(renamed)] = kinds
            self.counts = np.hstack([self.counts, counts])
            self.strengths = np.hstack([self.strengths, self.strength(sets)])

    def strength(self, sets: CardArray) -> Ints:
        """Four cards are rated by the table's own code, and more by the best that they contain."""
        if len(sets) < 4:
            return np.zeros(sets.shape[1], np.int32)
        if len(sets) == 4:
            return np.array([rate(hand)[0] for hand in names(sets)], np.int32)
        without = indexes(sets[1:])
        best = self.strengths.take(self.of_index.take(without))
        for place in range(len(sets) - 1):
            # The card that was left out comes back, in the place of the next one.
            without += _STEP[place].take(sets[place]) - _STEP[place].take(sets[place + 1])
            np.maximum(best, self.strengths.take(self.of_index.take(without)), out=best)
        return best

    def with_one_more(self) -> Ints:
        """[index, card] is the kind of a set of up to four cards with that card added.

        Where the set already has the card, the entry means nothing.
        """
        table = np.zeros((sets_up_to(4), 52), np.int32)
        table[0] = _STEP[0]
        # Indexes first. The sets that have one top card lie together, as do those left without it.
        for size in range(1, 5):
            for top in range(size - 1, 52):
                rests = np.arange(comb(top, size - 1)) + sets_up_to(size - 2)
                sets = rests + _STEP[size - 1, top]
                table[sets, :top] = table[rests, :top] + _STEP[size, top]
                table[sets, top + 1 :] = sets[:, None] + _STEP[size, top + 1 :]
        for rows in np.array_split(table, 256):
            rows[:] = self.of_index.take(rows, mode="clip")
        return table


def five_card_ranks(hands: CardArray) -> Ints:
    """By the table's own code, asked once for each choice of ranks, suited and not."""
    suits, ranks = np.divmod(hands.astype(np.int64), 13)
    patterns = 2 * (1 << 3 * ranks).sum(axis=0) + (suits[0] == suits[-1])
    _, examples, alike = np.unique(patterns, return_index=True, return_inverse=True)
    return np.array([*map(five_card_rank, names(hands[:, examples]))], np.int32)[alike]


def names(sets: CardArray) -> Iterator[list[str]]:
    return ([DECK[card] for card in cards] for cards in sets.T.tolist())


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
            chosen = chosen[:, chosen[suit] <= chosen[suit - 1]]
    # Suits that hold the same ranks can be swapped without making another set.
    counts = np.full(chosen.shape[1], RENAMINGS, np.int32)
    alike = np.ones_like(counts)
    for suit in range(1, 4):
        same = (chosen[suit] == chosen[suit - 1]) & (shape[suit] == shape[suit - 1])
        alike = np.where(same, alike + 1, 1)
        counts //= alike
    suits = [holdings[suit][chosen[suit]].T + np.int8(13 * suit) for suit in range(4)]
    return np.vstack(suits), counts


def _renamings(sets: CardArray) -> Iterator[CardArray]:
    for suits in permutations(range(4)):
        renamed = np.array([13 * suit + rank for suit in suits for rank in range(13)], np.int8)
        yield _rising(renamed.take(sets))


def _rising(sets: CardArray) -> CardArray:
    """Whole rows are exchanged, since `np.sort` is slow on many short columns."""
    for low, high in combinations(sets, 2):
        low[:], high[:] = np.minimum(low, high), np.maximum(low, high)
    return sets
