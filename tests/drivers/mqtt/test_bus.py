"""The real link, against real brokers."""

import asyncio
import ssl
from itertools import pairwise
from pathlib import Path

import pytest
import trustme
from paho.mqtt import publish
from structlog.testing import capture_logs

from tests.support.brokers import connected, running, running_mosquitto, until
from upcard_drivers.mqtt import client as mqtt
from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.connection import MAX_PAYLOAD_BYTES
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.runtime.broker import running_broker

pytestmark = pytest.mark.real_time

WILL = Delivery("status", b"offline", retained=True)


@pytest.fixture
def broker(tmp_path):
    with running_mosquitto(tmp_path) as broker:
        yield broker


def open_files():
    return len(list(Path("/proc/self/fd").iterdir()))


async def test_messages_arrive_in_order_and_a_latecomer_gets_the_state(broker):
    sent = [b"%d" % n for n in range(300)]
    async with connected(broker.port, "pit", "#") as pit, connected(broker.port, "table") as table:
        table.bus.retain("state", b"dealing")
        for payload in sent:
            table.bus.send("reply", payload)
        await pit.hears("reply", sent[-1])
        await until(lambda: table.bus.waiting == 0)

        assert [each.payload for each in pit.heard] == [b"dealing", *sent]
        async with connected(broker.port, "sign", "#") as sign:
            await sign.hears("state")
            assert sign.heard == [Delivery("state", b"dealing", retained=True)]


async def test_a_publish_does_not_wait_for_the_one_before(broker):
    async with connected(broker.port, "table") as table:
        broker.freeze()
        for _ in range(50):
            table.bus.send("reply", b"ok")

        await until(lambda: table.bus._outbox.in_flight == mqtt.MAX_IN_FLIGHT)
        assert table.bus.waiting == 50
        broker.thaw()


async def test_a_broker_that_is_absent_at_first_and_then_restarts_gets_the_state_each_time(broker):
    broker.stop()
    with capture_logs() as logs:
        async with connected(broker.port, "table", "#", wait=False) as table:
            table.bus.retain("state", b"betting")
            table.bus.retain("state", b"dealing")
            table.bus.send("request", b"join")
            await until(lambda: logs)
            broker.start()
            await table.hears("request")
            await until(lambda: table.bus.waiting == 0)
            broker.stop()
            await until(lambda: not table.linked)
            broker.start()
            await until(lambda: len(table.heard) == 3)

    assert [each.payload for each in table.heard] == [b"dealing", b"join", b"dealing"]
    assert table.links == [True, False, True]
    assert "Check that the broker is running" in logs[0]["remedy"]


async def test_a_frozen_broker_is_noticed_and_nothing_is_lost_or_leaked(broker, monkeypatch):
    async with connected(broker.port, "table", "#") as table:
        files = open_files()
        with monkeypatch.context() as patch:
            patch.setattr(mqtt, "ANSWER_WITHIN_S", 0.1)
            attempts, connection = [], mqtt.Connection
            patch.setattr(
                mqtt, "Connection", lambda *a, **k: attempts.append(1) or connection(*a, **k)
            )
            broker.freeze()
            table.bus.send("request", b"claim")
            await until(lambda: len(attempts) >= 3)
            assert table.links == [True, False]
        broker.stop()
        broker.start()

        await table.hears("request", b"claim")
        await until(lambda: open_files() <= files)


async def test_a_silent_broker_is_logged_once_however_often_it_is_tried(broker, monkeypatch):
    errors, attempts, connection = [], [], mqtt.Connection
    asyncio.get_running_loop().set_exception_handler(lambda _, error: errors.append(error))
    monkeypatch.setattr(mqtt, "ANSWER_WITHIN_S", 0.1)
    monkeypatch.setattr(
        mqtt, "Connection", lambda *a, **k: attempts.append(1) or connection(*a, **k)
    )
    broker.freeze()
    with capture_logs() as logs:
        async with connected(broker.port, "table", wait=False):
            await until(lambda: len(attempts) >= 3)

    assert errors == []
    assert [line["event"] for line in logs] == ["broker unavailable"]


async def test_a_clean_stop_sends_what_is_waiting_and_then_the_will(broker):
    async with connected(broker.port, "pit", "#") as pit:
        async with connected(broker.port, "table", will=WILL) as table:
            table.bus.retain("status", b"online")
            table.bus.send("reply", b"ok")
        await pit.hears("status", b"offline")

    assert [each.payload for each in pit.heard] == [b"online", b"ok", b"offline"]


async def test_a_frozen_broker_cannot_hold_up_a_stop_and_still_sends_the_will(broker):
    async with connected(broker.port, "table", will=WILL):
        broker.freeze()
    broker.thaw()

    async with connected(broker.port, "pit", "#") as pit:
        assert await pit.hears("status") == b"offline"


async def test_an_oversized_message_is_cut_to_just_over_the_limit(broker):
    async with connected(broker.port, "table", "#") as table:
        table.bus.send("command", bytes(3 * MAX_PAYLOAD_BYTES))

        assert len(await table.hears("command")) == MAX_PAYLOAD_BYTES + 1


async def test_a_message_that_breaks_its_handler_does_not_break_the_link(broker):
    links, numbers = [], []
    bus = MqttBus(MqttSettings(port=broker.port), "table")
    bus.send("command", b"pin 4217")
    bus.send("command", b"7")
    with capture_logs() as logs:
        task = asyncio.create_task(
            bus.run(
                subscriptions=["#"],
                will=None,
                on_delivery=lambda delivery: numbers.append(int(delivery.payload)),
                on_link=links.append,
            )
        )
        await until(lambda: numbers)
        task.cancel()
        await asyncio.wait([task])

    assert (links, numbers) == ([True], [7])
    assert logs[-1]["error"] == "ValueError"
    assert "pin" not in str(logs)


async def test_the_fallback_broker_carries_state_and_survives_the_probe(tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt, "PROBE_EVERY_S", 0.01)
    with running_broker(tmp_path, kind="amqtt") as broker:
        bus = MqttBus(MqttSettings(port=broker.port), "table")
        async with running(bus, "upcard/#", will=WILL) as table:
            for n in range(30):
                bus.retain("upcard/state", b"%d" % n)
                await table.hears("upcard/state", b"%d" % n)

    assert table.links == [True]


async def test_a_flood_is_read_in_bursts_between_which_other_work_goes_on(broker):
    payloads, counts = [b"%d" % number for number in range(15)], [0]
    bus = MqttBus(MqttSettings(port=broker.port), "pool", in_flight=4)
    async with running(bus, "request") as pool:
        # It blocks the loop, so all are waiting before the first is read.
        publish.multiple(
            [("request", each) for each in payloads[:-1]] + [("request", payloads[-1], 1)],
            "127.0.0.1",
            broker.port,
        )
        async with asyncio.timeout(10):
            while counts[-1] < len(payloads):
                await asyncio.sleep(0)
                counts.append(len(pool.heard))

    assert pool.payloads("request") == payloads
    assert max(after - before for before, after in pairwise(counts)) == 4


async def test_a_burst_does_not_end_in_what_tls_has_already_decrypted(tmp_path, monkeypatch):
    """A proxy may put many messages in one record, which Mosquitto never does."""
    monkeypatch.setattr(mqtt, "PROBE_EVERY_S", 600)
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    accepted, message, links = b"\x20\x02\x00\x00", b"\x30\x04\x00\x01tx", []

    async def accept(reader, writer):
        await reader.read(1)
        writer.write(accepted)
        links.append(writer)

    async with await asyncio.start_server(accept, "127.0.0.1", 0, ssl=context) as proxy:
        port = proxy.sockets[0].getsockname()[1]
        settings = MqttSettings(host="localhost", port=port, tls=True, ca_file=tmp_path / "ca.pem")
        async with running(MqttBus(settings, "pool", in_flight=4)) as pool:
            links[0].write(message * 9)
            await until(lambda: pool.payloads("t") == [b"x"] * 9)
            links[0].transport.abort()
            await until(lambda: False in pool.links)
        for link in links:
            link.transport.abort()
