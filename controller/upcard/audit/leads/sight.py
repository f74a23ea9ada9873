"""Does a decision know the dealer's hidden cards?

An honest decision rests on no more than every player's cards and the up card, even where
neighbours show their hands or one player has two seats. Given all of those, the hidden cards are
equally likely to be any of the rest. A factor is how likely a theory's cheat is to have made the
decision with the cards that were dealt, over the exact mean of that with all that might have been.
So its mean is 1 for any honest player, and a poor guess at how cheats play costs only time.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.audit.leads.dealt import Dealt, Decision, Sitter, beaten_from
from upcard.audit.leads.evidence import Theories
from upcard.game.bets import Bet
from upcard.game.cards import DECK, RANKS, SUITS
from upcard.game.hands import rate
from upcard.game.rules import Game
from upcard.odds.unseen import Floats, unseen

_MOST_HIDDEN = 6
_PAIRS = tuple(combinations(range(_MOST_HIDDEN), 2))


class Sight(NamedTuple):
    """How many hidden cards a cheat sees, None being all, and which. No `places` is any."""

    cards: int | None
    places: tuple[int, ...]
    share: float


SIGHTS = (
    Sight(None, (), 0.5),
    *(Sight(1, (place,), 0.2 / _MOST_HIDDEN) for place in range(_MOST_HIDDEN)),
    Sight(1, (), 0.05),
    *(Sight(2, pair, 0.2 / len(_PAIRS)) for pair in _PAIRS),
    Sight(2, (), 0.05),
)
# The part of the hands on which the cheat acts, and each one's share of the stake.
_OFTEN, _OFTEN_SHARES = np.array([0.97, 0.5, 0.15]), np.array([0.5, 0.3, 0.2])
# Winning is not evidence, nor is losing. So whatever these odds on a win explain is excused.
_LUCK = np.array([1 / 1000, 1 / 10, 1 / 3, 3, 10, 1000])

_CHEATS = np.outer(_OFTEN_SHARES, [sight.share for sight in SIGHTS]).ravel()
THEORIES = Theories(
    np.hstack([_CHEATS, np.zeros_like(_LUCK)]),
    np.hstack([np.zeros_like(_CHEATS), np.full_like(_LUCK, 1 / len(_LUCK))]),
)

# A clue is a row: the decision's likelihood under each sight, its mean under the sights of all,
# one and two cards, its likelihood with no sight, the chance of not being beaten, whether the hand
# was not beaten, and whether it was played.
_MEANS = len(SIGHTS)
_UNSIGHTED, CHANCE, WON, PLAYED = range(_MEANS + 3, _MEANS + 7)
_MEAN_OF = np.array([_MEANS + (sight.cards or 0) for sight in SIGHTS])

# A decision's likelihood is a sum of these parts of: 1, the urge to play, and the urge to raise.
_PARTS: dict[Decision | None, tuple[int, int, int]] = {
    "fold": (1, -1, 0),
    "play": (0, 1, 0),
    "least": (0, 1, -1),
    "raise": (0, 0, 1),
}
# Guesses at people: how often one raises who should, and how often one decides against all sense.
_RAISES, _WHIM = 0.75, 0.05
# How near to even a chance must be for a player to go either way, for each column of `_guesses`.
_DOUBT = np.array([0.03, 0.03, 0.08, *[0.03] * (13 + 13 * 13)])

_Guesses = NDArray[np.float16]
_RANK = {card: RANKS.index(card[0]) for card in DECK}


def sight_of(theory: int) -> Sight:
    return SIGHTS[theory % len(SIGHTS)]


def factors(clues: Floats) -> Floats:
    """For each clue, a factor for each of THEORIES."""
    often = _OFTEN[:, None]
    otherwise = (1 - often) * clues[:, None, [_UNSIGHTED]]
    made, mean = (often * clues[:, None, at] + otherwise for at in (slice(_MEANS), _MEAN_OF))
    chance, won = clues[:, [CHANCE]], clues[:, [WON]]
    luck = (1 + won * (_LUCK - 1)) / (1 + chance * (_LUCK - 1))
    return np.hstack([(made / mean).reshape(len(clues), -1), luck])


def outcomes(dealt: Dealt, strengths: Sequence[int]) -> tuple[Floats, Floats]:
    """Each hand's exact chance of not being beaten, given all that was seen; and 1 if it wasn't."""
    hands, limits = unseen(dealt.game.dealer_cards), beaten_from(dealt.game, strengths)
    weaker = hands.weaker(dealt.up_card, dealt.players_cards)
    won = (limits > rate(dealt.dealer_cards)[0]).astype(np.float64)
    return weaker[hands.levels(limits)] / weaker[-1], won


def clues(dealt: Dealt, sitters: Sequence[Sitter]) -> Floats:
    """One for each of these, who have all decided."""
    game, strengths = dealt.game, [rate(each.cards)[0] for each in sitters]
    guesses = _guesses(game.dealer_cards, "".join(card[0] for card in dealt.up_card))
    guess = guesses[unseen(game.dealer_cards).levels(beaten_from(game, strengths))]
    likelihood = _likelihood(game, [each.decision for each in sitters], strengths, guess)
    beaten, unbeaten, unsighted = likelihood[:, :3].T
    chance, won = outcomes(dealt, strengths)

    seen = [_RANK[card] for card in (*dealt.players_cards, *dealt.up_card)]
    left = 4 - np.bincount(seen, minlength=13)
    pairs = (left[:, None] * left - np.diag(left)).ravel()
    one, two = likelihood[:, 3:16], likelihood[:, 16:]
    mean_of_one, mean_of_two = one @ left / left.sum(), two @ pairs / pairs.sum()

    # A place that this game does not have tells nothing.
    ranks = [_RANK[card] for card in dealt.hidden]
    ones = [one[:, ranks[at]] if at < len(ranks) else mean_of_one for at in range(_MOST_HIDDEN)]
    twos = [two[:, 13 * ranks[a] + ranks[b]] if b < len(ranks) else mean_of_two for a, b in _PAIRS]
    columns = (
        np.where(won, unbeaten, beaten),
        *(*ones, sum(ones) / len(ones)),
        *(*twos, sum(twos) / len(twos)),
        *(chance * unbeaten + (1 - chance) * beaten, mean_of_one, mean_of_two),
        _WHIM + (1 - 2 * _WHIM) * unsighted,
        *(chance, won, [each.decision != "fold" for each in sitters]),
    )
    return np.array(columns).T


def _likelihood(
    game: Game, made: Sequence[Decision | None], strengths: Sequence[int], guesses: _Guesses
) -> Floats:
    """Of each decision, were its hand's chance of not being beaten each of those in its row."""
    ladders = (game.ladder(bet) for bet in (Bet.ANTE_BONUS, *game.equal_to_ante))
    bonus_from = min((min(ladder.floors) for ladder in ladders if ladder), default=inf)
    parts = []
    for decision, strength in zip(made, strengths, strict=True):
        fixed, playing, raising = _PARTS[decision]
        raising *= len(game.play.allowed(strength)) > 1
        # A hand that earns a bonus is played even by one who knows that it will lose.
        bonus = strength >= bonus_from
        parts.append((fixed + playing * bonus, playing * (not bonus), raising * _RAISES))
    always, to_play, to_raise = np.array(parts).T[:, :, None]
    # A fold loses each bet that goes with the Ante. A Play loses one more, or wins two.
    even, chances = 1 / (len(game.equal_to_ante) + 4), guesses.astype(np.float64)
    play, more = (1 / (1 + np.exp((least - chances) / _DOUBT)) for least in (even, 0.5))
    likelihood: Floats = always + to_play * play + to_raise * more
    return likelihood


@cache
def _guesses(dealer_cards: int, up_rank: str) -> _Guesses:
    """A row for each level, of roughly the chance that the dealer is below it.

    The columns are for one who knows that it is not, and that it is; who has seen no hidden card;
    one, of each rank; and two, of each two ranks.
    """
    seen = ("", *RANKS, *(one + other for one in RANKS for other in RANKS))
    below = [_below(dealer_cards, "".join(sorted(up_rank + ranks))) for ranks in seen]
    return np.array([np.zeros_like(below[0]), np.ones_like(below[0]), *below]).T.copy()


@cache
def _below(dealer_cards: int, ranks: str) -> _Guesses:
    weaker = unseen(dealer_cards).weaker([*map(str.__add__, ranks, SUITS)])
    chances: _Guesses = (weaker / weaker[-1]).astype(np.float16)
    return chances
