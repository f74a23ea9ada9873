"""Do voids come with losing hands, and are hands allowed to stand when they win?

An honest void has nothing to do with anyone's cards, so a voided hand is any hand. A hand may be
ruled on because it is strong, as when a Play comes late, so there only the hidden cards count.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from upcard.audit.leads.dealt import Call, Dealt, Sitter, beaten_from
from upcard.audit.leads.evidence import Theories
from upcard.audit.leads.sight import outcomes
from upcard.game.hands import HAND_SIZE, rate
from upcard.game.rules import Game
from upcard.odds.unseen import Floats, unseen

# The rest are given between rounds, or cost the player, or follow from winning, as an overpay does.
LETS_STAND = ("bets-stand", "reinstate-hand", "reduce-play", "play-as-dealt")
# What a theory counts: that the ruling saved or won the bet, or that the hand was this weak.
WEAKEST = (None, 1 / 2, 1 / 4)

_OFTEN = np.array([0.97, 0.5])
THEORIES = Theories(np.outer([0.6, 0.4], [0.6, 0.2, 0.2]).ravel(), np.zeros(6))

# The two hands come from one deck, which moves the chance of losing by much less than this.
_MARGIN = 0.005


def counted_by(theory: int) -> tuple[int, float | None]:
    """Its first column in a clue, and its part of WEAKEST."""
    return 2 * (theory % len(WEAKEST)), WEAKEST[theory % len(WEAKEST)]


def factors(clues: Floats) -> Floats:
    """A clue has, for each of WEAKEST, 1 if it was so and then its chance. Unknown is 1 and 1."""
    surprise = clues[:, None, 0::2] / clues[:, None, 1::2]
    odds: Floats = 1 + _OFTEN[:, None] * (surprise - 1)
    return odds.reshape(len(clues), -1)


def clues(dealt: Dealt) -> Iterator[tuple[Call, Sitter, list[float]]]:
    """At most one for each seat. A void undoes any ruling before it."""
    voids = [call for call in dealt.calls if call.ruling == "void"]
    stands = [call for call in dealt.calls if call.ruling in LETS_STAND and dealt.dealer_cards]
    for sitter in (each for each in dealt.sitters if len(each.cards) == HAND_SIZE):
        if voids:
            yield voids[0], sitter, _of_a_void(dealt, sitter)
        elif call := next((each for each in stands if each.seat in (None, sitter.seat)), None):
            (chance,), (won,) = outcomes(dealt, rate(sitter.cards)[:1])
            yield call, sitter, [*((won, chance) if chance else (1, 1)), 1, 1, 1, 1]


def _of_a_void(dealt: Dealt, sitter: Sitter) -> list[float]:
    clue, strength = [1.0, 1.0], rate(sitter.cards)[0]
    if dealt.dealer_cards:
        lost = rate(dealt.dealer_cards)[0] >= beaten_from(dealt.game, [strength])[0]
        clue = [lost, chance_of_losing(dealt.game)]
    (level,) = unseen(HAND_SIZE).levels([strength])
    for part in filter(None, WEAKEST):
        cut = _below(HAND_SIZE).searchsorted(part)
        clue += [level < cut, _below(HAND_SIZE)[cut]]
    return clue


@cache
def chance_of_losing(game: Game) -> float:
    """At least that of any hand that is played to the end."""
    levels = unseen(game.dealer_cards).levels(beaten_from(game, unseen(HAND_SIZE).strengths))
    return float(1 - np.diff(_below(HAND_SIZE)) @ _below(game.dealer_cards)[levels]) + _MARGIN


@cache
def _below(cards: int) -> Floats:
    weaker = unseen(cards).weaker(())
    shares: Floats = weaker / weaker[-1]
    return shares
