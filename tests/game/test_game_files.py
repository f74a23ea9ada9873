from decimal import Decimal

import pytest
from pydantic import TypeAdapter

from tests.game.house_rules import CRAZY, FOUR_CARD, edited
from upcard.game.advice import paytable_warnings
from upcard.game.library import load_game, shipped_games
from upcard.game.money import Money, format_money, parse_money
from upcard.game.rules import Game
from upcard_config.errors import UserError


@pytest.mark.parametrize("name", ["crazy-4-poker", "crazy-4-poker-push", "four-card-poker"])
def test_a_shipped_game_is_sound_and_survives_the_journal(name):
    game = load_game(name)
    restored = Game.model_validate_json(game.model_dump_json())

    assert name in shipped_games()
    assert game.name == name
    assert paytable_warnings(game) == []
    assert (restored, restored.digest()) == (game, game.digest())


def test_both_games_can_share_a_meter(house):
    terms = load_game(FOUR_CARD).progressive_terms()
    changed = house(CRAZY, ("full_house = 50", "full_house = 60")).progressive_terms()

    assert terms == load_game(CRAZY).progressive_terms()
    assert changed.items() - terms.items() == {("full house", "60 for 1")}


def test_a_game_file_is_found_beside_the_table_that_names_it(tmp_path):
    edited(tmp_path, CRAZY, ("straight = 1", "straight = 2"))

    assert load_game("house.toml", tmp_path).paytable("super_bonus")[-1] == ("Straight", "2 to 1")


def test_an_unknown_game_suggests_the_nearest():
    with pytest.raises(UserError, match="Did you mean crazy-4-poker"):
        load_game("crazy-four-poker")


@pytest.mark.parametrize("odds", ["1.5", '"3:2"', '"3/2"', '" 3 TO 2 "', '"6 to 4"'])
def test_the_spelling_of_odds_does_not_change_the_digest(house, odds):
    assert house(CRAZY, ('"3 to 2"', odds)).digest() == load_game(CRAZY).digest()


def test_the_order_of_lines_does_not_change_the_digest_but_a_payout_does(house):
    swapped = house(FOUR_CARD, ("flush = 5\nstraight = 4", "straight = 4\nflush = 5"))

    assert swapped.digest() == load_game(FOUR_CARD).digest()
    assert house(FOUR_CARD, ("flush = 5", "flush = 6")).digest() != swapped.digest()


def test_a_line_covers_the_hands_above_it_and_says_so(house):
    game = house(FOUR_CARD, ("flush = 5\n", ""), ("pair_of_aces", "pair_of_jacks"))

    assert game.paytable("aces_up")[3:] == (
        ("Straight or better", "4 to 1"),
        ("Two pair", "3 to 1"),
        ("Pair of jacks or better", "1 to 1"),
    )


def test_a_better_hand_that_pays_less_draws_a_warning(house):
    game = house(
        FOUR_CARD, ("flush = 5", "flush = 3"), ("royal_flush = 1000.00", "royal_flush = 1")
    )

    assert paytable_warnings(game) == [
        "Aces Up: flush pays 3 to 1, but straight, a worse hand, pays 4 to 1. Check the paytable.",
        "Envy: royal flush pays 1.00, but straight flush, a worse hand, pays 300.00. "
        "Check the paytable.",
    ]


def test_the_sign_follows_the_rules_in_force(house):
    capped = house(CRAZY, ("# payout_cap = 50000", "payout_cap = 50000"))

    assert "A fold loses every wager except Queens Up." in capped.notes()
    assert "at most 50,000.00 a round" in capped.notes()[-1]
    assert "Aces Up may be bet without an Ante." in load_game(FOUR_CARD).notes()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("two_pair = 3", "two_pairs = 3", "Did you mean two_pair?"),
        ("two_pair = 3", "full_house = 3", "not a hand that can be named here"),
        ("flush = 5", "flush = 0", "cannot pay nothing"),
        ("flush = 5", "flush = -5", "not odds"),
        ("flush = 5", "flush = true", "not odds"),
        ("flush = 5", 'flush = "5 for 1"', "not odds"),
        ("flush = 5", 'flush = "5 to 0"', "not odds"),
        ("flush = 5", "flush = 2000000", "out of range"),
        ("four_of_a_kind = 25000", "four_of_a_kind = 25.000", "not odds"),
        ("full_house = 50", 'full_house = "50 to 1"', "not a progressive prize"),
        ('"100%"', '"101%"', "not a progressive prize"),
        ("stake = 1.00", "stake = 1.005", "not a clear amount"),
        ("smallest_chip = 0.01", "smallest_chip = 5", "chips of 5.00 cannot make"),
        ("dealer_cards = 6", "dealer_cards = 5", "no sixth card"),
        ('sixth_card = "bottom-of-second"', "", "Add sixth_card"),
        ('method = "packets"', 'method = "card-by-card"', "has no packets"),
        ("multiples = [1, 2, 3]", "multiples = [0]", "multiples"),
        ("multiples = [1, 2, 3]", 'multiples = [1]\nstrong_hand = "pair"', "go together"),
        ('on_fold = "lose"', "", "on_fold"),
        ('title = "Four Card Poker"', 'title = " "', "Give a title"),
        ('name = "four-card-poker"', 'name = "a/b"', "cannot name a game"),
        ("format = 1", "format = 2", "format"),
    ],
)
def test_a_mistake_in_a_game_file_is_named_with_its_line(house, old, new, said):
    with pytest.raises(UserError, match=r"house\.toml:\d+") as error:
        house(FOUR_CARD, (old, new))

    assert said in str(error.value)


@pytest.mark.parametrize(
    ("typed", "cents"),
    [(5, 500), (0.07, 7), (Decimal("5.50"), 550), ("1,000", 100_000), ("$1,000.5", 100_050)],
)
def test_people_type_whole_units(typed, cents):
    assert TypeAdapter(Money).validate_python(typed, context={"typed": True}) == cents
    assert TypeAdapter(Money).validate_python(cents) == cents
    assert parse_money(format_money(cents)) == cents


@pytest.mark.parametrize("typed", ["1.000", "5,00", "1,00,000", "", "-1", True, "nan", 10**20, [1]])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(ValueError, match="amount"):
        parse_money(typed)


def test_a_number_in_quotes_is_named_as_the_cause(house):
    with pytest.raises(UserError, match=r"dealer_cards: .* Use 5 or 6, without quotes"):
        house(FOUR_CARD, ("dealer_cards = 6", 'dealer_cards = "6"'))
