"""Everything that the tables and the pool told the world, kept to be held against their files."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

from upcard.contract import topics
from upcard_drivers.mqtt.bus import Bus, Delivery
from upcard_sim.devices.shuffler_port import RELEASE
from upcard_sim.table import Table

M = TypeVar("M", bound=BaseModel)


class Witness:
    """`releases_ms` has, for each table, when its shuffler was told to present cards."""

    def __init__(self, wall_ms: Callable[[], int]) -> None:
        self.payloads: defaultdict[str, list[bytes]] = defaultdict(list)
        self.releases_ms: defaultdict[str, list[int]] = defaultdict(list)
        self.linked = asyncio.Event()
        self._wall_ms = wall_ms
        self._spoke: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def listen(self, bus: Bus) -> None:
        await bus.run(
            subscriptions=[f"{topics.ROOT}/#"],
            will=None,
            on_delivery=self._note,
            on_link=lambda _: self.linked.set(),
        )

    def watch_shuffler(self, table: Table) -> None:
        def note(data: bytes) -> None:
            if bytes([0x7E, RELEASE]) in data:
                self.releases_ms[table.id].append(self._wall_ms())

        if cable := table.equipment.cables.get("shuffler"):
            cable.on_request = note

    def heard(self, topic: str, model: type[M]) -> list[M]:
        return [model.model_validate_json(payload) for payload in self.payloads[topic]]

    async def next_on(self, topic: str) -> None:
        self._spoke[topic].clear()
        await self._spoke[topic].wait()

    def _note(self, delivery: Delivery) -> None:
        self.payloads[delivery.topic].append(delivery.payload)
        self._spoke[delivery.topic].set()
