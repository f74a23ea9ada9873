"""A void gives back every stake once, and says where it cannot tell who has the chips."""

import pytest

from tests.support.core import SUPERVISOR, Core
from tests.table.views.endings import (
    ACES,
    CRAZY,
    DULL_DEALER,
    KINGS,
    NOTHING,
    a_pulled_winner,
    a_reduced_play,
    call_and_rule,
    fold_with_queens_up,
    told,
)
from upcard.contract import commands as do


def void_after_a_fold():
    core = Core(pool="floor")
    core.lock(1, 2, also=["seat1.progressive"])
    core.clear("seat1.progressive")
    core.deal()
    core.fold(1)
    core.play(2)
    core.wait(3000)
    call_and_rule(core, "void")
    return core


def test_a_void_lists_every_refund_and_where_its_chips_are():
    core = void_after_a_fold()

    assert told(core.moves) == [
        (2, "ante", "return", "felt"),
        (2, "play", "return", "felt"),
        (1, "ante", "return", "swept"),
        (1, "progressive", "return", "racked"),
    ]
    assert core.moves[-1].cents == 100
    assert core.step.text.startswith("Round 1 is void. Return the bets as listed.")
    assert core.recall[0].moves == core.moves


def test_the_refunds_stay_through_ten_minutes_and_a_restart_until_the_dealer_moves_on():
    core = void_after_a_fold()
    listed = core.moves
    core.collect()
    core.wait(600_000)
    core.start()
    assert told(core.moves) == told(listed)

    core.command(do.NextRound())
    assert core.moves == ()


def test_the_next_lock_moves_on_too():
    core = void_after_a_fold()
    core.collect(2)
    core.shuffle("blue")
    assert core.step.code == "lock"

    core.lock(3)
    assert (core.state.phase, core.moves) == ("dealing", ())


def test_a_void_does_not_refund_a_bet_that_its_player_has_taken_back():
    core = Core()
    core.lock(1, 2, also=["seat1.aces_up"])
    core.deal()
    core.play(1, 2)
    core.clear("seat1.aces_up")
    core.cover("seat5.ante")
    core.wait(3000)
    core.reveal()
    core.rule("void")

    assert (1, "aces_up", "leave", "felt") in told(core.moves)
    assert (5, "ante", "return", "felt") in told(core.moves)


def test_a_void_after_the_results_takes_back_what_may_have_been_paid():
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    core.clear("seat1.ante", "seat1.play", "seat1.super_bonus")
    call_and_rule(core, "void")

    assert [move[1:] for move in told(core.moves) if move[0] == 2 and move[2] == "take"] == [
        ("ante", "take", "winnings"),
        ("play", "take", "winnings"),
    ]
    assert {move.chips for move in core.moves if move.seat == 1} == {"swept"}
    assert core.recall[0].showdown.dealer.cards == tuple(DULL_DEALER.split())


def test_a_void_gives_back_a_pulled_bet_that_was_taken_from_its_player():
    core = a_pulled_winner()
    core.rule("kill-hand")
    call_and_rule(core, "void")

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, move.chips, move.remarks) == ("return", "swept", ("if it was taken",))


@pytest.mark.parametrize(
    ("packets_out", "verb", "remark"),
    [(0, "leave", "the player has it"), (1, "return", "if it was taken")],
)
def test_a_void_is_sure_of_a_pulled_bet_only_if_it_went_before_any_card(packets_out, verb, remark):
    core = Core(rig="basic")
    core.lock(1, 2, 3)
    for _ in range(packets_out):
        core.take()
    core.wait(500)
    core.clear("seat3.ante")
    core.wait(3000)
    call_and_rule(core, "void")

    move = next(move for move in core.moves if move.seat == 3)
    assert (move.do, move.remarks) == (verb, (remark,))


@pytest.mark.parametrize("rig", ["standard", "retrofit"])
@pytest.mark.parametrize("hand_goes", [False, True])
def test_a_fold_that_was_swept_beside_a_hand_on_its_play_spot_is_refunded(rig, hand_goes):
    core = Core(rig=rig)
    core.lock(1, 2)
    if rig == "standard":
        core.deal()
    core.cover("seat1.play")
    core.wait(1000)
    core.clear("seat1.ante")
    core.wait(3000)
    if hand_goes:
        core.clear("seat1.play")
    core.start(blind_ms=1000)
    core.rule("void")

    move = next(move for move in core.moves if (move.seat, move.bet) == (1, "ante"))
    assert (move.do, move.remarks) == ("return", ("if it was taken",))


def test_a_hand_over_a_swept_spot_does_not_lose_its_refund():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.fold(1)
    core.wait(3000)
    core.command(do.CallFloor(about="dispute"))
    core.cover("seat1.ante")
    core.rule("void")

    assert [(move.seat, move.remarks) for move in core.moves] == [(2, ()), (1, ("even if swept",))]


def test_a_hand_over_a_fold_that_is_not_yet_on_record_does_not_lose_its_refund():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.clear("seat1.ante")
    core.wait(500)
    core.cover("seat1.ante")
    core.command(do.CallFloor(about="dispute"))
    core.rule("void")

    assert [(move.seat, move.remarks) for move in core.moves] == [(2, ()), (1, ("even if swept",))]


def test_a_void_does_not_return_a_reduced_plays_excess_twice():
    core = a_reduced_play()
    call_and_rule(core, "void")

    returned = [move for move in core.moves if (move.bet, move.do) == ("play", "return")]
    assert [(move.cents, move.remarks) for move in returned] == [
        (2000, ("unless done",)),
        (1000, ()),
    ]


def test_closing_the_table_keeps_a_voids_refunds():
    core = void_after_a_fold()
    listed = told(core.moves)
    core.command(do.CloseTable(), SUPERVISOR)
    core.command(do.OpenTable(), SUPERVISOR)

    assert told(core.moves) == listed
    assert core.moves[-1].remarks == ("racked", "unless done")


def test_a_void_returns_a_loser_that_was_listed_to_take_though_its_spot_never_looked_bare():
    core = Core(game=CRAZY)
    core.play_to_results(1, stacked=f"{NOTHING} {DULL_DEALER}")
    core.wait(1000)
    core.command(do.CallFloor(about="dispute"))
    core.rule("void")

    move = next(move for move in core.moves if move.bet == "ante")
    assert (move.do, move.remarks) == ("return", ("even if swept",))


@pytest.mark.parametrize("rig", ["standard", "rfid"])
def test_a_void_does_not_refund_again_a_stake_that_its_winner_has_gathered(rig):
    core = Core(game=CRAZY, rig=rig)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    core.wait(5000)
    core.clear("seat1.ante", "seat2.ante")
    call_and_rule(core, "void")

    returned = (move for move in core.moves if (move.bet, move.do) == ("ante", "return"))
    assert [move.remarks for move in returned] == [
        ("if it was taken", "unless done"),
        ("if it was taken",),
    ]


def test_a_void_does_not_refund_again_a_swept_winner_that_was_listed_to_return():
    core = fold_with_queens_up(KINGS, swept=True)
    call_and_rule(core, "void")

    returned = (move for move in core.moves if (move.bet, move.do) == ("queens_up", "return"))
    assert [move.remarks for move in returned] == [("if it was taken", "unless done")]


def test_a_void_refunds_a_play_that_was_taken_unseen():
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    core.sense({"seat1.play": None})
    core.cover("seat1.ante", cents=1500)
    core.wait(3000)
    core.rule("kill-hand")
    call_and_rule(core, "void")

    plays = [(move.text, move.remarks) for move in core.moves if move.bet == "play"]
    assert plays == [("Return any chip", ("if it was taken",))]


@pytest.mark.parametrize("lies_ms", [500, 2000])
def test_a_void_doubts_what_was_on_a_killed_hands_play_spot(lies_ms):
    core = Core()
    core.lock(1, 2)
    core.clear("seat1.ante")
    core.wait(2500)
    core.deal()
    core.play(2)
    core.reveal()
    core.cover("seat1.play")
    core.wait(lies_ms)
    core.rule("kill-hand")
    core.wait(500)
    core.clear("seat1.play")
    call_and_rule(core, "void")

    plays = (move for move in core.moves if (move.seat, move.bet) == (1, "play"))
    assert [(move.do, move.remarks) for move in plays] == [("return", ("if it was taken",))]


@pytest.mark.parametrize("folds", [False, True])
def test_a_void_refunds_a_chip_that_was_no_bet_if_it_may_have_gone_with_a_fold(folds):
    core = Core()
    core.lock(1, 2)
    core.cover("seat1.aces_up")
    core.deal()
    core.wait(3000)
    core.clear("seat1.aces_up", *["seat1.ante"] * folds)
    core.wait(3000)
    call_and_rule(core, "void")

    chips = [(move.text, move.remarks) for move in core.moves if move.bet == "aces_up"]
    assert chips == [("Return any chip", ("if it was taken",))] * folds


def test_a_void_does_not_refund_again_an_ante_whose_pulling_looked_like_a_fold():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.clear("seat1.ante")
    core.wait(3000)
    call_and_rule(core, "void")

    assert core.state.previous.round.seats[1].decision == "fold"
    assert core.moves[-1].remarks == ("if it was taken",)


@pytest.mark.parametrize("how", ["restart", "dispute"])
def test_a_racked_chip_is_refunded_unless_done_after_an_interruption(how):
    core = void_after_a_fold()
    assert core.moves[-1].remarks == ("racked",)
    if how == "restart":
        core.start()
    else:
        call_and_rule(core, "resume")

    assert core.moves[-1].remarks == ("racked", "unless done")


def test_a_progressive_chip_that_is_still_on_its_spot_is_refunded_from_there():
    core = Core(pool="floor")
    core.lock(1, also=["seat1.progressive"])
    call_and_rule(core, "void")

    assert (1, "progressive", "return", "felt") in told(core.moves)


def test_a_winner_who_has_gathered_a_stake_and_bet_again_is_refunded_unless_done():
    core = Core(game=CRAZY)
    core.play_to_results(1, stacked=f"{ACES} {DULL_DEALER}")
    core.clear("seat1.ante")
    core.wait(5000)
    core.cover("seat1.ante")
    call_and_rule(core, "void")

    move = next(move for move in core.moves if (move.bet, move.do) == ("ante", "return"))
    assert move.remarks == ("even if swept", "unless done")


@pytest.mark.parametrize("then", ["a pause", "no pause", "a sleeve", "a hand", "a restart"])
@pytest.mark.parametrize("rig", ["standard", "rfid"])
def test_a_void_refunds_a_play_that_was_swept_with_its_ante(rig, then):
    core = Core(rig=rig)
    core.lock(1, 2)
    core.deal()
    core.play(1, 2)
    core.wait(10_000)
    core.clear("seat1.ante", "seat1.play")
    core.wait(500 if then == "no pause" else 4000)
    if then in ("a sleeve", "a hand"):
        core.cover("seat1.play")
        core.wait(200)
    if then == "a sleeve":
        core.clear("seat1.play")
    if then == "a restart":
        core.start(blind_ms=3000)
    else:
        core.command(do.CallFloor(about="dispute"))
    core.rule("void")

    plays = (move for move in core.moves if (move.seat, move.bet) == (1, "play"))
    assert [(move.text, move.remarks) for move in plays] == [
        ("Return any chip", ("if it was taken",))
    ]


def test_a_late_play_that_still_lies_at_a_killed_hand_is_returned_once():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.fold(1)
    core.wait(4000)
    core.play(1, 2)
    core.wait(4000)
    core.reveal()
    core.rule("kill-hand")
    call_and_rule(core, "void")

    plays = (move for move in core.moves if (move.seat, move.bet) == (1, "play"))
    assert [(move.text, move.remarks) for move in plays] == [("Return chip", ("came late",))]


def test_a_sleeve_over_a_folds_play_spot_is_no_play_to_refund():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.fold(1)
    core.wait(4000)
    core.cover("seat1.play")
    core.wait(200)
    core.clear("seat1.play")
    call_and_rule(core, "void")

    assert [move.bet for move in core.moves if move.seat == 1] == ["ante"]


def test_a_refund_that_may_come_from_the_rack_is_made_unless_done_after_a_restart():
    core = Core(game=CRAZY, pool="floor")
    core.lock(1, also=["seat1.progressive"])
    core.clear("seat1.ante")
    core.wait(500)
    core.cover("seat1.ante")
    call_and_rule(core, "void")
    core.start()

    remarks = {move.bet: move.remarks for move in core.moves}
    assert remarks["ante"] == ("even if swept", "unless done")
    assert remarks["progressive"] == ("even if racked", "unless done")


def test_a_void_does_not_refund_again_a_pulled_ante_that_the_results_gave_back():
    core = Core()
    core.lock(1, stacked=ACES)
    core.deal()
    core.clear("seat1.ante")
    core.wait(4000)
    core.play(1)
    core.wait(3000)
    core.reveal()
    core.rule("reinstate-hand")
    core.cover("seat1.ante")
    core.wait(7000)
    core.clear("seat1.ante")
    core.wait(3000)
    core.reveal()
    core.rule("bets-stand")
    core.reveal()
    assert (1, "ante", "return", "swept") in told(core.moves)
    core.wait(20_000)
    call_and_rule(core, "void")

    move = next(move for move in core.moves if (move.bet, move.do) == ("ante", "return"))
    assert move.remarks == ("if it was taken", "unless done")
