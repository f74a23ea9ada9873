"""Publishes each ended session's rating until the casino's management system answers it.

The journal says which are unanswered, so none is lost to a restart. No broker is trusted to keep
one, because the floor's bridges queue nothing.
"""

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import PIPE
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import structlog
from pydantic import ValidationError

from upcard.contract import topics
from upcard.contract.ratings import Rating, Receipt
from upcard.round.inputs import RatingAnswered
from upcard.round.seating import session_id
from upcard.round.state import State
from upcard.table.inbox import Inbox
from upcard_config.errors import UserError
from upcard_drivers.mqtt.bus import Bus, Delivery

# With no answer, one rating is repeated so often, each in its turn.
REPEAT_MS = 30_000
_PACE_S = 1.0
_RETRY_S = 60.0
_WORKER_S = 900.0

Wanted = Sequence[tuple[str, int]]
Rater = Callable[[Path, Wanted], Awaitable[list[Rating]]]

_log = structlog.get_logger()


class Ratings:
    def __init__(
        self,
        table: str,
        bus: Bus,
        inbox: Inbox,
        state: Callable[[], State],
        rate: Callable[[Wanted], Awaitable[list[Rating]]],
    ) -> None:
        self._table, self._bus, self._inbox, self._state = table, bus, inbox, state
        self._rate = rate
        self.subscriptions = (topics.receipt(table),)
        # The id at the table of each unanswered session that has been rated, by its published id.
        self._rated: dict[str, str] = {}
        self._new: deque[tuple[str, bytes]] = deque()
        self._sent: deque[tuple[str, bytes]] = deque()
        self._linked, self._repeat_ms = False, 0

    def on_link(self, up: bool) -> None:
        self._linked = up

    def receive(self, delivery: Delivery) -> None:
        with contextlib.suppress(ValidationError):
            if session := self._rated.get(Receipt.model_validate_json(delivery.payload).id):
                self._inbox.offer(RatingAnswered(session))
                self._repeat_ms = 0

    async def run(self) -> None:
        """Until cancelled. It sends only while nothing else waits, so it crowds nothing out."""
        while True:
            await asyncio.sleep(_PACE_S)
            await self._take_stock()
            if self._linked and not self._bus.waiting:
                self._send_one()

    async def _take_stock(self) -> None:
        unanswered = self._state().seating.unanswered
        owed = {session_id(self._table, id): id for id, _ in unanswered}
        if owed == self._rated:
            return
        wanted = [each for each in unanswered if each[0] not in self._rated.values()]
        try:
            made = await self._rate(wanted) if wanted else []
        except UserError as error:
            _log.warning("ratings-failed", table=self._table, why=str(error))
            await asyncio.sleep(_RETRY_S)
            return
        self._rated = owed
        self._new.extend((each.id, each.model_dump_json().encode()) for each in made)
        self._new, self._sent = (
            deque(each for each in queue if each[0] in owed) for queue in (self._new, self._sent)
        )

    def _send_one(self) -> None:
        now_ms = self._inbox.now_ms()
        if queue := self._new or (now_ms >= self._repeat_ms and self._sent):
            self._sent.append(rating := queue.popleft())
            self._bus.send(topics.rating(self._table), rating[1])
            self._repeat_ms = now_ms + REPEAT_MS


async def in_a_subprocess(journal: Path, wanted: Wanted) -> list[Rating]:
    """It needs NumPy and a reading of the journal, for which no round may wait."""
    command = sys.executable, "-P", "-m", "upcard.audit.ratings.worker", journal
    try:
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        try:
            os.setpriority(os.PRIO_PROCESS, worker.pid, 19)
            async with asyncio.timeout(_WORKER_S):
                lines, said = await worker.communicate(json.dumps(wanted).encode())
        finally:
            if worker.returncode is None:
                worker.kill()
                await worker.wait()
        if worker.returncode:
            raise UserError(said.decode(errors="replace").strip() or f"exit {worker.returncode}")
        return [Rating.model_validate_json(line) for line in lines.splitlines()]
    except (OSError, ValidationError) as error:
        raise UserError(f"{type(error).__name__}: {error}") from None
