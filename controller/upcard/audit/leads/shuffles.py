"""Is every card as likely as any other, at each position of the deck and of the dealer's hand?

A theory watches one position, sorts its cards one way, and bets that the sorts which have come
most often there will come again.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from upcard.audit.leads.dealt import Dealt
from upcard.audit.leads.evidence import Theories
from upcard.game.cards import DECK
from upcard.odds.unseen import Floats

_RANK_WORDS = (*(f"a {n}" for n in range(2, 8)), "an 8", "a 9", "a 10")
_RANKS = (*_RANK_WORDS, "a jack", "a queen", "a king", "an ace")
_SUITS = ("club", "diamond", "heart", "spade")
_HEIGHTS = (*["a 2 to a 6"] * 5, *["a 7 to a 9"] * 3, *["a 10 to an ace"] * 5)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


class Sorting(NamedTuple):
    """The name of each card's sort, and how many rounds of evenness its theory starts from."""

    names: tuple[str, ...]
    patience: int


_SORTINGS = (
    Sorting(tuple(f"the {rank.split()[1]} of {suit}s" for suit in _SUITS for rank in _RANKS), 26),
    Sorting(_RANKS * 4, 13),
    Sorting(_RANKS * 4, 300),
    Sorting(tuple(f"a {suit}" for suit in _SUITS for _ in _RANKS), 20),
    Sorting(_HEIGHTS * 4, 10),
    Sorting(_HEIGHTS * 4, 200),
)
POSITIONS = (
    *(f"the dealer's {ordinal} card" for ordinal in ORDINALS),
    *(f"card {number} of the deck" for number in range(1, len(DECK) + 1)),
)
# The sixth card is in every dealer's hand and may be turned up, so it has the largest share.
_SHARES = np.repeat([*[0.06] * 5, 0.4, *[0.3 / len(DECK)] * len(DECK)], len(_SORTINGS))
THEORIES = Theories(_SHARES / len(_SORTINGS), np.zeros_like(_SHARES))

UNREAD = len(DECK)
_NUMBERS: dict[str | None, int] = {card: number for number, card in enumerate(DECK)}
# By card and sorting. A card that was not read is of a sort apart.
_SORT = np.array(
    [[each.names.index(name) for name in each.names] + [UNREAD] for each in _SORTINGS]
).T
_CHANCE = np.array(
    [[each.names.count(name) / len(DECK) for name in each.names] + [1] for each in _SORTINGS]
).T
_PATIENCE = np.array([each.patience for each in _SORTINGS])


def clue(dealt: Dealt) -> list[int]:
    """The number of the card at each position."""
    hand = (*dealt.as_drawn, *[None] * (len(ORDINALS) - len(dealt.as_drawn)))
    cards = (*hand, *dealt.order, *[None] * len(DECK))[: len(POSITIONS)]
    return [_NUMBERS.get(card, UNREAD) for card in cards]


def factors(clues: Iterable[Floats]) -> Iterator[Floats]:
    """Each rests on the clues before it."""
    seen = np.zeros((len(POSITIONS), len(_SORTINGS), UNREAD + 1))
    positions, sortings = np.indices(seen.shape[:2])
    rounds = np.zeros((len(POSITIONS), 1))
    for cards in (each.astype(np.intp) for each in clues):
        cells, read = (positions, sortings, _SORT[cards]), (cards != UNREAD)[:, None]
        odds = (seen[cells] / _CHANCE[cards] + _PATIENCE) / (rounds + _PATIENCE)
        yield np.where(read, odds, 1).ravel()
        seen[cells] += 1
        rounds += read


def watched(theory: int) -> tuple[int, tuple[str, ...]]:
    """Its position, and the name of each card's sort."""
    position, sorting = divmod(theory, len(_SORTINGS))
    return position, _SORTINGS[sorting].names
