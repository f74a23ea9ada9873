"""Two `upcard pool` processes on one database, with one settings file and one data_dir."""

import asyncio
import contextlib
import json
from dataclasses import dataclass

import pytest

from tests.pool.floor import MANAGER, SEED, SUPERVISOR, write_pool
from tests.support.brokers import connected, running_mosquitto, until
from tests.support.command_line import upcard
from tests.support.databases import empty_database, need_postgres
from tests.support.staff_files import add_person
from upcard.contract import topics
from upcard.contract.base import Status
from upcard.pool.settings.file import load_pool
from upcard.records.postgres.lease import Lease
from upcard_sim.campaigns.bench.busy_table import BusyTable
from upcard_sim.campaigns.bench.failover import count, playing, stands_by
from upcard_sim.runtime.postgres import running_postgres
from upcard_sim.runtime.processes import start_upcard

pytestmark = pytest.mark.real_time

BOTH = "50\n246813\n\nBADGE-90\n"
STATUS, METER = topics.pool_status("floor"), topics.meter("floor")


@dataclass
class Pair:
    settings: object
    first: object
    second: object
    sign: object

    def heard(self, topic):
        return [json.loads(payload) for payload in self.sign.payloads(topic)]

    def boots(self, topic):
        """In order, each as often as it came back."""
        boots = [each["boot"] for each in self.heard(topic)]
        return [boot for boot, last in zip(boots, [None, *boots], strict=False) if boot != last]


@contextlib.asynccontextmanager
async def pair_on(server, folder):
    with running_mosquitto(folder) as broker, contextlib.ExitStack() as pools:
        keys = empty_database(server)
        path = write_pool(folder, port=broker.port, **keys)
        add_person(folder / "staff.toml", SUPERVISOR, pin="246813", quick=True)
        add_person(folder / "staff.toml", MANAGER, badge="BADGE-90", quick=True)
        assert upcard("pool", path, "--create").exit_code == 0
        first = pools.enter_context(start_upcard("pool", path, log=folder / "first.log"))
        first.wait_until(lambda: "pool ready" in first.output())
        second = pools.enter_context(start_upcard("pool", path, log=folder / "second.log"))
        second.wait_until(lambda: stands_by(second))
        async with connected(broker.port, "sign", STATUS, METER) as sign:
            yield Pair(load_pool(path), first, second, sign)
        for log in (first.output(), second.output()):
            assert server.password not in log and "Traceback" not in log and "twin" not in log


@pytest.fixture
def pair(postgres, tmp_path):
    return pair_on(postgres, tmp_path)


async def another_bet(table):
    taken = len(table.bets)
    await until(lambda: len(table.bets) > taken + 1)


async def test_a_pool_that_wakes_stale_says_nothing_and_stands_by(pair):
    table = BusyTable(1, pair.settings)
    async with playing([table]):
        pair.first.freeze()
        await until(lambda: len({bet.boot for bet in table.bets}) == 2)
        pair.first.thaw()
        await until(lambda: stands_by(pair.first))
        await another_bet(table)

    assert len(pair.boots(STATUS)) == len(pair.boots(METER)) == 2
    assert pair.second.output().count("broker unavailable") == 0
    counted = count(pair.settings, [table])
    assert (counted["lost"], counted["doubled"]) == (0, 0)

    change = upcard("meter", pair.settings.path, "--adjust", 5, "--reason", "x", typed=BOTH)
    assert "Recorded as entry" in change.output
    assert "Active pool: upcard on " in upcard("meter", pair.settings.path).output


async def test_a_stale_pool_is_silent_even_if_no_successor_has_cut_it_off_the_broker(pair):
    await until(lambda: pair.heard(METER))
    pair.second.kill()
    pair.first.freeze()
    lease = await asyncio.to_thread(
        Lease, pair.settings.database, expires=False, waiting=lambda _: None
    )
    with contextlib.closing(lease.session):
        before = len(pair.heard(STATUS))
        pair.first.thaw()
        await until(lambda: stands_by(pair.first) and not pair.heard(STATUS)[-1]["online"])

    # A heartbeat was long overdue. Only the broker speaks, with the will, which has no time.
    assert [(each["online"], each["at_ms"]) for each in pair.heard(STATUS)[before:]] == [
        (False, Status(online=False, boot="").at_ms)
    ]


async def test_a_clean_stop_hands_over_and_a_standby_stops_cleanly_too(pair):
    await until(lambda: pair.heard(METER))
    assert pair.first.stop() == 0
    await until(lambda: len(pair.boots(METER)) == 2)
    assert pair.heard(METER)[-1]["cents"] == SEED

    pair.first.start()
    await until(lambda: stands_by(pair.first))
    assert pair.first.stop() == 0
    assert pair.heard(STATUS)[-1]["online"] and len(pair.boots(STATUS)) == 2


@pytest.mark.parametrize("fault", ["kill", "freeze"])
async def test_both_wait_out_a_database_that_fails(tmp_path, fault):
    need_postgres()
    with running_postgres() as server:
        async with pair_on(server, tmp_path) as pair:
            table = BusyTable(1, pair.settings)
            async with playing([table]):
                getattr(server, fault)()
                await until(lambda: not pair.heard(STATUS)[-1]["online"])
                await until(lambda: "out of reach" in pair.first.output())
                server.thaw()
                server.start()
                await another_bet(table)
                await until(lambda: stands_by(pair.first) != stands_by(pair.second))

            counted = await asyncio.to_thread(count, pair.settings, [table])
            assert (counted["lost"], counted["doubled"]) == (0, 0)
            assert pair.first.running and pair.second.running


async def test_a_pool_on_a_copy_of_the_database_is_a_twin_and_no_standby(postgres, tmp_path):
    keys, copy = empty_database(postgres), tmp_path / "copy"
    with running_mosquitto(tmp_path) as broker:
        path = write_pool(tmp_path, port=broker.port, **keys)
        upcard("pool", path, "--create")
        await until(
            lambda: not postgres.sql("SELECT 1 FROM pg_stat_activity WHERE usename = 'upcard'")
        )
        postgres.sql("CREATE DATABASE copy TEMPLATE upcard OWNER upcard", "postgres")
        copy.mkdir()
        (copy / path.name).write_text(path.read_text().replace('/upcard"', '/copy"'))

        with start_upcard("pool", path, log=tmp_path / "first.log") as first:
            async with playing([table := BusyTable(1, load_pool(path))]):
                with start_upcard("pool", copy / path.name, log=tmp_path / "twin.log") as twin:
                    await until(lambda: not twin.running, 30)
                await another_bet(table)

            assert first.running and "is a twin" in twin.output()
            assert len({bet.boot for bet in table.bets}) == 1
