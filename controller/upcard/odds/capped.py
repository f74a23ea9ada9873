"""What a payout cap costs a player who sits alone, at given stakes.

A cap joins a seat's bets, and takes from its wins but not from its losses. So best play is found
afresh, in cents, for all of the seat's wagers together.
"""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.game.bets import Bet
from upcard.game.judging import Duel, ante_bonus, contest, judge
from upcard.game.money import format_money
from upcard.game.rules import Game
from upcard.game.settlement import net_cents
from upcard.game.wording import listed
from upcard.odds.sets import Ints
from upcard.odds.sheet import CappedOdds
from upcard.odds.tally import FOLD
from upcard_config.errors import UserError

# Results are summed over a million dealer's hands, in 64 bits.
MAX_FIGURED_CENTS = 10**11


class _Result(NamedTuple):
    won: int
    lost: int


class CappedSeat:
    """Is shown every deal by `tally_deals`, and keeps count."""

    def __init__(self, game: Game, stakes: Mapping[Bet, int]) -> None:
        self._cap = _lone_players_cap(game)
        _refuse_unusable(game, stakes)
        given = {**stakes, **dict.fromkeys(game.equal_to_ante, stakes[Bet.ANTE])}
        self._stakes = {bet: given[bet] for bet in game.bets if bet in given}
        self._deals: Counter[int] = Counter()
        self._game = game
        self._net = self._net_without_cap = self._capped_deals = 0

    def odds(self) -> CappedOdds:
        total = self._deals.total()
        return CappedOdds(
            self._cap,
            self._stakes,
            loss=Fraction(-self._net, total),
            loss_without_cap=Fraction(-self._net_without_cap, total),
            cap_rate=Fraction(self._capped_deals, total),
            decisions={play: Fraction(self._deals[play], total) for play in sorted(self._deals)},
        )

    def count(self, strength: int, bands: Mapping[int, Ints], counts: Ints) -> None:
        """Each band has its dealer's hands for each player and up card; `counts` weigh players."""
        plays = (FOLD, *self._plays(strength, list(bands)))
        results = [[self._result(strength, dealer, play) for dealer in bands] for play in plays]
        won, lost = np.array(results, dtype=object).transpose(2, 0, 1)
        dealers = np.stack(list(bands.values()), dtype=np.int64)
        net = np.minimum(won, self._cap) - lost
        deals = _at_best_play(net, dealers, counts)
        self._net += (net * deals).sum()
        self._capped_deals += deals[won > self._cap].sum()
        self._deals += Counter(dict(zip(plays, deals.sum(axis=1), strict=True)))
        self._net_without_cap += ((won - lost) * _at_best_play(won - lost, dealers, counts)).sum()

    def _plays(self, strength: int, dealers: list[int]) -> list[int]:
        """Of any amount, the best is at an end of the range, or just takes some win to the cap."""
        plays = [times * self._stakes[Bet.ANTE] for times in self._game.play.allowed(strength)]
        if not self._game.play.any_amount:
            return plays
        least, most = plays[0], plays[-1]
        corners = (least + self._cap - self._result(strength, each, least).won for each in dealers)
        return sorted({least, most, *(play for play in corners if least < play < most)})

    def _result(self, strength: int, dealer: int, play: int) -> _Result:
        game = self._game
        duel = Duel(strength, 0, dealer, contest(game, strength, dealer), play == FOLD)
        staked = {**self._stakes, Bet.PLAY: play}
        wagers = [(judge(game, bet, duel), cents) for bet, cents in staked.items()]
        if bonus := ante_bonus(game, duel):
            wagers.append((bonus, staked[Bet.ANTE]))
        nets = [net_cents(line, cents, game.smallest_chip) for line, cents in wagers]
        return _Result(sum(net for net in nets if net > 0), -sum(net for net in nets if net < 0))


def _at_best_play(
    net: NDArray[np.object_], dealers: NDArray[np.int64], counts: Ints
) -> NDArray[np.object_]:
    """The deals in which each Play is best and meets each band. Of equals, the smallest is best."""
    best = np.einsum("mb,bpu->mpu", net.astype(np.int64), dealers).argmax(axis=0)
    chosen = (best == np.arange(len(net))[:, None, None]) * counts[:, None].astype(np.int64)
    deals: NDArray[np.int64] = np.einsum("mpu,bpu->mb", chosen, dealers)
    return deals.astype(object)


def _lone_players_cap(game: Game) -> int:
    if caps := [cap for cap in (game.payout_cap, game.player_payout_cap) if cap]:
        return min(caps)
    raise UserError(f"{game.name} has no payout cap, so stakes change no odds. Leave out --stake.")


def _refuse_unusable(game: Game, stakes: Mapping[Bet, int]) -> None:
    chosen = [bet for bet in game.bets if bet.has_limits]
    if Bet.ANTE not in stakes or not set(stakes) <= set(chosen):
        raise UserError(
            f"--stake needs the Ante, as in --stake ante=100, and takes only {listed(chosen)}."
        )
    for bet, cents in stakes.items():
        if not cents or cents % game.smallest_chip:
            raise UserError(
                f"--stake {bet} is {format_money(cents)}. Give one or more whole chips of "
                f"{format_money(game.smallest_chip)}."
            )
    odds = (line.odds[0] // line.odds[1] for bet in Bet for line in game.lines(bet) if line.odds)
    if max(stakes.values()) * (max(odds, default=0) + 10) > MAX_FIGURED_CENTS:
        raise UserError(
            f"At these stakes one bet could win over {format_money(MAX_FIGURED_CENTS)}, which is "
            "too much to figure. Give smaller stakes."
        )
