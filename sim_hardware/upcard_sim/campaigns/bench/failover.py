"""A hundred busy tables, while the active pool is killed, then frozen, and then loses its primary.

Mosquitto, both pools and both PostgreSQL servers are processes of their own. Afterwards every
answer that a table heard is looked for in the ledger on the promoted replica.
"""

import asyncio
import contextlib
import json
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from upcard.clock import wall_ms
from upcard.contract import topics
from upcard.contract.pool import Award, Join
from upcard.failures import first_of
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import PoolSettings
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.busy_table import BusyTable
from upcard_sim.campaigns.bench.gauges import Measurements, need_mosquitto, scratch
from upcard_sim.campaigns.bench.light_client import LightClient
from upcard_sim.campaigns.bench.pool_site import database_keys, need_psycopg, write_settings
from upcard_sim.runtime.broker import running_broker
from upcard_sim.runtime.processes import Child, start_upcard

if TYPE_CHECKING:
    from upcard_sim.runtime.postgres import Server

TABLES = 100
# Bounds each wait for the floor to recover.
PATIENCE_S = 60


@dataclass(frozen=True, slots=True)
class Site:
    settings: PoolSettings
    pools: Sequence[Child]
    primary: "Server"
    replica: "Server"

    @property
    def active(self) -> Child:
        return next(pool for pool in self.pools if not stands_by(pool))


def measure(seconds: float, *, tables: int = TABLES) -> Measurements:
    with running_site() as site:
        floor = [BusyTable(number, site.settings) for number in range(1, tables + 1)]
        times = asyncio.run(_drill(site, floor, seconds / 4))
        return count(site.settings, floor) | times


def count(settings: PoolSettings, floor: Sequence[BusyTable]) -> Measurements:
    """An answer is lost unless the ledger has the same one. A round is doubled under any id."""
    with LedgerReader(settings.ledger) as ledger:
        ledger.verify()
        kept = list(ledger.requests())
    answers = {(each.table, each.request.id): each.answer for each in kept}
    heard = [(table.name, *each) for table in floor for each in table.answered]
    lost = {
        (table, request.id)
        for table, request, answer in heard
        if answers.get((table, request.id)) != answer
    }
    moves = Counter(
        (each.table, body.do, body.round)
        for each in kept
        if each.answer.ok and not isinstance(body := each.request.body, Join)
    )
    acknowledged = {(table, request.id): request.body for table, request, _ in heard}
    return {
        "tables": sum(bool(table.bets) for table in floor),
        "acknowledged": len(acknowledged),
        "jackpots": sum(isinstance(body, Award) for body in acknowledged.values()),
        "lost": len(lost),
        "doubled": moves.total() - len(moves),
    }


def stands_by(pool: Child) -> bool:
    output = pool.output()
    return output.rfind("standing by") > output.rfind("pool ready")


@contextlib.contextmanager
def running_site(*, synchronous: bool = True) -> Iterator[Site]:
    need_mosquitto()
    need_psycopg()
    from upcard_sim.runtime.postgres import running_postgres, running_replica, url_of

    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(scratch())
        port = stack.enter_context(running_broker(folder, kind="mosquitto")).port
        primary = stack.enter_context(running_postgres())
        replica = stack.enter_context(running_replica(primary, synchronous=synchronous))
        keys = database_keys(url_of(primary, replica), primary.password_file)
        both = [write_settings(folder / pc, port, keys) for pc in ("a", "b")]
        Ledger.open(both[0], wall_ms()).close()
        pools = [
            stack.enter_context(start_upcard("pool", each.path, log=each.path.with_suffix(".log")))
            for each in both
        ]
        yield Site(both[0], pools, primary, replica)


@contextlib.asynccontextmanager
async def playing(floor: Sequence[BusyTable]) -> AsyncIterator[None]:
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(table.play()) for table in floor]
            await _until(lambda: all(table.bets for table in floor), "No pool took bets")
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        raise first_of(failures) from None


async def _drill(site: Site, floor: Sequence[BusyTable], calm_s: float) -> Measurements:
    async def calm() -> None:
        await asyncio.sleep(calm_s)
        await _until(lambda: sum(map(stands_by, site.pools)) == 1, "No pool stood by")

    async with playing(floor), _boots_heard(site.settings) as boots:
        await calm()
        killed = site.active
        after_kill_s = await _outage_s(floor, killed.kill)
        killed.start()
        await calm()

        frozen = site.active
        after_freeze_s = await _outage_s(floor, frozen.freeze)
        past, woken = set(boots) - {floor[0].bets[-1].boot}, len(boots)
        frozen.thaw()
        await calm()
        stale = sum(boot in past for boot in boots[woken:])

        site.primary.kill()
        after_promotion_s = await _outage_s(floor, site.replica.promote)
        await calm()
    return {
        "stale_messages": stale,
        "after_kill_s": after_kill_s,
        "after_freeze_s": after_freeze_s,
        "pool_failover_s": max(after_kill_s, after_freeze_s),
        "database_failover_s": after_promotion_s,
    }


async def _outage_s(floor: Sequence[BusyTable], event: Callable[[], None]) -> float:
    """From the event until the last of the tables has had a bet taken by a new boot."""
    old, start_s = {bet.boot for table in floor for bet in table.bets}, time.monotonic()
    await asyncio.to_thread(event)
    await _until(
        lambda: all(table.bets[-1].boot not in old for table in floor), "No pool took over"
    )
    firsts = (next(bet for bet in table.bets if bet.boot not in old) for table in floor)
    return max(bet.at_s for bet in firsts) - start_s


@contextlib.asynccontextmanager
async def _boots_heard(settings: PoolSettings) -> AsyncIterator[list[str]]:
    """The boot that sent each status, will and meter, in order."""
    boots: list[str] = []

    def hear(_topic: str, payload: bytes) -> None:
        boots.append(json.loads(payload)["boot"])

    heard = [topics.pool_status(settings.id), topics.meter(settings.id)]
    with contextlib.closing(await LightClient.connect(settings.mqtt.port, "sign", heard, hear)):
        yield boots


async def _until(condition: Callable[[], bool], failure: str) -> None:
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline_s:
            raise UserError(f"{failure} in {PATIENCE_S} s.")
        await asyncio.sleep(0.05)
