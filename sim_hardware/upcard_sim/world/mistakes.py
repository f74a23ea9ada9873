"""The mistakes that the simulated people can make, each defined by what physically happens."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from upcard.game.rules import Game

Family = Literal["order", "sixth-card", "deck", "bets", "pay", "values"]


def _any_game(game: Game) -> bool:
    return True


def _in_packets(game: Game) -> bool:
    return game.deal.method == "packets"


def _has_sixth(game: Game) -> bool:
    return game.dealer_cards == 6


def _sixth_from_packet(game: Game) -> bool:
    return _in_packets(game) and game.deal.sixth_card in ("bottom-of-second", "top-of-second")


def _sixth_from_bottom(game: Game) -> bool:
    return _in_packets(game) and game.deal.sixth_card == "bottom-of-second"


def _has_super_bonus(game: Game) -> bool:
    return "super_bonus" in game.equal_to_ante


@dataclass(frozen=True)
class Mistake:
    """`codes` are the deviations that rightly describe it, beside one of its own name.

    `seats` is how many seats with an Ante it takes.
    """

    name: str
    family: Family
    what: str
    codes: tuple[str, ...] = ()
    seats: int = 1
    possible_in: Callable[[Game], bool] = _any_game


AT_AN_EMPTY_SEAT = ("packet-to-empty-seat", "late-bet")
OF_ONE_SEAT = ("late-bet", "pulled-bet", "late-play", "capped-bet", "over-raise", "overpay")
# A presence sensor says which bets are there, and not how large they are.
OF_A_STAKE = ("capped-bet", "over-raise")
_WRONG_SIXTH = ("wrong-sixth-card",)

MISTAKES = {
    mistake.name: mistake
    for mistake in (
        Mistake("skipped-seat", "order", "The dealer passes over a seat that has a bet.", seats=2),
        Mistake("packet-to-empty-seat", "order", "The dealer deals to a seat with no bet."),
        Mistake("counterclockwise-deal", "order", "The dealer deals from the right.", seats=3),
        Mistake("swapped-packets", "order", "Two seats are dealt in each other's turn.", seats=3),
        Mistake("dealer-first", "order", "The dealer's own cards come first."),
        Mistake(
            "short-packet",
            "order",
            "A player's packet has four cards.",
            possible_in=_in_packets,
        ),
        Mistake(
            "top-card-as-sixth",
            "sixth-card",
            "The dealer takes the top card of the second packet, not the bottom one.",
            _WRONG_SIXTH,
            possible_in=_sixth_from_bottom,
        ),
        Mistake(
            "middle-card-as-sixth",
            "sixth-card",
            "The dealer takes a card from inside the second packet.",
            _WRONG_SIXTH,
            possible_in=_sixth_from_packet,
        ),
        Mistake(
            "no-sixth-card",
            "sixth-card",
            "The dealer keeps five cards, and has none to scan.",
            possible_in=_has_sixth,
        ),
        Mistake(
            "units-reversed",
            "sixth-card",
            "The dealer keeps the second packet whole, and takes the sixth card from the first.",
            _WRONG_SIXTH,
            possible_in=_sixth_from_packet,
        ),
        Mistake("missing-card", "deck", "A deck is loaded with 51 cards."),
        Mistake("duplicate-card", "deck", "A deck is loaded with a second copy of one card."),
        Mistake("unshuffled-deck", "deck", "A deck is dealt in new order, cut or reversed."),
        Mistake("repeated-run", "deck", "Six to twelve cards keep their order from the last deal."),
        Mistake("late-bet", "bets", "A bet lands on an empty spot after the lock."),
        Mistake("pulled-bet", "bets", "A player takes an Ante back after the lock."),
        Mistake("late-play", "bets", "A Play lands on a seat that has folded."),
        Mistake(
            "missing-super-bonus",
            "bets",
            "The dealer presses LOCK while an Ante has no Super Bonus.",
            ("lock-refused",),
            possible_in=_has_super_bonus,
        ),
        Mistake("wrong-pay-order", "pay", "The dealer pays from the left.", seats=2),
        Mistake("capped-bet", "values", "A player adds to an Ante after seeing the cards."),
        Mistake("over-raise", "values", "A player makes a Play of four times the Ante."),
        Mistake("card-swap", "values", "Two players exchange a card.", seats=2),
        Mistake("overpay", "values", "The dealer pays a winner too much."),
    )
}
