"""Times one movement at a table: from the device's last byte to the state that shows it."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from upcard.contract import topics
from upcard.contract.views import DealerState
from upcard_sim.campaigns.bench.timing.timed_floor import BarePipeline, Receipts
from upcard_sim.table import Table

_READ_INPUTS = 0x02
# Lets the other views and the lamps follow, so that neither side is timed in the other's wake.
_REST_S = (0.008, 0.016)


class Burst(NamedTuple):
    """`news` marks a Modbus reply whose inputs differ from the unit's last."""

    at_s: float
    device: str
    data: bytes
    news: bool

    def is_poll_of(self, unit: int) -> bool:
        return self.device == "spots" and self.data[:2] == bytes([unit, _READ_INPUTS])


Cause = Callable[[Burst], object]
Effect = Callable[[DealerState], object]


class Stopwatch:
    """`samples_ms` is by kind of movement. One of `bare_ms` is taken after each."""

    def __init__(self, table: Table, receipts: Receipts, bare: BarePipeline) -> None:
        self.samples_ms: defaultdict[str, list[float]] = defaultdict(list)
        self.bare_ms: list[float] = []
        self._terminal, self._receipts, self._bare = table.terminal, receipts, bare
        self._topic = topics.dealer_state(table.id)
        self._bursts: list[Burst] = []
        self._inputs: dict[int, bytes] = {}
        self._luck = random.Random(1)
        for name, cable in table.equipment.cables.items():
            cable.on_arrival = partial(self._note, name)

    async def time(self, move: Callable[[], object], **kinds: tuple[Cause, Effect]) -> None:
        """Each sample ends at the first state with its effect, and starts at its last cause."""
        self._bursts.clear()
        self._receipts.clear()
        move()
        await self._terminal.until([*kinds.values()][-1][1], f"the effect of a {[*kinds][-1]}")
        await self._rest()
        for kind, (cause, effect) in kinds.items():
            shown_s = next(
                at_s
                for at_s, message in self._receipts
                if message.topic == self._topic
                and effect(DealerState.model_validate_json(message.payload))
            )
            sent_s = max(each.at_s for each in self._bursts if each.at_s < shown_s and cause(each))
            self.samples_ms[kind].append(1000 * (shown_s - sent_s))
        for _ in kinds:
            await self._rest()
            self.bare_ms.append(await self._bare.sample_ms())

    async def _rest(self) -> None:
        await asyncio.sleep(self._luck.uniform(*_REST_S))

    def _note(self, device: str, data: bytes) -> None:
        news = False
        if device == "spots" and data[1] == _READ_INPUTS:
            news = self._inputs.get(data[0]) != data
            self._inputs[data[0]] = data
        self._bursts.append(Burst(time.perf_counter(), device, data, news))
