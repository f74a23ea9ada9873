"""A table as its pool sees it: one connection, a join, and a bet and an anchor for each round."""

import asyncio
import random

from upcard.contract import topics
from upcard.contract.base import HEARTBEAT_MS
from upcard.contract.pool import Anchor, Answer, Contribute, Join, Sent
from upcard.pool.settings.file import PoolSettings
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.light_client import LightClient

RequestKey = tuple[str, str]

_BEAT_S = HEARTBEAT_MS / 1000


class PoolTable:
    """Like a real one, it names its last bet in each request, and resends until answered.

    That is at its next heartbeat, and then at every other.
    """

    def __init__(self, name: str, settings: PoolSettings) -> None:
        self.name = name
        self._settings = settings
        self._answers = topics.pool_answer(settings.id, name)
        self._requests = 0
        self._first_beat_s = random.Random(name).uniform(0, _BEAT_S)
        self._served: str | None = None
        self._waiting: dict[str, asyncio.Future[Answer]] = {}
        self.client: LightClient

    async def connect(self, *, hears_meter: bool) -> None:
        pool = self._settings
        heard = [self._answers, topics.pool_status(pool.id)]
        heard += [topics.meter(pool.id)] if hears_meter else []
        # As a table's bridge does.
        self.client = await LightClient.connect(pool.mqtt.port, self.name, heard, self._hear, qos=0)

    async def join(self) -> None:
        pool, terms = self._settings, self._settings.terms.paytable
        join = Join(name=self.name, simulated=True, currency=pool.currency, terms=terms)
        await self._ask(join)

    async def contribute(self) -> RequestKey:
        wager = Contribute(round=self._requests, bets=3, stake=self._settings.terms.stake)
        self._served = await self._ask(wager)
        return self.name, self._served

    async def close_round(self) -> None:
        await self._ask(Anchor(journal=self.name, round=self._requests, seq=1, head="f" * 64))

    async def _ask(self, body: Join | Contribute | Anchor) -> str:
        self._requests += 1
        sent = Sent(id=f"{self.name}-{self._requests}", body=body, follows=self._served)
        topic = topics.pool_request(self._settings.id, self.name)
        payload = sent.model_dump_json(exclude_none=True).encode()
        loop = asyncio.get_running_loop()
        again: asyncio.TimerHandle

        def send(wait_s: float) -> None:
            nonlocal again
            self.client.publish(topic, payload)
            again = loop.call_later(wait_s, send, 2 * _BEAT_S)

        heard = self._waiting[sent.id] = loop.create_future()
        send((self._first_beat_s - loop.time()) % _BEAT_S)
        try:
            answer = await heard
        finally:
            again.cancel()
        if not answer.ok:
            raise UserError(f"The pool refused {self.name}: {answer.message}")
        return sent.id

    def _hear(self, topic: str, payload: bytes) -> None:
        if topic == self._answers:
            answer = Answer.model_validate_json(payload)
            if (waiting := self._waiting.pop(answer.id, None)) and not waiting.cancelled():
                waiting.set_result(answer)
