"""Whatever ends a round, the terminal says what to do with every chip."""

import pytest

from tests.support.core import DEALER, MANAGER, SUPERVISOR, Core
from tests.table.views.endings import (
    ACES,
    CRAZY,
    DULL_DEALER,
    KINGS,
    NOTHING,
    ROYAL,
    a_pulled_winner,
    a_reduced_play,
    call_and_rule,
    fold_with_queens_up,
    told,
)
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.table.views import staff
from upcard.table.views.account import ROUNDS_RECALLED


def test_results_that_never_could_be_paid_leave_nothing_to_take_back():
    core = Core(pool="floor")
    core.play_to_results(1, also=["seat1.progressive"], stacked=ROYAL)
    call_and_rule(core, "void")

    assert {move.do for move in core.moves} == {"return"}


def test_a_folded_seats_losing_chip_is_to_be_taken_and_stays_listed_until_it_is():
    core = fold_with_queens_up(NOTHING, swept=False)
    assert [(move.bet, move.text) for move in core.moves] == [
        ("ante", "Lost"),
        ("super_bonus", "Lost"),
        ("queens_up", "Take"),
    ]

    core.clear("dealer.cards")
    core.wait(3000)
    assert (core.state.phase, told(core.moves)) == ("betting", [(1, "queens_up", "take", "felt")])
    core.clear("seat1.queens_up")
    assert core.moves == ()


def test_a_winning_chip_that_was_swept_with_a_fold_goes_back_with_its_winnings():
    core = fold_with_queens_up(KINGS, swept=True)

    assert told(core.moves)[-2:] == [
        (1, "queens_up", "pay", "swept"),
        (1, "queens_up", "return", "swept"),
    ]
    assert core.moves[-1].remarks == ("if it was taken",)


def test_with_stakes_unknown_only_a_hand_below_aces_is_marked_1x_only():
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{KINGS} {ACES} {DULL_DEALER}")

    remarks = {move.seat: move.remarks for move in core.moves if move.bet == "play"}
    assert remarks == {1: ("1x only", "return any more"), 2: ()}


def test_a_reduced_play_has_its_excess_returned():
    core = a_reduced_play()

    play = [(move.do, move.chips, move.cents) for move in core.moves if move.bet == "play"]
    assert play == [("pay", "felt", 1000), ("return", "excess", 2000)]


def test_a_chip_on_a_closed_spot_is_returned_and_the_spot_is_on_record():
    core = Core()
    core.command(do.SetSpot(spot="seat1.aces_up", closed=True), SUPERVISOR)
    core.cover("seat1.aces_up")
    returned = (1, "aces_up", "return", "felt")
    assert told(core.moves) == [returned]

    core.lock(1)
    core.clear("seat1.aces_up")
    core.command(do.SetSpot(spot="seat1.aces_up", closed=False), SUPERVISOR)
    core.deal()
    core.play(1)
    core.reveal()
    core.collect(1)
    assert core.recall[0].round.closed_spots == ("seat1.aces_up",)
    assert returned in told(core.recall[0].moves)


def test_a_closed_spot_is_listed_at_a_seat_in_play_since_its_sensor_may_be_dead():
    core = Core()
    for spot in ("seat1.aces_up", "seat2.aces_up"):
        core.command(do.SetSpot(spot=spot, closed=True), SUPERVISOR)
    core.lock(1)

    assert [(move.seat, move.bet, move.text) for move in core.moves] == [
        (1, "aces_up", "Return any chip")
    ]


def test_a_refused_chip_is_still_listed_after_it_has_been_restacked():
    core = Core(pool="floor")
    core.give(inputs.PoolHealth("Gone."))
    core.lock(1, also=["seat1.progressive"])
    core.clear("seat1.progressive")
    core.wait(500)
    assert [move.text for move in core.moves] == ["Return any chip"]
    core.cover("seat1.progressive")

    assert told(core.moves) == [(1, "progressive", "return", "felt")]


def test_a_pulled_bet_that_stands_and_wins_is_said_to_be_with_its_player():
    core = a_pulled_winner()
    core.rule("bets-stand")
    core.reveal()

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, move.remarks) == ("pay", ("the player has it",))


def test_a_sleeve_over_a_pulled_bets_spot_does_not_make_it_swept():
    core = a_pulled_winner()
    core.wait(1000)
    core.cover("seat1.aces_up")
    core.wait(300)
    core.clear("seat1.aces_up")
    core.rule("kill-hand")

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, move.remarks[1:]) == ("take", ("from the player", "unless swept"))


def test_a_hand_over_a_pulled_bets_spot_at_the_ruling_does_not_make_it_back():
    core = a_pulled_winner()
    core.wait(1000)
    core.cover("seat1.aces_up")
    core.rule("kill-hand")

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, move.remarks[1:3]) == ("take", ("from the player", "unless it is back"))


def test_a_pulled_bet_is_still_with_its_player_when_its_sensor_has_failed():
    core = a_pulled_winner()
    core.sense({"seat1.aces_up": None})
    core.rule("kill-hand")

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, "from the player" in move.remarks) == ("take", True)


def held_over_a_late_play(**how):
    core = Core()
    core.lock(1, **how)
    core.deal()
    core.fold(1)
    core.wait(3000)
    core.play(1)
    core.reveal()
    return core


def test_a_reinstated_hand_has_its_swept_bets_put_back():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.fold(1)
    core.wait(3000)
    core.play(1, 2)
    core.wait(3000)
    core.reveal()
    core.rule("reinstate-hand")
    assert told(core.moves) == [(1, "ante", "return", "swept")]

    core.cover("seat1.ante")
    assert [move.remarks for move in core.moves] == [
        ("on its spot", "if it was taken", "unless it is back")
    ]
    core.wait(7000)
    core.cover("seat2.cards")
    core.clear("seat2.cards")
    assert core.moves == ()


@pytest.mark.parametrize(("for_ms", "listed"), [(200, True), (3000, False)])
def test_a_hand_on_a_reinstated_seats_ante_spot_does_not_hide_its_swept_bet(for_ms, listed):
    core = held_over_a_late_play()
    core.cover("seat1.ante")
    core.wait(for_ms)
    core.rule("reinstate-hand")

    remarks = ("on its spot", "if it was taken", "unless it is back")
    assert [(move.text, move.remarks) for move in core.moves] == [("Put back", remarks)] * listed


def test_a_reinstated_bet_that_only_seemed_to_be_put_back_is_still_returned():
    core = held_over_a_late_play(stacked=ACES)
    core.rule("reinstate-hand")
    for covered in (True, False):
        core.wait(3000)
        core.sense({"seat1.ante": covered})
    core.wait(3000)
    core.reveal()
    core.rule("bets-stand")
    core.reveal()

    returned = [(move.bet, move.remarks) for move in core.moves if move.do == "return"]
    assert returned == [("ante", ("if it was taken", "unless done"))]


@pytest.mark.parametrize("by_key", [False, True])
def test_results_stay_listed_if_their_round_closes_as_the_hold_is_lifted(by_key):
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    before = told(core.moves)
    core.wait(1000)
    core.command(do.CallFloor(about="dispute"))
    core.clear("seat1.cards", "seat2.cards")
    core.rule("resume")
    core.wait(100)
    core.clear("dealer.cards")
    if by_key:
        core.command(do.NextRound())
    core.wait(5000)

    assert (core.state.phase, told(core.moves)) == ("betting", before)


def test_an_overpayment_is_taken_back_once_it_has_been_ruled_on():
    core = Core(game=CRAZY, rig="rfid")
    core.play_to_results(1, stacked=f"{ACES} {DULL_DEALER}")
    core.cover("seat1.payout", cents=2500)
    core.wait(3000)
    assert core.step.code == "hold"
    assert "take" not in {move.do for move in core.moves}

    core.rule("resume")
    assert [(m.chips, m.cents) for m in core.moves if m.do == "take"] == [("winnings", 500)]


def a_late_chip(ruling):
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.play(1, 2)
    core.cover("seat2.aces_up")
    core.reveal()
    assert core.moves == ()
    core.rule(ruling)
    return core


def test_when_the_bets_stand_the_late_chip_is_listed_until_it_has_gone():
    core = a_late_chip("bets-stand")
    assert [(move.seat, move.text) for move in core.moves] == [(2, "Return chip")]

    core.clear("seat2.aces_up")
    assert core.moves == ()


def test_a_killed_hand_loses_its_bets_but_not_the_chip_that_was_never_one():
    core = a_late_chip("kill-hand")

    assert told(core.moves) == [
        (2, "ante", "take", "felt"),
        (2, "play", "take", "felt"),
        (2, "aces_up", "return", "felt"),
    ]
    assert core.seat(2).killed


def test_chips_added_to_a_bet_that_stands_are_returned():
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    core.cover("seat1.ante", cents=1500)
    core.wait(3000)
    core.rule("bets-stand")

    assert [(move.do, move.chips, move.cents) for move in core.moves] == [("return", "excess", 500)]


def test_a_dispute_after_the_cards_are_collected_is_that_rounds_and_holds_the_next_lock():
    core = Core()
    assert core.refusal(do.CallFloor(about="dispute")).code == "wrong-phase"
    core.play_to_results(1)
    core.collect(1)
    core.shuffle("blue")
    core.command(do.CallFloor(about="dispute"), DEALER)
    assert (core.refusal(do.Lock()).code, core.offered) == ("held", ("resume",))

    core.rule("resume")
    core.play_to_results(1)
    core.collect(1)
    second, first = core.recall
    assert [(each.code, each.id) for each in first.deviations] == [
        ("dispute", first.rulings[0].hold)
    ]
    assert second.deviations == second.rulings == ()


def a_jackpot(*, late):
    core = Core(pool="floor", rig="rfid")
    core.play_to_results(1, also=["seat1.progressive"], stacked=ROYAL)
    (prize,) = core.state.prizes
    assert core.seat(1).prize == "waiting"
    if late:
        core.give(inputs.PoolHealth("Gone."))
    core.command(do.VerifyPrize(prize=prize.id, cards=tuple(ROYAL.split())), SUPERVISOR)
    if late:
        core.collect(1)
        core.give(inputs.PoolHealth(None))
    core.answer_pool(1_000_000)
    core.wait(600_000)
    return core, prize.id


def test_a_jackpot_is_paid_by_its_slip_with_a_tax_form():
    core, prize = a_jackpot(late=False)
    core.command(do.ApprovePrize(prize=prize, slip="J-7"), MANAGER)

    move = next(move for move in core.moves if move.bet == "progressive")
    assert (move.do, move.cents, move.slip, move.remarks) == (
        "pay",
        1_000_000,
        "J-7",
        ("tax form",),
    )


def test_a_prize_approved_behind_the_other_seats_stays_listed_when_the_round_closes():
    core = Core(pool="floor", rig="rfid")
    core.play_to_results(1, also=["seat1.progressive"], stacked=ROYAL)
    (prize,) = core.state.prizes
    core.give(inputs.PoolHealth("Gone."))
    core.command(do.VerifyPrize(prize=prize.id, cards=tuple(ROYAL.split())), SUPERVISOR)
    core.wait(3000)
    core.give(inputs.PoolHealth(None))
    core.answer_pool(1_000_000)
    core.command(do.ApprovePrize(prize=prize.id, slip="J-7"), MANAGER)
    core.collect(1)

    assert core.state.phase == "betting"
    assert [(move.do, move.cents, move.slip) for move in core.moves] == [("pay", 1_000_000, "J-7")]


def test_a_prize_approved_in_its_turn_goes_with_its_round():
    core, prize = a_jackpot(late=False)
    core.command(do.ApprovePrize(prize=prize, slip="J-7"), MANAGER)
    core.collect(1)

    assert (core.state.phase, core.moves) == ("betting", ())


def test_a_prize_approved_after_its_round_shows_its_amount_everywhere():
    core, prize = a_jackpot(late=True)
    core.command(do.ApprovePrize(prize=prize, slip="J-7"), MANAGER)

    assert [(m.round, m.do, m.cents, m.slip) for m in core.moves] == [(1, "pay", 1_000_000, "J-7")]
    (recalled,) = core.recall
    (seat,) = recalled.round.seats
    assert (seat.prize, seat.prize_cents, seat.jackpot) == ("paid", 1_000_000, True)
    assert next(each.hand_over for each in seat.payments if each.bet == "progressive") == 1_000_000
    assert [step.step for step in recalled.prizes] == ["opened", "verified", "paid"]
    assert recalled.prizes[-1].at_ms - recalled.closed_ms >= 600_000


def test_a_prize_rejected_after_its_round_is_no_longer_a_win():
    core, prize = a_jackpot(late=True)
    core.command(do.RejectPrize(prize=prize, reason="Video"), MANAGER)

    assert [(move.text, move.remarks) for move in core.moves] == [
        ("Rejected", ("Rejected: Video",))
    ]
    (seat,) = core.recall[0].round.seats
    payment = next(each for each in seat.payments if each.bet == "progressive")
    assert (seat.prize, seat.jackpot) == ("rejected", False)
    assert (payment.result, payment.net, payment.rejected) == ("lose", -100, True)


def test_a_round_too_old_to_be_recalled_is_kept_until_its_prize_ends():
    core, prize = a_jackpot(late=True)
    for _ in range(ROUNDS_RECALLED):
        core.shuffle()
        core.lock(1)
        call_and_rule(core, "void", "misdeal")
        core.collect()
    account = core.accounts.of(1)
    core.command(do.ApprovePrize(prize=prize, slip="J-7"), MANAGER)

    assert account not in core.accounts.recent
    assert (account.prizes, account.paid(1).cents) == ((), 1_000_000)


def test_a_rejected_prize_says_so_with_its_reason():
    core, prize = a_jackpot(late=False)
    core.command(do.RejectPrize(prize=prize, reason="Video"), MANAGER)

    move = next(move for move in core.moves if move.bet == "progressive")
    assert (move.do, move.text, move.remarks) == ("take", "Rejected", ("Rejected: Video",))


def test_a_refusal_goes_with_its_cause():
    core = Core()
    core.press(do.Lock())
    assert staff.notice(core.rules, core.state) == "There are no bets to lock."
    core.cover("seat1.ante")
    assert staff.notice(core.rules, core.state) is None

    core.lock(1)
    core.deal()
    core.reveal()
    assert staff.notice(core.rules, core.state) == "Still to play or fold: seat 1."
    core.play(1)
    assert staff.notice(core.rules, core.state) is None


def test_under_a_hold_every_chip_waits_and_its_result_stays_readable():
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    before = core.moves
    core.command(do.CallFloor(about="dispute"))

    assert {(move.do, move.text, move.pays) for move in core.moves if move.bet == "ante"} == {
        ("wait", "Then pay", "1 to 1"),
        ("wait", "Then take", ""),
    }
    core.rule("resume")
    assert told(core.moves) == told(before)
    assert {move.remarks for move in core.moves if move.do == "pay"} == {("unless done",)}


def collected_under_a_hold():
    """The table, and what it had listed before the hold."""
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    before = told(core.moves)
    core.wait(1000)
    core.command(do.CallFloor(about="dispute"))
    core.clear("seat1.cards", "seat2.cards", "dealer.cards")
    core.wait(5000)
    return core, before


@pytest.mark.parametrize("sleeve", [[], ["dealer.cards"]])
@pytest.mark.parametrize("stays_ms", [200, 7000])
@pytest.mark.parametrize(
    "drink",
    [[], ["seat2.cards"], ["dealer.cards"], *([f"seat{n}.cards", "dealer.cards"] for n in (1, 2))],
)
def test_results_whose_cards_were_collected_under_a_hold_stay_listed(drink, stays_ms, sleeve):
    core, before = collected_under_a_hold()
    core.cover(*drink)
    core.wait(600_000)
    core.rule("resume")
    core.wait(stays_ms)
    core.clear(*drink)
    core.cover(*sleeve)
    core.wait(300)
    core.clear(*sleeve)
    core.wait(5000)

    assert (core.state.phase, told(core.moves)) == ("betting", before)
    again = (move for move in core.moves if move.do in ("pay", "take"))
    assert {(move.do, move.remarks[-1]) for move in again} == {
        ("pay", "unless done"),
        ("take", "unless done"),
    }


@pytest.mark.parametrize("at_the_ruling", [None, False])
def test_a_round_is_not_listed_again_because_the_dealers_cards_were_briefly_unseen(at_the_ruling):
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    core.command(do.CallFloor(about="dispute"))
    core.sense({"dealer.cards": at_the_ruling})
    core.rule("resume")
    core.wait(1000)
    core.cover("dealer.cards")
    core.wait(10_000)
    core.collect(2, 1)

    assert core.state.phase == "betting"
    assert "pay" not in {move.do for move in core.moves}


@pytest.mark.parametrize("last_hand", [True, None])
@pytest.mark.parametrize("how", ["turned", "sleeve"])
def test_a_round_that_is_paid_after_its_hold_is_not_listed_again(how, last_hand):
    core = Core(game=CRAZY)
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    for spot in ("dealer.cards", "seat2.cards", "seat1.cards") if how == "turned" else ():
        core.wait(1000)
        core.clear(spot)
        core.wait(3000)
        core.cover(spot)
    core.sense({"seat1.cards": last_hand})
    call_and_rule(core, "resume")
    core.wait(30_000)
    if how == "sleeve":
        core.clear("dealer.cards")
        core.wait(2500)
        core.cover("dealer.cards")
        core.wait(200)
    core.collect(2, 1)

    assert core.state.phase == "betting"
    assert "pay" not in {move.do for move in core.moves}


@pytest.mark.parametrize(("closed_after_ms", "listed"), [(500, True), (30_000, False)])
def test_with_no_card_spots_a_list_outlasts_a_round_that_left_no_time_to_pay(
    closed_after_ms, listed
):
    core = Core(game=CRAZY, rig="basic")
    core.play_to_results(1, 2, stacked=f"{NOTHING} {ACES} {DULL_DEALER}")
    call_and_rule(core, "resume")
    core.wait(closed_after_ms)
    core.command(do.NextRound())

    owed = [(move.seat, move.remarks) for move in core.moves if move.do == "pay"]
    assert (core.state.phase, owed) == ("betting", [(2, ("unless done",))] * 2 * listed)


def test_drinks_do_not_become_cards_by_lying_through_a_second_hold():
    core, before = collected_under_a_hold()
    core.cover("seat1.cards", "dealer.cards")
    core.wait(60_000)
    core.rule("resume")
    core.wait(1000)
    call_and_rule(core, "resume")
    core.wait(7000)
    core.clear("seat1.cards", "dealer.cards")
    core.wait(5000)

    assert (core.state.phase, told(core.moves)) == ("betting", before)


def test_a_pulled_bet_that_has_long_been_back_is_not_asked_for():
    core = a_pulled_winner()
    core.wait(1000)
    core.cover("seat1.aces_up")
    core.wait(20_000)
    core.rule("kill-hand")

    move = next(move for move in core.moves if move.bet == "aces_up")
    assert (move.do, move.remarks) == ("take", ("hand killed",))


@pytest.mark.parametrize("back", [False, True])
def test_a_killed_hand_loses_a_play_that_is_being_restacked(back):
    core = a_pulled_ante()
    core.clear("seat1.play")
    core.wait(500)
    if back:
        core.cover("seat1.play")
    core.rule("kill-hand")

    assert "play" in core.state.round.seats[1].staked


def test_a_killed_hand_loses_a_play_that_was_only_just_seen_after_a_restart():
    core = a_pulled_ante()
    core.start(blind_ms=1000)
    core.rule("kill-hand")

    assert "play" in core.state.round.seats[1].staked


@pytest.mark.parametrize("down", [False, True])
def test_a_hand_killed_while_its_play_cannot_be_seen_loses_any_that_is_there(down):
    core = a_pulled_ante()
    core.clear("seat1.play")
    core.wait(300)
    core.sense({"seat1.play": None})
    core.start(blind_ms=1000)
    core.rule("kill-hand")
    core.rule("resume")
    assert [move.text for move in core.moves if move.bet == "play"] == ["Take any chip"]

    core.sense({"seat1.play": down})
    assert ("play" in core.state.round.seats[1].staked) == down
    assert [move.text for move in core.moves if move.bet == "play"] == ["Take"] * down


@pytest.mark.parametrize("folded_ms", [0, 5000])
def test_a_side_bet_that_outlives_a_fold_is_not_called_swept_while_it_is_restacked(folded_ms):
    core = Core(game=CRAZY)
    core.lock(1, also=["seat1.queens_up"], stacked=f"{NOTHING} {DULL_DEALER}")
    core.deal()
    core.clear("seat1.ante", "seat1.super_bonus", "seat1.cards")
    core.wait(folded_ms)
    core.clear("seat1.queens_up")
    core.begin_press(do.Reveal())
    core.wait(1500)
    core.cover("seat1.queens_up")
    core.finish_press()

    assert (1, "queens_up", "take", "felt") in told(core.moves)


def test_a_seat_whose_ante_is_off_is_not_folded_while_its_play_is_restacked():
    core = Core()
    core.lock(1)
    core.deal()
    core.play(1)
    core.wait(1000)
    core.clear("seat1.ante")
    core.wait(3000)
    core.clear("seat1.play")
    core.wait(200)
    core.play(1)

    assert core.seat(1).decision == "play"


def test_a_killed_hand_loses_the_play_that_reveal_found_though_its_sensor_has_failed():
    core = a_pulled_ante()
    core.start()
    core.sense({"seat1.play": None})
    core.rule("kill-hand")

    assert "play" in core.state.round.seats[1].staked


def a_pulled_ante():
    """The Ante goes before the cards, a sleeve crosses its spot, and then a Play goes down."""
    core = Core()
    core.lock(1)
    core.wait(100)
    core.clear("seat1.ante")
    core.wait(3000)
    core.deal()
    core.cover("seat1.ante")
    core.wait(300)
    core.clear("seat1.ante")
    core.wait(500)
    core.play(1)
    core.wait(3000)
    core.reveal()
    assert core.holds == ["pulled-bet"]
    return core


def test_a_losing_play_that_may_be_too_large_keeps_its_remark_after_the_close():
    core = Core(game=CRAZY)
    core.play_to_results(1, stacked=f"{KINGS} {ACES}")
    core.clear("seat1.cards", "dealer.cards")
    core.wait(3000)

    play = next(move for move in core.moves if move.bet == "play")
    assert (core.state.phase, play.remarks) == ("betting", ("1x only", "return any more"))


def test_a_reinstated_hands_bets_are_put_back_before_the_reveal():
    core = held_over_a_late_play()
    core.rule("reinstate-hand")

    assert core.step.text.startswith("Move the chips as listed.")


def test_an_unplugged_shuffler_is_named_with_what_a_supervisor_can_do():
    core = Core()
    core.give(inputs.DeviceHealth("source", False))

    assert (
        core.step.text == "The shuffler is not answering. A supervisor can allow dealing by hand."
    )


def test_the_sixth_cards_method_is_named_before_the_hand_is_formed():
    core = Core()
    core.lock(1)
    core.take()
    core.land("seat1")

    assert (
        core.step.text == "Deal to yourself. Your sixth is the bottom card of your second packet."
    )


def test_the_terminal_does_not_ask_for_a_lock_that_it_would_refuse():
    core = Core()
    core.sense({"seat1.ante": None, "seat1.play": None})
    assert core.step.text.startswith("A bet spot cannot be read, so LOCK will be refused.")

    core.command(do.SetSpot(spot="seat1.ante", closed=True), SUPERVISOR)
    assert core.step.text == "When the bets are down, press LOCK."
