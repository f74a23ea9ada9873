"""Whole tables, a pool and Mosquitto, each a process of its own, killed at the worst moments."""

import asyncio
import contextlib

import pytest

from tests.pool.floor import SEED
from tests.support.brokers import connected, need_mosquitto, until
from tests.support.command_line import upcard
from tests.support.databases import empty_database
from upcard.contract import topics
from upcard.contract.commands import CallFloor
from upcard.contract.pool import Anchor, Meter
from upcard.journal.reader import JournalReader
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import load_pool
from upcard.round.stored import load_event
from upcard_sim.floor import real_floor
from upcard_sim.runtime.processes import start_upcard

pytestmark = pytest.mark.real_time

PACE = 0.4
METER_CENTS_A_BET = 20
RESERVE_CENTS_A_BET = 3


@pytest.fixture
def casino(tmp_path):
    need_mosquitto()

    @contextlib.asynccontextmanager
    async def opened():
        async with real_floor(tmp_path, broker="mosquitto") as floor:
            await floor.add_pool()
            async with connected(floor.broker.port, "sign", topics.meter("floor")) as sign:
                yield Casino(floor, sign)

    return opened()


class Casino:
    def __init__(self, floor, sign):
        self.floor = floor
        self.pool = floor.pool
        self._sign = sign

    async def table(self, name="table-1", game="four-card-poker"):
        table = await self.floor.add_table(name, game=game, seats=3, pace=PACE)
        await table.terminal.until(lambda state: state.progressive.open, "the progressive")
        return table

    async def meter_shows(self, wanted):
        def showing():
            heard = self._sign.payloads(topics.meter("floor"))
            meter = Meter.model_validate_json(heard[-1]) if heard else None
            return meter if meter and wanted(meter) else None

        return await until(showing)

    async def books_agree(self):
        """Once every outbox has drained. Returns the meter prizes paid, by table and seat."""
        journals = [table.settings.journal_path for table in self.floor.tables.values()]
        await until(lambda: all(map(is_drained, journals)))
        await self.pool.kill()
        bets, paid = 0, {}
        with LedgerReader(self.floor.pool_settings.ledger) as ledger:
            ledger.verify()
            for path in journals:
                with JournalReader(path) as journal:
                    assert_same_exchanges(journal, ledger)
                    bets += standing_bets(journal)
                    for prize in events(journal, "prize-paid"):
                        paid[journal.table, prize.seat] = prize.meter_cents
            statement, state = ledger.statements()["meter"], ledger.state()
            assert {
                (p.table, p.ruling.seat): p.cents for p in ledger.prizes() if p.ruling.do == "award"
            } == paid
        assert statement.meter.contributions == bets * METER_CENTS_A_BET
        assert statement.reserve.contributions == bets * RESERVE_CENTS_A_BET
        assert statement.meter.awards == sum(paid.values())
        assert (statement.meter.unexplained, statement.reserve.unexplained) == (0, 0)
        assert (state.earmarks, state.alarms) == ([], [])
        return paid

    async def anchored(self, table):
        def anchors():
            with LedgerReader(self.floor.pool_settings.ledger) as ledger:
                return list(ledger.anchors(table.id))

        return await until(anchors)


def is_drained(path):
    with JournalReader(path) as journal:
        return len(events(journal, "answered")) == len(events(journal, "requested"))


def events(journal, kind):
    return [load_event(each.kind, each.body) for each in journal.records(kinds=[kind])]


def standing_bets(journal):
    """Counted from the rounds as they were locked and voided, not from what the pool was told."""
    locked = [bets for event in events(journal, "locked") for bets in event.bets.values()]
    refunds = [refund for event in events(journal, "voided") for refund in event.refunds]
    return sum("progressive" in bets for bets in locked) - sum(
        r.bet == "progressive" for r in refunds
    )


def assert_same_exchanges(journal, ledger):
    journal.verify()
    served = [
        each for each in ledger.requests(journal.table) if not isinstance(each.request.body, Anchor)
    ]
    assert [each.request for each in served] == [e.request for e in events(journal, "requested")]
    assert [each.answer for each in served] == [e.answer for e in events(journal, "answered")]
    for anchor in ledger.anchors(journal.table):
        assert (anchor.journal, anchor.head) == (journal.id, journal.anchor_at(anchor.seq))


async def deal(table):
    assert await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.terminal.until(lambda state: state.step.code == "reveal", "the decisions")


async def crash_and_resume(table):
    boot = table.terminal.state.boot
    await table.controller.restart()
    state = await table.terminal.until(lambda state: state.boot != boot and state.holds, "a hold")
    assert state.holds[0].code == "restart"
    await table.supervisor.rule("resume")


async def test_a_standby_pays_a_royal_that_a_frozen_pool_set_aside(casino, postgres):
    floor, path = casino.floor, casino.floor.pool_settings.path
    table = await casino.table()
    await casino.pool.stop()
    keys = "".join(f"\n{key} = {value}" for key, value in empty_database(postgres).items())
    path.write_text(path.read_text().replace("[pool]", f"[pool]{keys}", 1))
    floor.pool_settings = load_pool(path)
    assert upcard("move", path, "--to", "postgresql").exit_code == 0

    with start_upcard("pool", path, log=floor.folder / "first.log") as first:
        await until(lambda: "broker connected" in first.output())
        await casino.pool.start()
        await table.terminal.until(lambda state: state.progressive.open, "the progressive")
        await table.bet(seat=1, ante=10, progressive=1, play=1, hand="As Ks Qs Js Ts")
        await deal(table)
        await table.dealer.reveal()
        held = await casino.meter_shows(lambda meter: meter.pending)
        first.freeze()
        await table.finish()
        await casino.meter_shows(lambda meter: meter.hits and meter.boot != held.boot)
        first.kill()

    assert await casino.books_agree() == {("table-1", 1): SEED + 20}
    assert upcard("verify", floor.folder).exit_code == 0


async def test_two_royals_in_one_round(casino):
    table = await casino.table()
    await table.bet(seat=1, ante=10, progressive=1, play=1, hand="As Ks Qs Js Ts")
    await table.bet(seat=2, ante=10, progressive=1, play=1, hand="pair")
    await table.bet(seat=3, ante=10, progressive=1, play=1, hand="Ah Kh Qh Jh Th")
    await deal(table)
    before = await casino.meter_shows(lambda meter: meter.cents == SEED + 60)
    assert (before.pending, table.terminal.state.prizes) == ((), ())

    await table.dealer.reveal()
    held = await casino.meter_shows(lambda meter: meter.pending)
    assert ([hit.cents for hit in held.pending], held.cents) == ([SEED + 60, SEED], SEED)

    await casino.pool.restart()
    await crash_and_resume(table)
    round_ = await table.finish()

    envy = {
        seat.seat: sum(payment.net for payment in seat.payments if payment.bet == "envy")
        for seat in round_.shown.seats
    }
    assert envy == {1: 100_000, 2: 200_000, 3: 100_000}
    assert (await casino.anchored(table))[-1].round == round_.number
    assert await casino.books_agree() == {("table-1", 3): SEED + 60, ("table-1", 1): SEED}


async def test_hits_on_two_tables_at_once(casino):
    tables = await asyncio.gather(casino.table("north"), casino.table("south", "crazy-4-poker"))
    await tables[0].bet(seat=1, ante=10, progressive=1, play=1, hand="royal-flush")
    await tables[1].bet(seat=1, ante=10, super_bonus=10, progressive=1, play=1, hand="royal-flush")
    await asyncio.gather(*map(deal, tables))
    await casino.meter_shows(lambda meter: meter.cents == SEED + 40)

    await asyncio.gather(*(table.dealer.reveal() for table in tables))
    first, second = (await casino.meter_shows(lambda meter: len(meter.pending) == 2)).pending
    await casino.pool.restart()
    await asyncio.gather(*(table.finish() for table in tables))

    assert await casino.books_agree() == {(first.table, 1): SEED + 40, (second.table, 1): SEED}


async def test_a_void_after_the_chips_were_racked(casino):
    table = await casino.table()
    await table.bet(seat=1, ante=10, progressive=1)
    await table.bet(seat=2, ante=10, progressive=1)
    assert await table.dealer.lock()
    await casino.meter_shows(lambda meter: meter.cents == SEED + 40)

    await casino.pool.kill()
    await table.terminal.command(CallFloor(about="misdeal"))
    await table.supervisor.rule("void")
    round_ = await table.finish()
    await table.controller.restart()
    await casino.pool.start()

    assert round_.void
    await casino.meter_shows(lambda meter: meter.cents == SEED)
    assert await casino.books_agree() == {}


async def test_a_hit_during_an_outage(casino):
    table = await casino.table()
    await table.bet(seat=1, ante=10, progressive=1, play=1, hand="royal-flush")
    await deal(table)
    await casino.pool.kill()
    await table.terminal.until(lambda state: not state.progressive.open, "the outage")
    await table.dealer.reveal()
    await table.terminal.until(lambda state: state.prizes, "the prize")
    await table.supervisor.attend_prize()
    await table.terminal.until(lambda state: state.prizes[0].step == "verify")
    await table.supervisor.attend_prize()
    waiting = await table.terminal.until(lambda state: state.prizes[0].step == "await-pool")
    assert waiting.prizes[0].cents is None

    casino.floor.broker.stop()
    casino.floor.broker.start()
    await crash_and_resume(table)
    await table.finish()

    await table.bet(seat=2, ante=10, progressive=1, play=1, hand="pair")
    refused = await table.terminal.until(lambda state: state.progressive.refused == (2,))
    assert "cannot be reached" in refused.progressive.why
    base_game = await table.finish()
    assert [bet.bet for bet in base_game.shown.seats[0].bets] == ["ante", "play"]

    await casino.pool.start()
    await table.terminal.until(lambda state: state.prizes[0].step == "approve", "the amount")
    await table.supervisor.attend_prize()

    assert await casino.books_agree() == {("table-1", 1): SEED + 20}
