import asyncio
import json
import random

import pytest

from tests.pool.floor import SEED, Table, royal, settle, straight_flush
from upcard.contract import topics
from upcard.contract.pool import Claim, Contribute, FixedPrizes, Request
from upcard.pool.service import loop
from upcard.pool.service.gate import BURST_REQUESTS
from upcard.records.errors import StoreUnavailable
from upcard_drivers.mqtt.outbox import MAX_WAITING, Outbox

FIVE_BETS = Contribute(round=1, bets=5, stake=100)


async def full_disk(commit):
    raise StoreUnavailable("the disk is full")


async def test_the_same_id_gets_the_same_answer_for_ever(floor):
    table = await floor.table()
    request = table.request(Claim(round=1, hits=(royal(1),)))
    first = await table.send(request)
    await table.award(first, 1)
    await table.contribute()
    await floor.restart()

    assert await table.send(request) == first
    assert floor.cents("meter", "held", "paid") == (SEED + 100, 0, SEED)


async def test_copies_within_one_commit_move_money_once(floor):
    table = await floor.table()
    request = table.request(FIVE_BETS)
    for _ in range(3):
        table.publish(request.model_dump_json().encode())
    await settle()

    assert [answer.ok for answer in table.answers[1:]] == [True] * 3
    assert floor.meter.cents == SEED + 100


async def test_a_pool_that_is_behind_answers_a_resent_request_once(floor, monkeypatch):
    monkeypatch.setattr(loop, "BATCH_LIMIT", 5)
    tables = [await floor.table(f"t{number}") for number in range(8)]
    requests = [(table, table.request(FIVE_BETS)) for table in tables]
    for table, request in requests * 3:
        table.publish(request.model_dump_json().encode())
    await settle()

    assert {len(table.answers[1:]) for table in tables} == {1}
    assert floor.meter.cents == SEED + 100 * len(tables)
    assert await tables[0].send(requests[0][1]) == tables[0].answers[1]


async def test_a_slow_broker_loses_no_answer_and_is_given_one_meter_at_a_time(floor, monkeypatch):
    tables = [await floor.table(f"t{number}") for number in range(3)]
    unacknowledged, meters = [], []
    monkeypatch.setattr(Outbox, "acknowledge", lambda *which: unacknowledged.append(which))
    floor.broker.watch(topics.meter("floor"), meters.append)
    meters.clear()
    for _ in range(5):
        for table in tables * (MAX_WAITING // 10):
            table.publish(table.request(FIVE_BETS).model_dump_json().encode())
        await settle()

    assert len(unacknowledged) < MAX_WAITING
    assert len(meters) == 1

    monkeypatch.undo()
    for outbox, ticket in unacknowledged:
        outbox.acknowledge(ticket)
    await settle()

    assert {len(table.answers[1:]) for table in tables} == {MAX_WAITING // 2}
    assert floor.meter.cents == SEED + 100 * 3 * (MAX_WAITING // 2)


async def test_the_same_id_with_different_contents_is_one_alarm(floor):
    table = await floor.table()
    first = await table.contribute(bets=5)
    forged = Request(id=first.id, body=Contribute(round=1, bets=7, stake=100))

    assert (await table.send(forged)).code == "conflict"
    assert (await table.send(forged)).code == "conflict"
    assert (floor.meter.cents, floor.meter.alarms) == (SEED + 100, 1)


async def test_a_full_disk_closes_the_progressive_and_keeps_claims_in_order(floor):
    first, second = await floor.table("t1"), await floor.table("t2")
    await first.contribute()
    floor.disk = full_disk
    claims = [asyncio.create_task(table.claim(royal(1))) for table in (first, second)]
    beats = floor.beats
    await asyncio.sleep(30)

    assert not any(claim.done() for claim in claims)
    assert (floor.status.online, floor.meter.pending) == (False, ())
    assert floor.beats > beats + 10

    floor.disk = floor.sound_disk

    assert [(await claim).amounts for claim in claims] == [(SEED + 100,), (SEED,)]
    assert floor.status.online


async def test_a_commit_that_landed_but_was_reported_failed_is_not_made_twice(floor):
    table = await floor.table()

    async def lying_disk(commit):
        commit()
        floor.disk = floor.sound_disk
        raise StoreUnavailable("the disk failed")

    floor.disk = lying_disk

    assert (await table.contribute()).ok
    assert floor.cents("meter") == (SEED + 100,)


@pytest.mark.parametrize("landed", [False, True])
async def test_a_crash_at_the_commit_shows_nothing_and_the_resend_lands_once(floor, landed):
    table = await floor.table()

    async def dying_disk(commit):
        if landed:
            commit()
        await asyncio.Event().wait()

    floor.disk = dying_disk
    asking = asyncio.create_task(table.contribute())
    await settle()
    beats = floor.beats
    await asyncio.sleep(10)

    assert (asking.done(), floor.meter.cents, floor.beats) == (False, SEED, beats)

    floor.disk = floor.sound_disk
    await floor.restart()

    assert (await asking).ok
    assert floor.cents("meter") == (SEED + 100,)


async def test_a_slow_disk_makes_commits_larger_and_not_more_numerous(floor):
    tables = [await floor.table(f"t{number}") for number in range(100)]

    async def slow_disk(commit):
        await asyncio.sleep(0.02)
        commit()

    async def contribute_after(table, delay_s):
        await asyncio.sleep(delay_s)
        await table.contribute()

    floor.disk, floor.commits = slow_disk, 0
    await asyncio.gather(*(contribute_after(t, n / 1000) for n, t in enumerate(tables)))

    assert floor.meter.cents == SEED + 100 * 100
    assert floor.commits <= 7


async def test_a_claim_never_expires_and_the_meter_returns_after_a_broker_restart(floor):
    table = await floor.table()
    claim = await table.claim(royal(1))
    floor.clock_error_ms = 400 * 86_400_000
    await floor.restart()
    floor.broker.stop()
    floor.broker.start()

    assert [hit.table for hit in floor.meter.pending] == ["t1"]
    assert (await table.award(claim, 1)).ok


async def test_a_stopped_pool_is_shown_offline(floor):
    await floor.start()
    assert floor.status.online
    await floor.stop()
    assert not floor.status.online


def body(**changes):
    return json.dumps({"id": "x", "body": {**FIVE_BETS.model_dump(), **changes}}).encode()


@pytest.mark.parametrize(
    ("payload", "alarm", "answered"),
    [
        pytest.param(b"\xff\xfe", "malformed", False, id="not text"),
        pytest.param(b"[" * 8000, "malformed", False, id="deep"),
        pytest.param(b'{"id": 5}', "malformed", False, id="no id"),
        pytest.param(body(bets=-1), "malformed", True, id="negative"),
        pytest.param(body(stake=0.5), "malformed", True, id="fraction"),
        pytest.param(body(pad="x" * 9000), "oversized", False, id="oversized"),
        pytest.param(body(do="split"), "newer-version", False, id="new action"),
        pytest.param(b'{"v": 2, "id": "x"}', "newer-version", False, id="new version"),
    ],
)
async def test_an_unreadable_request_is_one_alarm_and_play_goes_on(floor, payload, alarm, answered):
    table = await floor.table()
    table.publish(payload)
    table.publish(payload)

    assert (await table.contribute()).ok
    assert floor.alarms() == [alarm]
    assert any(answer.code == "malformed" for answer in table.answers) == answered
    assert floor.meter.cents == SEED + 100


async def test_a_retained_request_is_not_served(floor):
    table = await floor.table()
    await floor.stop()
    table.publish(body(), retained=True)
    await floor.restart()

    assert (floor.meter.cents, floor.alarms()) == (SEED, ["retained"])


async def test_a_stranger_writes_nothing_to_the_ledger(floor):
    await floor.start()
    stranger = Table(floor, "stranger")
    stranger.publish(b"junk")
    await stranger.contribute()

    assert floor.state().seq == 1


async def test_a_flood_is_cut_off_and_delays_nobody_else(floor):
    flooder, other = await floor.table("t1"), await floor.table("t2")
    for _ in range(3 * BURST_REQUESTS):
        flooder.publish(flooder.request(FIVE_BETS).model_dump_json().encode())

    assert (await other.contribute()).ok
    assert len(flooder.answers) == 1 + BURST_REQUESTS
    assert floor.alarms() == ["flood"]
    assert (await flooder.contribute()).ok


@pytest.mark.parametrize("seed", range(6))
async def test_each_cent_moves_once_through_loss_repeats_delays_and_crashes(floor, seed):
    luck = random.Random(seed)
    purse = luck.choice(['"tray"', '"meter"'])
    await floor.start(seed=20, cap=luck.choice([25, 9999]), rate='"33.3333%"', fixed_prizes=purse)
    tables = [await floor.table(f"t{number}") for number in range(4)]
    floor.broker.fate = lambda *_: [luck.uniform(0, 5) for _ in range(luck.choice([0, 1, 1, 3]))]
    truth = {"wagered": 0, "paid": 0}

    async def play_round(table):
        bets, void = luck.randint(1, 7), luck.random() < 0.2
        contribution = await table.contribute(bets)
        hits = [luck.choice([royal, straight_flush])(s) for s in (3, 2, 1) if luck.random() < 0.2]
        claim = await table.claim(*hits, shared=luck.random() < 0.5) if hits else None
        for hit, cents in zip(hits, claim.amounts if claim else (), strict=True):
            stands = not void and luck.random() < 0.6
            assert (await (table.award if stands else table.reject)(claim, hit.seat)).ok
            truth["paid"] += cents * stands
        if void:
            assert (await table.reverse(contribution)).ok
            return
        truth["wagered"] += bets * 100
        if luck.random() < 0.2:
            await table.ask(FixedPrizes(round=1, prizes=900, envy=0))
            truth["paid"] += 900 * (purse == '"meter"')

    async def play(table):
        for _ in range(15):
            await play_round(table)

    playing = asyncio.gather(*map(play, tables))
    while not playing.done():
        await asyncio.sleep(luck.uniform(0, 40))
        await floor.restart()
    await playing

    balances = floor.state().balances
    assert -balances.players == truth["wagered"] * (333_333 + 30_000)
    assert (balances.cents("paid"), balances.held) == (truth["paid"], 0)
    assert set(floor.alarms()) <= {"prize-undercut"}
    with floor.reader() as reader:
        assert all(min(e.balances.meter, e.balances.overflow) >= 0 for e in reader.entries())
        assert max(e.balances.cents("meter") for e in reader.entries()) <= floor.settings.terms.cap
