"""All that the search needs of one closed round. It holds hidden cards, and has no repr."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from upcard.contract.base import Person, Ruling
from upcard.game.hands import FLOORS
from upcard.game.rules import Game
from upcard.odds.unseen import Longs
from upcard.round.values import Cards

# A "play" is of unknown size. Where the chips were read, it is "least" or "raise".
Decision = Literal["fold", "play", "least", "raise"]


@dataclass(frozen=True, repr=False, slots=True)
class Sitter:
    """`decision` is as it stood at the reveal, and None if there is none to be trusted."""

    seat: int
    session: str
    cards: Cards
    decision: Decision | None
    player: str | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """A ruling, and the seat and the deviation that it was about. No seat is the whole table.

    `could_kill` is whether the seat had a live hand, and the house's policy offered to kill it.
    """

    ruling: Ruling
    by: Person
    seat: int | None = None
    code: str = ""
    could_kill: bool = True


@dataclass(frozen=True, repr=False, slots=True)
class Dealt:
    """`dealer_cards` end with any sixth, and are empty if anyone's hand is in doubt.

    `order` is the deck as it came out, with None for a card that was not read, and `as_drawn` the
    dealer's hand as the house's method takes it from that. `deck` is its name, and how often the
    decks had been changed.
    """

    table: str
    number: int
    locked_ms: int
    game: Game
    dealer: Person
    sitters: tuple[Sitter, ...]
    dealer_cards: Cards
    deck: tuple[str, int] | None = None
    order: tuple[str | None, ...] = ()
    as_drawn: Cards = ()
    calls: tuple[Call, ...] = ()

    @property
    def up_card(self) -> Cards:
        return self.dealer_cards[-1:] if self.game.deal.up_card else ()

    @property
    def hidden(self) -> Cards:
        return self.dealer_cards[:-1] if self.game.deal.up_card else self.dealer_cards

    @property
    def players_cards(self) -> list[str]:
        return [card for sitter in self.sitters for card in sitter.cards]


def beaten_from(game: Game, strengths: Sequence[int] | Longs) -> Longs:
    """For each hand, the least strength with which the dealer beats it."""
    qualifier = game.showdown.qualifier
    limits = np.add(strengths, game.showdown.tie != "lose")
    return np.maximum(limits, FLOORS[qualifier.hand] if qualifier else 0)
