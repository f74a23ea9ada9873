import random
from itertools import pairwise
from math import comb, perm

import pytest

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.checks.deck import too_many_pairs
from upcard.round.rules import Procedure

NEW_DECK = [rank + suit for suit in "shdc" for rank in "A23456789TJQK"]


@pytest.mark.parametrize(
    ("report", "code"),
    [
        ({"count": 51, "missing": ("As",)}, "missing-card"),
        ({"missing": ("As",), "doubled": ("Kd",)}, "duplicate-card"),
        ({"sort_mode": True}, "unshuffled-deck"),
    ],
)
def test_a_fault_in_the_idle_deck_waits_for_the_live_round_to_close(report, code):
    core = Core()
    core.play_to_results(1)
    core.shuffle("blue", **report)
    assert core.holds == []

    core.collect(1)
    assert (core.holds, core.offered) == ([code], ("retire-deck",))
    assert core.refusal(do.Lock()).code == "held"
    core.rule("retire-deck")
    assert (core.state.ready, core.state.discards, core.state.retired) == ((), (2,), ("blue",))


def test_a_retired_deck_cannot_come_back_until_the_decks_are_changed():
    core = Core()
    core.shuffle("red", count=51)
    core.rule("retire-deck")
    core.shuffle("red")
    assert core.holds == ["retired-deck"]

    core.rule("retire-deck")
    core.command(do.ChangeDecks(), SUPERVISOR)
    core.shuffle("red")
    assert core.holds == []


@pytest.mark.parametrize("rig", ["standard", "shoe"])
@pytest.mark.parametrize("order", [NEW_DECK, NEW_DECK[::-1], NEW_DECK[19:] + NEW_DECK[:19]])
def test_an_unshuffled_deck_is_held_even_when_cut_or_reversed(rig, order):
    core = Core(rig=rig, game="crazy-4-poker")
    core.lock(1, order=order)
    core.serve()

    assert (core.holds, core.offered) == (["unshuffled-deck"], ("void",))


@pytest.mark.parametrize(
    ("deck", "run", "holds"), [("red", 6, ["repeated-run"]), ("red", 5, []), ("blue", 6, [])]
)
def test_a_run_repeated_from_the_same_decks_last_order_is_held(deck, run, holds):
    core = Core(game="crazy-4-poker")
    core.play_to_results(1)
    core.collect(1)
    kept = core.order[20 : 20 + run]
    rest = [card for card in reversed(core.order) if card not in kept]
    core.shuffle(deck)
    core.lock(1, order=[*rest[:10], *kept, *rest[10:]])
    core.serve()

    assert core.holds == holds


@pytest.mark.parametrize("rig", ["standard", "shoe"])
def test_gathered_hands_that_come_back_whole_in_another_order_are_held(rig):
    core = Core(rig=rig, game="crazy-4-poker")
    core.play_to_results(1, 2, 3, 4)
    core.collect(4, 3, 2, 1)
    hands = [card for packet in reversed(core.packets) for card in packet]
    core.shuffle("red")
    core.lock(1, 2, 3, 4, order=[*hands, *reversed(core.left)])
    core.serve()

    assert (core.holds, core.grades["deck"]) == (["repeated-run"], "mismatch")


@pytest.mark.parametrize(("cards", "limit"), [(52, 11), (25, 8), (10, 6)])
def test_the_limits_on_repeated_neighbours_are_those_in_the_manual(cards, limit):
    assert too_many_pairs(cards - 1) == limit


def test_fair_shuffles_repeat_neighbours_no_more_often_than_the_bound_says():
    dice, pairs, deals = random.Random(1), set(pairwise(NEW_DECK)), 20_000
    repeats = [len(pairs & set(pairwise(dice.sample(NEW_DECK, 52)))) for _ in range(deals)]

    for k in (3, 4, 5):
        bound = comb(51, k) / perm(52, k)
        assert bound / 4 < sum(each >= k for each in repeats) / deals < bound
    assert max(repeats) < too_many_pairs(51)


@pytest.mark.parametrize(
    ("count", "holds", "grade"), [(42, [], "attested"), (41, ["missing-card"], "mismatch")]
)
def test_where_no_device_counts_the_deck_the_dealer_counts_the_stub(count, holds, grade):
    core = Core(rig="shoe", game="crazy-4-poker", procedure=Procedure(stub_count_every=1))
    core.lock(1)
    core.serve()
    assert core.step.code == "count-stub"

    core.command(do.CountStub(count=24))
    assert (core.raised, core.step.code) == (["stub-recount"], "count-stub")

    core.command(do.CountStub(count=count))
    assert (core.holds, core.grades["deck"]) == (holds, grade)


def test_a_jam_holds_a_deal_but_not_a_shuffle_of_the_other_deck():
    core = Core()
    core.lock(1)
    core.give(inputs.DeviceAlarm("source", "jam", "", 2))
    assert (core.raised, core.holds) == (["shuffle-jam"], [])

    core.give(inputs.DeviceAlarm("source", "jam", "", 1))
    assert (core.holds, core.offered) == (["jam"], ("void",))


def test_reloading_the_live_deck_closes_the_round_and_loading_the_other_does_not():
    core = Core(rig="basic")
    core.play_to_results(1)
    core.give(inputs.DeckIn("blue"))
    assert core.state.phase == "settling"

    core.give(inputs.DeckIn("red"))
    assert (core.state.phase, core.state.number) == ("betting", 2)


@pytest.mark.parametrize(("unheard", "grade"), [(0, "verified"), (5, "inconclusive")])
def test_a_deck_is_verified_only_against_the_whole_of_its_last_order(unheard, grade):
    core = Core(game="crazy-4-poker")
    core.lock(1)
    core.take()
    core.command(do.CallFloor(about="misdeal"))
    core.rule("void")
    core.give(inputs.StubOut(1, tuple(core.left[unheard:])))
    core.shuffle("red")
    core.lock(1, order=core.order[::-1])
    core.serve()

    assert (core.holds, core.grades["deck"]) == ([], grade)


def test_a_run_repeated_from_a_void_deals_stub_is_held():
    core = Core(game="crazy-4-poker")
    core.lock(1)
    core.take()
    core.command(do.CallFloor(about="misdeal"))
    core.rule("void")
    core.give(inputs.StubOut(1, tuple(core.left)))
    core.shuffle("red")
    core.lock(1, order=[*core.order[:-6][::-1], *core.order[-6:]])
    core.serve()

    assert core.holds == ["repeated-run"]
