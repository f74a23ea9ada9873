"""A Play of any amount, and a payout cap for each player."""

import json
import random
from collections import Counter

import pytest
from click.testing import CliRunner

from tests.game.house_rules import ANY_AMOUNT, CRAZY, FOUR_CARD, edited, player_cap, table_cap
from upcard.cli.main import main
from upcard.game.library import load_game
from upcard.game.results import SeatHand
from upcard.game.settlement import settle
from upcard_config.errors import UserError
from upcard_sim.people import stacking
from upcard_sim.truth import oracle
from upcard_sim.world.procedure import positions, route

ACES, QUEENS, NINES = "As Ad 8c 7h 4d", "Qs Qd 8d 7s 4c", "9s 9d 9h 5c 2c"
DEALERS = {FOUR_CARD: "Kd Kh Tc 6s 2h 3d", CRAZY: "Kd Kh Tc 6s 2h"}


@pytest.fixture
def settled(tmp_path):
    def run(name, edits, seats, *options):
        seats = [
            {"seat": number, "cards": cards, "bets": bets}
            for number, (cards, bets) in enumerate(seats, 1)
        ]
        line = json.dumps({"dealer": DEALERS[name], "seats": seats})
        game = str(edited(tmp_path, name, *edits))
        return CliRunner().invoke(main, ["settle", "--game", game, *options], input=line)

    return run


def test_a_play_of_two_and_a_half_antes_needs_the_house_rule(settled):
    seats = [(ACES, {"ante": 1000, "play": 2500})]

    (seat,) = json.loads(settled(FOUR_CARD, [ANY_AMOUNT], seats, "--json").stdout)["seats"]

    assert (seat["net"], seat["total"]) == ({"ante": 1000, "play": 2500}, 3500)
    assert "must be 1, 2 or 3 times the Ante" in settled(FOUR_CARD, [], seats).stderr


@pytest.mark.parametrize(
    ("cards", "play", "must_be"),
    [
        (ACES, 999, "any amount from 1 to 3 times the Ante"),
        (ACES, 3001, "any amount from 1 to 3 times the Ante"),
        (QUEENS, 1001, "equal to the Ante"),
    ],
)
def test_any_amount_stays_between_the_hands_own_multiples(settled, cards, play, must_be):
    seats = [(cards, {"ante": 1000, "super_bonus": 1000, "play": play})]

    result = settled(CRAZY, [ANY_AMOUNT], seats)

    assert result.exit_code == 1
    assert f"this hand's Play must be {must_be}." in result.stderr


def test_the_players_cap_comes_first_and_what_is_left_shares_the_tables(settled):
    # Uncapped, the nines win 600 and the aces 100.
    seats = [(ACES, {"ante": 5000, "play": 5000}), (NINES, {"ante": 10_000, "play": 30_000})]

    def paid(*edits):
        round_ = json.loads(settled(FOUR_CARD, edits, seats, "--json").stdout)
        caps = round_.get("player_payout_cap"), round_.get("payout_cap")
        return [seat["total"] for seat in round_["seats"]], *caps

    assert paid(player_cap(600)) == ([60_000, 10_000], None, None)
    assert paid(player_cap(300)) == ([30_000, 10_000], 30_000, None)
    assert paid(player_cap(300), table_cap(400)) == ([30_000, 10_000], 30_000, None)
    assert paid(player_cap(300), table_cap(200)) == ([15_000, 5000], 30_000, 20_000)
    assert "held to the cap of 300.00" in settled(FOUR_CARD, [player_cap(300)], seats).stdout


def test_the_sign_states_both_rules(house):
    notes = house(CRAZY, ANY_AMOUNT, player_cap(25_000), table_cap(50_000)).notes()

    assert notes[1] == (
        "Play is equal to the Ante; with a pair of aces or better, "
        "any amount from 1 to 3 times the Ante."
    )
    assert notes[-1] == (
        "A player wins at most 25,000.00 and the table pays at most 50,000.00 a round, "
        "apart from the progressive and envy."
    )


def test_each_rule_changes_the_digest(house):
    games = [house(CRAZY, *edits) for edits in ([], [ANY_AMOUNT], [player_cap(9)], [table_cap(9)])]

    assert len({game.digest() for game in games}) == 4


def test_a_players_cap_is_a_whole_number_of_chips(house):
    with pytest.raises(UserError, match=r"player_payout_cap is 10\.25, which chips of 0\.50"):
        house(CRAZY, player_cap(10.25), ("smallest_chip = 0.01", "smallest_chip = 0.5"))


@pytest.mark.parametrize("name", oracle.GAMES)
def test_settlement_agrees_with_the_oracle_under_any_house_rules(name):
    shipped, rng, bit = load_game(name), random.Random(name), Counter()
    places = positions(route(shipped, [1, 2, 3, 4]))
    for _ in range(25):
        caps = (rng.choice([None, rng.randint(1, 30_000), rng.randint(1, 9000)]) for _ in range(2))
        rules = oracle.House(rng.random() < 0.5, *caps)
        play = shipped.play.model_copy(update={"any_amount": rules.any_amount})
        changes = {"payout_cap": rules.table_cap, "player_payout_cap": rules.player_cap}
        game = shipped.model_copy(update={"play": play, **changes})
        for _ in range(12):
            deck = stacking.stack({"seat2": rng.choice(stacking.HAND_NAMES)}, places, rng)
            cards = {place: tuple(deck[at] for at in found) for place, found in places.items()}
            hands = [_any_hand(game, rng, n, cards[f"seat{n}"]) for n in (1, 2, 3, 4)]
            seats = {hand.seat: _as_ruled(name, hand, rules) for hand in hands}

            settlement = settle(game, cards["dealer"], hands)

            owed = oracle.settle(name, cards["dealer"], seats, rules)
            for result in settlement.seats:
                net = Counter()
                for payment in result.payments:
                    net[payment.bet] += payment.net
                assert dict(net) == owed[result.seat].net, (rules, cards)
            bit[bool(settlement.player_cap), bool(settlement.cap)] += 1
    assert len(bit) == 4, "each cap has bitten alone, and both together"


def _any_hand(game, rng, number, cards):
    ante = rng.choice([500, rng.randint(1, 2000)])
    stakes = dict.fromkeys(game.required_bets, ante) | {"play": rng.randint(ante, 4 * ante)}
    for bet in game.bets:
        if bet.side and rng.random() < 0.5:
            stakes[bet] = game.fixed_stake(bet) or rng.randint(1, 1000)
    if rng.random() < 0.2:
        del stakes["play"]
    return SeatHand(number, cards, stakes)


def _as_ruled(name, hand, rules):
    seat = oracle.Seat(hand.cards, hand.stakes)
    if seat.folded:
        return seat
    play = oracle.play_that_stands(name, seat, rules)
    return oracle.Seat(hand.cards, hand.stakes | {"play": play})
