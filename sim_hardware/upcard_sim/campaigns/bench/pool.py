"""Many tables on one pool: they join at once, play at a floor's pace, and then rush.

The pool, Mosquitto and any PostgreSQL are processes of their own. Each table has its own
connection and hears the heartbeat; one sign is timed as it watches the meter. At the end the pool
is killed, and the run fails unless its ledger holds just the contributions that it answered.
"""

import asyncio
import bisect
import contextlib
import gc
import random
import resource
import time
from dataclasses import dataclass, field

from upcard.broker import mosquitto
from upcard.contract import topics
from upcard.contract.pool import Contribute, Meter
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSettings
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.gauges import (
    Measurements,
    cpu_s,
    need_mosquitto,
    peak_rss_mib,
    percentile,
    scratch,
)
from upcard_sim.campaigns.bench.light_client import LightClient
from upcard_sim.campaigns.bench.pool_site import running_pool, running_store, write_settings
from upcard_sim.campaigns.bench.pool_table import PoolTable, RequestKey
from upcard_sim.campaigns.bench.shared_reader import SharedReader
from upcard_sim.runtime.broker import running_broker

# A full table plays about 30 rounds an hour. This is every table with a player or two.
ROUNDS_PER_HOUR = 60
# A smaller floor plays faster, so that a short run has enough samples.
LEAST_ROUNDS_PER_S = 300_000 / 3600
# Bounds the whole run, beyond the time that it measures.
PATIENCE_S = 120
# Logs, pipes and listeners, beside the tables' connections.
OTHER_FILES = 100
# Mosquitto lets 100 wait to be accepted.
CONNECTS_AT_ONCE = 50


@dataclass(slots=True)
class _Run:
    """`shown` has the ledger entry of each meter that the sign received, and when it did."""

    sent_s: dict[RequestKey, float] = field(default_factory=dict)
    shown: list[tuple[int, float]] = field(default_factory=list)
    rushed: list[RequestKey] = field(default_factory=list)
    join_s: float = 0.0
    rush_s: float = 0.0
    rush_cpu_s: float = 0.0
    rss_mib: float = 0.0


def measure(
    seconds: float, *, tables: int, signs: int = 0, in_postgres: bool = False
) -> Measurements:
    """`signs` of the tables hear the meter too, as each real table's broker does."""
    need_mosquitto()
    _allow_open_files(tables + OTHER_FILES)
    with scratch() as folder, running_store(in_postgres) as keys:
        with running_broker(folder, kind="mosquitto", tuning=mosquitto.tuning(tables)) as broker:
            settings = write_settings(folder, broker.port, keys)
            with running_pool(settings) as pool:
                floor = [PoolTable(f"table-{n}", settings) for n in range(1, tables + 1)]
                try:
                    run = asyncio.run(_play(settings, pool.pid, floor, signs, seconds))
                except TimeoutError:
                    raise UserError(
                        f"Some tables still had no answer after {seconds + PATIENCE_S:g} s. The "
                        f"pool's log ends:\n{pool.output()[-1000:]}"
                    ) from None
                pool.kill()
        return _figures(run, settings)


async def _play(
    settings: PoolSettings, pid: int, floor: list[PoolTable], signs: int, seconds: float
) -> _Run:
    run = _Run()

    def watch(_topic: str, payload: bytes) -> None:
        run.shown.append((Meter.model_validate_json(payload).seq, time.perf_counter()))

    with contextlib.ExitStack() as connections:
        async with asyncio.timeout(seconds + PATIENCE_S):
            await _connect(floor, signs, connections)
            # Mosquitto serves subscribers in the order that they came, so this one waits longest.
            meter = [topics.meter(settings.id)]
            sign = await LightClient.connect(settings.mqtt.port, "sign", meter, watch)
            connections.callback(sign.close)
            # A collection that walked every connection would be timed as the pool's delay.
            gc.freeze()
            connections.callback(gc.unfreeze)
            await _join(floor, run)
            await _at_a_pace(floor, seconds / 2, run)
            before_s = cpu_s(pid)
            await _in_a_rush(floor, seconds / 2, run)
            run.rush_cpu_s, run.rss_mib = cpu_s(pid) - before_s, peak_rss_mib(pid)
    return run


async def _connect(floor: list[PoolTable], signs: int, connections: contextlib.ExitStack) -> None:
    waiting = enumerate(floor)
    reader = connections.enter_context(contextlib.closing(SharedReader()))

    async def in_turn() -> None:
        for number, table in waiting:
            await table.connect(hears_meter=number < signs)
            connections.callback(table.client.close)
            reader.take_over(table.client)

    async with asyncio.TaskGroup() as callers:
        for _ in range(CONNECTS_AT_ONCE):
            callers.create_task(in_turn())


async def _join(floor: list[PoolTable], run: _Run) -> None:
    start_s = time.perf_counter()
    async with asyncio.TaskGroup() as joins:
        for table in floor:
            joins.create_task(table.join())
    run.join_s = time.perf_counter() - start_s
    # Its answer comes after those to any joins that were sent twice.
    await floor[0].close_round()


async def _at_a_pace(floor: list[PoolTable], seconds: float, run: _Run) -> None:
    """Rounds come at random, whatever the pool is doing, and are timed from when they were due."""
    luck = random.Random(1)

    async def play_round(table: PoolTable, due_s: float) -> None:
        run.sent_s[await table.contribute()] = due_s
        await table.close_round()

    due_s = start_s = time.perf_counter()
    async with asyncio.TaskGroup() as rounds:
        while due_s < start_s + seconds:
            await asyncio.sleep(due_s - time.perf_counter())
            rounds.create_task(play_round(luck.choice(floor), due_s))
            due_s += luck.expovariate(_rounds_per_s(len(floor)))


def _rounds_per_s(tables: int) -> float:
    return max(LEAST_ROUNDS_PER_S, tables * ROUNDS_PER_HOUR / 3600)


async def _in_a_rush(floor: list[PoolTable], seconds: float, run: _Run) -> None:
    """It is timed until the last table has its last answer."""
    start_s = time.perf_counter()

    async def rush(table: PoolTable) -> None:
        while time.perf_counter() < start_s + seconds:
            run.rushed.append(await table.contribute())

    async with asyncio.TaskGroup() as rushes:
        for table in floor:
            rushes.create_task(rush(table))
    run.rush_s = time.perf_counter() - start_s


def _figures(run: _Run, settings: PoolSettings) -> Measurements:
    with LedgerReader(settings.ledger) as ledger:
        joined = len(ledger.state().admitted)
        entries = [
            ((each.table, each.request.id), each.seq)
            for each in ledger.requests()
            if isinstance(each.request.body, Contribute)
        ]
    if sorted(key for key, _ in entries) != sorted([*run.sent_s, *run.rushed]):
        raise UserError("The ledger does not hold just the contributions that the pool answered.")
    waits_s = [_shown_s(run, seq) - run.sent_s[key] for key, seq in entries if key in run.sent_s]
    return {
        "tables": joined,
        "join_s": run.join_s,
        "paced_rounds_per_s": _rounds_per_s(joined),
        "meter_p50_ms": 1000 * percentile(waits_s, 50),
        "meter_p99_ms": 1000 * percentile(waits_s, 99),
        "contributions_per_s": len(run.rushed) / run.rush_s,
        "cpu_ms_each": 1000 * run.rush_cpu_s / len(run.rushed),
        "rss_mib": run.rss_mib,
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
    except (ValueError, OSError):
        raise UserError(
            f"This needs {count:,} open files, but the hard limit is {hard:,}. Raise `ulimit -Hn`, "
            "or give fewer --tables."
        ) from None
