"""`upcard join`, under a folder. `make test-deploy` runs it under systemd."""

import asyncio
import lzma
import re
import shutil
import stat
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from tests.support.command_line import upcard
from tests.support.couriers import courier_of, deliver
from tests.support.joining import acts, code_for, define, furnish, join, try_join, with_tls
from tests.support.office_staff import DEALER, MANAGER, hire
from tests.support.offices import running_office, write_office
from tests.support.project import ROOT
from upcard.cli.stored import stored_for
from upcard.contract import joining as wire
from upcard.contract.base import Person
from upcard.contract.joining import Code, Returned, Wanted
from upcard.courier.post import TurnedAway, Unanswered
from upcard.display.pairing import redeem
from upcard.display.passes import Passes
from upcard.display.settings import load_display
from upcard.install import joining, kiosk, line
from upcard.install.machine import Machine
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.office.copies.store import find_copies
from upcard.office.joining import returning
from upcard.office.store.schema import journal_records
from upcard.office.viewings import viewings
from upcard.pool.ledger.reader import LedgerReader
from upcard.round.events.table import TableClosed
from upcard.staff.file import read_staff
from upcard.table.settings.file import load_table
from upcard_config.editing import edited


def send_belongings(settings):
    async def send():
        async with courier_of(settings) as courier:
            await courier.keeper.send_belongings()

    asyncio.run(send())


def in_use(folder, root, kind="table"):
    """A PC that has been running with the settings and the records in this folder."""
    etc = shutil.copytree(folder, root / "etc" / "upcard")
    if kind == "table":
        (etc / "table-1.toml").rename(etc / "table.toml")
    return etc / f"{kind}.toml"


def test_a_new_table_gets_its_settings_staff_broker_services_and_screens(floor, tmp_path):
    define(
        floor, "table-2", game="crazy-4-poker", rig="rfid", seats=3, own={"table.locale": "fr-CA"}
    )
    root = tmp_path / "pc"
    typed = code_for(floor, "table-2").lower().replace("0", "o").split("-")
    joined = upcard("join", floor.url.removeprefix("https://"), *typed, "--root", root)

    assert joined.exit_code == 0, joined.output
    table = load_table(settings := root / "etc/upcard/table.toml")
    assert (table.rules.game.name, table.rules.rig.seats) == ("crazy-4-poker", 3)
    assert (table.id, table.locale, table.mqtt.username) == ("table-2", "fr-CA", "table.table-2")
    display = load_display(root / "etc/upcard/display.toml")
    assert DEALER.id in read_staff(display.staff_file)
    assert "Not used" not in upcard("check", settings).output
    units = {path.stem for path in (root / "etc/systemd/system").iterdir()}
    assert units == {f"upcard-{it}" for it in ("table", "display", "courier@", "screens", "kiosk@")}
    assert (
        '"1209", ATTRS{idProduct}=="0003"'
        in (root / "etc/udev/rules.d/70-upcard.rules").read_text()
    )
    assert stat.S_IMODE(table.office.credential_file.stat().st_mode) == 0o400

    links = [kiosk.address(Machine(root), "dealer") for _ in range(2)]
    passes, page = Passes(display.display.data_dir), "dealer/table-2"
    paired = [redeem(passes, link.rpartition("=")[2], page, 0) for link in links]
    assert [bool(each) for each in paired] == [False, True]


def test_a_table_with_no_office_gets_a_broker_unless_it_has_one(tmp_path):
    for host, login in (("127.0.0.1", "table.table-1"), ("broker.casino.example", None)):
        upcard("init", "-o", settings := tmp_path / host / "etc/upcard/table.toml")
        settings.write_text(edited(settings.read_text(), "", {"mqtt": {"host": host, "tls": True}}))

        assert upcard("install", "table", "--root", tmp_path / host).exit_code == 0
        assert load_table(settings).mqtt.username == login
        assert (tmp_path / host / "etc/mosquitto").exists() == bool(login)


def test_a_table_with_no_office_is_restored_by_root_and_then_installed(tmp_path, monkeypatch):
    upcard("init", "-o", tmp_path / "etc/upcard/table.toml")
    (staff := tmp_path / "etc/upcard/staff.toml").touch()
    ran = []
    monkeypatch.setattr(Machine, "run", lambda _, *argv: ran.append(" ".join(argv)))
    upcard("install", "table", "--root", tmp_path)

    before = "\n".join(ran[: ran.index("systemctl restart upcard-table")])
    assert re.search(f"find {tmp_path}/var/lib/upcard .* chown -h upcard:upcard", before)
    assert f"chgrp upcard {staff}" in before


def test_a_pit_display_and_a_new_pool_share_a_pc(floor, tmp_path):
    display = load_display(join(floor, tmp_path, "pit-1", "display"))
    joined = try_join(floor, tmp_path, code_for(floor, "floor", "pool"))

    assert (display.mqtt.username, display.mqtt.tls) == ("pit.pit-1", True)
    assert "pool.toml --create" in joined.output
    assert upcard("check", tmp_path / "etc/upcard/pool.toml").exit_code == 0


def test_a_table_of_release_1_keeps_its_devices_and_its_journal(floor, tmp_path):
    settings = in_use(ROOT / "tests/fixtures/release-1/settling", tmp_path / "pc")
    packed = settings.with_name("table-1.journal.sqlite.xz")
    (journal := packed.with_suffix("")).write_bytes(records := lzma.decompress(packed.read_bytes()))
    text, devices = settings.read_text(), load_table(settings).devices
    define(floor, "table-1", rig="rfid", seats=2, pool="floor")
    join(floor, tmp_path / "pc")

    table = load_table(settings)
    assert (table.devices, table.journal_path, table.declined) == (devices, journal, None)
    assert journal.read_bytes() == records
    assert settings.with_name("table.toml.before").read_text() == text
    assert settings.read_text().startswith(text[: text.index("[mqtt]")])


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_a_dead_pc_is_replaced_with_its_records_and_shut_out(store, request, copy, monkeypatch):
    monkeypatch.setattr(returning, "MAX_PARCEL_RECORDS", 30)
    postgres = request.getfixturevalue("postgres") if store == "postgresql" else None
    folder = copy.parent
    with running_office(with_tls(write_office(folder / "office", postgres))) as office:
        furnish(office)
        for kind, id, reader in (
            ("table", "table-1", JournalReader),
            ("pool", "floor", LedgerReader),
        ):
            old = in_use(copy, folder / f"old-{kind}", kind)
            old.with_name("table.toml" if kind == "pool" else "pool.toml").unlink(missing_ok=True)
            join(office, folder / f"old-{kind}", id, kind)
            deliver(old)
            send_belongings(old)
            new = join(office, folder / f"new-{kind}", id, kind)

            with reader(stored_for(old).path) as was, reader(stored_for(new).path) as now:
                reached = was.head[0]
                assert now.head[0] == reached + 1 > 31  # The last record tells of the restore.
            deliver(new)
            with office.database.reading() as connection:
                [held] = [each for each in find_copies(connection) if each.owner == id]
            assert (held.head_seq, held.parting) == (reached + 1, None)
            with pytest.raises(TurnedAway, match="revoked"):
                deliver(old)
            assert acts(office).count(f"The new PC of {kind} {id} fetches all its records.") == 1
        with office.database.reading() as connection:
            [viewing] = viewings(connection, None, 9)
        assert "table-1 fetches all its records" in viewing.words


def test_a_replacement_gets_the_latest_device_settings_and_maps(floor, tmp_path):
    define(floor, "table-1", rig="rfid", seats=1)
    old = join(floor, tmp_path / "old")
    (chips := tmp_path / "Jetons à 5 €.txt").write_text("tag,value\nE004010000000001,5\n")

    async def commission():
        async with courier_of(old) as courier:
            await courier.keeper.send_belongings()
            found = {"spots": {"port": "/dev/ttyS4"}, "chips1": {"chip_map": str(chips)}}
            old.write_text(edited(old.read_text(), "", {"devices": found}))
            await courier.keeper.send_belongings()
            chips.write_text("tag,value\nE004010000000001,25\n")
            await courier.keeper.send_belongings()

    asyncio.run(commission())
    chips.unlink()
    devices = load_table(join(floor, tmp_path / "new")).devices

    assert devices["spots"].port == "/dev/ttyS4"
    assert devices["chips1"].chip_map.entries == {"E004010000000001": 2500}


@pytest.mark.parametrize("lost", [wire.ENTER, wire.RECORDS, wire.DONE])
def test_a_join_whose_answer_is_lost_can_be_run_again(floor, copy, tmp_path, monkeypatch, lost):
    in_use(copy, tmp_path / "old")
    deliver(join(floor, tmp_path / "old"))
    code, real = code_for(floor), line.ask

    def losing(link, route, *rest):
        # The last step is lost on its way there, since once it arrives the join is whole.
        answer = None if route == lost == wire.DONE else real(link, route, *rest)
        if route == lost:
            raise Unanswered("The network is cut.")
        return answer

    with monkeypatch.context() as cut:
        for module in ("joining", "records"):
            cut.setattr(f"upcard.install.{module}.ask", losing)
        assert "The network is cut" in try_join(floor, tmp_path / "new", code).output
    again = try_join(floor, tmp_path / "new", code)

    assert again.exit_code == 0, again.output
    with JournalReader(tmp_path / "new/var/lib/upcard/table-1.journal.sqlite") as journal:
        assert len(list(journal.records(kinds=["restored"]))) == 1


def test_a_copy_that_was_edited_at_the_office_is_not_put_in_place(floor, copy, tmp_path):
    in_use(copy, tmp_path / "old")
    deliver(join(floor, tmp_path / "old"))
    with floor.database.writing() as connection:
        connection.execute(update(journal_records).filter_by(seq=20).values(at_ms=1))
    joined = try_join(floor, tmp_path / "new", code_for(floor))

    assert "broken at record 20" in joined.output
    assert not list((tmp_path / "new/var/lib/upcard").iterdir())
    assert not (tmp_path / "new/etc/systemd").exists()


def test_the_days_report_lists_codes_and_revocations(floor, copy, tmp_path):
    in_use(copy, tmp_path / "pc")
    deliver(join(floor, tmp_path / "pc"))
    upcard("code", floor.path, "table-1", "--revoke")
    day = (datetime.now(UTC) - timedelta(hours=6)).date()
    report = " ".join(upcard("report", floor.path, "--day", day).output.split())

    assert [words for words in acts(floor) if words in report] == acts(floor) != []


def test_records_are_not_given_once_the_join_is_done(floor, copy, tmp_path):
    in_use(copy, tmp_path / "pc")
    deliver(settings := join(floor, tmp_path / "pc"))

    with pytest.raises(TurnedAway, match="just used a code"):
        line.ask(load_table(settings).office, wire.RECORDS, Wanted(), Returned)


def test_a_code_typed_at_another_tables_pc_is_not_spent(floor, tmp_path):
    define(floor, "table-2")
    settings = join(floor, tmp_path / "two", "table-2")
    refused = try_join(floor, tmp_path / "two", code := code_for(floor))

    assert "this PC is table table-2, and the code is for table table-1" in refused.output
    send_belongings(settings)
    assert try_join(floor, tmp_path / "one", code).exit_code == 0


def test_a_table_that_is_running_must_be_closed_to_join_or_install(floor, tmp_path, monkeypatch):
    settings = in_use(ROOT / "tests/fixtures/release-1/settling", tmp_path / "pc")
    packed = settings.with_name("table-1.journal.sqlite.xz")
    (journal := packed.with_suffix("")).write_bytes(lzma.decompress(packed.read_bytes()))
    define(floor, "table-1", rig="rfid", seats=2, pool="floor")
    monkeypatch.setattr(Machine, "is_running", lambda _, unit: unit == "upcard-table")
    text, code = settings.read_text(), code_for(floor)

    assert "table-1 is open" in try_join(floor, tmp_path / "pc", code).output
    assert "table-1 is open" in upcard("install", "table", "--root", tmp_path / "pc").output
    assert settings.read_text() == text
    assert not any("is used" in words for words in acts(floor))

    closed = TableClosed(by=Person(id=MANAGER.id, name=MANAGER.name, role="manager"))
    with Journal.open(journal, "table-1", durable=False) as writer:
        writer.append([NewRecord(0, 99, closed.kind, closed.model_dump_json())])
    assert try_join(floor, tmp_path / "pc", code).exit_code == 0
    assert upcard("install", "table", "--root", tmp_path / "pc").exit_code == 0


def test_a_mistyped_code_or_another_offices_is_never_sent(floor, tmp_path, monkeypatch):
    monkeypatch.delattr(joining, "ask")
    code = code_for(floor)
    slip = ("2" if code[0] == "3" else "3") + code[1:]
    for typed in (slip, Code.new(b"another authority")):
        assert "mistyped, or is not from the office" in try_join(floor, tmp_path, typed).output
    assert "all five groups" in try_join(floor, tmp_path, code[:-1]).output
    assert not (tmp_path / "etc").exists()


def test_a_table_is_told_of_the_limits_and_dealers_that_a_fresh_office_lacks(tmp_path):
    with running_office(write_office(tmp_path / "office")) as office:
        hire(office, [MANAGER])
        define(office, "table-1")
        fresh = try_join(office, tmp_path / "pc", code_for(office)).output
        hire(office, [DEALER])
        define(office, "table-1", own={"limits.ante.minimum": "5", "limits.ante.maximum": "50"})
        later = try_join(office, tmp_path / "pc", code_for(office)).output

    assert re.search("Ante has no maximum.* Set its limits at the office", fresh)
    assert "No dealer can sign in" in fresh
    assert re.findall("Warning: (.*) has no maximum", later) == ["Aces Up", "Bad Beat"]
    assert "No dealer" not in later


def test_an_address_that_is_not_as_the_office_showed_it_spends_nothing(floor, tmp_path):
    code = code_for(floor)
    for url in (floor.url.replace("127.0.0.1", "localhost"), floor.url.replace("https", "http")):
        said = upcard("join", url, code, "--root", tmp_path / "pc").output
        assert "exactly as the office showed it" in said
        assert "ca_file" not in said
    assert try_join(floor, tmp_path / "pc", code).exit_code == 0


def test_records_that_root_copied_from_an_old_disk_are_given_to_the_table(
    floor, journal, tmp_path, monkeypatch
):
    (records := tmp_path / "pc/var/lib/upcard").mkdir(parents=True)
    shutil.copy(journal, records)
    ran = []
    monkeypatch.setattr(Machine, "run", lambda _, *argv: ran.append(" ".join(argv)))
    join(floor, tmp_path / "pc")

    started = ran.index("systemctl restart upcard-table")
    assert f"chown -R upcard:upcard {records}" in ran[:started]
