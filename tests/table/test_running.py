"""The controller around the core: commits, restarts, recall, and play with no broker."""

import asyncio
import json
from contextlib import closing
from copy import copy
from dataclasses import fields, replace
from random import Random

import pytest

from upcard.contract import commands as do
from upcard.contract import topics
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.offload import inline
from upcard.records.errors import StoreUnavailable
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard.table.controller import Controller
from upcard.table.surroundings import Surroundings
from upcard.table.views.account import Accounts
from upcard_config.errors import UserError
from upcard_sim.rig.staff import SUPERVISOR_1


def committed(table):
    return table.floor.controllers[table.id].state


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.05)


def last_on(table, topic):
    payloads = [each.payload for each in table.floor.broker.log if each.topic == topic]
    return json.loads(payloads[-1])


async def test_top_card_as_the_sixth_holds_the_round_and_players_see_only_a_pause(table):
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.dealer.deal(mistake="top-card-as-sixth")

    assert table.terminal.hold.code == "wrong-sixth-card"
    assert "top card" in table.terminal.hold.message
    public = last_on(table, topics.public_state(table.id))
    assert public["paused"]
    assert "sixth" not in json.dumps(public)
    assert last_on(table, topics.pit_state(table.id))["holds"][0]["code"] == "wrong-sixth-card"


async def test_no_card_is_released_until_the_lock_is_on_the_disk(table, monkeypatch):
    append, full = Journal.append, True

    def refuse_the_lock(journal, entries):
        if full and any(entry.kind == "locked" for entry in entries):
            raise StoreUnavailable("The disk is full.")
        append(journal, entries)

    monkeypatch.setattr(Journal, "append", refuse_the_lock)
    await table.bet(seat=1, ante=10)
    playing = asyncio.ensure_future(table.finish())
    state = await table.terminal.until(lambda state: state.fault)
    await asyncio.sleep(20)

    assert (state.phase, table.equipment.shuffler.offering) == ("betting", None)
    assert (await table.terminal.command(do.SignOut())).code == "journal-fault"
    full = False
    assert table.differences(await playing) == []


@pytest.mark.parametrize("kind", ["settled", "round-closed"])
async def test_nothing_drafted_during_a_commit_is_shown_if_it_fails(table, monkeypatch, kind):
    append, full, before = Journal.append, True, []

    def on_show():
        terminal = last_on(table, topics.dealer_state(table.id))
        public = last_on(table, topics.public_state(table.id))
        recall = last_on(table, topics.recall(table.id))
        return terminal["round"], terminal["moves"], public["round"], recall["rounds"]

    def refuse(journal, entries):
        if full and any(entry.kind == kind for entry in entries):
            raise StoreUnavailable("The disk is full.")
        append(journal, entries)

    def note_the_screens(controller, letters):
        before[:] = on_show()
        return decide(controller, letters)

    decide = Controller._decide
    monkeypatch.setattr(Journal, "append", refuse)
    monkeypatch.setattr(Controller, "_decide", note_the_screens)
    await table.bet(seat=1, ante=10, play=1)
    playing = asyncio.ensure_future(table.finish())
    await table.terminal.until(lambda state: state.fault)
    await asyncio.sleep(3)

    assert list(on_show()) == before
    full = False
    assert table.differences(await playing) == []
    assert len(on_show()[-1]) == 1


async def test_accounts_are_left_alone_until_their_events_are_committed(table, monkeypatch):
    after, changed = Accounts.after, []

    def contents(accounts):
        kept = accounts.open, *accounts.recent
        return [[copy(getattr(each, field.name)) for field in fields(each)] for each in kept]

    def watched(accounts, noted):
        before = contents(accounts)
        then = after(accounts, noted)
        changed.append(contents(accounts) != before)
        return then

    monkeypatch.setattr(Accounts, "after", watched)
    await table.play()
    await table.terminal.command(do.CallFloor(about="dispute"))
    await table.terminal.until(lambda state: state.holds)

    assert last_on(table, topics.recall(table.id))["rounds"][0]["deviations"]
    assert changed
    assert not any(changed)


async def test_after_a_restart_the_state_and_the_recall_are_as_they_were(table):
    for _ in range(2 * CHECKPOINT_ROUNDS + 1):
        await table.play()
    before, recall = committed(table), last_on(table, topics.recall(table.id))
    await table.controller.restart()
    await table.terminal.until(lambda state: state.boot != before.boot)

    after = committed(table)
    assert (after.number, after.dealer, after.previous, after.last_orders) == (
        before.number,
        before.dealer,
        before.previous,
        before.last_orders,
    )
    assert len(recall["rounds"]) >= 10
    assert last_on(table, topics.recall(table.id))["rounds"] == recall["rounds"]


async def test_a_round_that_restarts_before_its_deal_is_dealt_only_once_resumed(table):
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.controller.restart()
    await table.terminal.until(lambda state: state.holds)
    assert (table.terminal.hold.code, table.terminal.state.round.number) == ("restart", 1)

    round_ = await table.finish()
    assert (round_.void, table.differences(round_)) == (False, [])


async def test_with_no_broker_the_keypad_and_a_badge_void_a_held_round(table):
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.dealer.deal(mistake="top-card-as-sixth")
    table.floor.broker.stop()
    await table.equipment.console.press("void")
    await table.equipment.console.identify(SUPERVISOR_1)
    await eventually(lambda: committed(table).phase == "betting")

    (ruling,) = committed(table).previous.rulings
    assert (ruling.ruling, ruling.by.role) == ("void", "supervisor")


async def test_a_closed_spot_writes_nothing_however_it_chatters(table):
    await table.supervisor.command(do.SetSpot(spot="seat2.ante", closed=True))
    for _ in range(20):
        table.felt.take_chips("seat2.ante")
        await asyncio.sleep(0.3)
        table.felt.put_chips("seat2.ante", 500)
        await asyncio.sleep(0.3)
    with JournalReader(table.settings.journal_path) as journal:
        assert not [each for each in journal.records() if '"seat2.ante",true' in each.body]

    await table.supervisor.command(do.SetSpot(spot="seat2.ante", closed=False))
    await table.terminal.until(lambda state: [seat.seat for seat in state.round.seats] == [2])


async def test_a_round_that_closed_in_an_outage_is_anchored_after_a_restart(floor):
    await floor.add_pool()
    table = await floor.add_table(pace=0.25)
    await floor.pool.stop()
    await table.play()
    await table.controller.restart()
    await floor.pool.start()

    def anchored():
        sent = (json.loads(each.payload) for each in floor.broker.log if "/request/" in each.topic)
        return [each["body"]["round"] for each in sent if each["body"]["do"] == "anchor"]

    await eventually(anchored)
    assert set(anchored()) == {1}


async def test_the_keypad_voids_a_round_in_a_trial(floor):
    table = await floor.add_table(pace=0.25, settings={"procedure": {"observe_only": True}})
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.equipment.console.press("void")
    await table.equipment.console.identify(SUPERVISOR_1)
    await eventually(lambda: floor.controllers[table.id].state.phase == "betting")

    assert floor.controllers[table.id].state.previous.round.refunds == ((1, "ante", None),)


@pytest.mark.parametrize("pool", ["another", None])
async def test_a_table_does_not_start_in_another_pool_while_it_owes_the_last(floor, pool):
    await floor.add_pool()
    table = await floor.add_table(pace=0.25)
    await table.bet(seat=1, ante=10, progressive=1)
    await table.dealer.lock()
    await table.controller.kill()
    moved = replace(table.settings, rules=table.settings.rules.model_copy(update={"pool": pool}))

    with closing(Journal.open(moved.journal_path, moved.id)) as journal:
        around = Surroundings(floor.ports, None, journal, "boot", floor.wall_ms, Random(0), inline)
        with pytest.raises(UserError, match="has not settled"):
            Controller(moved, around)
