"""Nothing is `verified` for time that was not watched."""

import pytest

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.places import Spot


def freeze(core, ms=8000):
    core.give(inputs.BlindSpell(core.now_ms, core.now_ms + ms))
    core.wait(ms)


@pytest.mark.parametrize(
    ("before", "unverified"),
    [
        ("lock", set()),
        ("deal", {"order", "bets"}),
        ("reveal", {"bets"}),
        ("collect", {"pay-order"}),
    ],
)
def test_a_freeze_costs_the_checks_that_were_watching(before, unverified):
    core = Core()
    steps = {
        "lock": lambda: core.lock(1, 2),
        "deal": core.deal,
        "reveal": lambda: (core.play(1, 2), core.reveal()),
        "collect": lambda: core.collect(2, 1),
    }
    for name, step in steps.items():
        if name == before:
            freeze(core)
        step()

    watching = ("order", "bets", "pay-order")
    assert {check for check in watching if core.grades[check] != "verified"} == unverified
    assert core.raised == (["blind-spell"] if unverified else [])


def test_a_press_that_a_freeze_interrupts_is_judged_on_a_new_poll():
    core = Core()
    core.cover("seat1.ante", "seat2.ante")
    core.begin_press(do.Lock())
    freeze(core)
    assert core.state.phase == "betting"

    core.clear("seat2.ante")
    core.finish_press()
    assert list(core.state.round.seats) == [1]


def test_a_sensor_that_chatters_in_a_round_is_named_until_it_is_closed():
    core = Core()
    core.lock(1)
    core.deal()
    core.give(inputs.Chatter(Spot.named("seat1.aces_up"), core.now_ms))
    core.play(1)
    core.reveal()
    assert (core.warnings, core.grades["bets"]) == (["spot-fault"], "inconclusive")

    core.command(do.SetSpot(spot="seat1.aces_up", closed=True), SUPERVISOR)
    assert core.warnings == []
