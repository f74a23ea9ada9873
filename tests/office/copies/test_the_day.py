"""A day at the office is the day that the PCs recorded."""

import shutil

import pytest
from sqlalchemy import delete, func, select, update

from tests.audit.day import JACKPOT, VOID, first, rewrite, sheet
from tests.office.copies.test_refusals import restore_to_before
from tests.release.stored import unpack
from tests.support.command_line import upcard
from tests.support.couriers import deliver, link, link_floor
from tests.support.journals import tamper
from tests.support.office_staff import SURVEILLANCE, hire
from tests.support.offices import running_office, write_office
from upcard.audit.sources.days import Period
from upcard.install.machine import shipped
from upcard.journal.reader import JournalReader
from upcard.office.copies.index import Wanted, find
from upcard.office.store.schema import journal_records

ZONE = "--time-zone", "America/Los_Angeles"
DAY = "--day", "2026-03-07", *ZONE


def found(office, **wanted):
    with office.database.reading() as connection:
        return [(each.table, each.cursor.number) for each in find(connection, Wanted(**wanted))]


def test_the_audit_commands_read_the_office_as_they_read_the_pcs(either_office, copy):
    office, pcs = either_office, link_floor(either_office, copy)
    deliver(*pcs)
    deliver(*pcs)

    assert upcard("rounds", office.path, *ZONE).output == upcard("rounds", copy).output
    hire(office)
    ours = sheet(office.path, *DAY, "--as", SURVEILLANCE.id, typed=SURVEILLANCE.pin)
    theirs = sheet(copy, *DAY)
    # These couriers never checked in, so the office cannot know that it has everything.
    assert "may not have arrived" in ours["warnings"].pop(0)
    assert {title: ours[title] for title in theirs} == theirs
    assert {row["Unexplained"] for row in ours["Tables against the pool"]} == {"0.00"}
    verified = upcard("verify", office.path)
    assert (verified.exit_code, verified.output) == (0, upcard("verify", copy).output)
    assert upcard("verify", office.path, copy).exit_code == 0
    with office.database.reading() as connection:
        held = connection.scalar(select(func.count()).select_from(journal_records))
    journals = (JournalReader(path) for path in copy.glob("*.journal.sqlite"))
    assert held == sum(journal.verify() for journal in journals)


def test_rounds_are_found_by_each_condition(either_office, copy, day):
    office = either_office
    deliver(*link_floor(office, copy))
    ones = range(len(day.rounds["table-1"]), 0, -1)

    assert found(office, table="table-1") == [("table-1", number) for number in ones]
    assert found(office, number=2) == [("table-2", 2), ("table-1", 2)]
    assert found(office, void=True, deviation="wrong-sixth-card") == [("table-1", VOID)]
    assert found(office, min_award=500_000) == [("table-1", JACKPOT)]
    assert found(office, min_award=9_000_000) == found(office, dealer="\0") == []
    assert found(office, seat=3) == [("table-1", number) for number in (12, VOID, JACKPOT)]
    assert found(office, dealer="102") == found(office, dealer="DEALER 2") != []
    locked_ms = first(copy / "table-1.journal.sqlite", "locked", 4).at_ms
    assert found(office, period=Period(locked_ms, locked_ms + 1)) == [("table-1", 4)]


def test_pages_of_rounds_join_up(office, copy):
    deliver(*link_floor(office, copy))
    with office.database.reading() as connection:
        paged = find(connection, Wanted(), limit=3)
        while page := find(connection, Wanted(), paged[-1].cursor, limit=3):
            paged += page
        assert paged == find(connection, Wanted())


def cut(path, table, after):
    tamper(path, f"DELETE FROM {table} WHERE seq > {after}")


@pytest.mark.parametrize("behind", ["table-1", "pool floor"])
def test_money_that_is_on_its_way_to_the_office_is_timing(office, copy, journal, behind):
    if behind == "table-1":
        cut(journal, "records", first(journal, "locked", JACKPOT).seq - 1)
    else:
        cut(copy / "floor.ledger.sqlite", "entries", 6)
    deliver(*link_floor(office, copy))

    report = sheet(office.path, *DAY)
    rows = report["Tables against the pool"]
    assert {row["Unexplained"] for row in rows} == {"0.00"}
    assert any(row["Timing"] != "0.00" for row in rows if row["Money"] == "Meter prizes")
    assert any(f"{behind} have yet to reach" in warning for warning in report["warnings"])
    assert upcard("verify", office.path).exit_code == 0


def test_money_that_a_table_has_lost_is_not_on_its_way(office, copy, journal):
    restore_to_before(journal, JACKPOT)
    deliver(*link_floor(office, copy))

    report = sheet(office.path, *DAY)
    assert report["Tables against the pool"] == sheet(copy, *DAY)["Tables against the pool"]
    assert any("do not reconcile" in warning for warning in report["warnings"])


def test_a_journal_that_is_rewritten_afterwards_no_longer_fits_the_copy(office, copy, journal):
    deliver(*link_floor(office, copy))
    record = first(journal, "table-opened", 1)
    rewrite(journal, record.seq, "Supervisor 1", "Supervisor 9")
    assert upcard("verify", journal).exit_code == 0

    verified = upcard("verify", office.path, journal)
    assert verified.exit_code == 1
    assert f"record {record.seq} differs" in verified.output


@pytest.mark.parametrize("tampering", ["edit", "cut"])
def test_verify_finds_a_change_to_the_office_s_own_store(office, copy, tampering):
    deliver(*link_floor(office, copy))
    records = journal_records
    with office.database.writing() as connection:
        if tampering == "edit":
            connection.execute(update(records).where(records.c.seq == 30).values(at_ms=5))
        else:
            connection.execute(delete(records).where(records.c.seq > 30))

    verified = upcard("verify", office.path)
    assert verified.exit_code == 1
    assert "FAULT  the office's copy of table-1's journal" in verified.output


def test_the_nightly_units_command_goes_on_from_its_last_run(either_office, copy, tmp_path):
    deliver(*link_floor(either_office, copy))
    command = shipped("upcard-verify.service").split("/bin/upcard ")[1].splitlines()[0]
    command = command.replace("/etc/upcard/office.toml", str(either_office.path))
    arguments = command.replace("/var/lib/upcard-verify", str(tmp_path)).split()

    for said in ("no heads had been recorded", "Verified what is new"):
        verified = upcard(*arguments)
        assert (verified.exit_code, said in verified.output) == (0, True), verified.output


def test_a_journal_of_release_1_goes_to_the_office_with_its_archives(office, tmp_path):
    folder = unpack("archived", tmp_path / "pc")
    for archive in folder.glob("archives/*.sqlite"):
        archive.rename(folder / archive.name)
    (settings,) = folder.glob("table-*.toml")
    before = upcard("rounds", folder, "--time-zone", "UTC").output
    deliver(link(office, settings, "table", settings.stem))

    assert upcard("rounds", office.path).output == before
    assert len(before.splitlines()) > 16
    assert "archive" not in upcard("verify", office.path).output


def test_an_office_that_is_restored_from_a_backup_is_sent_what_it_lacks(copy, tmp_path):
    path, backups = write_office(tmp_path), tmp_path / "backups"
    with running_office(path) as office:
        first_table, *others = link_floor(office, copy)
        deliver(first_table)
        assert upcard("backup", path, backups).exit_code == 0
        deliver(*others)
        whole = upcard("verify", path).output
    shutil.rmtree(office.settings.office.data_dir)
    backups.rename(office.settings.office.data_dir)
    next(office.settings.office.data_dir.iterdir()).rename(office.settings.sqlite_path)

    assert "table-2" not in upcard("verify", path).output
    with running_office(path):
        deliver(first_table, *others)
    assert upcard("verify", path).output == whole
