"""Each bet is fair: over all that the hidden cards might be, its factor has a mean of 1."""

import random
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from upcard.audit.leads import favours, mercy, shuffles, sight
from upcard.audit.leads.clues import Played
from upcard.audit.leads.dealt import Call, Dealt, Sitter
from upcard.audit.leads.evidence import Theories, grow
from upcard.game.cards import DECK
from upcard.game.library import load_game
from upcard_sim.campaigns.leads import pit

DECISIONS = ("fold", "play", "least", "raise")
LEFT = 9


def house(name, **changes):
    game = load_game(name)
    return game.model_copy(
        update={key: getattr(game, key).model_copy(update=new) for key, new in changes.items()}
    )


GAMES = {
    "four-card-poker": house("four-card-poker"),
    "crazy-4-poker": house("crazy-4-poker"),
    "no up card": house("four-card-poker", deal={"up_card": False}),
    "ties lose": house("four-card-poker", showdown={"tie": "lose"}),
}


def every_deal(game, seed):
    """Of a table so crowded that few cards are left."""
    rng = random.Random(seed)
    deck = rng.sample(DECK, 52)
    left, up = deck[:LEFT], deck[LEFT : LEFT + game.deal.up_card]
    seen = deck[LEFT + len(up) :]
    sitters = [
        Sitter(n + 1, "", tuple(seen[5 * n : 5 * n + 5]), DECISIONS[n % 4]) for n in range(7)
    ]
    sitters.append(Sitter(0, "", tuple(seen[35:]), None))
    for hidden in combinations(left, game.dealer_cards - len(up)):
        yield Dealt("table-1", 1, 0, game, pit.dealer(1), tuple(sitters), (*hidden, *up))


@pytest.mark.parametrize("game", GAMES)
def test_no_decision_can_expect_to_gain_evidence(game):
    deals = every_deal(GAMES[game], game)
    factors = np.array([sight.factors(sight.clues(each, each.sitters[:7])) for each in deals])
    any_place = [
        theory
        for theory, share in enumerate(sight.THEORIES.shares)
        if not (share and sight.sight_of(theory).places)
    ]

    # A theory of any place is the mean of those of each place, which are all alike.
    assert factors.mean(axis=0)[:, any_place] == pytest.approx(1, abs=1e-9)
    assert factors[:, :, any_place].max() > 1.5


def test_no_ruling_that_lets_a_hand_stand_can_expect_to():
    stands = (Call("play-as-dealt", pit.supervisor(1)),)
    deals = (replace(each, calls=stands) for each in every_deal(GAMES["four-card-poker"], 1))
    factors = np.array(
        [favours.factors(np.array([c for *_, c in favours.clues(x)])) for x in deals]
    )

    assert factors.mean(axis=0) == pytest.approx(1, abs=1e-9)
    assert factors.max() > 1.5


def test_no_card_that_comes_next_can_expect_to_whatever_came_before():
    rng = random.Random(1)
    before = [[rng.choice((0, 1, 30, shuffles.UNREAD))] * len(shuffles.POSITIONS) for _ in range(9)]
    nexts = ([*before, [card] * len(shuffles.POSITIONS)] for card in range(52))
    factors = np.array([[*shuffles.factors(np.array(each))][-1] for each in nexts])

    assert factors.mean(axis=0) == pytest.approx(1)
    assert factors.max() > 2


def test_looking_after_every_toss_of_a_fair_coin_reaches_20_less_than_once_in_20():
    theories = Theories(np.array([0.5, 0.5]), np.zeros(2))
    tosses = np.random.default_rng(1).choice([-1, 1], (600, 100, 1))
    reached = sum(grow(1 + each * [0.5, 0.2], theories).greatest >= 20 for each in tosses)

    assert 0 < reached < len(tosses) / 20


@pytest.mark.parametrize("rate", [0.05, 0.3, 0.5, 0.9])
def test_however_often_a_supervisor_spares_hands_5_is_reached_less_than_once_in_5(rate):
    reached = 0
    for rulings in product((True, False), repeat=10):
        made = [
            mercy.Choice(Played(number, "table-1", number), 1 + number % 2, "late-bet", spared)
            for number, spared in enumerate(rulings)
        ]
        if max(each.evidence for each in mercy.weigh(made, 1).values()) >= 5:
            reached += rate ** sum(rulings) * (1 - rate) ** rulings.count(False)

    assert 0 < reached < 1 / 5


def test_evidence_without_end_stays_a_number():
    growth = grow(np.full((3000, 1), 2.0), Theories(np.ones(1), np.zeros(1)))

    assert 1e100 < growth.greatest < np.inf
