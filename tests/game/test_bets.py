from upcard.game.bets import Bet
from upcard.game.library import load_game


def test_each_bets_traits():
    traits = ("placed", "side", "has_limits", "pooled", "racked")

    assert {bet: {trait for trait in traits if getattr(bet, trait)} for bet in Bet} == {
        "ante": {"placed", "has_limits"},
        "super_bonus": {"placed"},
        "play": {"placed"},
        "aces_up": {"placed", "side", "has_limits"},
        "queens_up": {"placed", "side", "has_limits"},
        "bad_beat": {"placed", "side", "has_limits"},
        "progressive": {"placed", "side", "pooled", "racked"},
        "ante_bonus": set(),
        "envy": {"pooled"},
    }


def test_only_a_bet_that_the_game_offers_has_a_name_in_it():
    game = load_game("four-card-poker")
    named = [game.bet_named(name) for name in ("aces_up", "queens_up", "envy", "nonsense")]

    assert named == [Bet.ACES_UP, None, None, None]
