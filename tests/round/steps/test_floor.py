"""Staff, restarts, dealing by hand, house policy and trials."""

import pytest

from tests.support.core import DEALER, MANAGER, SUPERVISOR, Core, rules_for
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Handling, Procedure
from upcard.table.views.staff import staff_fields
from upcard.table.views.steps import next_place


def held(**how):
    core = Core(**how)
    core.lock(1)
    core.serve()
    core.give(inputs.Scan(core.order[14]))
    return core


@pytest.mark.parametrize(("by", "code"), [(None, "no-credential"), (DEALER, "not-permitted")])
def test_a_dealer_can_never_clear_a_hold(by, code):
    core = held()
    ruling = do.Rule(hold=core.state.holds[0].id, ruling="void", reason="Oops.")

    assert core.refusal(ruling, by).code == code


def test_a_supervisor_who_is_dealing_cannot_rule_on_their_own_round():
    core = Core()
    core.command(do.SignIn(), SUPERVISOR)
    core.lock(1)
    core.command(do.CallFloor(about="misdeal"))
    ruling = do.Rule(hold=core.state.holds[0].id, ruling="void", reason="Oops.")
    assert core.refusal(ruling, SUPERVISOR).code == "not-permitted"

    core.command(ruling, MANAGER)
    (ruled,) = core.recorded("ruled")
    assert (ruled.by, ruled.reason, core.state.phase) == (MANAGER, "Oops.", "betting")


def test_a_double_press_never_advances_twice():
    core = Core()
    core.cover("seat1.ante")
    core.command(do.Lock())
    core.lock()
    assert core.refusal(do.Lock()).code == "wrong-phase"

    core.deal()
    core.play(1)
    core.command(do.Reveal())
    core.reveal()
    assert core.refusal(do.Reveal()).code == "wrong-phase"
    assert core.refusal(do.Lock()).code == "cards-on-felt"
    assert len(core.recorded("pressed")) == 2


def test_a_restart_comes_back_in_the_same_round_held_and_compares_the_felt():
    core = Core()
    core.lock(1, 2)
    core.deal()
    core.felt.update({"seat2.ante": False, "seat5.ante": True})
    core.state = core.replayed()
    core.start(blind_ms=41_200)
    core.wait(10_000)

    (hold,) = staff_fields("t", core.rules, core.state, None)["holds"]
    assert "blind for up to 42 s" in hold.message
    assert hold.details == ("Seat 2's Ante is gone.", "Seat 5's Ante was not there at the lock.")
    assert (hold.rulings, core.state.phase) == (("resume", "void"), "deciding")


def test_a_restart_in_a_deal_from_the_shoe_can_only_be_voided():
    core = Core(rig="shoe")
    core.lock(1)
    core.take()
    core.start()

    assert core.offered == ("void",)


def test_a_round_finishes_under_the_rules_that_it_began_with():
    core = Core(rig="basic")
    core.lock(1)
    core.rules = core.rules.model_copy(update={"game": rules_for("crazy-4-poker").game})
    core.start()
    core.rule("resume")
    core.serve()
    core.play(1)
    core.reveal()
    assert len(core.view.dealer.cards) == 6

    core.command(do.NextRound())
    assert core.state.rules.game.name == "crazy-4-poker"


def test_with_the_shuffler_dead_a_supervisor_can_go_on_by_hand_unverified():
    core = Core(pool="main")
    core.give(inputs.DeviceHealth("source", False, "Unplugged."))
    core.lock(1, also=["seat1.progressive"])
    assert "shuffler is not answering" in core.state.notice

    core.command(do.DealByHand(on=True), SUPERVISOR)
    core.lock()
    core.play(1)
    core.reveal()
    assert (core.view.unverified, core.view.dealer, core.state.requests) == (True, None, ())
    core.collect(1)
    assert {core.grades[check] for check in ("deck", "order", "sixth-card")} == {"assumed"}


def test_a_house_can_lower_a_level_or_narrow_the_rulings():
    assert held(deviations={"wrong-sixth-card": Handling(rulings=("void",))}).offered == ("void",)

    core = held(deviations={"wrong-sixth-card": Handling(level="warn")})
    assert (core.state.phase, core.view.up_card) == ("deciding", core.order[14])


def test_a_trial_records_what_it_would_have_stopped_and_stops_nothing():
    core = Core(game="crazy-4-poker", procedure=Procedure(observe_only=True))
    core.lock(1, 2, also=["seat3.ante"])
    core.serve("seat1", "seat3", "dealer", "dealer")
    core.wait(6000)
    core.reveal()

    observed = [each.deviation for each in core.recorded("deviated")]
    assert [(each.code, each.observed) for each in observed] == [
        ("would-stop", False),
        ("skipped-seat", True),
        ("would-stop", False),
    ]
    assert (core.state.phase, core.holds, core.view.unverified) == ("settling", [], True)
    assert core.recorded("press-refused") == []


def test_a_trial_that_skips_the_up_card_has_its_results_at_once():
    core = Core(procedure=Procedure(observe_only=True))
    core.lock(1)
    core.serve()
    core.play(1)
    core.reveal()

    assert (core.step.code, core.grades["sixth-card"]) == ("pay", "assumed")


def test_a_trial_locks_with_a_card_spot_covered_and_gets_an_unfinished_deck_back():
    core = Core(procedure=Procedure(observe_only=True))
    core.lock(1)
    core.take()
    core.land("seat1")
    core.reveal()
    core.shuffle("blue")
    core.lock(1)

    assert (core.state.number, core.state.phase, core.state.discards) == (2, "dealing", (1,))


@pytest.mark.parametrize(
    "policy",
    [
        {"procedure": Procedure(observe_only=True)},
        {"deviations": {"misdeal": Handling(level="warn")}},
    ],
)
def test_a_supervisor_can_void_a_round_whatever_the_policy(policy):
    core = Core(**policy)
    core.lock(1)
    core.command(do.CallFloor(about="misdeal"))
    assert core.holds == []

    core.command(do.CallFloor(about="misdeal"), SUPERVISOR)
    core.rule("void")
    assert core.state.phase == "betting"


def test_after_a_short_packet_that_only_warns_the_next_place_is_shown():
    core = Core(deviations={"short-packet": Handling(level="warn")})
    core.lock(1, 2)
    core.take(4)

    assert next_place(core.state.round.deal) == "seat2"


def test_a_table_that_keeps_restarting_needs_one_ruling():
    core = Core()
    core.lock(1)
    for _ in range(3):
        core.start(blind_ms=1000)

    assert (core.holds, core.raised) == (["restart"], ["restart"] * 3)
    assert "restarted before" in core.step.text
