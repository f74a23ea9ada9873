import asyncio

import pytest

from tests.support.brokers import running
from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.outbox import MAX_WAITING
from upcard_sim.runtime.memory_broker import MemoryBroker, matches

WILL = Delivery("status", b"offline", retained=True)


@pytest.mark.parametrize(
    ("pattern", "taken", "left"),
    [("a/+", "a/b", "a/b/c"), ("a/#", "a", "b/a"), ("+/b/#", "a/b/c/d", "a"), ("a", "a", "ab")],
)
def test_filters_match_as_in_mqtt(pattern, taken, left):
    assert matches(pattern, taken)
    assert not matches(pattern, left)


async def test_a_partition_sends_the_will_and_healing_sends_what_waited():
    broker = MemoryBroker()
    async with running(broker.client("table"), will=WILL) as table:
        table.bus.retain("status", b"online")
        broker.partition("table")
        table.bus.send("request", b"join")
        assert (broker.retained, table.bus.waiting) == ({"status": b"offline"}, 1)
        broker.heal("table")

    payloads = [each.payload for each in broker.log]
    assert payloads == [b"online", b"offline", b"online", b"join", b"offline"]
    assert table.links == [True, False, True]


async def test_a_long_outage_costs_the_oldest_messages_and_never_the_state():
    broker = MemoryBroker()
    async with running(broker.client("table")) as table:
        table.bus.retain("state", b"betting")
        broker.stop()
        table.bus.retain("state", b"dealing")
        for n in range(2 * MAX_WAITING):
            table.bus.send("reply", b"%d" % n)
        assert (broker.retained, table.bus.waiting) == ({}, MAX_WAITING)
        broker.start()

    assert broker.retained == {"state": b"dealing"}
    assert [int(each.payload) for each in broker.log[2:]] == list(range(1001, 2000))


async def test_deliveries_can_be_lost_repeated_and_overtaken():
    broker = MemoryBroker()
    broker.publish("state", b"kept", retained=True)
    fates = {b"lost": (), b"twice": (0, 0), b"late": (2,)}
    broker.fate = lambda _name, delivery: fates.get(delivery.payload, (0,))
    async with running(broker.client("pool"), "#") as pool:
        for payload in (b"late", b"lost", b"twice"):
            broker.publish("request", payload, retained=True)
        await asyncio.sleep(3)

    assert [each.payload for each in pool.heard] == [b"kept", b"twice", b"twice", b"late"]
    assert [each.retained for each in pool.heard] == [True, False, False, False]
