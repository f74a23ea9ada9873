"""The dealer's hands, counted without a table's cards, against dealing every one of them."""

import random
from itertools import combinations
from math import comb

import numpy as np
import pytest

from upcard.audit.leads.favours import chance_of_losing
from upcard.game.cards import DECK
from upcard.game.hands import FLOORS, rate
from upcard.game.library import load_game
from upcard.odds.unseen import unseen


@pytest.mark.parametrize("size", [5, 6])
@pytest.mark.parametrize("known", [0, 1, 2, 3])
@pytest.mark.parametrize(
    "cards", [DECK, DECK[:26], [c for c in DECK if c[0] in "A2345"]], ids=["any", "suited", "close"]
)
def test_the_counts_are_those_of_every_hand_that_is_left(size, known, cards):
    drawn = random.Random(f"{size}{known}").sample(cards, known + 14)
    held, left = drawn[:known], drawn[known:]
    hands = sorted(rate((*held, *rest))[0] for rest in combinations(left, size - known))

    counts = unseen(size).weaker(held, set(DECK) - set(drawn))

    assert counts[:-1].tolist() == np.searchsorted(hands, unseen(size).strengths).tolist()
    assert counts[-1] == len(hands)


def test_a_whole_deck_makes_624_fours_of_a_kind_in_five_cards():
    counts = unseen(5).weaker(())
    (quads,) = unseen(5).levels([FLOORS["four_of_a_kind"]])

    assert counts[-1] == comb(52, 5)
    assert counts[-1] - counts[quads] == 624


@pytest.mark.parametrize("name", ["four-card-poker", "crazy-4-poker"])
def test_a_voided_hand_is_taken_to_lose_no_less_often_than_it_does(name, shipped_tally):
    game, endings = load_game(name), shipped_tally(name).endings
    lost = sum(deals for ending, deals in endings.items() if ending.duel(game).contest == "lose")

    assert 0 < chance_of_losing(game) - lost / endings.total() < 0.01
