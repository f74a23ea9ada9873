"""A ledger that loses entries is named before money moves, and recovered from the journals."""

import asyncio
import contextlib
import re
import shutil

import pytest

from tests.audit.day import PACE, drained, plan, sheet
from tests.pool.floor import SEED
from tests.support.command_line import two_people, upcard
from tests.table.test_stepping_back import Pc, pay_again
from upcard.contract import topics
from upcard.contract.commands import ApprovePrize, CallFloor, EnterStake
from upcard.contract.pool import Answer, Contribute, Meter, PoolStatus, Request
from upcard.office.floor.state import shipped_texts
from upcard.pool.book.book import Book
from upcard.pool.book.entries import Adjust, Changed
from upcard.pool.book.recovery import Lost
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.recovering import rehearse
from upcard.pool.ledger.writer import Ledger
from upcard_config.editing import edited
from upcard_sim.floor import virtual_floor
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

pytestmark = pytest.mark.usefixtures("logs")


class Casino:
    def __init__(self, floor, folder):
        self.floor, self.folder = floor, folder
        self.settings = floor.pool_settings
        self.one, self.two = floor.tables.values()

    def state(self):
        with LedgerReader(self.settings.ledger) as ledger:
            ledger.verify()
            statement = ledger.statements()["meter"]
            assert (statement.meter.unexplained, statement.reserve.unexplained) == (0, 0)
            return ledger.state()

    def files(self):
        return sorted(self.floor.folder.glob("floor.ledger.sqlite*"))

    async def image(self):
        """The pool's whole disk, as a copy of its PC would have it."""
        await drained(self.floor)
        await self.floor.pool.stop()
        self._image = {path: path.read_bytes() for path in self.files()}
        await self.start()

    async def lose(self):
        await drained(self.floor)
        await self.floor.pool.kill()
        truth = self.state()
        for path in self.files():
            path.unlink()
        return truth

    async def roll_back(self):
        truth = await self.lose()
        for path, content in self._image.items():
            path.write_bytes(content)
        return truth

    async def start(self):
        await self.floor.pool.start()
        await asyncio.sleep(10)

    async def recover(self, *tables, typed=None):
        await self.floor.pool.stop()
        backups = self.folder / "backups"
        shutil.rmtree(backups, ignore_errors=True)
        for table in tables:
            assert upcard("backup", table.settings.path, backups).exit_code == 0
        sources = [backups] if tables else []
        result = upcard("recover", self.settings.path, *sources, typed=typed or two_people())
        await self.start()
        return result.output

    async def adjust(self, cents):
        await self.floor.pool.stop()
        with Ledger.open(self.settings, self.floor.wall_ms(), durable=False) as ledger:
            book = Book(ledger.state(), ledger)
            people = {"asked_by": SUPERVISOR_1.person, "approved_by": MANAGER_1.person}
            change = Changed(change=Adjust(account="meter", cents=cents), reason="Test", **people)
            ledger.append([book.change(change, self.floor.wall_ms())])
        await self.start()

    def takes_bets(self):
        return [table.terminal.state.progressive.open for table in (self.one, self.two)]

    def sign_is_live(self):
        retained = self.floor.broker.retained
        status = PoolStatus.model_validate_json(retained[topics.pool_status("floor")])
        return Meter.model_validate_json(retained[topics.meter("floor")]).boot == status.boot


@pytest.fixture
def casino(tmp_path):
    @contextlib.asynccontextmanager
    async def opened():
        async with virtual_floor(tmp_path / "floor") as floor:
            await floor.add_pool()
            for _ in range(2):
                table = await floor.add_table(seats=3, pace=PACE)
                await table.play(plan("pair"))
            yield Casino(floor, tmp_path)

    return opened()


async def a_busy_hour(casino):
    one, two = casino.one, casino.two
    await one.play(plan("pair", "two-pair"))
    await two.play(plan("pair", "straight-flush"))
    await one.play(plan("royal-flush", "pair", "pair"))
    two.round.plan = plan("pair", "pair")
    await two.players.place_bets()
    assert await two.dealer.lock()
    await two.terminal.command(CallFloor(about="misdeal"))
    await two.supervisor.rule("void")
    await two.finish()
    await two.play(plan("pair"))


def flip_a_bit_of_the_log(casino):
    log = casino.floor.folder / "floor.ledger.sqlite-wal"
    damaged = bytearray(log.read_bytes())
    damaged[100] ^= 1
    log.write_bytes(damaged)


@pytest.mark.parametrize("loss", ["restored", "rolled back", "replaced", "log damaged"])
async def test_a_lost_hour_stops_the_pool_and_is_recovered_to_the_cent(casino, loss):
    await casino.image()
    assert upcard("backup", casino.settings.path, casino.folder / "old").exit_code == 0
    await a_busy_hour(casino)
    await drained(casino.floor)
    as_killed = {path: path.read_bytes() for path in casino.files()}
    truth = await (casino.roll_back() if loss == "rolled back" else casino.lose())
    if loss == "restored":
        upcard("restore", *casino.folder.glob("old/*"), casino.settings.path)
    elif loss == "log damaged":
        for path, content in as_killed.items():
            if not path.name.endswith("-shm"):
                path.write_bytes(content)
        flip_a_bit_of_the_log(casino)
    await casino.start()

    stopped = casino.state()
    assert stopped.balances != truth.balances
    assert (casino.takes_bets(), casino.sign_is_live()) == ([False, False], False)
    assert "The pool has stopped" in casino.one.terminal.state.progressive.why
    assert "upcard recover" in upcard("meter", casino.settings.path).output
    assert "Run `upcard recover`" in upcard("verify", casino.floor.folder).output
    await casino.one.play(plan("pair"))
    assert casino.state().balances == stopped.balances

    said = await casino.recover(casino.one, casino.two)

    assert "Not recovered" not in said
    recovered = casino.state()
    assert (recovered.balances, recovered.alarms) == (truth.balances, [])
    for again, hit in zip(recovered.levels["meter"].hits, truth.levels["meter"].hits, strict=True):
        assert (again.id, again.cents) == (hit.id, hit.cents)
        assert abs(again.awarded_ms - hit.awarded_ms) < 1000
    assert (casino.takes_bets(), casino.sign_is_live()) == ([True, True], True)
    await casino.one.play(plan("pair"))
    await drained(casino.floor)
    assert casino.state().balances.cents("meter") == truth.balances.cents("meter") + 20
    verified = upcard("verify", casino.floor.folder, casino.folder / "old")
    assert verified.exit_code == 0, verified.output
    assert "Nothing to do" in await casino.recover(casino.one, casino.two)


async def test_a_ledger_that_is_behind_its_own_pc_stops_with_no_table_to_tell_it(casino):
    await casino.image()
    await casino.one.play(plan("pair"))
    await drained(casino.floor)
    witness = casino.floor.folder / "floor.ledger.sqlite.head"
    head = witness.read_bytes()
    await casino.roll_back()
    witness.write_bytes(head)
    for table in (casino.one, casino.two):
        await table.controller.stop()
    await casino.start()

    assert "This PC had committed entry" in casino.state().breaks[""].message


async def test_a_table_that_has_restarted_still_knows_what_it_was_told(casino):
    await casino.image()
    await casino.two.play(plan("pair"))
    await casino.roll_back()
    for table in (casino.one, casino.two):
        await table.controller.restart()
    await casino.start()

    assert [*casino.state().breaks] == ["table-2"]
    assert casino.takes_bets() == [False, False]


async def test_a_lost_adjustment_is_noticed_though_no_table_asked_for_it(casino):
    await casino.image()
    await casino.adjust(25_000)
    await casino.roll_back()
    await casino.start()

    assert casino.takes_bets() == [False, False]
    await casino.recover(casino.one, casino.two)
    assert casino.takes_bets() == [True, True]


async def test_what_no_table_asked_for_is_listed_and_not_guessed(casino):
    await casino.image()
    await casino.adjust(25_000)
    await casino.one.play(plan("pair"))
    truth = await casino.roll_back()

    said = await casino.recover(casino.one, casino.two)

    assert "The meter is 250.00 below what the pool last told a table" in said
    assert casino.state().balances.cents("meter") == truth.balances.cents("meter") - 25_000
    with LedgerReader(casino.settings.ledger) as ledger:
        (reopen,) = (e.event.change for e in ledger.entries() if e.kind == "reopen")
    assert "250.00 below" in reopen.unrecovered[0]


async def test_a_prize_stands_as_it_was_paid_when_the_meter_cannot_be_made_again(casino):
    await casino.image()
    await casino.adjust(25_000)
    await casino.one.play(plan("royal-flush"))
    truth = await casino.roll_back()

    said = await casino.recover(casino.one, casino.two)

    assert "table-1 was promised 10,250.60, and the house made up the 250.00" in said
    assert casino.state().balances == truth.balances


async def test_a_table_that_was_left_out_stops_the_pool_again_and_can_follow_later(casino):
    await casino.image()
    await casino.one.play(plan("pair"))
    await casino.two.play(plan("pair", "pair"))
    truth = await casino.roll_back()

    assert "No journal of table-2 was given." in await casino.recover(casino.one)
    assert [*casino.state().breaks] == ["table-2"]

    assert "table-2 remembers request" in await casino.recover(casino.one)
    assert casino.takes_bets() == [True, True]
    assert casino.state().balances != truth.balances

    await casino.recover(casino.two)
    assert (casino.state().balances, casino.takes_bets()) == (truth.balances, [True, True])


async def test_a_second_loss_reaches_back_past_the_first_recovery(casino):
    await casino.image()
    for _ in range(4):
        await casino.one.play(plan("pair"))
    await casino.roll_back()
    await casino.recover(casino.one, casino.two)
    await casino.two.play(plan("straight-flush"))
    truth = await casino.roll_back()
    await casino.start()

    assert "Not recovered" not in await casino.recover(casino.one, casino.two)
    assert (casino.state().balances, casino.takes_bets()) == (truth.balances, [True, True])


@pytest.mark.parametrize("claimed", [True, False])
async def test_a_royal_that_was_open_when_the_pool_was_lost_for_good_is_paid(casino, claimed):
    table = casino.one
    table.round.plan = plan("royal-flush")
    await table.players.place_bets()
    assert await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.terminal.until(lambda state: state.step.code == "reveal", "the decisions")
    if not claimed:
        await casino.lose()
    await table.dealer.reveal()
    await table.terminal.until(lambda state: state.prizes, "the prize")
    if claimed:
        await casino.lose()

    assert upcard("pool", casino.settings.path, "--create").exit_code == 0
    await casino.recover(casino.one, casino.two)
    await table.finish()
    await drained(casino.floor)

    state = casino.state()
    assert ([hit.cents for hit in state.levels["meter"].hits], state.earmarks) == ([SEED + 60], [])


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        (f"Why\n301\n{MANAGER_1.pin}\n\n{MANAGER_1.badge}\n", "cannot both ask and approve"),
        (f"Why\n201\n000000\n\n{MANAGER_1.badge}\n", "The person asking"),
        ("Why\n", "Aborted"),
    ],
)
async def test_nothing_is_entered_without_two_people(casino, typed, why):
    await casino.image()
    before = casino.state().balances
    await casino.one.play(plan("pair"))
    await casino.roll_back()

    assert why in await casino.recover(casino.one, casino.two, typed=typed)
    assert (casino.state().balances, casino.takes_bets()) == (before, [False, False])


async def test_a_rebuilt_ledger_needs_the_archives_too(casino, monkeypatch):
    monkeypatch.setattr("upcard.table.batch.CHECKPOINT_ROUNDS", 2)
    for _ in range(6):
        await casino.one.play(plan("pair"))
    truth, table, archives = await casino.lose(), casino.one, casino.folder / "archives"
    await table.controller.stop()
    upcard("archive", table.settings.path, "--before-round", 4, "--to", archives)
    upcard("pool", casino.settings.path, "--create")
    command = "recover", casino.settings.path, casino.floor.folder

    assert "are in an archive that is not here" in upcard(*command).output
    assert "Not recovered" not in upcard(*command, archives, typed=two_people()).output
    assert casino.state().balances == truth.balances


async def test_every_request_that_is_refused_is_named(casino):
    for _ in range(2):
        await casino.one.play(plan("pair"))
    await casino.lose()
    path = casino.settings.path
    game = edited(shipped_texts()["four-card-poker"], "", {"progressive": {"stake": 5}})
    path.with_name("dearer.toml").write_text(game)
    path.write_text(edited(path.read_text(), str(path), {"pool": {"game": "dearer.toml"}}))
    made = upcard("pool", path, "--create")
    assert made.exit_code == 0, made.output

    said = upcard("recover", path, casino.floor.folder).output

    named = re.findall(r"(table-\d)'s request \S+: Round (\d) was staked at 1.00", said)
    assert sorted(named) == [*(("table-1", n) for n in "123"), ("table-2", "1")], said


async def test_a_long_run_of_refusals_is_counted_and_hides_no_other_cause(casino):
    def lost(round, stake):
        request = Request(id=f"a1-{round}-bets", body=Contribute(round=round, bets=1, stake=stake))
        return Lost("table-1", request, Answer(id=request.id, ok=True), 0, 0)

    with LedgerReader(casino.settings.ledger) as ledger:
        requests = [*(lost(round, 200) for round in range(1, 501)), lost(501, 500)]
        *named, rest, other = rehearse(ledger, requests, 0).reopening(()).unrecovered

    assert len(named) == 20
    assert rest == "table-1: 480 more refused as wrong-stake."
    assert "Round 501 was staked at 5.00" in other


async def test_the_report_shows_the_loss_and_then_the_recovery_as_timing(casino, monkeypatch):
    def prizes(day):
        rows = sheet(casino.floor.folder, "--day", day)["Tables against the pool"]
        (row,) = (r for r in rows if (r["Table"], r["Money"]) == ("table-1", "Meter prizes"))
        return row["Timing"], row["Unexplained"]

    await casino.image()
    await casino.one.play(plan("royal-flush"))
    await casino.roll_back()
    assert prizes("2026-01-01") == ("0.00", "-10000.60")

    casino.floor.clock_offset_ms += 86_400_000
    monkeypatch.setattr("upcard.cli.recover.wall_ms", casino.floor.wall_ms)
    await casino.recover(casino.one, casino.two)

    assert prizes("2026-01-01") == ("-10000.60", "0.00")
    assert prizes("2026-01-02") == ("10000.60", "0.00")


async def lose_a_royal_on_both_sides(casino):
    """Returns the ledger as it was, and a backup of the journal from before it was restored."""
    pc = Pc(casino.floor, casino.one, casino.folder / "early")
    await casino.image()
    await casino.one.play(plan("pair"))
    await drained(casino.floor)
    pc.back_up()
    await casino.one.play(plan("royal-flush"))
    await drained(casino.floor)
    later = casino.folder / "later"
    assert upcard("backup", pc.journal, later).exit_code == 0
    await pc.restart(Pc.restore)
    await casino.one.open()
    await casino.one.play(plan("pair"))
    return await casino.roll_back(), later


async def test_a_prize_that_both_sides_have_lost_is_listed(casino):
    await lose_a_royal_on_both_sides(casino)

    listed = (await casino.recover(casino.one, casino.two)).partition("Not recovered")[2]

    assert "table-1's own journal stepped back in round 3" in listed
    assert "Seat 1's 10,000.80 in round 3 is already paid, on slip “SIM-3-1”" in listed


async def test_a_prize_that_is_closed_with_its_claim_lost_on_both_sides_is_itemised(casino):
    table = await casino.floor.add_table("table-3", rig="retrofit", seats=3, pace=PACE)
    pc = Pc(casino.floor, table, casino.folder / "early")
    await casino.image()
    await pc.pay_a_royal()
    await pc.restart(Pc.restore)
    closing = ApprovePrize(prize=(await pc.resume()).id, slip="0", after_loss="already-paid")
    assert (await pc.do(closing, SUPERVISOR_1)).ok
    await casino.roll_back()

    assert "Nothing is set aside for seat 1" in await casino.recover(casino.one, casino.two, table)

    report = sheet(casino.floor.folder)
    [money] = (row for row in report["Tables against the pool"] if row["Unexplained"] != "0.00")
    [slip] = report["Only the table has"]
    assert (money["Unexplained"], slip["Amount"]) == ("-10000.80", "10000.80")
    assert "“SIM-1-1”, for seat 1 in round 1" in slip["What"]


async def test_what_a_journal_has_lost_is_entered_once_from_its_older_copies(casino):
    truth, later = await lose_a_royal_on_both_sides(casino)
    [aside] = casino.floor.folder.glob("table-1.journal.sqlite.replaced-*Z")

    sources = casino.floor.folder, later, aside
    said = upcard("recover", casino.settings.path, *sources, typed=two_people()).output
    await casino.start()

    assert "already paid" not in said
    assert (casino.state().balances, casino.takes_bets()) == (truth.balances, [True, True])


async def test_requests_that_a_restored_table_made_again_are_entered_in_their_first_turn(casino):
    def served():
        with LedgerReader(casino.settings.ledger) as ledger:
            entries = ledger.between(1, ledger.head[0], {})
            return [each.request_id for each in entries if each.kind in ("award", "contribute")]

    pc = Pc(casino.floor, casino.one, casino.folder / "early")
    await casino.image()
    pc.table.round.plan = plan("royal-flush", "straight-flush")
    await pc.terminal.work_until(lambda state: state.prizes, pc.table._follow_step, "the prizes")
    for seat in (1, 2):
        stake = EnterStake(seat=seat, bet="ante", cents=1000)
        assert (await pc.do(stake, SUPERVISOR_1)).ok
        assert (await pc.do(stake.model_copy(update={"bet": "play"}), SUPERVISOR_1)).ok
    await drained(casino.floor)
    pc.back_up()
    await pc.table.finish()
    await casino.two.play(plan("pair"))
    await pc.restart(Pc.restore)
    for member in (SUPERVISOR_1, MANAGER_1):
        await pc.accept(member)
    await pc.table.supervisor.rule("resume")
    for prize in sorted(pc.terminal.state.prizes, key=lambda prize: prize.seat):
        closing = ApprovePrize(prize=prize.id, slip="0", after_loss="already-paid")
        assert (await pc.do(closing, SUPERVISOR_1)).ok
    at_first = served()
    assert [each[-11:] for each in at_first[-3:-1]] == ["seat2-award", "seat1-award"]
    await casino.roll_back()

    await casino.recover(casino.one, casino.two)

    assert served() == at_first


async def test_a_prize_that_was_paid_again_on_a_second_slip_is_recovered_once(casino):
    pc = Pc(casino.floor, casino.one, casino.folder / "early")
    await casino.image()
    await pc.pay_a_royal()
    await pc.restart(Pc.restore)
    await pay_again(pc, await pc.resume())
    truth = await casino.roll_back()
    assert [alarm.code for alarm in truth.alarms] == ["conflict"]

    await casino.recover(casino.one, casino.two)

    assert (casino.state().balances, casino.state().pending()) == (truth.balances, truth.pending())


async def test_a_backup_from_before_the_pool_stopped_is_called_stale(casino):
    await casino.image()
    old = casino.folder / "old"
    assert upcard("backup", casino.one.settings.path, old).exit_code == 0
    await casino.one.play(plan("royal-flush"))
    await casino.roll_back()
    await casino.start()
    await casino.floor.pool.stop()
    assert upcard("backup", casino.two.settings.path, old).exit_code == 0

    said = upcard("recover", casino.settings.path, old).output
    assert "table-1's journal ends while the pool was still open" in said
    assert "table-2's journal" not in said

    assert (
        "still open" not in upcard("recover", casino.settings.path, old, casino.floor.folder).output
    )


async def test_a_backup_that_is_restored_a_second_time_needs_one_recovery(casino, monkeypatch):
    monkeypatch.setattr("upcard.cli.recover.wall_ms", casino.floor.wall_ms)
    assert upcard("backup", casino.settings.path, casino.folder / "old").exit_code == 0
    await casino.one.play(plan("pair"))
    for _ in range(2):
        await casino.lose()
        upcard("restore", *casino.folder.glob("old/*"), casino.settings.path)
        await casino.recover(casino.one, casino.two)

        assert casino.takes_bets() == [True, True]


async def test_a_paid_prize_that_is_set_aside_again_is_not_called_a_lost_adjustment(casino):
    pc = Pc(casino.floor, casino.one, casino.folder / "early")
    pc.table.round.plan = plan("royal-flush")
    await pc.terminal.work_until(lambda state: state.prizes, pc.table._follow_step, "the royal")
    await casino.image()
    pc.back_up()
    await pc.table.finish()
    await casino.two.play(plan("pair"))
    await casino.roll_back()
    await pc.restart(Pc.restore)

    said = await casino.recover(casino.one, casino.two)

    assert "The meter is 10,000.60 above" in said
    assert "counts 10,000.60 that is set aside. Adjust nothing for a prize" in said
