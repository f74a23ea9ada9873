"""The odds of a seat under a payout cap."""

import json
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from tests.game.house_rules import ANY_AMOUNT, CRAZY, FOUR_CARD, edited, player_cap, table_cap
from tests.support.command_line import upcard
from upcard.game.bets import Bet
from upcard.game.cards import DECK
from upcard.game.hands import rate
from upcard.game.library import load_game
from upcard.game.results import SeatHand
from upcard.game.settlement import settle
from upcard.odds.capped import CappedSeat
from upcard.odds.edges import house_edges
from upcard_sim.people import stacking

WHOLE_CHIPS = ("smallest_chip = 0.01", "smallest_chip = 1")


@pytest.mark.parametrize("name", [FOUR_CARD, CRAZY])
@pytest.mark.parametrize("edits", [[], [ANY_AMOUNT]], ids=["multiples", "any amount"])
def test_best_play_is_what_settling_every_lawful_play_finds(tmp_path, name, edits):
    rng, chosen = random.Random(name), set()
    for cap in (17, 31, 45):
        game = load_game(edited(tmp_path, name, WHOLE_CHIPS, player_cap(cap), *edits))
        stakes = {bet: 100 if bet.side else 500 for bet in game.bets if bet.has_limits}
        for hand in ("high-card", "pair", "two-pair", "straight", "flush", "three-of-a-kind"):
            deck = stacking.stack({"seat1": hand}, {"seat1": range(5)}, rng)
            cards, rest = tuple(deck[:5]), sorted(set(DECK) - set(deck[:5]))
            dealers = [rng.sample(rest, game.dealer_cards) for _ in range(25)]
            seat, bands = CappedSeat(game, stakes), Counter(rate(each)[0] for each in dealers)

            seat.count(
                rate(cards)[0], {s: np.array([[n]]) for s, n in bands.items()}, np.array([1])
            )

            odds = seat.odds()
            nets = _net_of_each_play(game, cards, odds.stakes, dealers)
            best = max(nets, key=nets.get)
            assert (odds.decisions, odds.loss) == ({best: 1}, Fraction(-nets[best], 25))
            chosen.add(best)
    assert any(play % 500 for play in chosen) == bool(edits)


def _net_of_each_play(game, cards, stakes, dealers):
    nets = {}
    for play in (0, *range(500, 1501, 100)):
        hand = SeatHand(1, cards, stakes | ({Bet.PLAY: play} if play else {}))
        paid = [
            each for dealer in dealers for each in settle(game, dealer, [hand]).seats[0].payments
        ]
        if not any(each.returned for each in paid):
            nets[play] = sum(each.net for each in paid)
    return nets


def test_a_cap_that_only_four_aces_reach_costs_what_it_takes_from_them(tmp_path):
    # On 100, they win 20,000 + 100 + 300, or 100 less if the dealer does not qualify.
    game = edited(tmp_path, CRAZY, player_cap(25_000), table_cap(20_000))

    result = upcard("odds", game, "--stake", "ante=100", "--json")

    cap = json.loads(result.stdout)["capped"]
    assert (cap["cap"], cap["stakes"]) == (2_000_000, {"ante": 10_000, "super_bonus": 10_000})
    without, aces = 10_000 * Fraction(136_297_648_164, 3_986_646_103_440), Fraction(48, 2_598_960)
    assert Fraction(cap["loss_without_cap_exact"]) == without
    assert 30_000 * aces < Fraction(cap["loss_exact"]) - without < 40_000 * aces
    assert cap["cap_rate"] == pytest.approx(aces)


@pytest.mark.parametrize(
    ("edits", "stakes", "said"),
    [
        ([], ["ante=5"], "has no payout cap"),
        ([player_cap(9)], ["aces_up=5"], "needs the Ante"),
        ([player_cap(9)], ["ante=5", "play=5"], "only ante, aces_up and bad_beat"),
        ([player_cap(9)], ["ante"], "such as ante=100"),
        ([player_cap(9)], ["ante=5", "Ante=6"], "given twice"),
        ([player_cap(9), WHOLE_CHIPS], ["ante=5.50"], "whole chips of 1.00"),
        ([player_cap(9)], ["ante=900,000"], "too much to figure"),
    ],
)
def test_stakes_that_cannot_be_figured_are_refused(tmp_path, edits, stakes, said):
    options = (f"--stake={each}" for each in stakes)

    result = upcard("odds", edited(tmp_path, FOUR_CARD, *edits), *options)

    assert result.exit_code != 0
    assert said in " ".join(result.output.split())


def test_house_rules_leave_the_edges_that_open_a_table_as_shipped(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", "/no/subprocess/is/needed")
    house = load_game(edited(tmp_path, CRAZY, ANY_AMOUNT, player_cap(9)))

    edges = [house_edges(game, seed_cents=0, cache_dir=None) for game in (house, load_game(CRAZY))]

    assert edges[0] == edges[1]
