"""For tests that need a real Mosquitto."""

import asyncio
import contextlib

import pytest

from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.runtime.broker import find_mosquitto, running_broker

# Only a failing test ever waits this long.
PATIENCE_S = 60


def need_mosquitto():
    """The program's path."""
    if not (path := find_mosquitto()):
        pytest.skip("mosquitto is not installed: apt install mosquitto")
    return path


def running_mosquitto(folder):
    need_mosquitto()
    return running_broker(folder, kind="mosquitto")


async def until(condition, timeout_s=PATIENCE_S):
    async with asyncio.timeout(timeout_s):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


class Peer:
    """A running bus, with all that it has heard."""

    def __init__(self, bus):
        self.bus = bus
        self.heard = []
        self.links = []

    @property
    def linked(self):
        return self.links[-1:] == [True]

    def payloads(self, topic):
        return [delivery.payload for delivery in self.heard if delivery.topic == topic]

    async def hears(self, topic, payload=None):
        """The latest payload on the topic, once there is one, or once `payload` has come."""
        await until(lambda: payload in self.payloads(topic) if payload else self.payloads(topic))
        return self.payloads(topic)[-1]


@contextlib.asynccontextmanager
async def running(bus, *subscriptions, will=None, wait=True):
    peer = Peer(bus)
    task = asyncio.create_task(
        bus.run(
            subscriptions=subscriptions,
            will=will,
            on_delivery=peer.heard.append,
            on_link=peer.links.append,
        )
    )
    try:
        if wait:
            await until(lambda: peer.linked or task.done())
        yield peer
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def connected(port, name, *subscriptions, will=None, wait=True, **settings):
    """`async with connected(broker.port, "pit", "upcard/#") as pit:`"""
    bus = MqttBus(MqttSettings(port=port, **settings), name)
    return running(bus, *subscriptions, will=will, wait=wait)
