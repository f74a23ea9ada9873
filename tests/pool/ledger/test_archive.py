"""A ledger is archived under a pool that serves, in either store."""

import asyncio
import contextlib
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audit.day import PACE, drained
from tests.pool.floor import START_MS, Floor, royal, straight_flush
from tests.pool.levels import Desk
from tests.release.stored import unpack
from tests.support.command_line import upcard
from tests.support.databases import empty_database
from tests.support.journals import cut_short, tamper
from tests.table.test_stepping_back import Pc
from upcard.contract.base import Refused
from upcard.contract.commands import Rule
from upcard.contract.pool import Anchor, Award, Contribute, Join, Mark, Request, Reverse, Sent
from upcard.courier.outboxes import LedgerOutbox
from upcard.pool.book.book import Book
from upcard.pool.book.entries import Changed, GiveUp
from upcard.pool.ledger import archive as archiving
from upcard.pool.ledger import writer
from upcard.pool.ledger.archives import ArchiveAway
from upcard.pool.ledger.home import store_to_cut, store_to_read
from upcard.pool.ledger.kept import Kept, series_of, to_keep
from upcard.pool.ledger.log import OpenLedger
from upcard.pool.ledger.reader import LedgerReader
from upcard.records import log
from upcard.records.errors import ChainBroken, StoreRefused
from upcard.records.postgres.cutter import PostgresCutter
from upcard.records.postgres.lease import _key
from upcard.records.postgres.session import Session
from upcard.records.sqlite.cutter import SqliteCutter
from upcard.records.store import FIRST, LAST
from upcard.records.timeline import DAY_MS
from upcard_config.files import take_lock
from upcard_sim.floor import virtual_floor
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

LIVE = 5


@pytest.fixture(autouse=True)
def short_ledgers(monkeypatch):
    monkeypatch.setattr(log, "_LATEST", LIVE)
    monkeypatch.setattr(writer, "CHECKED_AT_OPEN", LIVE - 1)
    monkeypatch.setattr(archiving, "ALWAYS_LIVE", LIVE)
    monkeypatch.setattr(archiving, "_ENTRIES_A_STEP", 4)


class Aging(Floor):
    """On its first day, `old` makes six bets and voids the second and the fifth."""

    def __init__(self, folder, keys):
        super().__init__(folder)
        self.keys, self.archives, self._round = keys, folder / "elsewhere", 0

    async def first_day(self):
        await self.start(**self.keys)
        self.old, self.busy = await self.table("old"), await self.table("busy")
        self.told = {}
        for number in range(1, 7):
            for request in [bets(number), *[void(number)] * (number in (2, 5))]:
                self.told[request.id] = await self.old.send(request)
        await self.old.award(await self.old.claim(royal(1)), 1)
        self.claim = await self.old.claim(straight_flush(2))
        await self.next_day()

    async def next_day(self):
        self.clock_error_ms += DAY_MS
        for _ in range(LIVE // 2 + 1):
            self._round += 1
            anchor = Anchor(journal="j1", round=self._round, seq=self._round, head="abc")
            await self.busy.send(bets(self._round))
            await self.busy.send(Request(id=f"a1-anchor-{self._round}", body=anchor))

    def archive(self, before_ms=LAST):
        home, file = self.settings.ledger, self.settings.ledger_path
        return archiving.archive(home, file, self.archives, before_ms=before_ms)

    def entries(self):
        with self.reader() as reader:
            return list(reader.entries())

    def stored(self):
        """How many entries are live, and how many kept."""
        with contextlib.closing(store_to_read(self.settings.ledger)) as store:
            tables = filter(None, (store, store.kept()))
            return [len(each.read(FIRST, LAST, {}, 10**6, back=False)) for each in tables]

    @contextlib.contextmanager
    def archives_away(self):
        away = self.archives.rename(self.folder / ".away")
        yield
        away.rename(self.archives)


def bets(number):
    return Request(id=f"a1-{number}-bets", body=Contribute(round=number, bets=3, stake=100))


def void(number):
    body = Reverse(round=number, contribution=bets(number).id)
    return Request(id=f"a1-{number}-void", body=body)


@pytest.fixture(params=["sqlite", "postgresql"])
def floor(request, tmp_path):
    in_database = request.param == "postgresql"
    return Aging(
        tmp_path, empty_database(request.getfixturevalue("postgres")) if in_database else {}
    )


@pytest.fixture
def in_a_file(tmp_path):
    return Aging(tmp_path, {})


async def test_an_archived_request_gets_the_same_answer_and_moves_no_money(floor):
    async with floor:
        await floor.first_day()
        whole = floor.entries()
        assert floor.archive().last == len(whole) - LIVE

        for _ in ("as it runs", "after a restart"):
            for request in (*map(bets, range(1, 7)), void(2), void(5)):
                assert await floor.old.send(request) == floor.told[request.id]
            await floor.restart()
        assert floor.entries() == whole
        assert (await floor.old.send(bets(3).model_copy(update={"body": bets(4).body}))).code == (
            "conflict"
        )
        assert (await floor.old.reverse(bets(2))).code == "already-reversed"
        assert (await floor.old.send(void(3))).ok
        assert floor.state().seq == len(whole) + 3


async def test_a_pool_starts_and_serves_with_no_archive_at_hand(floor):
    async with floor:
        await floor.first_day()
        before, old_head = floor.state(), Mark(era=0, entry=7, hash=floor.ledger.hash_at(7).hex())
        floor.archive()
        with floor.archives_away():
            await floor.restart()
            assert vars(floor.ledger.state()) == vars(before)

            join = Join(name="OLD", simulated=False, currency="USD", terms=before.terms.paytable)
            sent = Sent(id="join", body=join, follows=bets(3).id, head=old_head, asks="heard")
            assert (await floor.old.send(sent)).heard.request.id == floor.claim.id
            assert await floor.old.send(bets(6)) == floor.told[bets(6).id]
            assert (await floor.old.send(void(6))).ok
            assert (await floor.old.send(bets(7))).ok
            assert (await floor.old.award(floor.claim, 2)).ok
            with floor.reader() as reader:
                assert (reader.verify(), reader.state().alarms) == (LIVE + 3, [])


@pytest.mark.parametrize("fault", ["away", "edited"])
async def test_a_request_that_needs_an_archive_waits_for_it(floor, fault):
    async with floor:
        await floor.first_day()
        path = floor.archive().path
        sound = shutil.copy(path, floor.folder / "sound")
        if fault == "away":
            path.unlink()
        else:
            tamper(path, "UPDATE entries SET hash = x'00' WHERE request = 'a1-3-bets'")
        asking = asyncio.create_task(floor.old.send(bets(3)))
        await asyncio.sleep(5)

        assert not asking.done()
        assert (await floor.busy.contribute()).ok
        [alarm] = floor.ledger.state().alarms
        assert (alarm.code, str(path) in alarm.message) == ("archive-away", True)
        shutil.move(sound, floor.settings.data_dir / path.name)
        assert await asking == floor.told[bets(3).id]


async def test_two_people_give_up_a_request_whose_archive_is_lost(in_a_file):
    async with in_a_file as floor:
        await floor.first_day()
        floor.archive().path.unlink()
        asking = asyncio.create_task(floor.old.send(void(3)))
        await asyncio.sleep(5)
        before = floor.ledger.state()
        assert "--give-up old/a1-3-void" in before.alarms[0].message

        for table, request in (("busy", void(3).id), ("old", "a1-3")):
            with pytest.raises(Refused, match="No alarm says"):
                await floor.change(GiveUp(table=table, request=request))
        await floor.change(GiveUp(table="old", request=void(3).id))
        assert (await asking).code == "archive-lost"
        await floor.restart()
        assert await floor.old.send(void(3)) == await asking
        assert "gave up old/a1-3-void" in upcard("meter", floor.settings.path).output
        with floor.reader() as reader:
            reader.verify()
            assert reader.state().balances == before.balances
        assert (await floor.old.send(bets(7))).ok


@pytest.mark.parametrize("is_top", [False, True])
async def test_a_restored_table_voids_a_round_whose_archive_is_lost(tmp_path, is_top):
    """The top of a series is kept, so its void goes through. Any other must be given up."""
    async with virtual_floor(tmp_path / "floor") as floor:
        await floor.add_pool()
        pc = Pc(floor, await floor.add_table(seats=2, pace=PACE), tmp_path / "backups")
        await pc.pay_a_royal(back_up_at="decisions")
        for _ in range(LIVE):
            await pc.table.play(RoundPlan({1: seat(ante=10, progressive=0 if is_top else 1)}))
        await floor.pool.stop()
        path, vault = floor.pool_settings.ledger_path, tmp_path / "vault"
        archiving.archive(path, path, tmp_path / "lost", before_ms=LAST).path.parent.rename(vault)
        floor.clock_offset_ms += 2 * DAY_MS
        await pc.restart(Pc.restore)
        for member in (SUPERVISOR_1, MANAGER_1):
            await pc.accept(member)
        await pc.do(Rule(hold=pc.terminal.hold.id, ruling="void", reason="Gone"), SUPERVISOR_1)
        await floor.pool.start()
        await asyncio.sleep(10)
        if not is_top:
            await floor.pool.stop()
            with writer.Ledger.open(floor.pool_settings, floor.wall_ms()) as ledger:
                [request], book = (
                    floor.controllers["table-1"].state.requests,
                    Book(ledger.state(), ledger),
                )
                change = GiveUp(table="table-1", request=request.id)
                people = {"asked_by": SUPERVISOR_1.person, "approved_by": MANAGER_1.person}
                book.change(Changed(change=change, reason="Lost", **people), floor.wall_ms())
                ledger.append(book.unwritten)
            await floor.pool.start()
        await drained(floor)

    for command in (("verify", vault), ("verify", "--partial"), ("report", "--day", "2026-01-03")):
        assert ("given up" in pc.said(*command)) != is_top


async def test_a_prize_that_was_left_open_is_awarded_with_no_archive_at_hand(in_a_file):
    """The seats of one round make a series, and need not be paid in order."""

    def award(seat):
        people = {"verified_by": "50", "approved_by": "90"}
        body = Award(round=1, claim=claim.id, seat=seat, slip=f"S-{seat}", **people)
        return floor.old.send(Request(id=f"a1-7-seat{seat}-award", body=body))

    async with in_a_file as floor:
        await floor.first_day()
        claim = await floor.old.claim(straight_flush(1), straight_flush(3))
        paid = await award(3)
        await floor.next_day()
        floor.archive()
        with floor.archives_away():
            assert (await award(1)).ok
            assert await award(3) == paid
        assert floor.alarms() == []


async def test_the_live_store_stops_growing(floor):
    async with floor:
        await floor.first_day()
        sizes = []
        for _ in range(3):
            await floor.next_day()
            floor.archive()
            sizes.append(floor.stored())

        assert {live for live, _ in sizes} == {LIVE}
        # Only the last entry of each archive is added.
        assert [kept - sizes[0][1] for _, kept in sizes] == [0, 1, 2]
        assert len(floor.entries()) == floor.state().seq


async def test_only_what_is_filed_before_the_time_goes(in_a_file):
    async with in_a_file as floor:
        await floor.first_day()
        await floor.next_day()

        assert floor.archive(START_MS) is None
        assert floor.archive(START_MS + DAY_MS).last == floor.claim.entered.entry
        assert floor.archive(START_MS + DAY_MS) is None
        with floor.archives_away(), floor.reader() as reader:
            assert reader.statements(START_MS + DAY_MS)["meter"].meter.unexplained == 0
            with pytest.raises(ArchiveAway, match="entries 1 to 14 are in an archive"):
                reader.statements(START_MS)


@pytest.mark.parametrize(
    ("step", "after"), [("keep", 0), ("keep", 1), ("keep", 2), ("drop_through", 1)]
)
async def test_a_run_that_is_cut_short_loses_nothing_and_the_next_finishes(floor, step, after):
    async with floor:
        await floor.first_day()
        floor.archive()
        await floor.old.send(bets(7))
        await floor.next_day()
        whole = floor.entries()
        with cut_short(PostgresCutter if floor.keys else SqliteCutter, step, after=after):
            floor.archive()

        await floor.restart()
        for number in (3, 6):
            assert await floor.old.send(bets(number)) == floor.told[bets(number).id]
        assert floor.entries() == whole
        assert floor.state().seq == len(whole)
        floor.archive()
        assert (floor.entries(), floor.stored()[0]) == (whole, LIVE)
        assert len([*floor.archives.iterdir()]) == 2


async def test_no_step_forgets_the_void_of_bets_that_are_still_kept(in_a_file, monkeypatch):
    """Round 7 is the top of its series, until the second archive takes round 8."""
    keep, voids = SqliteCutter.keep, []

    def keep_and_look(*arguments):
        keep(*arguments)
        with floor.reader() as reader:
            voids.append(reader.reversal("old", bets(7).id))
            reader.verify()

    async with in_a_file as floor:
        await floor.first_day()
        await floor.old.send(bets(7))
        await floor.next_day()
        floor.archive()
        for request in (void(7), bets(8), void(8)):
            await floor.old.send(request)
        await floor.next_day()
        monkeypatch.setattr(SqliteCutter, "keep", keep_and_look)
        floor.archive()

    assert {each.request_id for each in voids} == {void(7).id}


async def test_a_reading_and_a_courier_go_on_into_the_archive(floor):
    async with floor:
        await floor.first_day()
        whole = floor.entries()
        with floor.reader() as reader, floor.reader() as courier:
            parcel, entries = LedgerOutbox(courier).parcel(3, 40), reader.entries()
            begun = next(entries)
            floor.archive()

            assert [begun, *entries] == whole
            assert LedgerOutbox(courier).parcel(3, 40) == parcel
        with floor.archives_away(), floor.reader() as courier:
            assert LedgerOutbox(courier).parcel(len(whole) - LIVE, 40).records
            with pytest.raises(ArchiveAway, match="Put it back at"):
                LedgerOutbox(courier).parcel(3, 40)


async def test_a_backup_needs_no_archive_and_restores_a_ledger_that_knows_its_past(floor):
    async with floor:
        await floor.first_day()
        floor.archive()
        whole, settings = floor.entries(), floor.settings.path
        with floor.archives_away():
            assert upcard("backup", settings, floor.folder / "backups").exit_code == 0
            await floor.stop()
            [backup] = (floor.folder / "backups").iterdir()
            assert "restored, up to" in upcard("restore", backup, settings, "--replace").output
        await floor.restart()

        assert floor.entries()[:-1] == whole
        assert await floor.old.send(bets(3)) == floor.told[bets(3).id]
        assert upcard("verify", settings, backup).exit_code == 0


async def test_an_archived_ledger_moves_there_and_back(tmp_path, postgres):
    async with Aging(tmp_path, {}) as floor:
        await floor.first_day()
        archive = floor.archive().path
        whole, stored = floor.entries(), floor.stored()
        await floor.stop()
        plain, keys = floor.settings.path.read_text(), empty_database(postgres)
        lines = "".join(f"\n{key} = {value}" for key, value in keys.items())
        for store, values in (("postgresql", keys), ("sqlite", {})):
            floor.settings.path.write_text(plain.replace("\n[pool]", f"\n[pool]{lines}"))
            with floor.archives_away():
                assert upcard("move", floor.settings.path, "--to", store).exit_code == 0
            await floor.start(**values)
            assert (floor.entries(), floor.stored()) == (whole, stored)
            assert await floor.old.send(bets(3)) == floor.told[bets(3).id]
            await floor.stop()

        assert "this is an archive" in upcard("restore", archive, floor.settings.path).output


async def test_verify_replays_the_archives_and_names_one_that_is_away(in_a_file):
    async with in_a_file as floor:
        await floor.first_day()
        path, settings = floor.archive().path, floor.settings.path
        assert "holds for 20 entries in 2 files" in upcard("verify", settings).output
        assert "chain holds from entry 1 to 15" in upcard("verify", path).output

        moved = floor.archives.rename(floor.folder / "moved")
        assert "entries 1 to 15 are in an archive" in upcard("verify", settings).output
        assert upcard("verify", settings).exit_code == 1
        assert upcard("verify", settings, "--partial").exit_code == 0
        assert upcard("verify", settings, moved).exit_code == 0


@pytest.mark.parametrize(
    ("in_archive", "edit", "words"),
    [
        (True, "UPDATE entries SET body = x'7b7d' WHERE seq = 5", "archive.sqlite: record 5 does"),
        (True, "DELETE FROM entries WHERE seq = 5", "archive.sqlite: record 5 is missing"),
        (True, "DELETE FROM entries WHERE seq = 15", "archive.sqlite: record 15 is not the one"),
        (False, "UPDATE kept SET body = x'7b7d' WHERE request = 'a1-6-bets'", "does not match"),
        (False, "DELETE FROM kept WHERE request = 'a1-6-bets'", "would be served again"),
        (False, "UPDATE kept SET since = 9 WHERE request = 'a1-6-bets'", "would be served again"),
        (False, "DELETE FROM kept WHERE seq = 2", "its kept copy is missing"),
    ],
)
async def test_an_edit_of_an_archive_or_of_what_is_kept_shows(in_a_file, in_archive, edit, words):
    async with in_a_file as floor:
        await floor.first_day()
        path = floor.archive().path
    tamper(path if in_archive else floor.settings.ledger_path, edit)

    with pytest.raises(ChainBroken, match=words):
        floor.state()


async def test_edited_entries_stay_where_they_are(in_a_file):
    async with in_a_file as floor:
        await floor.first_day()
    tamper(floor.settings.ledger_path, "UPDATE entries SET lasting = 0 WHERE kind = 'claim'")

    with pytest.raises(ChainBroken, match="wrong keys"):
        floor.archive()
    assert floor.stored() == [20]


async def test_a_request_is_found_though_it_was_archived_since_it_was_read_ahead(
    postgres, tmp_path
):
    async with Aging(tmp_path, empty_database(postgres)) as floor:
        await floor.first_day()
    with writer.Ledger.open(floor.settings, 0, durable=False) as ledger:
        ledger.read_ahead([("old", bets(3).id)], [])
        floor.archive()
        ledger.state()

        found = OpenLedger.request(ledger, "old", bets(3).id)
        assert found.answer() == floor.told[bets(3).id]


async def test_an_archived_ledger_is_still_append_only(postgres, tmp_path):
    async with Aging(tmp_path, empty_database(postgres)) as floor:
        await floor.first_day()
        floor.archive()

    for table in ("entries", "kept"):
        with pytest.raises(Exception, match=f"{table} is append-only"):
            postgres.sql(f"DELETE FROM upcard_floor.{table}")


async def test_nothing_is_archived_under_an_older_pool_or_a_second_run(floor):
    async with floor:
        await floor.first_day()
    settings = floor.settings
    with contextlib.closing(store_to_cut(settings.ledger)):
        assert "is being archived" in upcard("archive", settings.path, "--keep-days", 0).output
    # An earlier release takes the writer's lock, and no other.
    if settings.database:
        older = Session(settings.database, {})
        older.run("SELECT pg_advisory_lock(%s)", [_key(settings.database)])
    else:
        older = take_lock(settings.ledger_path)

    with contextlib.closing(older), pytest.raises(StoreRefused, match="Upgrade and restart"):
        floor.archive()


def test_a_released_ledger_is_archived_and_every_command_gives_the_same(tmp_path):
    folder = unpack("closed", tmp_path / "floor")
    pool, away = folder / "pool.toml", tmp_path / "away"

    def seen():
        assert upcard("verify", folder).exit_code == 0
        return [upcard(*each).output for each in (("meter", pool), ("report", folder))]

    before = seen()
    assert "moved and checked" in upcard("archive", pool, "--keep-days", 0, "--to", away).output
    assert seen() == before

    away.rename(tmp_path / "moved")
    assert upcard("meter", pool).output == before[0]
    assert "Put it back at" in upcard("report", folder).stderr
    assert "Nothing to do" in upcard("recover", pool, folder).output
    verified = upcard("verify", folder, "--partial")
    assert (verified.exit_code, "not here, and not compared" in verified.output) == (0, True)


def test_a_day_whose_archive_is_lost_is_reported_from_the_journals_as_incomplete(tmp_path):
    folder = unpack("closed", tmp_path / "floor")
    upcard("archive", folder / "pool.toml", "--keep-days", 0, "--to", tmp_path / "lost")
    shutil.rmtree(tmp_path / "lost")

    result = upcard("report", folder, "--format", "csv")

    assert (result.exit_code, "Put it back at" in result.stderr) == (1, True)
    assert "Gaming day 2025-12-31 (incomplete)" in result.stdout, result.output
    lines = result.stdout.replace(" (incomplete)", "").splitlines()
    [warning] = (line for line in lines if "INCOMPLETE, without pool floor" in line)
    assert "are in an archive that is not here" in warning
    lines.remove(warning)
    journals = upcard("report", folder / "table-1.journal.sqlite", "--format", "csv")
    assert lines == journals.stdout.splitlines()
    alone = upcard("report", folder / "floor.ledger.sqlite")
    assert (alone.exit_code, alone.stdout, "Put it back at" in alone.stderr) == (1, "", True)


async def test_a_table_is_not_left_out_of_a_report_for_its_pools_lost_archive(
    tmp_path, monkeypatch
):
    """As if the pool's clock were behind: only the table's requests lead into the archive."""
    async with virtual_floor(tmp_path / "floor") as floor:
        await floor.add_pool()
        table = await floor.add_table(seats=2, pace=PACE)
        for _ in range(2 * LIVE):
            await table.play(RoundPlan({1: seat(ante=10, progressive=1)}))
        await drained(floor)
    path = floor.pool_settings.ledger_path
    archiving.archive(path, path, tmp_path / "lost", before_ms=LAST).path.unlink()
    monkeypatch.setattr(LedgerReader, "_span", lambda self, *_: range(self.first, self.first))

    result = upcard("report", floor.folder)

    assert "INCOMPLETE, without pool floor" in result.stdout, result.output
    assert "without table-1" not in result.output


def test_a_secret_that_was_drawn_long_ago_still_stands(tmp_path):
    desk = Desk(tmp_path)
    with desk.ledger:
        for _ in range(2 * LIVE):
            desk.ask(Anchor(journal="j1", round=1, seq=1, head="abc"))
        drawn, path = desk.book.state.levels["mini"].draw, desk.settings.ledger_path
        archiving.archive(path, path, tmp_path, before_ms=LAST).path.unlink()
        desk.restart()

        assert drawn
        assert desk.book.state.levels["mini"].draw == drawn


@settings(max_examples=50)
@given(st.lists(st.text("a-0129", min_size=1, max_size=4), unique=True), st.integers(0, 10))
def test_no_archived_id_can_be_taken_for_a_new_one(ids, cut):
    entries = [Kept(n, 0, "t", "", id, None, False, b"", b"", b"") for n, id in enumerate(ids, 1)]

    kept = to_keep(to_keep([], entries[:cut]).values(), entries[cut:])

    tops = {each.series: each for each in kept.values()}
    assert len(tops) == len(kept)
    for each in entries:
        top = tops[series_of(each.request)[0]]
        assert top.covers(each.request)
        assert top.since <= each.seq <= top.until
