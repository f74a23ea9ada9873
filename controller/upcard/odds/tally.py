"""Every deal of one player against the dealer, counted by how it ends under best play."""

from collections import Counter
from dataclasses import dataclass, field
from math import lcm
from typing import NamedTuple

from upcard.game.bets import Bet
from upcard.game.hands import FLOORS
from upcard.game.judging import Duel, ante_bonus, contest, judge
from upcard.game.paytables import Line
from upcard.game.rules import Game

FOLD = 0
_CLASSES_PAST_A_PAIR = {floor for floor in FLOORS.values() if floor >= FLOORS["two_pair"]}


class Ending(NamedTuple):
    """`player` and `dealer` each stand for a band of strengths on which every bet settles alike.

    `multiple` is the Play, in Antes.
    """

    player: int
    five_card_rank: int
    dealer: int
    multiple: int

    def duel(self, game: Game, *, may_fold: bool = True) -> Duel:
        result = contest(game, self.player, self.dealer)
        folded = may_fold and self.multiple == FOLD
        return Duel(self.player, self.five_card_rank, self.dealer, result, folded)


@dataclass
class Choice:
    """The deals in which best play makes one decision, and the range of hands that make it."""

    weakest: int
    strongest: int
    deals: int = 0


@dataclass
class Tally:
    """With an up card, each choice of it among the dealer's cards is another deal.

    `choices` is by the up card's rank ("" without one) and the multiple played.
    """

    endings: Counter[Ending] = field(default_factory=Counter)
    choices: dict[tuple[str, int], Choice] = field(default_factory=dict)


class Wager(NamedTuple):
    bet: Bet
    antes: int
    line: Line


def beaten_floors(game: Game) -> list[int]:
    """Where a dealer's hands below the player's are told apart, as only a Bad Beat needs.

    Few players hold more than a pair, so it costs little to be ready for any line up there.
    """
    lines = game.bad_beat.pays.ladder.floors if game.bad_beat else ()
    return sorted({*_CLASSES_PAST_A_PAIR, *lines})


def base_wagers(game: Game, ending: Ending) -> list[Wager]:
    """The base game is the Ante and all that comes with it: Play and the bonuses."""
    duel = ending.duel(game)
    wagers = [Wager(bet, 1, judge(game, bet, duel)) for bet in (Bet.ANTE, *game.equal_to_ante)]
    if not duel.folded:
        wagers.append(Wager(Bet.PLAY, ending.multiple, judge(game, Bet.PLAY, duel)))
    if bonus := ante_bonus(game, duel):
        wagers.append(Wager(Bet.ANTE_BONUS, 1, bonus))
    return wagers


def parts_of_an_ante(game: Game, player: int) -> int:
    """How finely to divide an Ante so that this hand's every result is a whole number."""
    ladders = (game.ladder(bet) for bet in (Bet.ANTE_BONUS, *game.equal_to_ante))
    lines = (ladder.find(player) for ladder in ladders if ladder)
    return lcm(*(line.odds[1] for line in lines if line and line.odds))


def net_parts(line: Line, parts: int) -> int:
    """The gain on a stake of `parts`, which the line's odds must divide."""
    if line.odds:
        return parts * line.odds[0] // line.odds[1]
    return 0 if line.result == "push" else -parts
