"""A short day with the office killed and the network cut, and whether its checks can fail."""

import asyncio
import shutil
from dataclasses import replace

import pytest

from tests.support.databases import need_postgres
from upcard.office.settings import load_office
from upcard.office.store.database import Database
from upcard_sim.campaigns.day.line import FATES
from upcard_sim.campaigns.day.run import shift_of, work_a_day
from upcard_sim.campaigns.soak import planning
from upcard_sim.rig.office import open_office


def short_day(folder, *, in_postgres=False):
    with pytest.MonkeyPatch.context() as patch, open_office(folder, in_postgres=in_postgres) as at:
        # So that a dozen rounds have voids and jackpots, whatever else a seed comes to meet.
        patch.setattr(planning, "JACKPOT_CHANCE", 0.6)
        patch.setattr(planning, "MISTAKE_CHANCE", 0.6)
        return asyncio.run(work_a_day(at, shift_of(1, 12, ("standard", "shoe")), lambda: None))


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    return short_day(tmp_path_factory.mktemp("day"))


def is_sound(day):
    assert day.violations == []
    met = (*FATES, "voids", "jackpots", "mid-day-reports", "rounds-in-play-looked-for")
    assert [name for name in met if not day.counts[name]] == []


def test_a_day_reconciles_to_the_cent_on_sqlite(day):
    is_sound(day)


def test_a_day_reconciles_to_the_cent_on_postgresql(tmp_path):
    need_postgres()
    is_sound(short_day(tmp_path, in_postgres=True))


@pytest.fixture
def harmed(day, tmp_path):
    """The auditor of a copy of the office, on which some SQL has been run."""
    path = shutil.copy(day.auditor.office, tmp_path / "office.toml")
    shutil.copytree(day.auditor.office.parent / "office", tmp_path / "office")
    with Database(load_office(path)) as database:

        def harm(sql):
            with database.writing() as connection:
                connection.exec_driver_sql(sql)
            return replace(day.auditor, office=path, database=database)

        yield harm


def test_the_checks_notice_one_byte(harmed):
    auditor = harmed("UPDATE ledger_entries SET body = CAST(body || ' ' AS BLOB) WHERE seq = 3")

    assert [*auditor.records()] == [
        "records: the office lacks record 3 of floor, of 1",
        "records: the office has a second or another record 3 of floor, of 1",
    ]
    assert [*auditor.verification()] != []


@pytest.mark.parametrize("gone", ["number = 2", "mark = 'void'"])
def test_the_checks_notice_a_round_that_cannot_be_found(day, harmed, gone):
    assert [*harmed(f"DELETE FROM marks WHERE {gone}").index(day.truths)] != []


def test_the_checks_notice_a_ledger_that_ends_early(day, harmed):
    second = "SELECT hash FROM ledger_entries WHERE seq = 2"
    auditor = harmed(f"UPDATE copies SET head_seq = 2, head_hash = ({second}) WHERE kind = 'pool'")

    assert {fault.partition(":")[0] for fault in auditor.at_the_end(day.truths)} == {
        "report",
        "money",
    }


def test_the_checks_notice_one_cent(day, harmed):
    truth = day.truths["shoe"]
    monies = ("bets_cents", "fixed_cents", "slips_cents")
    other = replace(truth, **{money: getattr(truth, money) + 1 for money in monies})

    faults = harmed("SELECT 1").at_the_end({"shoe": other})

    assert [fault.partition(":")[0] for fault in faults] == ["money"] * 3
