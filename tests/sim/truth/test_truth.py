"""The simulator's own judgement: its oracle, its stacked decks and its comparison."""

import random

import pytest

from upcard.game.library import load_game
from upcard.game.results import SeatHand
from upcard.game.settlement import settle
from upcard_sim.floor import virtual_floor
from upcard_sim.people import stacking
from upcard_sim.people.terminal import Stuck
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.truth import oracle
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.procedure import positions, route

NEED_NO_ACE = sorted(set(stacking.HAND_NAMES) - {"four-aces", "royal-flush"})


@pytest.mark.parametrize("name", oracle.GAMES)
def test_the_oracle_and_the_game_agree_on_strong_and_weak_hands(name):
    game, rng = load_game(name), random.Random(name)
    places = positions(route(game, [1, 2, 3]))
    for _ in range(150):
        names = rng.choice(stacking.HAND_NAMES), rng.choice(NEED_NO_ACE)
        hands = dict(zip(rng.sample(sorted(places), 2), names, strict=True))
        deck = stacking.stack(hands, places, rng)
        cards = {place: tuple(deck[at] for at in found) for place, found in places.items()}
        seats = {}
        for number in (1, 2, 3):
            stakes = dict.fromkeys(game.bets, 505) | {"progressive": 100}
            if rng.random() < 0.2:
                del stakes["play"]
            seats[number] = oracle.Seat(cards[f"seat{number}"], stakes)

        owed = oracle.settle(name, cards["dealer"], seats)

        played = [SeatHand(number, each.cards, each.stakes) for number, each in seats.items()]
        for result in settle(game, cards["dealer"], played).seats:
            net = {}
            for payment in result.payments:
                net[payment.bet] = net.get(payment.bet, 0) + payment.net
            prize = max(result.payments, key=lambda payment: payment.jackpot_percent)
            paid = oracle.Owed(result.outcome, net, prize.jackpot_percent, prize.level)
            assert paid == owed[result.seat], cards


@pytest.mark.parametrize("hand", stacking.HAND_NAMES)
def test_a_named_hand_is_dealt_to_its_seat(hand):
    places = positions(route(load_game("four-card-poker"), [2, 5]))

    deck = stacking.stack({"seat5": hand, "seat2": "7s 7d"}, places, random.Random(1))

    assert len(set(deck)) == 52
    assert {"7s", "7d"} <= set(deck[:5])
    five, four = oracle.five_card_line(deck[5:10]), oracle.best_four_line(deck[5:10])
    assert (five, four) == {
        "royal-flush": (hand, "straight-flush"),
        "full-house": (hand, "three-of-a-kind"),
        "four-aces": ("four-of-a-kind", hand),
        "four-card-straight-flush": ("high-card", "straight-flush"),
    }.get(hand, (hand, hand))


def test_five_royal_flushes_cannot_be_stacked():
    places = positions(route(load_game("crazy-4-poker"), [1, 2, 3, 4]))

    with pytest.raises(stacking.CannotStack, match="One deck cannot deal"):
        stacking.stack(dict.fromkeys(places, "royal-flush"), places, random.Random(1))


async def test_the_same_forced_hands_twice_do_not_look_like_a_bad_shuffle(table):
    plan = RoundPlan({1: seat(ante=5, hand="Ks Kd 7h 7c 3s")}, dealer_hand="Jh Jc 9s 6d 4c 2h")

    assert [(await table.play(plan)).codes for _ in range(3)] == [[], [], []]


async def test_the_comparison_notices_wrong_odds_a_wrong_card_and_a_lost_bet(table):
    plan = RoundPlan({1: seat(ante=10, aces_up=5, play=1, hand="flush")}, dealer_hand="pair")
    round_ = await table.play(plan)
    assert table.differences(round_) == []
    shown = round_.shown
    (player,) = shown.seats

    def differences_with(**changes):
        round_.shown = shown.model_copy(update={"seats": (player.model_copy(update=changes),)})
        return " ".join(table.differences(round_))

    generous = tuple(each.model_copy(update={"pays": "6 to 1"}) for each in player.payments)
    other_cards = player.hand.model_copy(update={"cards": shown.dealer.cards[:5]})
    assert "seat 1's winnings" in differences_with(payments=generous)
    assert "seat 1's hand" in differences_with(hand=other_cards)
    assert "seat 1's bets" in differences_with(bets=player.bets[:1])
    assert "seat 1's outcome" in differences_with(outcome="push")


async def test_people_give_up_on_a_dead_controller_and_say_why(table):
    table.terminal.patience_s = 5
    await table.controller.kill()

    with pytest.raises(Stuck, match="the controller is offline"):
        await table.play()


def test_one_seed_reproduces_every_message(tmp_path, logs):
    async def messages(name, seed):
        async with virtual_floor(tmp_path / name, seed=seed) as floor:
            await floor.add_pool()
            table = await floor.add_table(seats=3, pace=0.25)
            await table.play()
            await table.play(table.random_plan(mistake="dealer-first"))
            return list(floor.broker.log)

    first = run_virtual(messages("first", seed=7))

    assert run_virtual(messages("again", seed=7)) == first
    assert run_virtual(messages("other", seed=8)) != first
