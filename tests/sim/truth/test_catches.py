"""A catch is a catch of the mistake that was made, and a true note is no false alarm."""

import pytest

from tests.support.casts import CALM
from upcard.contract.views import DeviationView
from upcard_sim.plans import RoundPlan
from upcard_sim.truth.catches import caught, false_alarms
from upcard_sim.truth.rounds import Landing, Round


def said(code, *, level="hold", seat=None, message="Something."):
    return DeviationView(id=1, code=code, level=level, message=message, at_ms=0, seat=seat)


def round_with(mistake, *deviations, served=("seat2", "seat1"), **more):
    return Round(
        RoundPlan(mistake=mistake, mistake_seat=2, crowd=CALM),
        stakes={1: {"ante": 500}, 2: {"ante": 500}},
        mistake_made=mistake is not None,
        landings=[Landing(place, 0, 1, False, None) for place in served],
        deviations=list(deviations),
        **more,
    )


@pytest.mark.parametrize(
    ("mistake", "deviation", "is_a_catch"),
    [
        ("late-bet", said("late-bet", seat=2), True),
        ("late-bet", said("late-bet", seat=1), False),
        ("late-bet", said("covered-spot", level="warn", seat=2), False),
        ("pulled-bet", said("lifted-bet", level="warn", seat=2), False),
        ("swapped-packets", said("wrong-order"), True),
        ("swapped-packets", said("card-swap"), True),
        ("swapped-packets", said("late-bet", seat=2), False),
        ("skipped-seat", said("misdeal"), False),
        ("top-card-as-sixth", said("wrong-sixth-card"), True),
        ("top-card-as-sixth", said("wrong-order"), False),
        ("missing-super-bonus", said("lock-refused", message="Seat 2 needs a Super Bonus."), True),
        ("missing-super-bonus", said("lock-refused", message="A card spot is covered."), False),
    ],
)
def test_only_a_deviation_about_the_mistake_catches_it(mistake, deviation, is_a_catch):
    assert caught(round_with(mistake, deviation)) == is_a_catch


def test_a_hold_before_the_slip_or_over_a_mistyped_card_is_no_catch():
    assert not caught(round_with("swapped-packets", said("wrong-order"), served=("seat1",)))
    assert not caught(round_with("swapped-packets", said("card-swap"), miskeyed=True))


def test_a_false_alarm_is_a_hold_or_an_accusation():
    notes = [said(code, level="note") for code in ("covered-spot", "bet-returned")]
    held = said("covered-spot", message="Held.")
    accused = said("wrong-pay-order", level="note", message="Accused.")

    assert false_alarms(round_with(None, *notes, held, accused)) == ["Held.", "Accused."]


async def test_a_late_chip_that_is_in_the_air_at_the_reveal_is_masked(table):
    table.round.plan.mistake, table.round.plan.mistake_seat = "late-bet", 5
    await table.bet(seat=1, ante=10, play=1)
    await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    assert not table.round.masked

    with table.felt.lifted("seat5.ante"):
        await table.dealer.reveal()
    round_ = await table.finish()

    assert (round_.masked, caught(round_), table.differences(round_)) == (True, False, [])
