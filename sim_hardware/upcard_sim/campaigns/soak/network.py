"""What becomes of each message on its way from the broker."""

import asyncio
import random
from collections.abc import Sequence

from upcard_drivers.mqtt.bus import Delivery
from upcard_sim.campaigns.soak.report import FAULTS, SoakReport

_CHANCE = 0.03
# Longer than a table waits before it gives the pool up, and than many resends.
_LONGEST_POOL_DELAY_S = 12.0
# A person takes a command that is unanswered for three seconds to have failed.
_LONGEST_COMMAND_DELAY_S = 1.0
_ALL = [fault for fault in FAULTS if fault.startswith("message-")]


class Network:
    """A delay holds up all that follows on its topic. A reordered message is overtaken."""

    def __init__(self, rng: random.Random, report: SoakReport) -> None:
        self.strength = 0.0
        self._rng, self._report = rng, report
        self._now_s = asyncio.get_running_loop().time
        self._blocked_until_s: dict[tuple[str, str], float] = {}

    def fate(self, client: str, delivery: Delivery) -> Sequence[float]:
        topic, line = delivery.topic, (client, delivery.topic)
        if "/pool/" in topic:
            longest_s = _LONGEST_POOL_DELAY_S
        elif topic.endswith(("/command", "/reply")):
            longest_s = _LONGEST_COMMAND_DELAY_S
        else:
            # A screen misses a snapshot only by losing its link, and then gets the latest again.
            return (0,)
        wait_s = self._queued_s(line)
        if wait_s or self._rng.random() >= self.strength * _CHANCE:
            return (wait_s,)
        fault, late_s = self._rng.choice(_ALL), longest_s * self._rng.random() ** 2
        self._report.faults[fault] += 1
        if fault == "message-delayed":
            self._blocked_until_s[line] = self._now_s() + late_s
        return {"message-lost": (), "message-repeated": (0, late_s)}.get(fault, (late_s,))

    def _queued_s(self, line: tuple[str, str]) -> float:
        if self._blocked_until_s.get(line, 0) <= self._now_s():
            return 0
        # Timers that are due at one instant fire in any order.
        self._blocked_until_s[line] += 0.001
        return self._blocked_until_s[line] - self._now_s()
