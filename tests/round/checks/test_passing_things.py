"""Hands, drinks and nudged chips stop nothing, and give nobody a second choice."""

import pytest

from tests.support.core import Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Handling


def deciding(*seats, **how):
    core = Core(**how)
    core.lock(*seats)
    core.deal()
    return core


def folded_beside_a_play(**how):
    """Seat 1 has folded, and seat 2 plays."""
    core = deciding(1, 2, **how)
    core.fold(1)
    core.play(2)
    core.wait(3000)
    return core


def rest(core, *spots, ms):
    core.cover(*spots)
    core.wait(ms)
    core.clear(*spots)


@pytest.mark.parametrize("ms", [1500, 60_000])
@pytest.mark.parametrize("spot", ["seat2.aces_up", "seat5.ante", "seat1.play"])
def test_a_hand_that_rests_on_an_empty_bet_spot_is_a_note(spot, ms):
    core = folded_beside_a_play()
    rest(core, spot, ms=ms)
    core.wait(2000)
    core.reveal()

    (note,) = core.state.deviations
    assert (note.code, note.level, core.warnings) == ("covered-spot", "note", [])
    assert (core.state.phase, core.grades["bets"]) == ("settling", "verified")


@pytest.mark.parametrize("lay_ms", [1200, 10_000])
def test_a_bet_that_is_lifted_just_after_lock_is_waited_for_however_new(lay_ms):
    core = Core()
    core.cover("seat1.ante")
    core.wait(10_000)
    core.cover("seat1.aces_up")
    core.wait(lay_ms)
    core.command(do.Lock())
    core.wait(200)
    core.clear("seat1.aces_up")
    core.give(inputs.SurveyDone(core.state.press.token))
    core.wait(4000)
    core.cover("seat1.aces_up")
    core.finish_press()

    assert set(core.state.round.seats[1].bets) == {"ante", "aces_up"}


@pytest.mark.parametrize(("nudged", "brushed"), [(True, False), (False, True), (True, True)])
def test_a_new_bet_is_waited_for_whatever_brushes_its_spot_around_lock(nudged, brushed):
    core, spot = Core(), "seat1.aces_up"
    core.cover("seat1.ante")
    core.wait(10_000)
    core.cover(spot)
    core.wait(1200)
    if nudged:
        core.clear(spot)
        core.wait(100)
        core.cover(spot)
    core.begin_press(do.Lock())
    core.wait(100)
    core.clear(spot)
    core.wait(300)
    if brushed:
        rest(core, spot, ms=100)
    core.wait(3600)
    core.cover(spot)
    core.finish_press()

    assert set(core.state.round.seats[1].bets) == {"ante", "aces_up"}


@pytest.mark.parametrize("first_ms", [200, 1200])
def test_a_brush_at_lock_and_what_went_before_do_not_add_up_to_a_bet(first_ms):
    core = Core()
    core.cover("seat1.ante")
    core.wait(10_000)
    rest(core, "seat2.ante", ms=first_ms)
    core.wait(1200)
    core.cover("seat2.ante")
    core.wait(100)
    core.begin_press(do.Lock())
    core.clear("seat2.ante")
    core.wait(2500)

    assert core.state.phase == "dealing"


@pytest.mark.parametrize(("lies_ms", "then_ms"), [(5000, 0), (10_000, 2000)])
def test_reveal_names_a_drink_on_a_bet_spot_and_goes_on_when_it_is_lifted(lies_ms, then_ms):
    core = folded_beside_a_play()
    core.cover("seat5.ante")
    core.begin_press(do.Reveal())
    core.wait(lies_ms)
    assert core.step.text == "Seat 5's Ante spot is covered. Keep your cards down."

    core.clear("seat5.ante")
    core.wait(then_ms)
    assert (core.state.phase, core.holds) == ("settling", [])
    assert core.grades["bets"] == "inconclusive", "it may have been a late chip"


@pytest.mark.parametrize("game", ["four-card-poker", "crazy-4-poker"])
@pytest.mark.parametrize("plays_meanwhile", [False, True])
def test_an_ante_nudged_off_for_three_seconds_is_put_back_and_played(game, plays_meanwhile):
    core = deciding(1, game=game)
    core.clear("seat1.ante")
    core.wait(2500)
    if plays_meanwhile:
        core.play(1)
    core.wait(500)
    core.cover("seat1.ante")
    core.play(1)
    core.reveal()

    assert (core.state.phase, core.seat(1).decision) == ("settling", "play")
    assert (core.holds, core.warnings) == ([], ["bet-returned"])
    assert core.replayed() == core.state


def test_an_arm_over_both_spots_of_a_folded_seat_does_not_play_its_hand():
    core = folded_beside_a_play()
    core.cover("seat1.ante", "seat1.play")
    core.wait(2500)
    core.begin_press(do.Reveal())
    core.wait(2000)
    core.clear("seat1.ante", "seat1.play")
    core.finish_press()

    assert (core.state.phase, core.seat(1).outcome, core.warnings) == ("settling", "fold", [])


def test_a_late_chip_that_is_lifted_for_a_moment_while_reveal_waits_still_holds():
    core = Core()
    core.lock(1)
    core.deal()
    core.play(1)
    core.cover("seat1.aces_up")
    core.wait(8000)
    core.begin_press(do.Reveal())
    core.clear("seat1.aces_up")
    core.wait(1200)
    core.cover("seat1.aces_up")
    core.finish_press()

    assert (core.holds, core.state.phase) == (["late-bet"], "deciding")


@pytest.mark.parametrize(
    ("lay_ms", "gone_ms", "grade"),
    [(4000, 500, "inconclusive"), (4000, 3000, "verified"), (60_000, 0, "verified")],
)
def test_a_late_chip_is_doubted_unless_it_was_gone_for_a_restack(lay_ms, gone_ms, grade):
    core = Core()
    core.lock(1)
    core.deal()
    core.play(1)
    rest(core, "seat1.aces_up", ms=lay_ms)
    core.wait(gone_ms)
    core.reveal()

    assert core.grades["bets"] == grade


def test_a_play_on_a_folded_seat_can_be_reinstated():
    core = folded_beside_a_play()
    core.play(1)
    core.wait(1000)
    core.reveal()
    assert core.offered == ("bets-stand", "kill-hand", "void", "reinstate-hand")

    core.rule("reinstate-hand")
    core.reveal()
    assert (core.state.phase, core.seat(1).decision) == ("settling", "play")
    assert {"ante", "play"} <= {payment.bet for payment in core.seat(1).payments}
    assert core.replayed() == core.state


def test_a_late_play_is_not_taken_from_a_killed_hand_because_its_sensor_is_down():
    core = folded_beside_a_play()
    core.play(1)
    core.wait(1000)
    core.reveal()
    core.sense({"seat1.play": None})
    core.rule("kill-hand")

    assert "take" not in [move.do for move in core.moves if (move.seat, move.bet) == (1, "play")]


def test_no_hand_is_reinstated_after_an_exposed_card():
    core = folded_beside_a_play(deviations={"exposed-card": Handling(level="warn")})
    core.command(do.CallFloor(about="exposed-card"))
    core.play(1)
    core.wait(1000)
    core.reveal()

    assert (core.holds, "reinstate-hand" in core.offered) == (["late-play"], False)


@pytest.mark.parametrize("when", ["the press waits", "the hold"])
def test_nothing_put_down_after_reveal_is_pressed_undoes_a_fold(when):
    core = folded_beside_a_play()
    core.cover("seat5.ante")
    core.begin_press(do.Reveal())
    core.wait(1000 if when == "the press waits" else 30_000)
    core.cover("seat1.ante", "seat1.play")
    core.wait(30_000)

    offered = set()
    while core.state.phase == "deciding":
        if core.holds:
            offered.update(core.offered)
            core.rule("bets-stand")
        else:
            core.reveal()
    assert ("late-play" in core.raised, "reinstate-hand" in offered) == (True, False)
    assert core.seat(1).outcome == "fold"


@pytest.mark.parametrize("spots", [["seat1.play", "seat1.ante"], ["seat1.play"]])
@pytest.mark.parametrize(("lifted", "decision"), [(False, "play"), (True, "fold")])
def test_a_restart_makes_no_chip_late_that_lay_there_at_reveal(spots, lifted, decision):
    core = folded_beside_a_play()
    core.cover(*spots)
    core.wait(500)
    core.begin_press(do.Reveal())
    if lifted:
        core.clear(*spots)
        core.cover(*spots)
    core.start(blind_ms=1000)
    core.rule("resume")
    core.wait(10_000)

    while core.state.phase == "deciding":
        if core.holds:
            core.rule("reinstate-hand" if "reinstate-hand" in core.offered else "bets-stand")
        else:
            core.reveal()
    assert core.seat(1).decision == decision
    assert core.replayed() == core.state


@pytest.mark.parametrize(("down_for_ms", "offered"), [(2000, True), (900, False)])
def test_a_chip_that_may_have_come_before_reveal_can_be_reinstated(down_for_ms, offered):
    core = folded_beside_a_play()
    core.sense({"seat1.play": None})
    core.wait(500)
    core.command(do.Reveal())
    core.wait(1000)
    core.sense({"seat1.play": True}, window_ms=down_for_ms)
    core.finish_press()

    assert (core.holds, "reinstate-hand" in core.offered) == (["late-play"], offered)


@pytest.mark.parametrize(("decision", "raised"), [("play", ["bet-returned"]), ("fold", [])])
def test_a_fold_whose_sensor_then_fails_is_for_the_dealer_to_declare(decision, raised):
    core = folded_beside_a_play()
    rest(core, "seat1.play", ms=1000)
    raised = ["covered-spot", *raised]
    core.sense({"seat1.ante": None, "seat1.play": None})
    core.wait(2000)

    assert (core.seat(1).decision, core.step.text) == ("undecided", "Play or fold: seat 1.")
    assert core.refusal(do.Reveal()).code == "undecided"
    core.command(do.Declare(seat=1, decision=decision))
    core.reveal()

    assert (core.state.phase, core.seat(1).decision) == ("settling", decision)
    assert ([c for c in core.raised if c != "spot-fault"], core.grades["bets"]) == (
        raised,
        "attested",
    )
    assert core.replayed() == core.state


@pytest.mark.parametrize("first", ["a late Play", "a press"])
def test_a_failed_sensor_does_not_reopen_a_fold_that_is_beyond_undoing(first):
    core = folded_beside_a_play()
    if first == "a press":
        core.command(do.Reveal())
    else:
        core.play(1)
        core.wait(1000)
    core.sense({"seat1.ante": None, "seat1.play": None})

    assert core.refusal(do.Declare(seat=1, decision="play")).code == "no-decision"


def test_a_play_cannot_be_taken_back_while_reveal_waits_for_another_seat():
    core = folded_beside_a_play()
    core.cover("seat5.ante")
    core.begin_press(do.Reveal())
    core.wait(3000)
    core.fold(2)
    core.clear("seat5.ante")
    core.finish_press()
    assert set(core.holds) == {"pulled-bet"}

    while core.holds:
        core.rule("bets-stand")
    core.reveal()
    assert core.seat(2).decision == "play"


def drum(core, spot, times):
    for _ in range(times):
        core.clear(spot)
        core.wait(400)
        core.cover(spot)
        core.wait(400)


def test_a_restless_spot_does_not_keep_another_seats_decision_open():
    core = Core()
    core.lock(1, 3)
    core.deal()
    core.play(1, 3)
    core.wait(3000)
    core.clear("seat1.play")
    core.begin_press(do.Reveal())
    drum(core, "seat1.play", 5)
    assert core.step.text.endswith("Keep your cards down.")
    core.clear("seat3.play", "seat3.ante")
    core.finish_press()

    assert (set(core.holds), core.state.phase) == ({"pulled-bet"}, "deciding")


def test_a_play_that_is_restacked_as_reveal_is_pressed_costs_no_second_press():
    core = Core()
    core.lock(1)
    core.deal()
    core.play(1)
    core.wait(500)
    core.begin_press(do.Reveal())
    core.clear("seat1.play")
    core.wait(1200)
    core.play(1)
    core.finish_press()

    assert core.state.phase == "settling"


def lifted_before_reveal(*, lay_ms, off_ms, **how):
    """Seat 2's Play lies still."""
    core = deciding(1, 2, **how)
    core.play(2)
    core.wait(3000)
    rest(core, "seat1.play", ms=lay_ms)
    core.wait(off_ms)
    core.begin_press(do.Reveal())
    return core


@pytest.mark.parametrize(("lay_ms", "off_ms"), [(180, 360), (5000, 360), (5000, 4000)])
def test_reveal_waits_for_a_play_that_was_just_lifted(lay_ms, off_ms):
    core = lifted_before_reveal(lay_ms=lay_ms, off_ms=off_ms)
    core.wait(4000)
    assert core.step.text == "Seat 1's Play is off its spot. Keep your cards down."

    core.play(1)
    core.finish_press()
    assert (core.state.phase, core.seat(1).decision) == ("settling", "play")
    assert (core.holds, core.warnings) == ([], ["bet-returned"])


@pytest.mark.parametrize(("lay_ms", "off_ms"), [(180, 2500), (5000, 7000)])
def test_reveal_does_not_wait_for_a_seat_that_has_long_had_no_play(lay_ms, off_ms):
    core = lifted_before_reveal(lay_ms=lay_ms, off_ms=off_ms)

    assert (core.state.press, core.state.notice) == (None, "Still to play or fold: seat 1.")


@pytest.mark.parametrize("lifted_first", [False, True])
def test_a_fold_whose_ante_and_play_are_both_restacked_at_reveal_is_held(lifted_first):
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.play(2)
    core.clear("seat1.ante")
    core.wait(2500)
    core.play(1)
    core.wait(1000)
    core.cover("seat1.ante")
    core.wait(300)
    if lifted_first:
        core.clear("seat1.ante", "seat1.play")
        core.wait(400)
    core.begin_press(do.Reveal())
    if not lifted_first:
        core.wait(100)
        core.clear("seat1.ante", "seat1.play")
    core.wait(1200)
    core.cover("seat1.ante", "seat1.play")
    core.finish_press()

    assert (core.state.phase, core.holds) == ("deciding", ["late-play"])


def test_an_arm_across_a_seat_with_only_a_side_bet_is_no_play_while_reveal_waits():
    core = Core()
    core.lock(1, also=["seat2.aces_up"])
    core.deal()
    core.play(1)
    core.cover("seat2.ante", "seat2.play")
    core.wait(1500)
    core.begin_press(do.Reveal())
    for covered in (True, False) * 3:
        core.sense({"seat3.ante": covered})
        core.wait(600 if covered else 0)
    core.clear("seat2.ante", "seat2.play")
    core.finish_press()

    assert (core.state.phase, core.seat(2).decision) == ("settling", "none")


def test_a_lifted_play_that_never_comes_back_is_refused_and_not_folded():
    core = lifted_before_reveal(lay_ms=5000, off_ms=360)
    core.finish_press()

    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 1.")


def test_waiting_for_a_lifted_play_gives_no_other_seat_a_second_choice():
    core = lifted_before_reveal(lay_ms=5000, off_ms=360)
    core.wait(3000)
    core.clear("seat2.play", "seat2.ante")
    core.play(1)
    core.finish_press()

    assert (set(core.holds), core.state.phase) == ({"pulled-bet"}, "deciding")


@pytest.mark.parametrize("lay_ms", [180, 5000])
def test_a_hand_that_rests_where_a_play_was_lifted_does_not_play_the_seat(lay_ms):
    core = lifted_before_reveal(lay_ms=lay_ms, off_ms=360)
    core.wait(4000)
    core.cover("seat1.play")
    core.wait(3000)
    assert core.step.text == "Check seat 1's Play. Keep your cards down."

    core.clear("seat1.play")
    core.finish_press()
    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 1.")


def test_a_hand_that_comes_as_the_wait_runs_out_does_not_play_the_seat():
    core = lifted_before_reveal(lay_ms=5000, off_ms=360)
    core.wait(14_000)
    rest(core, "seat1.play", ms=300)
    core.wait(7000)
    core.cover("seat1.play")
    core.finish_press()

    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 1.")


def test_two_seats_that_lift_their_plays_in_turn_cannot_keep_reveal_waiting():
    core = deciding(1, 2)
    core.play(1, 2)
    core.wait(5000)
    core.clear("seat1.play", "seat2.play")
    core.begin_press(do.Reveal())
    for seat in (1, 2) * 4:
        rest(core, f"seat{seat}.play", ms=2875)

    assert (core.state.press, core.state.phase) == (None, "deciding")


def test_a_play_that_is_declared_in_the_wait_is_not_said_to_be_back():
    core = lifted_before_reveal(lay_ms=5000, off_ms=360)
    core.wait(4000)
    core.sense({"seat1.play": None})
    core.command(do.Declare(seat=1, decision="play"))
    core.finish_press()

    assert (core.state.phase, core.warnings) == ("settling", [])


def test_a_house_that_holds_for_a_returned_play_gives_it_no_second_choice():
    core = lifted_before_reveal(
        lay_ms=5000, off_ms=360, deviations={"bet-returned": Handling(level="hold")}
    )
    core.wait(4000)
    core.play(1)
    core.finish_press()
    assert core.holds == ["bet-returned"]

    core.fold(1)
    core.wait(3000)
    core.rule("resume")
    core.reveal()
    assert set(core.holds) == {"pulled-bet"}


def lifted_from_an_antenna(cents=2000):
    core = deciding(1, rig="rfid")
    core.play(1, cents=cents)
    core.wait(5000)
    core.clear("seat1.play")
    core.wait(360)
    core.begin_press(do.Reveal())
    return core


@pytest.mark.parametrize("after_ms", [500, 4000])
@pytest.mark.parametrize(
    ("cents", "holds"), [(1000, ["pulled-bet"]), (2000, []), (3000, ["capped-bet"])]
)
def test_a_lifted_play_counts_only_at_the_amount_that_was_read(after_ms, cents, holds):
    core = lifted_from_an_antenna()
    core.wait(after_ms)
    core.play(1, cents=cents)
    core.finish_press()
    assert core.holds == holds

    if holds:
        core.rule("bets-stand")
        core.reveal()
    assert (core.state.phase, core.state.round.seats[1].play.cents) == ("settling", 2000)
    assert core.replayed() == core.state


def test_a_play_that_is_read_to_be_back_is_final_while_reveal_waits_on():
    core = lifted_from_an_antenna()
    core.cover("seat5.ante")
    core.wait(3000)
    core.play(1, cents=2000)
    core.wait(3000)
    core.fold(1)
    core.clear("seat5.ante")
    core.finish_press()

    assert set(core.holds) == {"pulled-bet"}


def test_a_drink_on_an_antenna_is_not_the_play_that_was_lifted():
    core = lifted_from_an_antenna()
    core.wait(4000)
    core.cover("seat1.play")
    core.finish_press()

    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 1.")


def test_a_play_that_was_too_small_is_not_held_to_that_amount():
    core = lifted_from_an_antenna(cents=500)
    core.wait(4000)
    core.play(1)
    core.finish_press()
    assert (core.state.phase, core.holds) == ("deciding", [])

    core.reveal()
    assert (core.state.phase, core.state.round.seats[1].play.cents) == ("settling", 1000)


def test_reveal_does_not_wait_for_a_sleeve_that_crossed_an_antenna():
    core = lifted_before_reveal(lay_ms=180, off_ms=360, rig="rfid")
    core.wait(2000)

    assert (core.state.press, core.state.notice) == (None, "Still to play or fold: seat 1.")


@pytest.mark.parametrize(("cents", "phase"), [(2000, "settling"), (3000, "deciding")])
def test_shuffling_a_plays_chips_does_not_keep_its_amount_open(cents, phase):
    core = deciding(1, rig="rfid")
    core.play(1, cents=2000)
    core.wait(5000)
    core.play(1, cents=1000)
    core.begin_press(do.Reveal())
    for passing in (2000, 1000, cents):
        core.wait(1500)
        core.play(1, cents=passing)
    core.finish_press()

    assert core.state.phase == phase


def test_a_play_that_its_antenna_is_slow_to_read_costs_no_second_press():
    core = deciding(1, rig="rfid")
    core.cover("seat1.play")
    core.begin_press(do.Reveal())
    for cents in (1000, 3000):
        core.wait(1500)
        core.play(1, cents=cents)
    core.finish_press()

    assert (core.state.phase, core.state.round.seats[1].play.cents) == ("settling", 3000)


def test_a_seat_that_reveal_found_swept_has_no_play_to_put_back():
    core = deciding(1)
    rest(core, "seat1.play", ms=180)
    core.clear("seat1.ante")
    core.wait(360)
    core.begin_press(do.Reveal())
    core.wait(400)
    core.cover("seat1.ante")
    core.wait(3000)
    core.play(1)
    core.finish_press()

    assert (core.state.phase, core.state.notice) == ("deciding", "Still to play or fold: seat 1.")


def test_tapping_a_swept_antes_spot_does_not_keep_its_hand_open():
    core = Core()
    core.lock(1)
    core.deal()
    core.clear("seat1.ante")
    core.begin_press(do.Reveal())
    drum(core, "seat1.ante", 6)
    core.play(1)
    core.finish_press()
    core.wait(7000)

    assert (core.holds, core.state.round.seats[1].decision) == (["late-play"], "fold")
    assert "reinstate-hand" not in core.offered


def test_a_play_cannot_be_raised_while_reveal_waits_for_another_seat():
    core = deciding(1, rig="rfid")
    core.play(1)
    core.wait(3000)
    core.cover("seat5.ante")
    core.begin_press(do.Reveal())
    core.wait(3000)
    core.play(1, cents=3000)
    core.clear("seat5.ante")
    core.finish_press()
    assert core.holds == ["capped-bet"]

    core.rule("bets-stand")
    core.reveal()
    assert (core.state.phase, core.state.round.seats[1].play.cents) == ("settling", 1000)


def test_after_the_reveal_a_fold_stands_and_only_a_chip_that_stays_holds():
    core = folded_beside_a_play()
    core.reveal()
    rest(core, "seat1.play", ms=3000)
    assert core.holds == []

    core.cover("seat1.ante", "seat1.play")
    core.wait(core.rules.timing.rest_ms)
    assert (core.holds, core.offered) == (["late-play"], ("bets-stand", "kill-hand", "void"))
    assert core.seat(1).outcome == "fold"


def betting(**how):
    core = Core(**how)
    core.cover("seat1.ante", *(f"seat1.{bet}" for bet in core.rules.game.equal_to_ante))
    core.wait(5000)
    return core


@pytest.mark.parametrize(
    ("game", "spot", "lands_ms", "lies_ms"),
    [
        ("four-card-poker", "seat4.ante", -300, 1800),
        ("four-card-poker", "seat1.aces_up", 5, 5000),
        ("four-card-poker", "seat4.bad_beat", -3000, 12_000),
        ("crazy-4-poker", "seat4.ante", -3000, 12_000),
        ("four-card-poker", "seat4.cards", -3000, 12_000),
        ("four-card-poker", "dealer.cards", 5, 12_000),
    ],
)
def test_what_lies_on_a_spot_at_the_lock_is_no_bet_and_costs_no_press(
    game, spot, lands_ms, lies_ms
):
    core = betting(game=game)
    bets = {1: {"ante", *core.rules.game.equal_to_ante}}
    if lands_ms < 0:
        core.cover(spot)
        core.wait(-lands_ms)
    core.command(do.Lock())
    if lands_ms > 0:
        core.wait(lands_ms)
        core.sense({spot: True}, window_ms=1)
    core.begin_press(do.Lock())
    core.wait(lies_ms + min(lands_ms, 0))
    assert core.step.text.startswith((f"Seat {spot[4]}", "The dealer"))
    core.clear(spot)
    core.finish_press()

    assert {n: set(seat.bets) for n, seat in core.state.round.seats.items()} == bets
    assert (core.raised, len(core.recorded("pressed"))) == ([], 1)


def test_an_ante_nudged_as_lock_is_pressed_is_still_a_bet():
    core = betting()
    core.cover("seat2.ante")
    core.wait(5000)
    core.command(do.Lock())
    core.wait(30)
    core.clear("seat2.ante")
    core.begin_press(do.Lock())
    core.wait(4000)
    core.cover("seat2.ante")
    core.finish_press()

    assert list(core.state.round.seats) == [1, 2]


def test_a_hand_that_follows_a_bet_just_taken_away_is_not_locked_as_that_bet():
    core = betting()
    core.cover("seat1.aces_up")
    core.wait(5000)
    core.clear("seat1.aces_up")
    core.wait(400)
    core.begin_press(do.Lock())
    core.wait(800)
    core.cover("seat1.aces_up")
    core.wait(1400)
    core.clear("seat1.aces_up")
    core.finish_press()

    assert list(core.state.round.seats[1].bets) == ["ante"]


def test_lock_takes_one_poll_on_a_still_felt():
    core = betting()
    core.begin_press(do.Lock())

    assert core.state.phase == "dealing"


def test_the_lock_that_ends_a_round_waits_out_a_hand_on_a_card_spot():
    core = Core()
    core.play_to_results(1)
    core.wait(1000)
    core.cover("seat6.cards")
    core.clear("seat1.cards", "dealer.cards", "seat1.play")
    core.shuffle("blue")
    core.wait(3000)
    core.begin_press(do.Lock())
    core.wait(3000)
    core.clear("seat6.cards")
    core.finish_press()

    assert (core.state.phase, core.state.number, core.state.notice) == ("dealing", 2, None)
