"""Who is a twin and who is not, over networks that lose, repeat, delay and reorder."""

import asyncio
import contextlib
import itertools
import random

import pytest

from upcard.contract import topics
from upcard.twins import ANSWER_S, Claimant, Holder, SoleBus, StoodDown
from upcard_drivers.mqtt.bus import Delivery
from upcard_sim.runtime.memory_broker import MemoryBroker

STATE = topics.meter("main")
PRESENCE = topics.pool_presence("main")
LONG_S = 120
DAY_S = 86_400


class Process:
    """It retains its boot as its state, and its will clears that."""

    def __init__(self, broker, pc, me):
        self.boot, self.named, self.rounds, self.spoke_s = me.boot, [], 0, None
        self._began_s = asyncio.get_running_loop().time()
        bus = SoleBus(broker.client(pc), me, self.named.append, lambda: self.rounds)
        bus.retain(STATE, self.boot.encode())
        will = Delivery(STATE, b"offline", retained=True)
        link = bus.run(subscriptions=(), will=will, on_delivery=print, on_link=self._on_link)
        self.task = asyncio.create_task(link)

    def _on_link(self, up):
        if self.spoke_s is None:
            self.spoke_s = asyncio.get_running_loop().time() - self._began_s

    @property
    def stood_down(self):
        return self.task.done() and isinstance(self.task.exception(), StoodDown)

    async def kill(self):
        self.task.cancel()
        with contextlib.suppress(asyncio.CancelledError, StoodDown):
            await self.task


class Site:
    def __init__(self, folder):
        self.folder, self.broker, self.processes = folder, MemoryBroker(), []
        # Rising, so that a tie would go to the later start.
        self._boots = itertools.count(1000)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for each in self.processes:
            await each.kill()

    async def start(self, pc, *, kernel="", records=0, then_s=LONG_S):
        boot = f"boot{next(self._boots)}"
        me = Claimant("pool", "main", boot, Holder(pc + kernel, pc), self.folder / pc, records)
        self.processes.append(process := Process(self.broker, pc, me))
        await asyncio.sleep(then_s)
        return process

    @property
    def shown(self):
        return self.broker.retained[STATE].decode()

    def spoil_network(self, seed):
        rng = random.Random(seed)
        self.broker.fate = lambda *_: rng.choice(
            [(0,), (0,), (), (0, rng.uniform(0, 12)), (rng.uniform(0, 12),)]
        )


@pytest.fixture
def site(tmp_path, logs):
    return Site(tmp_path)


async def test_a_twin_publishes_nothing_and_is_named_once_at_each(site):
    first = await site.start("one")
    twin = await site.start("two", records=1000)

    assert (twin.stood_down, first.task.done()) == (True, False)
    assert {each.payload.decode() for each in site.broker.log if each.topic == STATE} == {
        first.boot
    }
    assert ["as two. That one stops" in what for what in first.named] == [True]
    assert ["already running, as one" in what for what in twin.named] == [True]


async def test_a_twin_is_named_though_the_first_misses_what_it_says_as_it_stops(site):
    first = await site.start("one")
    site.broker.fate = lambda to, each: () if to == "one" and b"records" in each.payload else (0,)
    twin = await site.start("two", then_s=1)
    site.broker.fate = lambda *_: (0,)
    await asyncio.sleep(LONG_S)

    assert (twin.stood_down, len(first.named)) == (True, 1)


async def test_a_twin_cannot_come_back_while_the_first_is_down(site):
    first = await site.start("one")
    await site.start("two")
    await first.kill()

    with pytest.raises(StoodDown, match=r"delete two\.twin"):
        await site.start("two")
    assert (await site.start("one")).boot == site.shown


async def test_a_twin_waits_out_a_moment_without_the_first(site):
    first = await site.start("one")
    site.broker.partition("one")
    twin = await site.start("two", then_s=ANSWER_S - 1)
    site.broker.heal("one")
    await asyncio.sleep(LONG_S)

    assert (twin.stood_down, twin.spoke_s, site.shown) == (True, None, first.boot)


async def test_the_first_takes_back_its_id_after_an_outage_and_has_the_last_word(site):
    first = await site.start("one", then_s=DAY_S)
    site.broker.partition("one")
    twin = await site.start("two", records=1000)
    assert site.shown == twin.boot
    site.broker.heal("one")
    await asyncio.sleep(0.1)

    assert (site.shown, len(first.named), len(twin.named)) == (first.boot, 1, 1)
    await asyncio.sleep(LONG_S)
    assert (twin.stood_down, site.shown) == (True, first.boot)


@pytest.mark.parametrize("deaf_s", [10, 15, 30, 100])
async def test_a_first_that_has_just_started_outranks_a_twin_that_is_slow_to_hear_it(site, deaf_s):
    first = await site.start("one", then_s=3)
    loop = asyncio.get_running_loop()
    deaf_until_s = loop.time() + deaf_s

    def fate(client, delivery):
        lost = client == "two" and not delivery.retained and loop.time() < deaf_until_s
        return () if lost else (0.01,)

    site.broker.fate = fate
    twin = await site.start("two")

    assert (first.stood_down, twin.stood_down, site.shown) == (False, True, first.boot)


async def test_a_pc_left_running_off_the_floor_does_not_displace_its_replacement(site):
    old = await site.start("old", records=1000, then_s=DAY_S)
    old.rounds += 500
    site.broker.partition("old")
    replacement = await site.start("new", then_s=3600)
    site.broker.heal("old")
    await asyncio.sleep(LONG_S)

    assert (old.stood_down, site.shown) == (True, replacement.boot)


async def test_a_table_in_play_outranks_one_that_has_idled_for_longer(site):
    idle = await site.start("bench")
    site.broker.partition("bench")
    playing = await site.start("felt")
    playing.rounds += 1
    await asyncio.sleep(10)
    site.broker.heal("bench")
    await asyncio.sleep(LONG_S)

    assert (idle.stood_down, site.shown) == (True, playing.boot)


@pytest.mark.parametrize("order", [("one", "two"), ("two", "one")])
async def test_the_first_keeps_its_id_through_a_restart_as_its_twin_starts(site, order):
    await (await site.start("one")).kill()
    site.broker.fate = lambda *_: (0.01,)
    both = {pc: await site.start(pc, records=int(pc == "two"), then_s=0) for pc in order}
    await asyncio.sleep(LONG_S)

    assert (both["two"].stood_down, site.shown) == (True, both["one"].boot)


@pytest.mark.parametrize("records", [(5, 9), (9, 5)])
async def test_of_two_that_start_at_once_the_longer_history_goes_on(site, records):
    site.broker.stop()
    both = [await site.start(f"pc{count}", records=count) for count in records]
    site.broker.fate = lambda *_: (0.01,)
    site.broker.start()
    await asyncio.sleep(LONG_S)

    assert [each.stood_down for each in both] == [count == 5 for count in records]


@pytest.mark.parametrize("seed", range(20))
async def test_on_a_bad_network_the_first_goes_on_and_its_twins_stop(site, seed):
    site.spoil_network(seed)
    first = await site.start("one")
    twins = [await site.start(pc, then_s=1) for pc in ("two", "three")]
    await asyncio.sleep(LONG_S)

    assert [each.stood_down for each in (first, *twins)] == [False, True, True]
    assert len(first.named) == 2
    assert site.shown == first.boot


@pytest.mark.parametrize("seed", range(20))
async def test_no_restart_outage_or_replay_makes_a_twin(site, seed):
    site.spoil_network(seed)
    rng = random.Random(seed)
    for _ in range(30):
        process = await site.start("one", kernel=str(rng.random()), then_s=rng.uniform(0, 8))
        # As a bridge does, which passes on an old retained message as if it were new.
        old = rng.choice([each for each in site.broker.log if each.topic == PRESENCE] or [None])
        site.broker.publish(PRESENCE, old.payload if old else b"{", retained=True)
        if rng.random() < 0.3:
            site.broker.stop()
            site.broker.start()
        await asyncio.sleep(rng.uniform(0, 8))
        assert (process.task.done(), process.named) == (False, [])
        await process.kill()


async def test_only_the_holder_of_another_lock_makes_a_start_wait(site):
    waits_s = []
    for kernel in ("a", "a", "b", "b"):
        process = await site.start("one", kernel=kernel)
        waits_s.append(process.spoke_s)
        await process.kill()

    assert waits_s == pytest.approx([0, 0, ANSWER_S, 0], abs=0.01)


async def test_a_standby_is_no_twin_of_a_pool_that_has_not_noticed_the_loss_of_their_lock(site):
    stale, standby = await site.start("database"), await site.start("database")

    assert (stale.named, standby.named, standby.spoke_s) == ([], [], 0)


def test_a_file_has_one_lock_and_its_copy_another(tmp_path):
    store, copy = tmp_path / "store", tmp_path / "copy"
    store.touch()
    copy.touch()

    assert Holder.of_file(store).lock == Holder.of_file(store).lock != Holder.of_file(copy).lock
