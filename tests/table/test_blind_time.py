"""A real controller that is frozen, or whose sensor chatters."""

import asyncio
import os
import signal

import pytest

from tests.support.freezing import freeze
from upcard.journal.reader import JournalReader
from upcard.round import inputs
from upcard.round.places import Spot
from upcard.round.stored import load_event
from upcard.round.values import Change
from upcard.table.devices.chatter import BURST, ChatterWatch
from upcard.table.inbox import CAPACITY, Inbox

SPOT = Spot.named("seat5.aces_up")


def recorded(table, kind):
    with JournalReader(table.settings.journal_path) as journal:
        return [load_event(kind, each.body) for each in journal.checked() if each.kind == kind]


@pytest.mark.real_time
async def test_a_late_chip_that_comes_and_goes_in_a_freeze_leaves_the_bets_inconclusive(live_floor):
    table = await live_floor.add_table(pace=0.25)
    await table.bet(seat=1, ante=10, play=1)
    await table.dealer.lock()
    await table.dealer.deal()

    os.kill(table.controller.child.pid, signal.SIGSTOP)
    try:
        await asyncio.sleep(1)
        with table.felt.shaded(SPOT):
            await asyncio.sleep(6)
        await asyncio.sleep(1)
    finally:
        os.kill(table.controller.child.pid, signal.SIGCONT)
    round_ = await table.finish()

    assert (round_.checks["bets"], round_.holds) == ("inconclusive", [])
    assert "blind-spell" in [each.code for each in round_.deviations]
    assert any(each.at_ms - each.since_ms >= 8000 for each in recorded(table, "unwatched"))


@pytest.mark.parametrize(("seconds", "grade"), [(0.5, "verified"), (1.2, "inconclusive")])
async def test_a_standstill_is_blind_time_if_it_is_over_a_second(table, seconds, grade):
    await table.bet(seat=1, ante=10, play=1)
    await table.dealer.lock()
    await table.dealer.deal()
    freeze(seconds)
    round_ = await table.finish()

    assert round_.checks["bets"] == grade
    assert len(recorded(table, "unwatched")) == (grade == "inconclusive")


async def test_time_in_which_the_inbox_was_too_full_to_poll_is_blind():
    inbox = Inbox(0)
    pulse = asyncio.create_task(inbox.pulse())
    await asyncio.sleep(1)
    for _ in range(CAPACITY):
        await inbox.put(inputs.Tick())
    await asyncio.sleep(5)
    letters = await inbox.take(0)
    pulse.cancel()

    assert letters[-1].what == inputs.BlindSpell(1000, 6000)


async def chatter(table, seconds):
    for _ in range(7 * seconds):
        with table.felt.shaded(SPOT):
            await asyncio.sleep(1 / 14)
        await asyncio.sleep(1 / 14)


async def test_a_sensor_that_chatters_at_7_hz_is_named_and_fills_no_journal(table):
    await table.bet(seat=1, ante=10)
    before = len(recorded(table, "sensed"))
    chattering = asyncio.create_task(chatter(table, 300))
    await asyncio.sleep(10)
    (warning,) = table.terminal.state.warnings
    assert warning.message.startswith("Seat 5's Aces Up spot is faulty")

    assert not await table.dealer.lock()
    assert "Aces Up spot is faulty. A supervisor can close it" in table.terminal.state.notice
    await chattering
    assert len(recorded(table, "sensed")) - before < 2 * BURST

    await asyncio.sleep(5)
    assert table.terminal.state.warnings == ()
    assert await table.dealer.lock()


def test_a_sensor_that_keeps_relapsing_is_heard_less_and_less():
    watch, heard = ChatterWatch(), 0
    for now_ms in range(0, 3_600_000, 70):
        heard += len(watch.recovered(now_ms))
        if now_ms % 10_000 < 5000:
            watch.trips(Change(SPOT, now_ms % 140 == 0, now_ms, now_ms))
            heard += not watch.chatters(SPOT)

    assert BURST < heard < 3 * BURST


def test_a_spot_that_changes_every_second_for_an_hour_is_sound():
    watch = ChatterWatch()

    assert not any(watch.trips(Change(SPOT, s % 2 == 0, 0, s * 1000)) for s in range(3600))
