"""The simulated players, and the campaign that measures the leads against them."""

import json
import random
from dataclasses import replace

import pytest
from click.testing import CliRunner

from upcard.game.library import load_game
from upcard_sim.campaigns.leads.report import figures
from upcard_sim.campaigns.leads.run import GAMES, WHOLE_HAND, Outcome, Session, Share
from upcard_sim.cli.main import main
from upcard_sim.people.strategies import HONEST, Cheat, Deal, best, lucky_deal, sharing


def deals(name, seats, count):
    rng = random.Random(name)
    return [Deal.shuffled(load_game(name), seats, rng) for _ in range(count)]


def play(deal, strategy):
    return deal.plays(dict.fromkeys(deal.hands, strategy), random.Random(1))


@pytest.mark.parametrize("name", GAMES)
def test_no_honest_player_looks_at_a_hidden_card_and_a_cheat_at_only_so_many(name):
    for deal in deals(name, [1, 2, 3, 4], 15):
        for strategy, sees in (*((each, 0) for each in HONEST.values()), (Cheat(2), 2)):
            other = (*deal.dealer[:sees], *deal.deck[-5 + sees :], *deal.dealer[5:])
            assert play(replace(deal, dealer=other), strategy) == play(deal, strategy)


@pytest.mark.parametrize("name", GAMES)
def test_one_with_no_neighbour_to_share_with_plays_as_best_play_does(name):
    """The two count the dealer's hands in different ways."""
    assert all(play(deal, sharing) == play(deal, best) for deal in deals(name, [1], 60))


def test_one_who_sees_the_whole_hand_raises_whenever_it_wins():
    for deal in deals("four-card-poker", [1], 60):
        assert (play(deal, Cheat())[1] == 3) == (not deal.beats(1))


def test_a_lucky_seat_wins_more_than_it_loses():
    game, rng = load_game("four-card-poker"), random.Random(1)

    assert sum(lucky_deal(game, [1], 1, rng).beats(1) for _ in range(400)) < 200


def test_figures_count_what_reached_the_odds_and_say_when_too_few_were_caught():
    never = {"table": None, "floor": None}
    sessions = [Session("timid", 5, 999, never), Session("timid", 9, 1000, never)]
    sessions += [Session(WHOLE_HAND, 60, 1e9, {"table": n, "floor": n}) for n in (30, 10, 20)]
    sessions += [Session(WHOLE_HAND, 60, 1e5, {"table": 40, "floor": None})]

    found = figures([Outcome(Share("day", GAMES[0], ""), sessions, leads=2)])

    among = found.cheats[WHOLE_HAND].among
    assert (found.days_with_a_lead, found.honest["timid"].flagged) == (1, 1)
    assert [tuple(vars(among[crowd]).values()) for crowd in never] == [(4, 20, 40), (3, 20, None)]


def test_the_command_measures_both_games():
    counts = "--days 0 --partly 0 --lucky 1 --whole 2 --jobs 1 --json"
    found = json.loads(CliRunner().invoke(main, ["leads", *counts.split()]).stdout)

    for game in GAMES:
        assert found[game]["honest"]["lucky"]["flagged"] == 0
        assert found[game]["cheats"][WHOLE_HAND]["among"]["table"]["flagged"] == 2
