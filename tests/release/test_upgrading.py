"""docs/upgrading.md, followed block by block on a running floor of release 1, and back again."""

import asyncio

import aiohttp
import pytest

from tests.audit.day import plan
from tests.release.mixed import mixed_floor
from tests.release.pcs import Pc, block
from tests.release.releases import TODAY
from tests.release.test_mixed_floor import SEED, alarms, ran, unexplained
from tests.support.brokers import until
from tests.support.command_line import two_people
from upcard.contract.commands import CloseTable
from upcard_sim.floor import POOL_ID
from upcard_sim.plans import seat
from upcard_sim.runtime.processes import is_listening

pytestmark = pytest.mark.real_time

UPGRADE = "The pool, and then each table"


@pytest.fixture
def floor(tmp_path, old):
    return mixed_floor(tmp_path, old)


async def serves(pc, page):
    await until(lambda: is_listening(pc.port))
    async with aiohttp.ClientSession(raise_for_status=True) as browser:
        await browser.get(f"http://127.0.0.1:{pc.port}/{page}")
    return pc.units["upcard-display"].release


async def play(table, *, progressive=True):
    dealt = plan("pair", quick=True)
    if not progressive:
        dealt.seats[1] = seat(ante=10, play=1, hand="pair")
    round_ = await table.play(dealt)
    assert table.differences(round_) == []
    return round_.number


async def closed_for(table, typing):
    boot = table.terminal.state.boot
    await table.supervisor.command(CloseTable())
    await table.terminal.until(lambda state: state.phase == "closed")
    said = await typing
    await table.terminal.until(lambda state: state.boot != boot)
    await table.open()
    return said


async def test_a_floor_is_upgraded_as_the_manual_says_and_taken_back(floor, old, tmp_path):
    (table,) = await floor.open(old, old)
    (floor.folder / "table.toml").symlink_to(table.settings.path)
    (desk := tmp_path / "desk").mkdir()
    at_pool = Pc(floor, tmp_path / "pool", floor.folder, old, pool=floor.pool)
    at_table = Pc(floor, tmp_path / "table", floor.folder, old, table=table.controller)
    at_pit = Pc(floor, tmp_path / "pit", desk, old)
    await at_table.add_display("sign.table-1")
    await at_pit.add_display("pit.desk")
    assert await play(table) == 1
    await floor.comes_to(meter=SEED + 20)

    stop, *rest = block(UPGRADE, KIND="pool")
    await at_pool.type(stop)
    await table.terminal.until(lambda state: not state.progressive.open)
    assert await play(table, progressive=False) == 2
    assert (await at_pool.type(*rest)).endswith("Verified.\n")
    await floor.takes_bets()
    await floor.comes_to(meter=SEED + 20)

    said = await closed_for(table, at_table.type(*block(UPGRADE, KIND="table")))
    assert said.endswith("Verified.\n")
    await at_pit.type(*block("The other displays"))
    assert "New passwords: none." in await at_pool.type(*block("The brokers"))
    assert [await serves(at_table, "sign/table-1"), await serves(at_pit, "pit")] == [TODAY, TODAY]
    await until(lambda: table.terminal.live)
    await table.terminal.until(lambda state: state.progressive.open)
    assert await play(table) == 3
    await floor.comes_to(meter=SEED + 40)
    assert ran(table) == ["old", "new"]
    assert alarms(floor) == set()
    assert await asyncio.to_thread(unexplained, floor) == {}

    with pytest.raises(AssertionError, match="not a record that this release knows"):
        await old.run("verify", table.settings.path)

    async def go_back():
        for pc, kind, id in (at_table, "table", table.id), (at_pool, "pool", POOL_ID):
            await pc.type(*block("The way back", KIND=kind, OWNER=id, BACKUP=pc.backup()))

    await closed_for(table, go_back())
    await floor.takes_bets()
    await floor.comes_to(meter=SEED + 20)
    await old.run("meter", floor.pool_settings.path, "--adjust", "0.20", typed=two_people())
    assert await serves(at_table, "sign/table-1") == old
    assert await play(table) == 3
    await floor.comes_to(meter=SEED + 60)
    assert ran(table) == ["old", "old"]
    assert alarms(floor) == {"alarm"}
    (aside,) = floor.folder.glob("*.journal.sqlite.replaced-*Z")
    assert len((await TODAY.run("rounds", aside)).splitlines()[1:]) == 3
    assert (await TODAY.run("verify", floor.folder)).endswith("Verified, with 2 notes.\n")
