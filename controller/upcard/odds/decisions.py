"""What each decision is worth to one hand, given only what its player may see. All of it is exact.

The counts behind it take a few seconds to make, and are then kept in the user's cache folder. As
for the edges, best play is that of the base game: it ignores side bets and payout caps.
"""

import contextlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import comb
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from upcard.game.bets import Bet
from upcard.game.cards import DECK
from upcard.game.hands import FLOORS, HAND_SIZE, rate
from upcard.game.rules import Game
from upcard.odds.cache_files import FORMAT, user_cache
from upcard.odds.sets import CardArray, Ints, Kinds, one_of_each_kind
from upcard.odds.sweep import DealerHands, Sweep, Vantages
from upcard.odds.tally import FOLD, Ending, base_wagers, net_parts, parts_of_an_ante
from upcard_config.files import replacing

_SUIT_AND_RANK = {card: divmod(place, 13) for place, card in enumerate(DECK)}


@dataclass(frozen=True, repr=False, slots=True)
class Prospect:
    """Of the `deals` that the dealer may hold, so many are `weaker`, `tied` and `unqualified`.

    `multiples` are the Plays that this hand may make, in Antes. FOLD is none.
    """

    deals: int
    weaker: int
    tied: int
    unqualified: int
    multiples: tuple[int, ...]
    # Totals over those deals, in `_parts` of an Ante.
    _parts: int
    _of_folding: int
    _of_staying: int
    _of_each_ante_played: int

    @property
    def best(self) -> int:
        """Of equally good decisions, the one that risks least."""
        return max((FOLD, *self.multiples), key=self._total)

    def value(self, multiple: Fraction | int) -> Fraction:
        """The player's expected gain from the Ante and all that comes with it, in Antes."""
        return Fraction(self._total(multiple), self._parts * self.deals)

    def cost(self, multiple: Fraction | int | None) -> Fraction:
        """What a decision gives up, in Antes. A Play of unknown size, None, is the best one."""
        made = max(self.multiples, key=self._total) if multiple is None else multiple
        return self.value(self.best) - self.value(made)

    def _total(self, multiple: Fraction | int) -> Fraction | int:
        played = self._of_staying + multiple * self._of_each_ante_played
        return played if multiple else self._of_folding


class _Band(NamedTuple):
    """What a hand gains against any dealer's hand between two cuts."""

    folding: int
    staying: int
    each_ante_played: int


class Decisions:
    def __init__(self, game: Game) -> None:
        qualifier = game.showdown.qualifier
        self._game, self._up_card = game, game.deal.up_card
        self._qualifier = FLOORS[qualifier.hand] if qualifier else 0
        self._deals = comb(52 - HAND_SIZE - self._up_card, game.dealer_cards - self._up_card)
        self._rows, self._counts = _counts(game.dealer_cards, self._up_card, self._qualifier)
        self._payoffs = cache(self._payoffs_of)

    def prospect(self, cards: Sequence[str], up_card: str | None = None) -> Prospect:
        """Raises ValueError if the game has an up card and none is given."""
        holdings = [0, 0, 0, 0]
        for card in cards:
            suit, rank = _SUIT_AND_RANK[card]
            holdings[suit] |= 1 << rank
        ordered, column = sorted(holdings), 0
        if self._up_card:
            if up_card is None or up_card in cards:
                raise ValueError("the hand needs an up card that is not one of its own")
            suit, rank = _SUIT_AND_RANK[up_card]
            column = 13 * ordered.index(holdings[suit]) + rank
        row = self._rows[ordered[0] | ordered[1] << 13 | ordered[2] << 26 | ordered[3] << 39]
        weaker, no_stronger, *rest = self._counts[row, column].tolist()
        unqualified = sum(rest)
        multiples, parts, bands = self._payoffs(rate(cards)[0])
        cuts = pairwise((0, *sorted((weaker, no_stronger, unqualified)), self._deals))
        folding = staying = each_ante_played = 0
        for (lower, upper), band in zip(cuts, bands, strict=True):
            folding += (upper - lower) * band.folding
            staying += (upper - lower) * band.staying
            each_ante_played += (upper - lower) * band.each_ante_played
        chances = self._deals, weaker, no_stronger - weaker, unqualified
        return Prospect(*chances, multiples, parts, folding, staying, each_ante_played)

    def _payoffs_of(self, strength: int) -> tuple[tuple[int, ...], int, list[_Band]]:
        game, parts = self._game, parts_of_an_ante(self._game, strength)

        def gains(dealer: int, multiple: int) -> dict[Bet, int]:
            wagers = base_wagers(game, Ending(strength, 0, dealer, multiple))
            return {bet: net_parts(line, parts) for bet, _, line in wagers}

        bands = []
        for dealer in (0, *sorted((strength, strength + 1, self._qualifier))):
            played = gains(dealer, 1)
            on_play = played.pop(Bet.PLAY)
            bands.append(_Band(sum(gains(dealer, FOLD).values()), sum(played.values()), on_play))
        return game.play.allowed(strength), parts, bands


@cache
def decisions(game: Game) -> Decisions:
    return Decisions(game)


@cache
def _counts(dealer_cards: int, up_card: bool, qualifier: int) -> tuple[dict[int, int], Ints]:
    """The row of each kind of hand, by its key, and the counts. A damaged file is made again."""
    path = user_cache() / f"hands-{FORMAT}-{dealer_cards}-{up_card:d}-{qualifier}.npz"
    try:
        keys, counts = _read(path)
    except (OSError, ValueError, LookupError, EOFError, RuntimeError, BadZipFile, zlib.error):
        keys, counts = _count(dealer_cards, up_card, qualifier)
        # A cache that cannot be written only costs time.
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, durable=False) as draft:
                np.savez(draft, keys=keys, counts=counts)
    return {key: row for row, key in enumerate(keys.tolist())}, counts


def _read(path: Path) -> tuple[NDArray[np.int64], Ints]:
    with path.open("rb") as file:
        # NumPy reads only as far as an array's header says, and so may never meet the checksum.
        if ZipFile(file).testzip():
            raise BadZipFile
        file.seek(0)
        with np.load(file) as stored:
            return stored["keys"], stored["counts"]


def _count(dealer_cards: int, up_card: bool, qualifier: int) -> tuple[NDArray[np.int64], Ints]:
    """By hand and up card, the dealer's hands that are weaker, no stronger, and unqualified."""
    kinds = Kinds()
    dealers, vantages = DealerHands(kinds, dealer_cards), Vantages(kinds, dealer_cards, up_card)
    keys, players = _with_suits_in_order(one_of_each_kind(HAND_SIZE)[0])
    sweep, to_qualifier = Sweep(kinds, dealers), Sweep(kinds, dealers)
    to_qualifier.advance(qualifier)
    counts = np.zeros((len(keys), 52 if up_card else 1, 3 if qualifier else 2), np.int32)
    strengths = kinds.strength(players)
    order = np.argsort(strengths, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(strengths[order])) + 1):
        strength, vantage = int(strengths[alike[0]]), vantages.of(players[:, alike])
        for place, cut in enumerate((strength, strength + 1)):
            sweep.advance(cut)
            counts[alike, :, place] = vantage.weaker(sweep.containing, cut)
        if qualifier:
            counts[alike, :, 2] = vantage.weaker(to_qualifier.containing, qualifier)
    return keys, counts


def _with_suits_in_order(hands: CardArray) -> tuple[NDArray[np.int64], CardArray]:
    """Renamed so that the suits' holdings, as bits, rise. A hand's key has a bit for each card."""
    suits, ranks = np.divmod(hands.astype(np.int64), 13)
    holdings = np.stack([((suits == suit) << ranks).sum(axis=0) for suit in range(4)])
    names = holdings.argsort(axis=0).argsort(axis=0)
    renamed = np.sort(13 * np.take_along_axis(names, suits, axis=0) + ranks, axis=0)
    return (1 << renamed).sum(axis=0), renamed.astype(np.int8)
