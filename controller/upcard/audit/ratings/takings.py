"""Amount wagered, win and theoretical win, by how each stake came to be known."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import get_args

from upcard.audit.sources.hands import Hand
from upcard.contract.ratings import Basis, Worth
from upcard.game.bets import Bet
from upcard.game.money import round_up
from upcard.game.results import Payment
from upcard.game.rules import Game
from upcard.odds.cache_files import user_cache
from upcard.odds.edges import house_edges

BASES: tuple[Basis, ...] = get_args(Basis)


@dataclass(slots=True)
class _Sums:
    bets: int = 0
    unsettled: int = 0
    win: int = 0
    staked: Counter[tuple[Game, Bet]] = field(default_factory=Counter)

    def worth(self) -> Worth:
        # The Ante's edge is that of the whole base game, so the Play has none of its own.
        edged = (cents * _edges(game).get(bet, 0) for (game, bet), cents in self.staked.items())
        return Worth(
            bets=self.bets,
            wagered=self.staked.total(),
            unsettled=self.unsettled,
            win=self.win,
            theoretical_win=round(sum(edged)),
        )


class Takings:
    """`unknown` counts the bets that have no stake, and so are in no figure."""

    def __init__(self) -> None:
        self._sums: dict[Basis, _Sums] = defaultdict(_Sums)
        self.unknown = 0

    def add(self, hand: Hand) -> None:
        for bet in () if hand.void else hand.stakes:
            if bet.pooled:
                continue
            if (priced := stake_of(hand, bet)) is None:
                self.unknown += 1
                continue
            cents, sums = priced[0], self._sums[priced[1]]
            sums.bets += 1
            sums.staked[hand.game, bet] += cents
            if hand.result and hand.outcome:
                sums.win -= _gain(hand, bet, cents, hand.result.payments)
            else:
                sums.unsettled += cents

    def by_stake(self) -> dict[Basis, Worth]:
        return {basis: self._sums[basis].worth() for basis in BASES if basis in self._sums}


def total(parts: Iterable[Worth]) -> Worth | None:
    figures = [dict(part) for part in parts]
    sums = {name: sum(each[name] for each in figures) for name in Worth.model_fields}
    return Worth(**sums) if figures else None


def stake_of(hand: Hand, bet: Bet) -> tuple[int, Basis] | None:
    """Only a supervisor's average bet gives an estimate, and it says nothing of a side bet."""
    cents, source = hand.staked(bet)
    if cents:
        return cents, "entered" if source == "entered" else "read"
    if bet.side or (average := hand.player.average_bet) is None:
        return None
    ante = hand.stakes[Bet.ANTE].cents if Bet.ANTE in hand.stakes else None
    return (ante or average) * (_likely_multiple(hand) if bet == Bet.PLAY else 1), "estimated"


def _likely_multiple(hand: Hand) -> int:
    prospect = None if hand.hidden else hand.prospect()
    return (prospect and prospect.best) or min(hand.game.play.multiples)


def _gain(hand: Hand, bet: Bet, cents: int, payments: Iterable[Payment]) -> int:
    """The player's, on this stake and on any bonus that it earns."""
    gain = 0
    for payment, paid in zip(payments, hand.results, strict=True):
        if paid.bet.staked_on != bet:
            continue
        if paid.net is not None:
            gain += paid.net
        elif payment.odds:
            gain += round_up(cents * payment.odds[0], payment.odds[1], hand.game.smallest_chip)
        elif paid.result == "lose":
            gain -= cents
    return gain


@cache
def _edges(game: Game) -> dict[Bet, Fraction]:
    return house_edges(game, seed_cents=None, cache_dir=user_cache())
