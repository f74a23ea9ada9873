"""A running table takes up the office's editions. In virtual time, a sleep is exact and free."""

import asyncio
import contextlib
import re

import pytest

from tests.support.command_line import upcard
from tests.support.editions import OFFICE, Editions, office_table, on_sign, standing_of
from tests.support.tables import TEST_PACE
from upcard.contract.commands import CloseTable, Lock, SignIn
from upcard.contract.office import EDITION_FILE
from upcard.table.digests import digests
from upcard.table.settings.file import load_table
from upcard_sim.floor import virtual_floor
from upcard_sim.rig.staff import DEALER_1

FRIDAY = {"ante": {"minimum": 25}}


def a_second():
    return asyncio.sleep(1)


@pytest.fixture
def table(tmp_path, logs):
    """Under its first edition. The office is `table.office`."""

    @contextlib.asynccontextmanager
    async def opened():
        async with virtual_floor(tmp_path) as floor:
            await floor.add_pool()
            table = await office_table(floor, rig="basic")
            table.office = Editions(table)
            await a_second()
            yield table

    return opened()


async def test_an_idle_table_shows_new_limits_and_pays_within_a_second(table):
    before, boot = standing_of(table), table.terminal.state.boot

    table.office.send("limits", limits=FRIDAY)
    table.office.pay("flush = 5", "flush = 4")
    await a_second()

    assert on_sign(table, "ante")["minimum"] == 2500
    assert {"title": "Flush", "pays": "4 to 1"} in on_sign(table, "aces_up")["lines"]
    assert "Tell the players" in table.terminal.state.notice
    assert table.terminal.state.boot == boot
    assert standing_of(table) == (3, digests(load_table(table.settings.path)), (), False)
    assert standing_of(table).digests["rules"] != before.digests["rules"]


@pytest.mark.parametrize("locked", [False, True])
async def test_chips_that_are_down_are_paid_as_the_sign_said(table, locked):
    await table.bet(seat=1, ante=10, aces_up=10, play=1, hand="Kh 9h 6h 2h 3c")
    if locked:
        await table.dealer.lock()

    table.office.pay("flush = 5", "flush = 4")
    await a_second()

    standing = standing_of(table)
    assert (standing.in_force, standing.waiting, standing.trouble) == (1, True, ())
    played = await table.finish()
    assert table.differences(played) == []
    assert standing_of(table)[::2] == (2, ())
    assert upcard("verify", table.floor.folder).exit_code == 0


async def test_closing_the_table_lets_in_what_chips_kept_waiting(table):
    await table.bet(seat=1, ante=10)
    table.office.send("limits", limits=FRIDAY)
    await a_second()

    await table.supervisor.command(CloseTable())

    assert on_sign(table, "ante")["minimum"] == 2500
    assert "table-1, edition 2 from" in upcard("digest", table.settings.path).output


async def test_a_lock_that_ends_a_round_does_not_lock_the_next_under_new_limits(floor):
    table = await office_table(floor, rig="retrofit")
    office = Editions(table)
    await table.bet(seat=1, ante=10, play=0)
    await table.dealer.lock()
    office.send("limits", limits=FRIDAY)
    await table.terminal.work_until(lambda it: it.step.code == "pay", table._follow_step, "paying")
    await table.bet(seat=2, ante=10)

    assert (await table.terminal.command(Lock())).ok
    await asyncio.sleep(10)

    assert (table.terminal.state.phase, table.terminal.state.round.number) == ("betting", 2)
    assert table.terminal.state.notice == "The limits have changed. Tell the players, then LOCK."


async def test_an_edition_that_does_not_fit_is_declined_even_after_a_restart(table):
    table.office.send("limits", limits=FRIDAY)
    await a_second()
    table.office.send("settings", procedure={"up_card": "scan"})

    for _ in range(2):
        await a_second()
        in_force, _, (why,), _ = standing_of(table)
        assert (in_force, on_sign(table, "ante")["minimum"]) == (2, 2500)
        assert why.startswith("Edition 3 is not taken up. edition 3, settings:")
        assert "no device scans cards" in why
        await table.controller.restart()

    table.office.send("settings", procedure={"up_card": "key"})
    await a_second()
    assert standing_of(table)[::2] == (4, ())


async def test_a_new_currency_waits_for_a_restart_and_says_so(table):
    table.office.send("settings", table={"currency": "EUR"})
    await a_second()
    assert "changes the currency to EUR, which needs a restart" in standing_of(table).trouble[0]

    await table.controller.restart()
    await a_second()

    assert standing_of(table)[::2] == (2, ())


async def test_another_pool_does_not_keep_a_table_that_owes_this_one_from_starting(table):
    await table.bet(seat=1, ante=10, progressive=1)
    await table.dealer.lock()
    table.office.send("settings", progressive={"pool": "other"})

    await table.controller.restart()
    await a_second()

    assert standing_of(table).in_force == 1
    assert "has not settled" in standing_of(table).trouble[0]


async def test_the_pool_is_asked_again_when_the_progressive_pays_otherwise(table):
    table.office.pay("full_house = 50", "full_house = 45")
    await a_second()
    assert "full house: 45 for 1 at the table" in table.terminal.state.progressive.why

    table.office.pay("full_house = 45", "full_house = 50")
    await a_second()
    assert table.terminal.state.progressive.open


async def test_an_edition_that_was_edited_on_the_pc_is_not_played(table):
    path = table.office.folder / EDITION_FILE
    path.write_text(path.read_text().replace("flush = 5", "flush = 4"))
    await a_second()

    assert {"title": "Flush", "pays": "5 to 1"} in on_sign(table, "aces_up")["lines"]
    assert "it is not as the office sent it" in standing_of(table).trouble[0]


@pytest.mark.parametrize("in_a_round", [False, True])
async def test_a_dismissed_dealer_finishes_the_round_and_is_signed_out(table, in_a_round):
    if in_a_round:
        await table.bet(seat=1, ante=10, play=1)
        await table.dealer.lock()

    table.office.dismiss(DEALER_1.person.id)
    await a_second()

    assert standing_of(table)[::2] == (2, ())
    if in_a_round:
        assert table.terminal.state.dealer == "Dealer 1"
        assert table.differences(await table.finish()) == []
    assert table.terminal.state.dealer is None
    assert (await table.terminal.command(SignIn(), DEALER_1.credential)).code == "not-recognised"


@pytest.mark.real_time
async def test_a_real_controller_declines_a_players_edge_and_starts_again_without_it(live_floor):
    table = await live_floor.add_table(pace=TEST_PACE, settings=OFFICE)
    office = Editions(table)
    office.send("limits", limits=FRIDAY, table={"allow_player_edge": False})
    await table.terminal.until(lambda state: state.limits[0].minimum == 2500)

    office.pay("flush = 5", "flush = 50")
    async with asyncio.timeout(120):
        while not (trouble := standing_of(table).trouble):
            await asyncio.sleep(0.05)
    assert re.search("Edition 3 is not taken up.*the player has an edge.*Aces Up", trouble[0])

    boot = table.terminal.state.boot
    await table.controller.restart()
    await table.terminal.until(lambda state: state.boot != boot and state.devices[0].online)
    assert standing_of(table)[::2] == (2, trouble)
