"""How players decide: honest ones of every sort, and cheats who see the dealer's hidden cards.

None of them knows how leads are found.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from upcard.game.hands import FLOORS, rate
from upcard.game.rules import Game
from upcard.odds.decisions import decisions
from upcard.odds.tally import FOLD, Ending, base_wagers, net_parts, parts_of_an_ante
from upcard.odds.unseen import unseen
from upcard_sim import plans
from upcard_sim.world.felt import DEALER, NEW_DECK, seat_place
from upcard_sim.world.procedure import positions, route


@dataclass(frozen=True, repr=False)
class View:
    """What is on the table as one seat decides. Only a cheat looks at `hidden`."""

    game: Game
    cards: Sequence[str]
    up_card: Sequence[str]
    neighbours: Sequence[str]
    hidden: Sequence[str]

    @property
    def strength(self) -> int:
        return rate(self.cards)[0]

    @property
    def allowed(self) -> tuple[int, ...]:
        return self.game.play.allowed(self.strength)


# It gives the Play, in Antes.
Strategy = Callable[[View, random.Random], int]


def best(view: View, rng: random.Random) -> int:
    return decisions(view.game).prospect(view.cards, *view.up_card).best


def timid(view: View, rng: random.Random) -> int:
    return view.allowed[0] if view.strength >= FLOORS["pair_of_jacks"] else FOLD


def reckless(view: View, rng: random.Random) -> int:
    return view.allowed[-1]


def erratic(view: View, rng: random.Random) -> int:
    """Plays by the book on one hand in two, and by whim on the other."""
    return rng.choice((FOLD, *view.allowed)) if rng.random() < 0.5 else best(view, rng)


def sharing(view: View, rng: random.Random) -> int:
    """Is shown every hand at the table, and makes the very most of it."""
    return _best_knowing(view, view.up_card, view.neighbours)


HONEST: dict[str, Strategy] = {
    each.__name__: each for each in (best, timid, reckless, erratic, sharing)
}


@dataclass(frozen=True)
class Cheat:
    """Sees so many hidden `cards`, from the bottom, on this `share` of hands. None is all."""

    cards: int | None = None
    share: float = 1.0

    def __call__(self, view: View, rng: random.Random) -> int:
        if rng.random() >= self.share:
            return best(view, rng)
        return _best_knowing(view, (*view.up_card, *view.hidden[: self.cards]), ())


def _best_knowing(view: View, dealers: Sequence[str], elsewhere: Sequence[str]) -> int:
    game, strength, hands = view.game, view.strength, unseen(view.game.dealer_cards)
    if len(dealers) == game.dealer_cards:
        bands = {rate(dealers)[0]: 1.0}
    else:
        qualifier = FLOORS[game.showdown.qualifier.hand] if game.showdown.qualifier else 0
        floors = sorted({0, qualifier, strength, strength + 1})
        weaker = hands.weaker(dealers, (*view.cards, *elsewhere))
        edges = pairwise((*weaker[hands.levels(floors)], weaker[-1]))
        bands = {floor: upper - lower for floor, (lower, upper) in zip(floors, edges, strict=True)}
    parts = parts_of_an_ante(game, strength)

    def worth(multiple: int) -> float:
        return sum(
            deals * antes * net_parts(line, parts)
            for dealer, deals in bands.items()
            for _, antes, line in base_wagers(game, Ending(strength, 0, dealer, multiple))
        )

    return max((FOLD, view.allowed[0], view.allowed[-1]), key=worth)


@dataclass(frozen=True, repr=False)
class Deal:
    """A deck, and the hands that it gives."""

    game: Game
    deck: tuple[str, ...]
    hands: dict[int, tuple[str, ...]]
    dealer: tuple[str, ...]

    @classmethod
    def of(cls, game: Game, seats: Sequence[int], deck: Sequence[str]) -> "Deal":
        places = positions(route(game, seats))
        dealt = {place: tuple(deck[at] for at in places[place]) for place in places}
        hands = {seat: dealt[seat_place(seat)] for seat in sorted(seats)}
        return cls(game, tuple(deck), hands, dealt[DEALER])

    @classmethod
    def shuffled(cls, game: Game, seats: Sequence[int], rng: random.Random) -> "Deal":
        return cls.of(game, seats, rng.sample(NEW_DECK, len(NEW_DECK)))

    def beats(self, seat: int) -> bool:
        duel = Ending(rate(self.hands[seat])[0], 0, rate(self.dealer)[0], 1).duel(self.game)
        return duel.contest == "lose"

    def plays(self, players: Mapping[int, Strategy], rng: random.Random) -> dict[int, int]:
        return {seat: players[seat](self._view(seat), rng) for seat in self.hands}

    def plan(self, players: Mapping[int, Strategy], rng: random.Random) -> plans.RoundPlan:
        """For a simulated table to play out."""
        bets = dict.fromkeys(("ante", *self.game.equal_to_ante), 2 * plans.SMALLEST_BET_CENTS)
        plays = self.plays(players, rng).items()
        seats = {seat: plans.SeatPlan(dict(bets), play) for seat, play in plays}
        return plans.RoundPlan(seats, deck=self.deck, quick=True)

    def _view(self, seat: int) -> View:
        others = [card for at, hand in self.hands.items() if at != seat for card in hand]
        down = len(self.dealer) - self.game.deal.up_card
        return View(self.game, self.hands[seat], self.dealer[down:], others, self.dealer[:down])


def lucky_deal(game: Game, seats: Sequence[int], lucky: int, rng: random.Random) -> Deal:
    """A run of luck that no night would bring: two in three of a seat's defeats never happen."""
    while (deal := Deal.shuffled(game, seats, rng)).beats(lucky) and rng.random() < 2 / 3:
        pass
    return deal
