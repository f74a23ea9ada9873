"""The one queue through which everything reaches the core, and the table's clock."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from upcard.contract.base import Refused
from upcard.round.inputs import BlindSpell, Happening
from upcard_drivers.readings import now_ms

# A full table makes about a hundred inputs a round, so this is many rounds of a stalled disk.
CAPACITY = 2048
# In a longer standstill a chip could come and go unseen. The pulse bounds the error in its length.
BLIND_MS = 1000
_PULSE_S = 0.25


class Sender(NamedTuple):
    """Who is waiting on a command. `answer` is called after the commit, with any refusal."""

    source: Literal["keypad", "mqtt"]
    round: int
    answer: Callable[[Refused | None], None]


class Letter(NamedTuple):
    at_ms: int
    what: Happening
    sender: Sender | None = None


class Inbox:
    def __init__(self, start_ms: int) -> None:
        """The clock starts at `start_ms` and then ignores the wall clock, which can jump."""
        self.offset_ms = start_ms - now_ms()
        self._letters: deque[Letter] = deque()
        self._reader: asyncio.Future[None] | None = None
        self._room = asyncio.Event()
        self._running_ms: int | None = None

    def now_ms(self) -> int:
        return now_ms() + self.offset_ms

    async def pulse(self) -> None:
        """Until cancelled. A frozen process misses its beats, and so learns that it was blind."""
        self._running_ms = self.now_ms()
        while True:
            await asyncio.sleep(_PULSE_S)
            # With no room the drivers wait and poll nothing, which is a standstill too.
            if len(self._letters) < CAPACITY:
                self._note_standstill()

    async def put(self, what: Happening) -> None:
        """An observation waits for room, and is never dropped."""
        while len(self._letters) >= CAPACITY:
            self._room.clear()
            await self._room.wait()
        self._add(Letter(self.now_ms(), what))

    def offer(self, what: Happening, sender: Sender | None = None) -> bool:
        """For what can be sent again. It never takes the room that observations need."""
        if len(self._letters) >= CAPACITY // 2:
            return False
        self._add(Letter(self.now_ms(), what, sender))
        return True

    async def take(self, until_ms: int) -> list[Letter]:
        """Everything that is waiting, so that a burst costs one commit. Empty at the deadline."""
        if not self._letters:
            loop = asyncio.get_running_loop()
            self._reader = loop.create_future()
            timer = loop.call_at((until_ms - self.offset_ms + 0.5) / 1000, self._wake)
            try:
                await self._reader
            finally:
                timer.cancel()
        self._note_standstill()
        letters = list(self._letters)
        self._letters.clear()
        self._room.set()
        return letters

    def _note_standstill(self) -> None:
        """Dated from its start, so that the core hears of it before any deadline within it."""
        if self._running_ms is None:
            return
        since_ms, self._running_ms = self._running_ms, self.now_ms()
        if self._running_ms - since_ms > BLIND_MS:
            self._letters.append(Letter(since_ms, BlindSpell(since_ms, self._running_ms)))
            self._wake()

    def _add(self, letter: Letter) -> None:
        self._note_standstill()
        self._letters.append(letter)
        self._wake()

    def _wake(self) -> None:
        if self._reader and not self._reader.done():
            self._reader.set_result(None)
