"""A supervisor changes the limits at the table."""

import asyncio

import pytest

from tests.support.command_line import upcard
from tests.support.editions import Editions, office_table, on_sign
from tests.support.tables import TEST_PACE
from upcard.contract.commands import SetLimits
from upcard_sim.rig.staff import DEALER_1

FRIDAY = SetLimits(bet="ante", minimum=2500, maximum=50_000)


def limits(table, bet="ante"):
    return on_sign(table, bet)["minimum"], on_sign(table, bet)["maximum"]


async def test_the_round_in_play_keeps_its_limits_and_a_restart_keeps_the_new(table):
    await table.bet(seat=1, ante=10, play=1)
    await table.dealer.lock()

    assert (await table.supervisor.command(FRIDAY)).ok
    assert limits(table) == (500, 50_000)
    await table.controller.restart()
    await table.finish()
    assert limits(table) == (2500, 50_000)

    for _ in range(16):
        await table.bet(seat=1, ante=25, play=0)
        await table.finish()
    await table.controller.restart()
    await asyncio.sleep(1)
    assert limits(table) == (2500, 50_000)
    assert upcard("verify", table.floor.folder).exit_code == 0


async def test_the_next_lock_holds_a_read_stake_to_them(floor):
    table = await floor.add_table(rig="rfid", seats=2)
    await table.bet(seat=1, ante=10)

    await table.supervisor.command(FRIDAY)
    await table.dealer.lock()

    assert "outside the limits of 25.00 to 500.00" in table.terminal.state.notice


@pytest.mark.parametrize(
    ("approved", "change", "code"),
    [
        ({}, {"minimum": 499}, "outside-range"),
        ({}, {"maximum": 50_001}, "outside-range"),
        ({}, {"maximum": 2499}, "outside-range"),
        ({}, {"bet": "progressive"}, "no-limits"),
        ({"lowest": 1, "highest": 1000}, {"minimum": 100, "maximum": 100_000}, ""),
        ({"lowest": 1, "highest": 1000}, {"maximum": 100_001}, "outside-range"),
    ],
)
async def test_they_stay_within_the_approved_range(floor, approved, change, code):
    table = await floor.add_table(pace=TEST_PACE, settings={"limits": {"ante": approved}})

    assert (await table.supervisor.command(FRIDAY.model_copy(update=change))).code == code


async def test_a_dealer_cannot(table):
    assert (await table.terminal.command(FRIDAY, DEALER_1.credential)).code == "not-permitted"


async def test_they_give_way_only_to_new_limits_for_the_same_bet(floor):
    table = await office_table(floor)
    office = Editions(table)
    await table.supervisor.command(FRIDAY)

    office.send("limits", limits={"aces_up": {"minimum": 10}})
    await asyncio.sleep(1)
    assert (limits(table), limits(table, "aces_up")) == ((2500, 50_000), (1000, 10_000))

    office.send("limits", limits={"ante": {"maximum": 200}})
    await asyncio.sleep(1)
    assert limits(table) == (500, 20_000)
