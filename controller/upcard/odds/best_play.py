"""Finds the best decision for every hand and up card, and tallies how all deals end."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.game.cards import RANKS
from upcard.game.hands import FLOORS
from upcard.game.rules import Game
from upcard.odds.capped import CappedSeat
from upcard.odds.sets import CardArray, Ints, Kinds, five_card_ranks, one_of_each_kind
from upcard.odds.sweep import DealerHands, Sweep, Vantages
from upcard.odds.tally import (
    FOLD,
    Choice,
    Ending,
    Tally,
    base_wagers,
    beaten_floors,
    net_parts,
    parts_of_an_ante,
)

# So many players' figures stay in the processor's cache.
_BATCH = 1024


class _Players(NamedTuple):
    """Hands that no game file can tell apart, weakest first, and how many each stands for.

    They lie between two hands that a file can name, and all are judged as `strength`.
    """

    strength: int
    sets: CardArray
    counts: Ints
    strengths: Ints
    five_card_ranks: Ints


def tally_deals(
    game: Game,
    progress: Callable[[float], None] = lambda done: None,
    seat: CappedSeat | None = None,
) -> Tally:
    """`progress` is told the share of the work that is done. `seat` counts the same deals."""
    kinds = Kinds()
    progress(0.1)
    dealers = DealerHands(kinds, game.dealer_cards)
    vantages = Vantages(kinds, game.dealer_cards, game.deal.up_card)
    progress(0.2)
    sweep = Sweep(kinds, dealers)
    stops = _qualifier_stop(game, Sweep(kinds, dealers))
    floors, tally = beaten_floors(game), Tally()
    for done, players in _players(kinds):
        while floors and floors[0] < players.strength:
            sweep.advance(floors[0])
            stops[floors.pop(0)] = sweep.containing.copy()
        bands = _dealer_bands(vantages, sweep, stops, _own_cuts(game, players), players)
        _decide(game, tally, players, bands)
        if seat:
            seat.count(players.strength, bands, players.counts)
        progress(0.2 + 0.8 * done)
    return tally


def _qualifier_stop(game: Game, sweep: Sweep) -> dict[int, Ints]:
    """Players below the qualifier need this count before the main sweep gets there."""
    if game.showdown.qualifier is None:
        return {}
    floor = FLOORS[game.showdown.qualifier.hand]
    sweep.advance(floor)
    return {floor: sweep.containing}


def _players(kinds: Kinds) -> Iterator[tuple[float, _Players]]:
    """Weakest first, each batch with the share that is then done. None splits a strength."""
    sets, counts = one_of_each_kind(5)
    strengths, ranks = kinds.strength(sets), five_card_ranks(sets)
    order = np.argsort(strengths, kind="stable")
    rising, named = strengths[order], sorted(FLOORS.values())
    starts = np.union1d(rising.searchsorted(named), rising.searchsorted(rising[::_BATCH]))
    for start, end in pairwise([*starts.tolist(), len(order)]):
        batch, floor = order[start:end], max(each for each in named if each <= rising[start])
        # One above the floor leaves room for a weaker hand of the same name.
        players = _Players(floor + 1, sets[:, batch], counts[batch], strengths[batch], ranks[batch])
        yield end / len(order), players


def _own_cuts(game: Game, players: _Players) -> tuple[int, ...]:
    """Each side of a tie, unless every bet takes a tie as it does any other win."""
    as_a_win = game.showdown.tie == "win" and players.strength < beaten_floors(game)[0]
    return (players.strength + 1,) if as_a_win else (players.strength, players.strength + 1)


def _dealer_bands(
    vantages: Vantages,
    sweep: Sweep,
    stops: dict[int, Ints],
    own_cuts: tuple[int, ...],
    players: _Players,
) -> dict[int, Ints]:
    """The dealer's hands from each cut up to the next, for each player and up card."""
    cuts = sorted((*stops, *own_cuts))
    changes = np.flatnonzero(np.diff(players.strengths)) + 1
    weaker = np.zeros((len(cuts) + 2, len(players.counts), vantages.up_cards), np.int32)
    vantage = vantages.of(players.sets)
    for cut, containing in stops.items():
        weaker[cuts.index(cut) + 1] = vantage.weaker(containing, cut)
    for start, end in pairwise([0, *changes.tolist(), len(players.counts)]):
        alike = slice(start, end)
        for cut in own_cuts:
            sweep.advance(own := cut - players.strength + int(players.strengths[start]))
            weaker[cuts.index(cut) + 1, alike] = vantage.weaker(sweep.containing, own, alike)
    weaker[-1] = vantages.unseen_hands
    weaker *= vantage.possible
    return dict(zip((0, *cuts), np.diff(weaker, axis=0), strict=True))


def _decide(game: Game, tally: Tally, players: _Players, bands: dict[int, Ints]) -> None:
    # A return is linear in the Play, so no amount between two multiples is better than both.
    strength, parts = players.strength, parts_of_an_ante(game, players.strength)
    multiples = (FOLD, *game.play.allowed(strength))
    payoffs = [
        [_payoff(game, Ending(strength, 0, dealer, multiple), parts) for dealer in bands]
        for multiple in multiples
    ]
    dealers = np.stack(list(bands.values()))
    unseen, weights = dealers.sum(axis=0, dtype=np.int32), players.counts.astype(np.int64)
    for multiple, chosen in zip(multiples, _best_of(payoffs, dealers), strict=True):
        if not chosen.any():
            continue
        # One player's deals fit in 32 bits, until they are weighed.
        deals = np.einsum("bpu,pu->bp", dealers, chosen.astype(np.int32)) * weights
        for rank in set(players.five_card_ranks.tolist()):
            totals = deals[:, players.five_card_ranks == rank].sum(axis=1).tolist()
            for dealer, count in zip(bands, totals, strict=True):
                if count:
                    tally.endings[Ending(strength, rank, dealer, multiple)] += count
        _note_choice(tally, players, multiple, unseen * chosen)


def _best_of(payoffs: list[list[int]], dealers: Ints) -> Iterator[NDArray[np.bool_]]:
    """Where each decision is best. Of equally good ones that is the first, which risks least."""
    values = np.einsum("mb,bpu->mpu", np.array(payoffs), dealers.astype(np.int64))
    most = values.max(axis=0)
    undecided = np.ones(most.shape, np.bool_)
    for value in values:
        chosen = (value == most) & undecided
        undecided ^= chosen
        yield chosen


def _payoff(game: Game, ending: Ending, parts: int) -> int:
    return sum(antes * net_parts(line, parts) for _, antes, line in base_wagers(game, ending))


def _note_choice(tally: Tally, players: _Players, multiple: int, by_up_card: Ints) -> None:
    seen = by_up_card.shape[1] > 1
    by_rank = np.einsum("psr->pr", by_up_card.reshape(-1, 4, 13)) if seen else by_up_card
    for up, deals in zip(RANKS if seen else [""], by_rank.T, strict=True):
        if len(made_by := players.strengths[deals > 0]):
            weakest, strongest = int(made_by[0]), int(made_by[-1])
            choice = tally.choices.setdefault((up, multiple), Choice(weakest, strongest))
            choice.strongest = strongest
            choice.deals += int(deals.astype(np.int64) @ players.counts)
