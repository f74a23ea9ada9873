"""The most that a win could come to, where nobody has read or entered its stake.

Controls are judged on this, so a stake is asked for only while it could make a difference.
"""

from collections.abc import Mapping
from typing import NamedTuple

from upcard.game.bets import Bet
from upcard.game.money import round_up
from upcard.game.results import Payment
from upcard.round.rules import Rules


class Win(NamedTuple):
    """`stake` is the largest possible. `ceiling` is what that would be paid, before any cap."""

    payment: Payment
    stake: int
    ceiling: int

    def __repr__(self) -> str:
        return "Win(hidden)"

    @property
    def unknown(self) -> bool:
        return self.payment.net is None


def usual_maximum(bet: Bet) -> int:
    """Stands in where a table sets none, or else every win there would have to ask."""
    return 10_000 if bet.side else 50_000


def wins_of(
    rules: Rules, payments: tuple[Payment, ...], multiples: tuple[int, ...]
) -> tuple[Win, ...]:
    """Of one seat, whose hand may play these `multiples`. Envy is another hand's doing."""
    known = {each.bet: each.stake for each in payments if each.stake}
    wins = []
    for payment in payments:
        if payment.result == "win" and payment.bet != Bet.ENVY:
            stake = payment.stake or _largest_stake(rules, payment.bet, known, multiples)
            won, per = payment.odds or (0, 1)
            ceiling = round_up(stake * won, per, rules.game.smallest_chip)
            wins.append(Win(payment, stake, ceiling))
    return tuple(wins)


def _largest_stake(
    rules: Rules, bet: Bet, known: Mapping[Bet, int], multiples: tuple[int, ...]
) -> int:
    if bet.side:
        return rules.limits[bet].maximum if bet in rules.limits else usual_maximum(bet)
    # All else follows the Ante, which is never more than its Play.
    limit = rules.limits.get(Bet.ANTE)
    bounds = [cents for cents in (limit and limit.maximum, known.get(Bet.PLAY)) if cents]
    ante = known.get(Bet.ANTE) or min(bounds, default=usual_maximum(Bet.ANTE))
    return ante * max(multiples) if bet == Bet.PLAY else ante
