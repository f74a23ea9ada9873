import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tests.game.house_rules import CRAZY, FOUR_CARD
from upcard.game.cap import winnings
from upcard.game.cards import DECK, SUITS
from upcard.game.hands import five_card_rank, rate
from upcard.game.judging import Duel, contest, judge
from upcard.game.library import load_game
from upcard.game.offline.statement import as_document
from upcard.game.results import SeatHand, Settlement
from upcard.game.settlement import largest_play, settle

FOUR_CARD_GAME, CRAZY_GAME = load_game(FOUR_CARD), load_game(CRAZY)
KING_HIGH = "Kc 9d 7c 5d 3c 2d"
ROYAL = "As Ks Qs Js Ts"
NOTHING = "Qd 8c 6s 4c 2h"
CAP = ("# payout_cap = 50000", "payout_cap = 100")


def seat(number, cards, dead=False, barred=(), **stakes):
    return SeatHand(number, tuple(cards.split()), stakes, dead, frozenset(barred))


def play(game, dealer, *hands):
    return settle(game, dealer.split()[: game.dealer_cards], hands)


def nets(settlement):
    return {seat["seat"]: seat["net"] for seat in as_document(settlement)["seats"]}


@pytest.mark.parametrize(("tie", "net"), [("pay", 1500), ("push", 0), ("lose", -100)])
def test_a_tied_bad_beat_follows_the_house(house, tie, net):
    game = house(FOUR_CARD, ('tie = "pay"', f'tie = "{tie}"'))
    straight = seat(1, "2s 3h 4d 5c Jh", ante=100, play=100, bad_beat=100)
    pair = seat(1, "9s 9d Kc 7h 5d", ante=100, play=100, bad_beat=100)

    assert nets(play(game, "2c 3d 4h 5s Kd 9c", straight))[1]["bad_beat"] == net
    assert nets(play(game, "9h 9c Kd 7s 4c 2h", pair))[1]["bad_beat"] == -100


def test_a_folded_hand_is_shown_only_when_a_bet_wins_on_it(house):
    folded = seat(1, "As Ad 8c 6h 4d", ante=1000, aces_up=500, progressive=100)
    standing = house(FOUR_CARD, ('on_fold = "lose"', 'on_fold = "stand"'))

    assert not play(FOUR_CARD_GAME, KING_HIGH, folded).seats[0].shown
    result = play(standing, KING_HIGH, folded)
    assert nets(result)[1] == {"ante": -1000, "aces_up": 500, "progressive": -100}
    assert result.seats[0].shown


def test_envy_does_not_expose_the_folded_hand_that_receives_it():
    holder, folded = seat(1, ROYAL, ante=1, play=1), seat(2, NOTHING, ante=1, progressive=100)

    result = play(FOUR_CARD_GAME, KING_HIGH, holder, folded).seats[0]

    assert (result.payments[-1].net, result.payments[-1].from_seat) == (100_000, 1)
    assert not result.shown


@pytest.mark.parametrize(
    ("edit", "holder", "receiver"),
    [
        (("to_folded_seats = true", "to_folded_seats = false"), {"play": 1}, {}),
        (("holder_must_bet = false", "holder_must_bet = true"), {"play": 1}, {"play": 1}),
        (("", ""), {"progressive": 100}, {"play": 1}),
        (("", ""), {"play": 1, "dead": True}, {"play": 1}),
        (("", ""), {"play": 1, "barred": ["envy"]}, {"play": 1}),
        (("", ""), {"play": 1}, {"play": 1, "dead": True}),
    ],
)
def test_when_a_royal_flush_earns_no_envy(house, edit, holder, receiver):
    hands = seat(1, ROYAL, ante=1, **holder), seat(2, NOTHING, ante=1, progressive=100, **receiver)

    assert "envy" not in nets(play(house(FOUR_CARD, edit), KING_HIGH, *hands))[2]


def test_the_dealers_royal_flush_earns_no_envy():
    hand = seat(2, NOTHING, ante=1, play=1, progressive=100)

    assert "envy" not in nets(play(FOUR_CARD_GAME, f"{ROYAL} 2d", hand))[2]


def test_a_dead_hand_loses_every_wager():
    hand = seat(1, ROYAL, dead=True, ante=100, play=900, aces_up=50, progressive=100)

    result = play(FOUR_CARD_GAME, KING_HIGH, hand)

    assert nets(result)[1] == {"ante": -100, "play": -900, "aces_up": -50, "progressive": -100}
    assert (result.seats[0].outcome, result.seats[0].shown) == ("dead", False)


def test_a_rejected_prize_loses_and_the_rest_stands():
    hand = seat(1, ROYAL, barred=["progressive", "ante_bonus"], ante=100, play=100, progressive=100)

    result = as_document(play(FOUR_CARD_GAME, KING_HIGH, hand))["seats"][0]

    assert result["net"] == {"ante": 100, "play": 100, "progressive": -100}
    assert "jackpot_percent" not in result


def test_an_unknown_stake_gets_odds_and_no_amount():
    hand = seat(1, "Qh 9h 6h 2h 4c", ante=None, super_bonus=None, play=None, progressive=None)

    payments = play(CRAZY_GAME, KING_HIGH, hand).seats[0].payments

    assert [(payment.pays, payment.net) for payment in payments] == [
        ("1 to 1", None),
        ("3 to 2", None),
        ("1 to 1", None),
        ("", -100),
    ]


def test_the_super_bonus_takes_the_stake_entered_for_the_ante():
    hand = seat(1, "Qh 9h 6h 2h 4c", ante=1000, super_bonus=None, play=None)

    assert play(CRAZY_GAME, KING_HIGH, hand).seats[0].payments[1].net == 1500


@pytest.mark.parametrize(
    ("cards", "placed", "allowed"),
    [
        ("Kh Kd 9c 6s 2h", 3000, 1000),
        ("Ah Ad 9c 6s 2h", 3000, 3000),
        ("Ah Ad 9c 6s 2h", 2000, 1000),
        ("Ah Ad 9c 6s 2h", 5000, 3000),
        ("Ah Ad 9c 6s 2h", 500, 500),
    ],
)
def test_too_large_a_play_is_reduced_and_the_rest_returned(cards, placed, allowed):
    hand = seat(1, cards, ante=1000, super_bonus=1000, play=placed)

    payment = play(CRAZY_GAME, KING_HIGH, hand).seats[0].payments[2]

    assert (payment.stake, payment.net, payment.returned) == (allowed, allowed, placed - allowed)
    assert largest_play(CRAZY_GAME, hand.cards, 1000, placed) == allowed


def test_a_house_may_allow_a_double_play(house):
    game = house(CRAZY, ("strong_multiples = [1, 3]", "strong_multiples = [1, 2, 3]"))

    assert largest_play(game, ("Ah", "Ad", "9c", "6s", "2h"), 1000, 2000) == 2000


def test_a_play_without_an_ante_is_no_wager():
    result = play(FOUR_CARD_GAME, KING_HIGH, seat(1, ROYAL, play=1000, aces_up=100))

    assert nets(result)[1] == {"play": 0, "aces_up": 4000}


def test_an_award_rounds_up_to_the_smallest_chip(house):
    game = house(CRAZY, ("smallest_chip = 0.01", "smallest_chip = 1"))
    hand = seat(1, "Qh 9h 6h 2h 4c", ante=500, super_bonus=500, play=500)

    assert nets(play(game, KING_HIGH, hand))[1] == {"ante": 500, "super_bonus": 800, "play": 500}


def test_the_cap_is_shared_and_spares_the_progressive_and_envy(house):
    result = play(
        house(FOUR_CARD, CAP),
        KING_HIGH,
        seat(1, ROYAL, ante=1000, play=3000),
        seat(2, "8h 8d 8s 4h 4d", ante=1000, play=3000, progressive=100),
        seat(3, NOTHING, ante=1000, play=1000),
    )

    assert result.cap == 10_000
    assert [seat["cap_share"] for seat in as_document(result)["seats"]] == [0, 2000, 8000]
    assert nets(result)[3] == {"ante": -1000, "play": -1000}
    assert (nets(result)[2]["progressive"], nets(result)[2]["envy"]) == (4900, 100_000)


def test_winnings_equal_to_the_cap_are_paid_in_full(house):
    hand = seat(1, "Ah Ad 9c 6s 2h", ante=2500, play=7500)

    assert play(house(FOUR_CARD, CAP), KING_HIGH, hand).cap is None


def test_a_settlement_survives_the_journal_and_its_repr_shows_no_hand():
    hand = seat(1, ROYAL, ante=None, play=None, progressive=100)
    result = play(FOUR_CARD_GAME, KING_HIGH, hand)
    stored = TypeAdapter(Settlement)

    assert stored.validate_json(stored.dump_json(result, exclude_defaults=True)) == result
    for thing in (hand, result, result.seats[0], result.seats[0].hand, *result.seats[0].payments):
        assert "As" not in repr(thing)
        assert "flush" not in repr(thing)


def test_a_wrong_number_of_cards_or_a_foreign_bet_is_never_settled():
    with pytest.raises(ValueError, match="the dealer has 5 cards, not 6"):
        play(FOUR_CARD_GAME, ROYAL, seat(1, NOTHING, ante=1))
    with pytest.raises(ValueError, match="seat 1 has 4 cards"):
        play(FOUR_CARD_GAME, KING_HIGH, seat(1, "As Ks Qs Js", ante=1))
    with pytest.raises(ValueError, match="does not offer"):
        play(FOUR_CARD_GAME, KING_HIGH, seat(1, NOTHING, ante=1, queens_up=1))


@st.composite
def tables(draw):
    """A full table, from a deck cut down to few ranks at times so that big hands meet."""
    game = draw(st.sampled_from([FOUR_CARD_GAME, CRAZY_GAME]))
    deck = list(DECK) if draw(st.booleans()) else [card for card in DECK if card[0] not in "27"]
    draw(st.randoms(use_true_random=True)).shuffle(deck)
    hands = []
    for number in range(1, 8):
        stakes = dict.fromkeys(game.bets, 100 * draw(st.integers(1, 50))) | {"progressive": 100}
        if draw(st.integers(0, 3)) == 0:
            del stakes["play"]
        hands.append(SeatHand(number, tuple(deck[5 * number - 5 : 5 * number]), stakes))
    return game, deck[35 : 35 + game.dealer_cards], hands


@given(tables(), st.permutations(SUITS))
def test_neither_suits_nor_the_order_of_cards_and_seats_change_a_payment(table, suits):
    game, dealer, hands = table

    def disguised(cards):
        return tuple(card[0] + suits[SUITS.index(card[1])] for card in reversed(cards))

    others = [SeatHand(hand.seat, disguised(hand.cards), hand.stakes) for hand in reversed(hands)]

    assert as_document(settle(game, disguised(dealer), others)) == as_document(
        settle(game, dealer, hands)
    )


@given(tables())
def test_a_remembered_verdict_is_what_judging_afresh_gives(table):
    game, dealer_cards, hands = table
    dealer = rate(dealer_cards)[0]

    for hand, result in zip(hands[::-1], settle(game, dealer_cards, hands).seats, strict=True):
        player, rank = rate(hand.cards)[0], five_card_rank(hand.cards)
        duel = Duel(player, rank, dealer, contest(game, player, dealer), "play" not in hand.stakes)
        for payment in result.payments[: len(hand.stakes)]:
            line = judge(game, payment.bet, duel)
            assert (payment.result, payment.line) == (line.result, line.key)


@given(tables(), st.integers(1, 200))
def test_capped_shares_are_whole_chips_that_add_up_to_the_cap(table, chips):
    game, dealer, hands = table
    game = game.model_copy(update={"smallest_chip": 100})

    def won(game):
        return [winnings(p) for seat in settle(game, dealer, hands).seats for p in seat.payments]

    full, capped = won(game), won(game.model_copy(update={"payout_cap": 100 * chips}))

    assert sum(capped) == min(sum(full), 100 * chips)
    assert all(part % 100 == 0 and part <= whole for part, whole in zip(capped, full, strict=True))
