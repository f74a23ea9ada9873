"""The estimate of how often a stake is asked for, against what can be counted or dealt."""

import random

import pytest

from tests.support.core import rules_for
from upcard.game.cards import DECK
from upcard.game.results import SeatHand
from upcard.game.settlement import settle
from upcard.odds.asking import asking
from upcard.odds.frequencies import class_counts
from upcard.round.prizes.awards import against_cap
from upcard.round.prizes.ceilings import wins_of
from upcard.round.rules import Awards


def test_crazy_4_at_the_usual_limits_asks_for_straight_flushes_and_fours_of_a_kind():
    counts = class_counts(5)
    hand = (counts["straight_flush"] + counts["four_of_a_kind"]) / sum(counts.values())

    chances = asking(rules_for(game="crazy-4-poker", limits={}))

    assert chances == pytest.approx((hand, 1 - (1 - hand) ** 7))


def test_a_table_that_reads_every_stake_never_asks():
    assert asking(rules_for(rig="rfid", limits={})) == (0, 0)


def test_a_low_cap_asks_about_as_often_as_dealt_rounds_could_pass_it():
    rules = rules_for(limits={}, awards=Awards(verify_above=10**9))
    game = rules.game.model_copy(update={"payout_cap": 1_000_000})
    dice, rounds, passed = random.Random(1), 3000, 0
    for _ in range(rounds):
        cards = dice.sample(DECK, 41)
        stakes = dict.fromkeys(rules.offered)
        hands = [SeatHand(n + 1, tuple(cards[5 * n : 5 * n + 5]), stakes) for n in range(7)]
        seats = settle(game, cards[35:], hands).seats
        wins = (wins_of(rules, seat.payments, game.play.multiples) for seat in seats)
        passed += sum(map(against_cap, wins)) > game.payout_cap

    estimate = asking(rules.model_copy(update={"game": game})).round

    assert estimate == pytest.approx(passed / rounds, abs=0.03)
