import pytest

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Limit

PAIR_BEATS_DEALER = "Kh Kd 9c 6s 2h  Qh 8c 6d 4s 2c  Js"


def deciding(*seats, also=(), **how):
    core = Core(**how)
    core.lock(*seats, also=also)
    core.deal()
    return core


def test_bets_come_from_a_poll_begun_after_the_press():
    core = Core()
    core.cover("seat1.ante")
    core.wait(2000)
    core.command(do.Lock())
    core.wait(1000)
    assert core.state.phase == "betting"

    core.cover("seat2.ante")
    core.give(inputs.SurveyDone(core.state.press.token))
    core.wait(core.rules.timing.rest_ms)
    assert list(core.state.round.seats) == [1, 2]


def test_a_sleeve_or_a_restack_at_the_lock_changes_no_bet():
    core = Core()
    core.cover("seat1.ante")
    core.wait(2000)
    core.clear("seat1.ante")
    core.cover("seat2.ante")
    core.command(do.Lock())
    core.give(inputs.SurveyDone(core.state.press.token))
    core.wait(400)
    core.clear("seat2.ante")
    core.wait(800)
    core.cover("seat1.ante")
    core.wait(2000)

    assert list(core.state.round.seats) == [1]


def test_a_chattering_sensor_is_named_and_can_be_closed():
    core = Core()
    core.cover("seat1.ante")
    core.command(do.Lock())
    core.give(inputs.SurveyDone(core.state.press.token))
    for covered in (True, False) * 10:
        core.sense({"seat5.aces_up": covered})
        core.wait(500)
    assert "Seat 5's Aces Up spot keeps changing" in core.state.notice

    core.command(do.SetSpot(spot="seat5.aces_up", closed=True), SUPERVISOR)
    core.cover("seat5.aces_up")
    core.lock()
    assert list(core.state.round.seats) == [1]


@pytest.mark.parametrize(
    ("game", "spots", "notice"),
    [
        ("crazy-4-poker", ["seat2.ante"], "Seat 2 needs a Super Bonus"),
        ("crazy-4-poker", ["seat2.queens_up"], "Seat 2's Queens Up needs an Ante"),
        ("four-card-poker", ["seat6.bad_beat"], "Seat 6's Bad Beat needs an Ante"),
        ("four-card-poker", ["seat1.ante", "seat4.cards"], "Seat 4's card spot is covered"),
        ("four-card-poker", [], "no bets"),
    ],
)
def test_the_lock_is_refused_naming_the_seat(game, spots, notice):
    core = Core(game=game)
    core.lock(also=spots)

    assert core.state.phase == "betting"
    assert notice in core.state.notice


def test_a_stake_that_is_read_must_be_within_the_limits():
    core = Core(rig="rfid", limits={"ante": Limit(minimum=1500, maximum=5000)})
    core.lock(1)

    assert "Seat 1's Ante is outside the limits of 15.00 to 50.00" in core.state.notice


def test_a_late_bet_is_held_once_and_the_locked_bets_stand():
    core = deciding(1)
    core.cover("seat1.aces_up")
    core.wait(2000)
    assert (core.holds, core.warnings) == ([], ["covered-spot"])

    core.play(1)
    core.reveal()
    assert (core.holds, core.offered) == (["late-bet"], ("bets-stand", "kill-hand", "void"))
    assert (core.state.phase, core.view.dealer) == ("deciding", None)

    core.rule("bets-stand")
    core.reveal()
    assert "aces_up" not in [payment.bet for payment in core.seat(1).payments]
    assert (core.raised, core.grades["bets"]) == (["late-bet"], "mismatch")


def test_an_ante_taken_back_before_its_packet_lands_is_pulled_and_not_folded():
    core = Core()
    core.lock(1, 2)
    core.clear("seat2.ante")
    core.deal()
    assert core.warnings == ["lifted-bet"]

    core.play(1)
    core.reveal()
    assert core.holds == ["pulled-bet"]
    assert core.state.round.seats[2].decision == "undecided"


def test_an_ante_taken_from_behind_a_play_is_pulled():
    core = deciding(1)
    core.play(1)
    core.wait(500)
    core.clear("seat1.ante")
    core.wait(2000)
    assert core.warnings == ["lifted-bet"]

    core.reveal()
    assert core.holds == ["pulled-bet"]


@pytest.mark.parametrize("after_ms", [300, 5000])
def test_a_play_on_a_folded_seat_is_late(after_ms):
    core = deciding(1, 2)
    core.fold(1)
    core.wait(after_ms)
    core.play(1, 2)
    core.wait(2500)
    core.reveal()

    assert core.holds == ["late-play"]


def test_a_play_can_be_taken_back_and_the_hand_folded():
    core = deciding(1, also=["seat1.aces_up"])
    core.play(1)
    core.wait(3000)
    core.clear("seat1.play")
    core.wait(300)
    core.fold(1)
    core.reveal()

    assert (core.raised, core.seat(1).outcome, core.seat(1).hand) == ([], "fold", None)


def test_reveal_is_refused_while_a_seat_is_undecided():
    core = deciding(1, 5)
    core.play(1)
    core.reveal()

    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 5.")


def test_aces_up_alone_is_dealt_and_makes_no_decision():
    core = deciding(also=["seat4.aces_up"])
    core.reveal()

    assert core.seat(4).outcome == "side_bet_only"


def test_the_dealer_declares_only_for_a_seat_whose_sensors_are_blind():
    core = deciding(1, 2)
    core.sense({"seat2.play": None})
    assert core.refusal(do.Declare(seat=1, decision="play")).code == "not-blind"

    core.command(do.Declare(seat=2, decision="play"))
    core.play(1)
    core.reveal()
    assert (core.seat(2).decision, core.grades["bets"]) == ("play", "attested")


def test_an_unknown_stake_shows_as_odds_until_it_is_entered():
    core = Core(game="crazy-4-poker")
    core.play_to_results(1, stacked="Qh 9h 6h 2h 4c  Kc Kd 7c 5d 3s")
    assert [(each.pays, each.net) for each in core.seat(1).payments][1] == ("3 to 2", None)

    core.command(do.EnterStake(seat=1, bet="ante", cents=525))
    core.command(do.EnterStake(seat=1, bet="play", cents=1575))
    assert {each.bet: each.net for each in core.seat(1).payments} == {
        "ante": 525,
        "super_bonus": 788,
        "play": 1575,
    }


def test_too_large_a_play_is_judged_at_the_reveal_and_cut_to_the_largest_allowed():
    core = Core(rig="rfid", game="crazy-4-poker")
    core.lock(1, stacked=PAIR_BEATS_DEALER)
    core.deal()
    core.play(1, cents=3000)
    core.wait(5000)
    assert core.raised == []

    core.reveal()
    assert (core.holds, core.view.dealer) == (["over-raise"], None)
    core.rule("reduce-play")
    play = next(each for each in core.seat(1).payments if each.bet == "play")
    assert (play.net, play.returned) == (1000, 2000)


@pytest.mark.parametrize(
    ("paid", "raised", "grade"),
    [(2000, [], "verified"), (2500, ["overpay"], "mismatch"), (1500, ["underpay"], "mismatch")],
)
def test_a_payout_antenna_checks_the_amount(paid, raised, grade):
    core = Core(rig="rfid")
    core.play_to_results(1, stacked=PAIR_BEATS_DEALER)
    core.cover("seat1.payout", cents=paid)
    core.wait(2000)
    core.collect(1)

    assert (core.raised, core.grades["payouts"]) == (raised, grade)


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_payout_that_its_antenna_reports_as_the_round_ends_is_still_checked(reloaded):
    core = Core(rig="rfid")
    core.play_to_results(1, stacked=PAIR_BEATS_DEALER)
    core.wait(5000)
    core.clear("seat1.cards", "dealer.cards")
    core.wait(1000)
    core.cover("seat1.payout", cents=2500)
    if reloaded:
        core.shuffle("red")
    core.wait(3000)

    assert core.raised == ["overpay"]


@pytest.mark.parametrize(
    ("order", "raised", "grade"),
    [((5, 3, 1), [], "verified"), ((1, 3, 5), ["wrong-pay-order"], "mismatch")],
)
def test_pay_order_is_noted_and_stops_nothing(order, raised, grade):
    core = Core()
    core.play_to_results(1, 3, 5)
    core.collect(*order)

    assert (core.state.phase, core.raised, core.grades["pay-order"]) == ("betting", raised, grade)


def test_a_hand_that_rests_where_the_cards_were_does_not_accuse_the_dealer():
    core = Core()
    core.play_to_results(1, 3)
    core.wait(1000)
    core.clear("seat3.cards")
    core.wait(500)
    core.cover("seat3.cards")
    core.collect(1, 3)

    assert (core.raised, core.grades["pay-order"]) == ([], "inconclusive")


@pytest.mark.parametrize("rig", ["basic", "standard"])
def test_pay_order_claims_nothing_when_everyone_folds(rig):
    core = deciding(1, 2, rig=rig)
    core.fold(1)
    core.fold(2)
    core.reveal()
    core.collect()
    core.shuffle("red")

    assert (core.state.phase, "pay-order" in core.grades) == ("betting", False)


def test_a_killed_hand_loses_the_play_that_was_already_down():
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    core.play(1)
    core.cover("seat1.aces_up", cents=500)
    core.reveal()
    core.rule("kill-hand")
    core.fold(1)
    core.reveal()

    assert {each.bet: each.net for each in core.seat(1).payments} == {"ante": -1000, "play": -1000}


@pytest.mark.parametrize(("after_ms", "net"), [(1500, None), (7000, -1000)])
def test_a_killed_hands_play_has_no_amount_until_its_antenna_has_had_time_to_read_it(after_ms, net):
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    core.play(1)
    core.cover("seat1.ante", cents=2000)
    core.wait(2500)
    core.sense({"seat1.play": False})
    core.wait(800)
    core.sense({"seat1.play": True})
    core.wait(after_ms)
    core.rule("kill-hand")
    core.fold(1)
    core.reveal()

    assert {each.bet: each.net for each in core.seat(1).payments} == {"ante": -1000, "play": net}


@pytest.mark.parametrize(("away_ms", "lost"), [(400, {"ante", "play"}), (2500, {"ante"})])
def test_a_killed_hand_loses_a_play_that_was_only_being_restacked_at_the_ruling(away_ms, lost):
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    core.cover("seat1.ante", cents=2000)
    core.wait(2500)
    core.play(1)
    core.wait(1000)
    core.clear("seat1.play")
    core.wait(300)
    core.rule("kill-hand")
    core.wait(away_ms)
    core.play(1)
    core.wait(1000)
    core.fold(1)
    core.reveal()

    assert {each.bet for each in core.seat(1).payments} == lost


def held_over_an_ante_pulled_before_the_deal():
    core = Core()
    core.lock(1, 2)
    core.clear("seat1.ante")
    core.wait(2500)
    core.deal()
    core.play(2)
    core.reveal()
    return core


@pytest.mark.parametrize(
    ("stays_ms", "goes", "lost"),
    [(1500, True, {"ante"}), (2000, True, {"ante", "play"}), (300, False, {"ante", "play"})],
)
def test_what_has_only_just_come_at_a_kill_is_a_play_if_it_stays(stays_ms, goes, lost):
    core = held_over_an_ante_pulled_before_the_deal()
    core.cover("seat1.play")
    core.wait(200)
    core.rule("kill-hand")
    core.wait(stays_ms)
    core.clear(*["seat1.play"] * goes)
    core.reveal()

    assert {each.bet for each in core.seat(1).payments} == lost


def test_a_play_that_came_just_before_a_kill_is_lost_though_it_is_restacked():
    core = held_over_an_ante_pulled_before_the_deal()
    core.cover("seat1.play")
    core.wait(200)
    core.rule("kill-hand")
    for covered, for_ms in ((False, 300), (True, 7000)):
        core.wait(500)
        core.sense({"seat1.play": covered})
        core.wait(for_ms)

    assert "play" in core.state.round.seats[1].staked


def test_a_sleeve_before_a_kill_and_a_hand_after_it_are_no_play():
    core = held_over_an_ante_pulled_before_the_deal()
    for covered, for_ms in ((True, 200), (False, 1500)):
        core.sense({"seat1.play": covered})
        core.wait(for_ms)
    core.rule("kill-hand")
    core.wait(300)
    core.sense({"seat1.play": True})
    core.wait(1000)

    assert "play" not in core.state.round.seats[1].staked


def test_a_bet_pulled_while_the_shuffler_was_unheard_is_held_once_the_deal_is_known():
    core = Core(rig="basic")
    core.lock(1, 2)
    core.give(inputs.DeviceHealth("source", False, "Unplugged."))
    core.clear("seat2.ante")
    core.wait(2500)
    core.give(inputs.DeviceHealth("source", True))
    for _ in core.state.round.deal.plan:
        core.take()
    assert core.warnings == ["lifted-bet"]

    core.unload()
    core.play(1)
    core.reveal()
    assert core.holds == ["pulled-bet"]


def test_a_restart_does_not_turn_a_reinstated_hands_swept_ante_into_a_pulled_one():
    core = Core()
    core.lock(1)
    core.deal()
    core.fold(1)
    core.wait(3000)
    core.play(1)
    core.reveal()
    core.rule("reinstate-hand")
    core.start(blind_ms=1000)
    core.rule("resume")
    core.wait(3000)

    assert [(move.bet, move.text) for move in core.moves] == [("ante", "Put back")]


@pytest.mark.parametrize(("covered_ms", "moves"), [(100, ["Put back"]), (5000, [])])
def test_a_sleeve_over_a_reinstated_hands_bare_spot_is_not_its_ante_put_back(covered_ms, moves):
    core = deciding(1)
    core.fold(1)
    core.wait(3000)
    core.play(1)
    core.reveal()
    core.rule("reinstate-hand")
    core.wait(500)
    core.cover("seat1.ante")
    core.wait(covered_ms)
    core.clear("seat1.ante")
    core.wait(3000)

    assert [move.text for move in core.moves] == moves
    core.reveal()
    assert core.holds == ([] if moves else ["pulled-bet"])


@pytest.mark.parametrize(
    ("lifted", "folds", "grade"),
    [("before", True, "inconclusive"), ("before", False, "verified"), ("after", True, "verified")],
)
def test_a_fold_is_not_verified_if_its_ante_was_lifted_before_its_cards(lifted, folds, grade):
    def restack():
        core.clear("seat1.ante")
        core.wait(500)
        core.cover("seat1.ante")
        core.wait(3000)

    core = Core()
    core.lock(1, 2)
    for step in (restack, core.deal) if lifted == "before" else (core.deal, restack):
        step()
    core.play(2)
    (core.fold if folds else core.play)(1)
    core.wait(3000)
    core.reveal()

    assert (core.state.phase, core.raised, core.grades["bets"]) == ("settling", [], grade)


@pytest.mark.parametrize("unwatched", [True, False])
def test_a_play_that_is_found_beside_a_missing_ante_may_have_followed_a_fold(unwatched):
    core = deciding(1)
    if unwatched:
        core.felt |= {"seat1.ante": False, "seat1.play": True}
        core.start(blind_ms=1000)
        core.rule("resume")
    else:
        core.play(1)
        core.wait(3000)
        core.clear("seat1.ante")
    core.wait(3000)
    core.reveal()

    [hold] = core.state.holds
    assert (hold.code, "Or the seat folded" in hold.message) == ("pulled-bet", unwatched)


@pytest.mark.parametrize(("after_ms", "grade"), [(300, "inconclusive"), (2500, "verified")])
def test_a_fold_is_not_verified_while_its_packet_may_be_on_its_way(after_ms, grade):
    core = Core(rig="basic")
    core.lock(1, 2)
    core.take()
    core.wait(after_ms)
    core.fold(1)
    while not core.state.round.deal.all_taken:
        core.take()
    core.unload()
    core.play(2)
    core.wait(3000)
    core.reveal()

    assert (core.state.phase, core.raised, core.grades["bets"]) == ("settling", [], grade)


def test_a_play_that_follows_a_sweep_under_a_restarts_hold_is_late_though_sensors_then_fail():
    core = deciding(1, 2)
    core.play(2)
    core.fold(1)
    core.start(blind_ms=1000)
    core.wait(3000)
    core.play(1)
    felt = dict(core.felt)
    core.sense(dict.fromkeys(felt))
    core.wait(1000)
    core.sense(felt)
    core.rule("resume")
    core.wait(3000)
    core.reveal()

    assert (core.holds, core.seat(1).decision) == (["late-play"], "fold")


def test_a_reinstated_hand_is_not_folded_by_restacking_its_play():
    core = Core()
    core.lock(1)
    core.deal()
    core.fold(1)
    core.wait(3000)
    core.play(1)
    core.reveal()
    core.rule("reinstate-hand")
    core.wait(1000)
    core.clear("seat1.play")
    core.wait(600)
    core.play(1)
    core.wait(3000)

    assert core.seat(1).decision == "play"


def test_a_sleeve_does_not_turn_an_ante_pulled_before_its_cards_into_a_fold():
    core = Core(game="crazy-4-poker")
    core.lock(1)
    core.wait(3000)
    core.clear("seat1.ante")
    core.take()
    core.cover("seat1.ante")
    core.land("seat1")
    core.wait(300)
    core.clear("seat1.ante")
    core.take()
    core.land("dealer")
    core.unload(then_ms=3000)
    core.reveal()

    assert core.holds == ["pulled-bet"]


@pytest.mark.parametrize(
    ("read", "grade"), [(1000, "verified"), (None, "inconclusive"), (0, "inconclusive")]
)
def test_bets_are_verified_only_if_their_antennas_gave_amounts_at_the_lock(read, grade):
    core = Core(rig="rfid")
    core.cover("seat2.ante")
    core.give(inputs.ChipValue("seat2.ante", read, core.now_ms))
    core.lock(1)
    core.give(inputs.ChipValue("seat2.ante", 1000, core.now_ms))
    core.deal()
    core.play(1, 2)
    core.reveal()

    assert (core.state.phase, core.grades["bets"]) == ("settling", grade)
