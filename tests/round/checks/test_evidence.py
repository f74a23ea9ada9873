"""Nothing is graded verified, or taken as a stake, that a working sensor did not show."""

import pytest

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs

LOSING = "Qd 8c 6s 4c 2h As Ad 7c 5d 3c 2d"


def test_an_unreadable_fifty_third_card_in_the_stub_is_no_verified_deck():
    core = Core()
    core.lock(1)
    core.left.append(None)
    core.serve()

    assert (core.holds, core.grades["deck"]) == (["missing-card"], "mismatch")


@pytest.mark.parametrize(
    ("fault", "grade"),
    [
        (inputs.Tick(), "verified"),
        (inputs.ChipValue("seat1.payout", None, 0), "inconclusive"),
        (
            inputs.Commanded(do.SetSpot(spot="seat1.payout", closed=True), SUPERVISOR),
            "inconclusive",
        ),
    ],
)
def test_a_payout_antenna_that_was_down_all_round_verifies_nothing(fault, grade):
    core = Core(rig="rfid")
    core.give(fault)
    core.play_to_results(1, stacked=LOSING)
    core.collect(1)

    assert core.grades["payouts"] == grade


def test_a_closed_antenna_gives_no_stake():
    core = Core(rig="rfid")
    core.command(do.SetSpot(spot="seat1.play", closed=True), SUPERVISOR)
    core.lock(1)
    core.deal()
    core.play(1, cents=3000)
    core.command(do.Declare(seat=1, decision="play"))
    core.reveal()

    assert core.state.round.seats[1].play == (None, "unknown")


@pytest.mark.parametrize("cents", [50, 500])
def test_a_progressive_chip_of_the_wrong_value_refuses_the_lock(cents):
    core = Core(rig="rfid", pool="main")
    core.cover("seat1.progressive", cents=cents)
    core.lock(1)

    assert core.state.notice == "Seat 1's Progressive must be 1.00."


def test_a_play_entered_for_a_seat_that_then_folds_is_no_bet():
    core = Core()
    core.lock(1)
    core.deal()
    core.command(do.EnterStake(seat=1, bet="play", cents=1000))
    core.fold(1)
    core.reveal()

    assert [each.bet for each in core.seat(1).bets] == ["ante"]


def test_a_late_bet_that_is_taken_off_and_put_back_holds_the_round_again():
    core = Core()
    core.lock(1)
    core.deal()
    core.cover("seat1.aces_up")
    core.play(1)
    core.reveal()
    core.rule("bets-stand")
    core.wait(3000)
    core.clear("seat1.aces_up")
    core.wait(3000)
    assert core.holds == []

    core.cover("seat1.aces_up")
    core.reveal()
    assert core.holds == ["late-bet"]
