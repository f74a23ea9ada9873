"""What a twin pool can take from tables that are in play."""

import asyncio
import contextlib
import shutil

import pytest

from tests.support.tables import TEST_PACE
from upcard.offload import inline
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.loop import PoolService
from upcard.pool.settings.file import load_pool
from upcard.twins import Holder, StoodDown


async def bet_on_the_meter(table):
    await table.terminal.until(lambda state: state.progressive.open, "the progressive")
    await table.bet(seat=1, ante=10, progressive=1)
    await table.finish()
    await asyncio.sleep(5)


async def copy_the_pool(floor):
    """As a disk is cloned, with nothing to say that it is a copy."""
    await floor.pool.stop()
    (folder := floor.folder / "copy").mkdir()
    for file in (floor.pool_settings.path, *floor.folder.glob("*.ledger.sqlite*")):
        shutil.copy(file, folder)
    await floor.pool.start()
    return load_pool(folder / "pool.toml")


async def run_until_stood_down(floor, settings):
    with Ledger.open(settings, floor.wall_ms(), durable=False) as ledger:
        pool = PoolService(
            settings,
            ledger,
            floor.client("copy"),
            boot="copy",
            wall_ms=floor.wall_ms,
            offload=inline,
            holder=Holder("copy", "the copy"),
        )
        with pytest.raises(ExceptionGroup) as ended:
            await pool.run()
    assert ended.group_contains(StoodDown)


def state_of(settings):
    with contextlib.closing(LedgerReader(settings.ledger_path)) as ledger:
        return ledger.state()


def meter_cents(settings):
    return state_of(settings).balances.cents("meter")


async def test_a_twin_takes_nothing_and_the_first_takes_every_bet(floor):
    await floor.add_pool()
    table = await floor.add_table(pace=TEST_PACE)
    copy = await copy_the_pool(floor)
    seed = meter_cents(copy)

    twin = floor.spawn(run_until_stood_down(floor, copy))
    await bet_on_the_meter(table)
    await twin

    assert (meter_cents(floor.pool_settings), meter_cents(copy)) == (seed + 20, seed)
    assert [alarm.code for alarm in state_of(floor.pool_settings).alarms] == ["twin"]


@pytest.mark.parametrize("deaf", ["pool", "copy"])
async def test_a_twin_takes_nothing_while_the_two_are_slow_to_hear_of_each_other(floor, deaf):
    await floor.add_pool()
    table = await floor.add_table(pace=TEST_PACE)
    copy = await copy_the_pool(floor)
    seed = meter_cents(copy)
    await asyncio.sleep(10)
    floor.broker.fate = lambda to, sent: (20 if to == deaf and "presence" in sent.topic else 0,)

    twin = floor.spawn(run_until_stood_down(floor, copy))
    await asyncio.sleep(5)
    await bet_on_the_meter(table)
    await twin

    assert (meter_cents(floor.pool_settings), meter_cents(copy)) == (seed + 20, seed)
    assert not state_of(floor.pool_settings).breaks


async def test_bets_that_a_twin_took_while_the_first_was_cut_off_stop_the_first(floor):
    await floor.add_pool()
    table = await floor.add_table(pace=TEST_PACE)
    copy = await copy_the_pool(floor)
    await asyncio.sleep(600)
    floor.broker.partition("pool")
    twin = floor.spawn(run_until_stood_down(floor, copy))
    await asyncio.sleep(10)
    await bet_on_the_meter(table)

    floor.broker.heal("pool")
    await twin

    state = await table.terminal.until(lambda state: not state.progressive.open)
    assert "The pool has stopped" in state.progressive.why
    assert meter_cents(copy) == meter_cents(floor.pool_settings) + 20
