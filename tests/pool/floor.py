"""A pool in virtual time, and tables that speak only its protocol."""

import asyncio
import contextlib
import itertools
import random
import re

from upcard.contract import topics
from upcard.contract.base import Person, Status
from upcard.contract.pool import (
    Answer,
    Award,
    Claim,
    Contribute,
    Hit,
    Join,
    Meter,
    Reject,
    Request,
    Reverse,
)
from upcard.game.library import load_game
from upcard.pool.book.entries import Changed
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service.loop import PoolService
from upcard.pool.settings.file import load_pool
from upcard.pool.settings.template import pool_toml
from upcard_sim.runtime.memory_broker import MemoryBroker

START_MS = 1_767_225_600_000
SEED = 1_000_000
RESEND_S = 2

MANAGER = Person(id="90", name="Manager 1", role="manager")
SUPERVISOR = Person(id="50", name="Supervisor 1", role="supervisor")
TERMS = load_game("four-card-poker").progressive_terms()


def royal(seat):
    return Hit(seat=seat, line="royal_flush", percent=100)


def straight_flush(seat):
    return Hit(seat=seat, line="straight_flush", percent=10)


def write_pool(folder, *, port=1883, **values):
    """The shipped template, with some keys set to other TOML values."""
    text = pool_toml(mqtt_port=port)
    for key, value in values.items():
        text, count = re.subn(rf"(?m)^(# )?{key} = .*$", f"{key} = {value}", text)
        assert count == 1, key
    path = folder / "pool.toml"
    path.write_text(text)
    return path


class Floor:
    def __init__(self, folder):
        self.folder = folder
        self.broker = MemoryBroker()
        self.clock_error_ms = 0
        self.beats = 0
        self.commits = 0
        self.disk = self.sound_disk
        self._boots = itertools.count(1)
        self._chance = random.Random(1)
        self._task = None

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.stop()

    def wall_ms(self):
        return START_MS + int(asyncio.get_running_loop().time() * 1000) + self.clock_error_ms

    async def sound_disk(self, commit):
        commit()

    async def start(self, **values):
        await self.stop()
        self.settings = load_pool(write_pool(self.folder, **values))
        await self.restart()

    async def restart(self):
        await self.stop()
        self.ledger = Ledger.open(self.settings, self.wall_ms(), durable=False)
        self.service = PoolService(
            self.settings,
            self.ledger,
            self.broker.client("pool"),
            boot=f"boot{next(self._boots)}",
            wall_ms=self.wall_ms,
            offload=self._commit,
            on_beat=self._beat,
            chance=self._chance,
        )
        self._task = asyncio.create_task(self.service.run())
        await settle()

    async def stop(self):
        if self._task:
            task, self._task = self._task, None
            task.cancel()
            with contextlib.closing(self.ledger), contextlib.suppress(asyncio.CancelledError):
                await task

    async def table(self, name="t1", **join):
        if self._task is None:
            await self.start()
        table = Table(self, name)
        assert (await table.join(**join)).ok
        return table

    async def change(self, change, asked_by=SUPERVISOR, approved_by=MANAGER):
        changed = Changed(change=change, reason="Test", asked_by=asked_by, approved_by=approved_by)
        entry = await self.service.change(changed)
        await settle()
        return entry

    @property
    def meter(self):
        return Meter.model_validate_json(self.broker.retained[topics.meter("floor")])

    @property
    def status(self):
        return Status.model_validate_json(self.broker.retained[topics.pool_status("floor")])

    def reader(self):
        return LedgerReader(self.settings.ledger)

    def state(self):
        """From the file, once it has been proved."""
        with self.reader() as reader:
            reader.verify()
            statements = reader.statements().values()
            assert {(it.meter.unexplained, it.reserve.unexplained) for it in statements} == {(0, 0)}
            return reader.state()

    def cents(self, *accounts):
        balances = self.state().balances
        return tuple(balances.cents(account) for account in accounts)

    def alarms(self):
        return [alarm.code for alarm in self.state().alarms]

    async def _commit(self, commit):
        self.commits += 1
        await self.disk(commit)

    def _beat(self):
        self.beats += 1


class Table:
    """Resends until answered, as a real table does."""

    def __init__(self, floor, name):
        self.name = name
        self.answers = []
        self._floor = floor
        self._ids = (f"r{number}" for number in itertools.count(1))
        floor.broker.watch(topics.pool_answer("floor", name), self._hear)

    def request(self, body):
        return Request(id=next(self._ids), body=body)

    def publish(self, payload, **how):
        self._floor.broker.publish(topics.pool_request("floor", self.name), payload, **how)

    async def send(self, request):
        heard = len(self.answers)
        for tick in range(6000):
            if tick % (RESEND_S * 10) == 0:
                self.publish(request.model_dump_json().encode())
            await settle()
            for answer in self.answers[heard:]:
                if answer.id == request.id:
                    return answer
        raise TimeoutError(f"no answer to {request}")

    async def ask(self, body):
        return await self.send(self.request(body))

    async def join(self, **changes):
        join = {"name": self.name.upper(), "simulated": False, "currency": "USD", "terms": TERMS}
        return await self.ask(Join(**{**join, **changes}))

    async def contribute(self, bets=5, stake=100):
        return await self.ask(Contribute(round=1, bets=bets, stake=stake))

    async def reverse(self, contribution):
        return await self.ask(Reverse(round=1, contribution=contribution.id))

    async def claim(self, *hits, shared=False):
        return await self.ask(Claim(round=1, hits=hits, shared=shared))

    async def award(self, claim, seat):
        people = {"verified_by": SUPERVISOR.id, "approved_by": MANAGER.id}
        return await self.ask(Award(round=1, claim=claim.id, seat=seat, slip="S-1", **people))

    async def reject(self, claim, seat):
        return await self.ask(Reject(round=1, claim=claim.id, seat=seat, by="50", reason="Misread"))

    def _hear(self, delivery):
        self.answers.append(Answer.model_validate_json(delivery.payload))


async def settle():
    """Virtual time moves on only when nothing else is left to do."""
    await asyncio.sleep(0.1)
