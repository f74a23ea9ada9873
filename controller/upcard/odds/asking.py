"""How often a table will ask for a stake, if every seat makes every bet and plays every hand.

It is an estimate: hands are taken to be independent, and the progressive's prizes are left out.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from upcard.game.bets import Bet
from upcard.game.cap import within_player_cap
from upcard.game.hands import FLOORS, HAND_SIZE
from upcard.game.results import Payment
from upcard.game.verdicts import Verdict, Verdicts
from upcard.odds.frequencies import strength_counts
from upcard.round.prizes.awards import against_cap, held_back, player_cap_is_open
from upcard.round.prizes.ceilings import Win, wins_of
from upcard.round.rules import Rules

_NAMED_HANDS = sorted(FLOORS.values())


class Asking(NamedTuple):
    """The chance for one hand alone, and for a round at a full table, where a cap is shared."""

    hand: float
    round: float


def asking(rules: Rules) -> Asking:
    unread, cap = rules.unread, rules.game.payout_cap
    alone, full = Fraction(0), 0.0
    for chance, verdicts in _showdowns(rules) if unread else ():
        claims: defaultdict[int, float] = defaultdict(float)
        for verdict, share in verdicts:
            wins = _wins(rules, verdict, unread)
            held = held_back(rules.awards, wins, cap_open=player_cap_is_open(rules.game, wins))
            if any(win.unknown for win in held):
                alone += chance * share
            else:
                claims[within_player_cap(rules.game, against_cap(wins)) if cap else 0] += share
        full += chance * (1 - _within(claims, rules.rig.seats, cap or 0))
    return Asking(float(alone), max(full, 0.0))


def _showdowns(rules: Rules) -> Iterator[tuple[Fraction, list[tuple[Verdict, Fraction]]]]:
    """Each band of dealer's hands that no game tells apart, and how a seat fares against it."""
    verdicts, players = Verdicts(rules.game), strength_counts(HAND_SIZE)
    dealers = strength_counts(rules.game.dealer_cards)
    for _, grouped in groupby(sorted(dealers), key=lambda each: bisect_right(_NAMED_HANDS, each)):
        band = list(grouped)
        upto = [0, *accumulate(dealers[each] for each in band)]
        ways: Counter[Verdict] = Counter()
        for player, count in players.items():
            cuts = (0, bisect_left(band, player), bisect_right(band, player), len(band))
            for first, last in pairwise(cuts):
                if first < last:
                    verdict = verdicts.find(player, 0, band[first], False)
                    ways[verdict] += count * (upto[last] - upto[first])
        total = ways.total()
        chance = Fraction(upto[-1], sum(dealers.values()))
        yield chance, [(verdict, Fraction(count, total)) for verdict, count in ways.items()]


def _wins(rules: Rules, verdict: Verdict, unread: list[Bet]) -> tuple[Win, ...]:
    """A stake that is read is taken to be at its maximum."""
    lines = [(bet, line) for bet, line in verdict.lines if bet in rules.offered and not bet.pooled]
    if verdict.ante_bonus:
        lines.append((Bet.ANTE_BONUS, verdict.ante_bonus))
    payments = tuple(Payment(bet, line.result, odds=line.odds) for bet, line in lines)
    return tuple(
        win
        if win.payment.bet.staked_on in unread
        else win._replace(payment=replace(win.payment, stake=win.stake, net=win.ceiling))
        for win in wins_of(rules, payments, verdict.multiples)
    )


def _within(claims: dict[int, float], seats: int, cap: int) -> float:
    """The chance that every seat makes one of these claims, and that together they fit the cap."""
    totals = {0: 1.0}
    for _ in range(seats):
        after: defaultdict[int, float] = defaultdict(float)
        for total, chance in totals.items():
            for claim, share in claims.items():
                if total + claim <= cap:
                    after[total + claim] += chance * share
        totals = after
    return sum(totals.values())
