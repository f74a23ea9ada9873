"""A thousand tables on one pool: first at ten times a floor's pace, then as fast as it answers.

The pool and Mosquitto are processes of their own. Each table has its own connection, hears the
heartbeat, and sends one request at a time; one sign watches the meter. At the end the pool is
killed, and the run fails unless every contribution that it answered is in its ledger.
"""

import asyncio
import bisect
import contextlib
import random
import resource
import time
from dataclasses import dataclass
from pathlib import Path

from upcard.contract import topics
from upcard.contract.pool import Anchor, Answer, Contribute, Join, Meter, Request
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSettings, load_pool
from upcard.pool.settings.template import pool_toml
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.gauges import Measurements, need_mosquitto, percentile, scratch
from upcard_sim.campaigns.bench.light_client import LightClient
from upcard_sim.runtime.broker import running_broker
from upcard_sim.runtime.processes import start_upcard

TABLES = 1000
ROUNDS_PER_S = 10 * 30 / 3600
RESEND_S = 1.5
# Bounds the whole run, beyond the time that it measures.
PATIENCE_S = 120

RequestKey = tuple[str, str]


class _Table:
    def __init__(self, name: str, settings: PoolSettings) -> None:
        self.name = name
        self._settings = settings
        self._requests = 0
        self._waiting: dict[str, asyncio.Future[Answer]] = {}
        self.client: LightClient

    async def join(self) -> None:
        pool = self._settings
        heard = [topics.pool_answer(pool.id, self.name), topics.pool_status(pool.id)]
        self.client = await LightClient.connect(pool.mqtt.port, self.name, heard, self._hear)
        terms = pool.terms.paytable
        await self._ask(Join(name=self.name, simulated=True, currency=pool.currency, terms=terms))

    async def contribute(self) -> RequestKey:
        wager = Contribute(round=self._requests, bets=3, stake=self._settings.terms.stake)
        return self.name, await self._ask(wager)

    async def close_round(self) -> None:
        await self._ask(Anchor(journal=self.name, round=self._requests, seq=1, head="f" * 64))

    async def _ask(self, body: Join | Contribute | Anchor) -> str:
        self._requests += 1
        request = Request(id=f"{self.name}-{self._requests}", body=body)
        answer = self._waiting[request.id] = asyncio.get_running_loop().create_future()
        topic = topics.pool_request(self._settings.id, self.name)
        while not answer.done():
            self.client.publish(topic, request.model_dump_json().encode())
            await asyncio.wait([answer], timeout=RESEND_S)
        if not answer.result().ok:
            raise UserError(f"The pool refused {self.name}: {answer.result().message}")
        return request.id

    def _hear(self, topic: str, payload: bytes) -> None:
        if topic.endswith(self.name):
            answer = Answer.model_validate_json(payload)
            if waiting := self._waiting.pop(answer.id, None):
                waiting.set_result(answer)


@dataclass(slots=True)
class _Run:
    """`shown` has the ledger entry of each meter that the sign received, and when it did."""

    sent_s: dict[RequestKey, float]
    shown: list[tuple[int, float]]
    rushed: list[RequestKey]
    rush_s: float = 0.0


def measure(seconds: float, *, tables: int = TABLES) -> Measurements:
    need_mosquitto()
    _allow_open_files(tables + 100)
    with scratch() as folder:
        with running_broker(folder, kind="mosquitto") as broker:
            (folder / "pool.toml").write_text(pool_toml(simulated=True, mqtt_port=broker.port))
            settings = load_pool(folder / "pool.toml")
            with start_upcard("pool", settings.path, log=folder / "pool.log") as pool:
                pool.wait_until(lambda: "broker connected" in pool.output())
                run = asyncio.run(_play(settings, tables, seconds))
                pool.kill()
        return _figures(run, settings.ledger_path)


async def _play(settings: PoolSettings, count: int, seconds: float) -> _Run:
    run = _Run({}, [], [])

    def watch(_topic: str, payload: bytes) -> None:
        run.shown.append((Meter.model_validate_json(payload).seq, time.perf_counter()))

    tables = [_Table(f"table-{number}", settings) for number in range(1, count + 1)]
    with contextlib.ExitStack() as connections:
        async with asyncio.timeout(seconds + PATIENCE_S):
            meter = [topics.meter(settings.id)]
            sign = await LightClient.connect(settings.mqtt.port, "sign", meter, watch)
            connections.callback(sign.close)
            for table in tables:
                await table.join()
                connections.callback(table.client.close)
            await _at_a_pace(tables, seconds / 2, run)
            await _in_a_rush(tables, seconds / 2, run)
    return run


async def _at_a_pace(tables: list[_Table], seconds: float, run: _Run) -> None:
    """Rounds come at random, whatever the pool is doing, and are timed from when they were due."""
    luck = random.Random(1)

    async def play_round(table: _Table, due_s: float) -> None:
        run.sent_s[await table.contribute()] = due_s
        await table.close_round()

    due_s = start_s = time.perf_counter()
    async with asyncio.TaskGroup() as rounds:
        while due_s < start_s + seconds:
            await asyncio.sleep(due_s - time.perf_counter())
            rounds.create_task(play_round(luck.choice(tables), due_s))
            due_s += luck.expovariate(ROUNDS_PER_S * len(tables))


async def _in_a_rush(tables: list[_Table], seconds: float, run: _Run) -> None:
    start_s = time.perf_counter()

    async def rush(table: _Table) -> None:
        while time.perf_counter() < start_s + seconds:
            run.rushed.append(await table.contribute())

    await asyncio.gather(*map(rush, tables))
    run.rush_s = time.perf_counter() - start_s


def _figures(run: _Run, ledger_path: Path) -> Measurements:
    with LedgerReader(ledger_path) as ledger:
        joined = len(ledger.state().admitted)
        entries = {
            (each.table, each.request.id): each.seq
            for each in ledger.requests()
            if isinstance(each.request.body, Contribute)
        }
    if entries.keys() != {*run.sent_s, *run.rushed}:
        raise UserError("The ledger does not hold just the contributions that the pool answered.")
    waits_s = [_shown_s(run, entries[key]) - sent_s for key, sent_s in run.sent_s.items()]
    return {
        "tables": joined,
        "contributions_per_s": len(run.rushed) / run.rush_s,
        "meter_p99_ms": 1000 * percentile(waits_s, 99),
    }


def _shown_s(run: _Run, seq: int) -> float:
    place = bisect.bisect_left(run.shown, (seq, 0.0))
    if place == len(run.shown):
        raise UserError(f"The meter never showed the contribution in entry {seq}.")
    return run.shown[place][1]


def _allow_open_files(count: int) -> None:
    """The broker inherits the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= count:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count, hard))
    except ValueError:
        raise UserError(f"This needs {count:,} open files. Raise `ulimit -Hn`.") from None
