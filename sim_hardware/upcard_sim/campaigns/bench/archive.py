"""The longest wait at a playing table, and at a serving pool, while a long history is archived.

Every one is a process of its own. `upcard archive` is killed once it has begun to drop records, and
run again. Each wait is set beside the same one with nothing being archived. The run fails unless
the whole history is still there, and the pool gives its first request the same answer.
"""

import asyncio
import contextlib
import os
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from upcard.audit.sources.shelf import open_shelf
from upcard.clock import wall_ms
from upcard.contract import topics
from upcard.contract.pool import Anchor, Answer, Contribute, Join, Request
from upcard.pool.book.book import Book
from upcard.pool.ledger.home import store_to_read
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import PoolSettings
from upcard.records.sqlite.formats import JOURNAL_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import FIRST, LAST, Store
from upcard_config.errors import UserError
from upcard_drivers.precise_loop import run_precisely
from upcard_sim.campaigns.bench.gauges import Measurements, need_mosquitto, percentile, scratch
from upcard_sim.campaigns.bench.histories import long_journal
from upcard_sim.campaigns.bench.light_client import LightClient
from upcard_sim.campaigns.bench.pool_site import running_pool, running_store, write_settings
from upcard_sim.campaigns.bench.pool_table import PoolTable
from upcard_sim.floor import PATIENCE_S, real_floor
from upcard_sim.runtime.broker import running_broker
from upcard_sim.runtime.processes import free_port, start_upcard
from upcard_sim.virtual_time import run_virtual

ROUNDS = 10_000
ENTRIES = 200_000
TABLES = 40
# Each table's, between two rounds. The pool then has a request every 5 ms.
_MEAN_PAUSE_S = 0.4
_PACE = 0.1
_LOOK_S = 0.05
_TABLE = "table-1"


def measure(
    seconds: float, *, in_postgres: bool = False, rounds: int = ROUNDS, entries: int = ENTRIES
) -> Measurements:
    """With PostgreSQL there is no table, since a journal is always a file."""
    need_mosquitto()
    with scratch() as folder:
        figures = {} if in_postgres else at_a_table(folder / "table", seconds / 2, rounds)
        return figures | at_a_pool(folder / "pool", seconds / 2, entries, in_postgres=in_postgres)


def at_a_table(folder: Path, calm_s: float, rounds: int) -> Measurements:
    """From each input's arrival until it has been acted on, rounded up as the metrics do."""
    path = folder / f"{_TABLE}.journal.sqlite"
    long_journal.write(run_virtual(long_journal.record(folder / ".played")), path, _TABLE, rounds)
    figures = run_precisely(_play(folder, path, calm_s))
    with open_shelf([folder]) as shelf:
        [history] = shelf.tables(_TABLE)
        if sum(1 for _ in history.checked()) != history.last or not history.live[0].base[0]:
            raise UserError("The journal and its archive do not hold every record.")
    return {"rounds": rounds, **figures}


async def _play(folder: Path, path: Path, calm_s: float) -> Measurements:
    async with real_floor(folder, broker="mosquitto") as floor:
        port = free_port()
        table = await floor.add_table(
            _TABLE, pace=_PACE, settings={"table": {"metrics_port": port}}
        )

        async def waits_ms(done: Callable[[], bool]) -> list[float]:
            before = await asyncio.to_thread(_latencies_ms, port)
            await table.play()
            while not done():
                await table.play()
            return [*(await asyncio.to_thread(_latencies_ms, port) - before).elements()]

        # Models are built at their first use.
        await table.play()
        store = partial(SqliteStore.to_read, path, JOURNAL_FILE)
        return await _compare("table", waits_ms, calm_s, table.settings.path, store)


def _latencies_ms(port: int) -> Counter[float]:
    """How many inputs fall in each bucket of the controller's own histogram, by its upper end."""
    with contextlib.closing(HTTPConnection("127.0.0.1", port)) as metrics:
        metrics.request("GET", "/metrics")
        families = text_string_to_metric_families(metrics.getresponse().read().decode())
    found: Counter[float] = Counter()
    for sample in (each for family in families for each in family.samples):
        if sample.name == "upcard_latency_seconds_bucket":
            found[1000 * float(sample.labels["le"])] = int(sample.value) - found.total()
    return found


def at_a_pool(folder: Path, calm_s: float, entries: int, *, in_postgres: bool) -> Measurements:
    """From a table's request to its answer."""
    folder.mkdir()
    with running_store(in_postgres) as keys, running_broker(folder, kind="mosquitto") as broker:
        settings = write_settings(folder, broker.port, keys)
        first = _write_ledger(settings, entries)
        with running_pool(settings):
            figures, answered = asyncio.run(_serve(settings, calm_s, first))
        with LedgerReader(settings.ledger) as ledger:
            if ledger.verify() != entries + answered or not ledger.history.cut:
                raise UserError("The ledger and its archive do not hold just what was answered.")
    return {"entries": entries, **figures}


def _write_ledger(settings: PoolSettings, entries: int) -> tuple[Request, Answer]:
    """Returns the first table's first bet."""
    with Ledger.open(settings, wall_ms(), durable=False) as ledger:
        book = Book(ledger.state(), _Nothing())
        for table, request in _requests(settings):
            book.serve(table, request, wall_ms())
            if len(book.unwritten) >= 2000 or book.state.seq == entries:
                ledger.append(book.unwritten)
                book.committed()
            if book.state.seq == entries:
                break
    os.sync()
    with LedgerReader(settings.ledger) as reader:
        first = next(reader.requests(_TABLE))
        return first.request, first.answer


class _Nothing:
    """The past of requests that are known to be new."""

    def request(self, table: str, request_id: str) -> None: ...

    def reversal(self, table: str, contribution: str) -> None: ...


def _requests(settings: PoolSettings) -> Iterator[tuple[str, Request]]:
    tables, terms = _names(), settings.terms
    for table in tables:
        join = Join(name=table, simulated=True, currency=settings.currency, terms=terms.paytable)
        yield table, Request(id="join", body=join)
    for number in range(1, LAST):
        bets = Contribute(round=number, bets=3, stake=terms.stake)
        anchor = Anchor(journal="old", round=number, seq=number, head="f" * 64)
        for id, body in ((f"old-{number}-bets", bets), (f"old-anchor-{number}", anchor)):
            yield from ((table, Request(id=id, body=body)) for table in tables)


def _names() -> list[str]:
    return [f"table-{number}" for number in range(1, TABLES + 1)]


async def _serve(
    settings: PoolSettings, calm_s: float, first: tuple[Request, Answer]
) -> tuple[Measurements, int]:
    """Also returns how many new requests were answered."""
    tables, luck = [PoolTable(name, settings) for name in _names()], random.Random(1)
    all_ms: list[float] = []

    async def play(table: PoolTable, done: Callable[[], bool]) -> None:
        while True:
            await asyncio.sleep(luck.uniform(0, 2 * _MEAN_PAUSE_S))
            for ask in (table.contribute, table.close_round):
                asked_s = time.perf_counter()
                await ask()
                all_ms.append(1000 * (time.perf_counter() - asked_s))
            if done():
                return

    async def waits_ms(done: Callable[[], bool]) -> list[float]:
        before = len(all_ms)
        async with asyncio.TaskGroup() as floor:
            for table in tables:
                floor.create_task(play(table, done))
        return all_ms[before:]

    with contextlib.ExitStack() as connections:
        for table in tables:
            await table.connect(hears_meter=False)
            connections.callback(table.client.close)
            await table.join()
        store = partial(store_to_read, settings.ledger)
        figures = await _compare("pool", waits_ms, calm_s, settings.path, store)
        if await _ask_again(settings, first[0]) != first[1]:
            raise UserError("The pool gave an archived request another answer.")
    return figures, len(all_ms)


async def _ask_again(settings: PoolSettings, request: Request) -> Answer:
    heard: asyncio.Queue[bytes] = asyncio.Queue()
    answers = [topics.pool_answer(settings.id, _TABLE)]
    client = await LightClient.connect(
        settings.mqtt.port, "again", answers, lambda _, payload: heard.put_nowait(payload)
    )
    with contextlib.closing(client):
        client.publish(topics.pool_request(settings.id, _TABLE), request.model_dump_json().encode())
        return Answer.model_validate_json(await asyncio.wait_for(heard.get(), PATIENCE_S))


async def _compare(
    name: str,
    waits_ms: Callable[[Callable[[], bool]], Awaitable[list[float]]],
    calm_s: float,
    settings: Path,
    store: Callable[[], Store],
) -> Measurements:
    end_s = time.monotonic() + calm_s
    calm = await waits_ms(lambda: time.monotonic() > end_s)
    async with asyncio.TaskGroup() as group:
        archiving = group.create_task(_archive(settings, store))
        busy = await waits_ms(archiving.done)
    return {
        f"{name}_archive_s": archiving.result(),
        f"{name}_samples": len(busy),
        f"{name}_p99_ms": percentile(busy, 99),
        f"{name}_calm_p99_ms": percentile(calm, 99),
        f"{name}_worst_ms": max(busy),
        f"{name}_calm_worst_ms": max(calm),
        f"{name}_worst_ratio": max(busy) / max(calm),
    }


async def _archive(settings: Path, open_store: Callable[[], Store]) -> float:
    """How long both runs took."""
    began_s, log = time.monotonic(), settings.with_name("archive.log")
    with (
        contextlib.closing(open_store()) as store,
        start_upcard("archive", settings, "--keep-days", 0, log=log) as run,
    ):
        while run.running and store.read(FIRST, 1, {}, 1, back=False):
            await asyncio.sleep(_LOOK_S)
        run.kill()
        run.start()
        while run.running:
            await asyncio.sleep(_LOOK_S)
        if run.returncode:
            raise UserError(f"`upcard archive` failed: {run.output()[-1000:]}")
    return time.monotonic() - began_s
