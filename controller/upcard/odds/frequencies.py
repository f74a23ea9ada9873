"""How many of all possible hands fall in each class: exact, in plain Python, in under a second.

Hands are counted by their ranks, times the ways of giving those ranks suits.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from types import MappingProxyType

from upcard.game.cards import RANKS
from upcard.game.hands import (
    CLASSES,
    FIVE_CARD_CLASSES,
    FIVE_CARD_FLOORS,
    Ranking,
    class_of,
    five_card_rank_of_ranks,
    strength_of_ranks,
)


def class_counts(cards: int) -> dict[str, int]:
    """Hands of five or six cards by the class of their best four, best class first."""
    counts = dict.fromkeys(reversed(CLASSES), 0)
    for strength, count in strength_counts(cards).items():
        counts[class_of(strength)] += count
    return counts


@cache
def five_card_counts() -> Mapping[str, int]:
    """Five-card hands as ordinary poker ranks them, best class first."""
    counts = dict.fromkeys(reversed(FIVE_CARD_CLASSES), 0)
    # Past its cache, in which a table would keep a megabyte of hands that it may never see.
    rank_of = five_card_rank_of_ranks.__wrapped__
    for ranks, copies in _rank_patterns(5):
        flushes = 4 if len(copies) == 5 else 0
        others = prod([comb(4, count) for count in copies.values()]) - flushes
        counts[FIVE_CARD_CLASSES[rank_of(ranks, False)]] += others
        if flushes:
            counts[FIVE_CARD_CLASSES[rank_of(ranks, True)]] += flushes
    return MappingProxyType(counts)


def rank_counts(ranking: Ranking) -> Mapping[int, int]:
    """A player's hands, by the measure that a progressive's ladders take."""
    if ranking == "best-four":
        return strength_counts(5)
    return {FIVE_CARD_FLOORS[name]: count for name, count in five_card_counts().items()}


@cache
def strength_counts(cards: int) -> Mapping[int, int]:
    """Hands of four to six cards by the strength of their best four."""
    counts: Counter[int] = Counter()
    for ranks, copies in _rank_patterns(cards):
        plain = strength_of_ranks(ranks, suited=False)
        left = prod(comb(4, count) for count in copies.values())
        for suited, ways in _flushes(copies):
            counts[max(plain, strength_of_ranks(suited, suited=True))] += ways
            left -= ways
        counts[plain] += left
    return MappingProxyType(counts)


def _rank_patterns(cards: int) -> Iterator[tuple[str, dict[str, int]]]:
    for ranks in combinations_with_replacement(RANKS[::-1], cards):
        copies = {rank: ranks.count(rank) for rank in ranks}
        if max(copies.values()) <= 4:
            yield "".join(ranks), copies


def _flushes(copies: dict[str, int]) -> Iterator[tuple[str, int]]:
    """Each set of ranks that can be exactly those of one long suit, and in how many ways.

    Six cards cannot hold four of two suits, so no hand is counted twice.
    """
    for length in range(4, len(copies) + 1):
        for suited in combinations(copies, length):
            rest = [comb(3, count - (rank in suited)) for rank, count in copies.items()]
            yield "".join(suited), 4 * prod(rest)
