import asyncio
import contextlib
import itertools
import shutil
import sqlite3

import pytest

from tests.pool.floor import SEED, START_MS, royal, straight_flush, write_pool
from tests.pool.ledger.forgery import forge
from tests.support.journals import tamper
from tests.support.project import FIXTURES
from upcard.contract.pool import Anchor, Award, Contribute, Request
from upcard.pool.book.accounts import Transfer
from upcard.pool.book.entries import Adjust
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.roll_forward import RollForward
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool
from upcard.records.errors import ChainBroken, StoreRefused

HOUR_MS = 3_600_000
FIXTURE = FIXTURES / "ledger-v1.sqlite"


async def a_day(floor):
    """Hour 0 has three bets, hour 1 a royal and a void, and hour 2 an adjustment and an anchor."""
    await floor.start(rate='"33.3333%"')
    table = await floor.table()
    await table.contribute(bets=3)
    await asyncio.sleep(3600)
    await table.contribute(bets=1)
    await table.award(await table.claim(royal(4)), 4)
    contribution, claim = await table.contribute(), await table.claim(straight_flush(2))
    await table.reject(claim, 2)
    await table.reverse(contribution)
    await asyncio.sleep(3600)
    await floor.change(Adjust(account="meter", cents=-500))
    await table.ask(Anchor(journal="j1", round=3, seq=70, head="abc"))
    await floor.stop()
    return floor.settings.ledger_path


async def test_each_period_rolls_forward_to_the_cent(floor):
    with LedgerReader(await a_day(floor)) as reader:
        hours = [START_MS + hour * HOUR_MS for hour in range(5)]
        statements = [reader.statements(*period)["meter"] for period in itertools.pairwise(hours)]

    assert [statement.meter for statement in statements] == [
        RollForward(0, 99, SEED, 0, 0, SEED + 99),
        RollForward(SEED + 99, 34, SEED, 0, SEED + 133, SEED),
        RollForward(SEED, 0, 0, -500, 0, SEED - 500),
        RollForward(SEED - 500, 0, 0, 0, 0, SEED - 500),
    ]
    assert statements[1].reserve == RollForward(9, 3, -12, 0, 0, 0)


async def test_periods_still_join_up_when_the_clock_jumps(floor):
    await floor.start(rate='"33.3333%"')
    table = await floor.table()
    for error_ms in (0, 9 * HOUR_MS, 2 * HOUR_MS, -5 * HOUR_MS, HOUR_MS, 9 * HOUR_MS):
        floor.clock_error_ms = error_ms
        await table.contribute(bets=1)

    with floor.reader() as reader:
        hours = [START_MS + hour * HOUR_MS for hour in range(-6, 11)]
        rolls = [reader.statements(*period)["meter"].meter for period in itertools.pairwise(hours)]

    assert {roll.unexplained for roll in rolls} == {0}
    assert all(one.closing == after.opening for one, after in itertools.pairwise(rolls))
    assert sum(roll.contributions for roll in rolls) == 199


async def test_audit_can_list_prizes_requests_and_anchors(floor):
    with LedgerReader(await a_day(floor)) as reader:
        prizes = [(p.line, p.cents, p.ruling.do) for p in reader.prizes()]
        later = list(reader.prizes(START_MS + 2 * HOUR_MS))
        asked = [exchange.request.body.do for exchange in reader.requests("t1")]

        assert prizes == [
            ("royal_flush", SEED + 133, "award"),
            ("straight_flush", 100_016, "reject"),
        ]
        assert (later, list(reader.requests("t2"))) == ([], [])
        assert asked[:4] == ["contribute", "contribute", "claim", "award"]
        assert [(anchor.seq, anchor.head) for anchor in reader.anchors("t1")] == [(70, "abc")]


async def test_a_reader_sees_one_moment_while_the_pool_plays_on(floor):
    table = await floor.table()
    with floor.reader() as reader:
        await table.contribute()

        assert (reader.verify(), reader.statements(0, 2**60)["meter"].meter.closing) == (2, SEED)


@pytest.mark.parametrize(
    ("statements", "seq"),
    [
        (["UPDATE entries SET body = replace(body, '\"bets\":3', '\"bets\":4') WHERE seq = 3"], 3),
        (["UPDATE entries SET request = 'other' WHERE seq = 4"], 4),
        (["UPDATE entries SET lasting = 0 WHERE seq = 6"], 6),
        (["UPDATE entries SET at_ms = 0 WHERE seq = 7"], 7),
        (["UPDATE entries SET hash = 5 WHERE seq = 7"], 7),
        (["DELETE FROM entries WHERE seq = 4"], 4),
        (["DELETE FROM entries"], 1),
        (["INSERT INTO entries SELECT 13, 0, '', kind, NULL, NULL, 1, body, hash FROM entries"
          " WHERE seq = 11"], 13),
        ([f"UPDATE entries SET seq = {new} WHERE seq = {old}"
          for old, new in ((3, 99), (4, 3), (99, 4))], 3),
    ],
)  # fmt: skip
async def test_a_tampered_ledger_is_named_refused_and_left_alone(floor, statements, seq):
    path = await a_day(floor)
    tamper(path, ";".join(statements))
    content = path.read_bytes()

    with pytest.raises(ChainBroken):
        Ledger.open(floor.settings, 0)
    with pytest.raises(ChainBroken) as broken, LedgerReader(path) as reader:
        reader.verify()

    assert broken.value.seq == seq
    assert path.read_bytes() == content


@pytest.mark.parametrize("rebalanced", [False, True])
async def test_a_forged_entry_is_caught_even_under_a_fresh_chain(floor, rebalanced):
    path = await a_day(floor)
    with LedgerReader(path) as reader:
        *entries, last = reader.entries()
    theft = (Transfer("award", "meter", "paid", 1_000_000),)
    forgery = {"balances": last.balances.after(theft), "transfers": theft if rebalanced else ()}
    forge(path, [*entries, last.model_copy(update=forgery)])

    cause = "is not what the pool's terms give" if rebalanced else "has balances that"
    with pytest.raises(ChainBroken, match=f"record 12 {cause}"), LedgerReader(path) as reader:
        reader.verify()


@pytest.mark.parametrize("keep", [0, 50, 6000])
async def test_a_cut_file_is_never_reset_to_the_seed(floor, keep):
    path = await a_day(floor)
    content = path.read_bytes()[:keep]
    path.write_bytes(content)

    with pytest.raises(StoreRefused, match=path.name):
        Ledger.open(floor.settings, 0)
    assert path.read_bytes() == content


async def test_a_newer_ledger_is_refused(floor):
    tamper(await a_day(floor), "PRAGMA user_version = 3")

    with pytest.raises(StoreRefused, match="newer Upcard"):
        Ledger.open(floor.settings, 0)


async def test_entries_cannot_be_edited_by_accident(floor):
    with (
        contextlib.closing(sqlite3.connect(await a_day(floor))) as connection,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        connection.execute("DELETE FROM entries WHERE seq = 12")


async def test_a_ledger_of_format_1_opens_verifies_and_plays_on(floor):
    """The fixture has every kind of entry, and must never be made again."""
    path = load_pool(write_pool(floor.folder)).ledger_path
    path.parent.mkdir()
    shutil.copyfile(FIXTURE, path)
    table = await floor.table("t1")

    assert (floor.meter.cents, floor.meter.alarms) == (900_091, 2)
    assert [(hit.line, hit.cents) for hit in floor.meter.hits] == [("royal_flush", SEED + 133)]
    assert (await table.send(Request(id="r2", body=Contribute(round=1, bets=3, stake=100)))).ok
    assert floor.meter.cents == 900_091

    people = {"verified_by": "50", "approved_by": "90", "slip": "S-2"}
    award = Request(id="new", body=Award(round=1, claim="r13", seat=6, **people))
    assert (await table.send(award)).ok
    assert floor.cents("held") == (0,)
