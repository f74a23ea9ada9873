"""How long tidy people take, who keep within limits so that a script has one outcome.

Untidy people have `habits` instead, wherever it matters to a sensor. One scale speeds up both.
"""

import asyncio
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    shortest_ms: int
    longest_ms: int


SLEEVE = Span(60, 500)
RESTACK = Span(200, 1200)
CARRY = Span(200, 650)
REACH = Span(150, 450)
PLACE_CHIPS = Span(80, 300)
THINK = Span(150, 700)
LOOK_AT_CARDS = Span(600, 2500)
KEY = Span(90, 220)
SCAN = Span(250, 600)
PAY_SEAT = Span(800, 1500)
DRAW = Span(120, 250)
BETWEEN_FIDGETS = Span(300, 3000)
SHUFFLE_MS = 2000


class Pace:
    """`scale` 1 is a real table and 0.5 twice as fast. Wire times do not scale."""

    def __init__(self, scale: float, rng: random.Random) -> None:
        self.scale = scale
        self.quick = False
        self.rng = rng

    def seconds(self, ms: float) -> float:
        return ms * self.scale / 1000

    async def move(self, span: Span) -> None:
        """A deliberate movement, which a quick table makes in the least time that it can."""
        await (self.pause(span.shortest_ms) if self.quick else self.linger(span))

    async def linger(self, span: Span) -> None:
        await self.pause(self.rng.uniform(span.shortest_ms, span.longest_ms))

    async def pause(self, ms: float) -> None:
        await asyncio.sleep(self.seconds(ms))
