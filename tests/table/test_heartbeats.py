"""A bridge that reconnects passes on the last heartbeat that the floor kept, as if it were new."""

import asyncio
import json
from itertools import pairwise

import pytest

from upcard.clock import wall_ms
from upcard.contract import topics
from upcard.contract.base import HEARTBEAT_MS, Status
from upcard.display.hub import Hub
from upcard.display.known_tables import KnownTables
from upcard.display.sources import sent_to
from upcard.heartbeat import Heartbeats
from upcard.pool.service.gate import Gate
from upcard_sim.floor import virtual_floor
from upcard_sim.runtime.memory_broker import MemoryBroker

STATUS = topics.pool_status("floor")
HOUR = 3_600_000


def beat(at_ms):
    return Status(online=True, boot="b", at_ms=at_ms)


@pytest.mark.parametrize(
    ("sent", "heard", "live"),
    [
        pytest.param([0, 1500], [10, 1510], "yy", id="clocks agree"),
        pytest.param([0, 1500, 6000], [HOUR, HOUR + 1500, HOUR + 6000], "nyy", id="clocks differ"),
        pytest.param([0, 1500, 1500], [0, 1500, 4500], "yyn", id="the same again"),
        pytest.param([0, 1500], [0, 4000], "yn", id="the one that was missed"),
        pytest.param([0, 0], [HOUR, HOUR + 500], "nn", id="a bridge that flaps"),
        pytest.param([0, 1500 - HOUR, 3000 - HOUR], [0, 1500, 3000], "yny", id="a clock is set"),
    ],
)
def test_only_a_heartbeat_that_is_on_time_proves_life(sent, heard, live):
    heartbeats = Heartbeats((100 * HOUR + ms for ms in heard).__next__)

    proved = [heartbeats.prove_life(beat(100 * HOUR + ms), retained=False) for ms in sent]

    assert proved == [each == "y" for each in live]


async def test_a_dead_pools_heartbeat_opens_no_progressive(tmp_path):
    async with virtual_floor(tmp_path) as floor:
        await floor.add_pool()
        table = await floor.add_table()
        last, states = floor.broker.retained[STATUS], []
        await floor.pool.kill()
        await table.terminal.until(lambda state: not state.progressive.open, "the outage")
        await asyncio.sleep(10)
        floor.broker.watch(topics.dealer_state(table.id), states.append)

        floor.broker.publish(STATUS, last, retained=True)
        await asyncio.sleep(10)

        assert not any(json.loads(each.payload)["progressive"]["open"] for each in states)
        await floor.pool.start()
        await table.terminal.until(lambda state: state.progressive.open, "the progressive")


@pytest.mark.parametrize(("age_ms", "live"), [(0, True), (10 * HEARTBEAT_MS, False)])
async def test_a_dead_pools_heartbeat_leaves_its_meter_stale(tmp_path, age_ms, live):
    broker = MemoryBroker()
    hub = Hub(broker.client("display"), KnownTables(tmp_path))
    listening = asyncio.create_task(hub.run())
    await asyncio.sleep(1)

    with hub.mailbox(sent_to("meter/floor")) as box:
        broker.publish(STATUS, beat(wall_ms() - age_ms).model_dump_json().encode(), retained=True)
        await box.wake.wait()
        _, status = json.loads(hub.collect(box))
    listening.cancel()

    assert (status["age_ms"] is not None) == live


def will(boot):
    return Status(online=False, boot=boot).model_dump_json().encode()


async def test_a_late_will_of_another_boot_closes_no_progressive(floor):
    await floor.add_pool()
    table = await floor.add_table()
    boot = Status.model_validate_json(floor.broker.retained[STATUS]).boot

    def closed(state):
        return not state.progressive.open

    floor.broker.publish(STATUS, will("earlier"), retained=True)
    assert not await table.terminal.shows_within(10, closed)
    floor.broker.publish(STATUS, will(boot), retained=True)
    assert await table.terminal.shows_within(0.1, closed)


@pytest.mark.parametrize(
    ("living", "dead", "online"), [("b", "a", True), ("b", "b", False), ("b.7", "b", False)]
)
async def test_only_its_own_will_shows_a_pool_as_offline(tmp_path, living, dead, online):
    broker = MemoryBroker()
    hub = Hub(broker.client("display"), KnownTables(tmp_path))
    listening = asyncio.create_task(hub.run())
    await asyncio.sleep(1)

    alive = Status(online=True, boot=living, at_ms=wall_ms())
    for payload in (alive.model_dump_json().encode(), will(dead)):
        broker.publish(STATUS, payload, retained=True)
    await asyncio.sleep(1)
    with hub.mailbox(sent_to("meter/floor")) as box:
        _, status = json.loads(hub.collect(box))
    listening.cancel()

    assert status["body"]["online"] == online


async def test_a_request_is_resent_at_the_first_heartbeat_and_then_at_every_other(
    floor, monkeypatch
):
    await floor.add_pool()
    table, sent_s = await floor.add_table(), []
    now_s = asyncio.get_running_loop().time
    await floor.pool.kill()
    monkeypatch.setattr(Gate, "admit", lambda *_: None)
    floor.broker.watch(topics.pool_request("floor", table.id), lambda _: sent_s.append(now_s()))
    await floor.pool.start()
    await asyncio.sleep(10 * HEARTBEAT_MS / 1000)
    first, *later = (1000 * (after - before) / HEARTBEAT_MS for before, after in pairwise(sent_s))

    assert first <= 1
    assert later == pytest.approx([2] * 4, abs=0.01)
    monkeypatch.undo()
    await table.terminal.until(lambda state: state.progressive.open, "the progressive")
