"""The day's report tells every change and override, with its old and new values and its maker."""

import asyncio
import csv
import re
import tomllib

from tests.release.stored import restarted, unpack
from tests.support.command_line import upcard
from tests.support.editions import MANAGER, SECOND, Editions, office_table
from tests.support.staff_files import add_person, change_person, remove_person
from upcard.contract.base import Person
from upcard.contract.commands import ChangeDecks, DealByHand, SetLimits, SetSpot
from upcard.journal.reader import JournalReader
from upcard.table.settings.file import load_table
from upcard_sim.rig.settings_files import merged, write_toml

IN_A_FILE, SUPERVISOR = "A file on the PC", "Supervisor 1 (201)"


def exhibit(folder, title, *options):
    sheet = upcard("report", folder, "--format", "csv", *options).stdout
    _, *rows = (row[1:] for row in csv.reader(sheet.splitlines()) if row[:1] == [title])
    return [[cell.removeprefix("'") for cell in row] for row in rows]


async def restart_with(floor, table, /, **changes):
    await table.controller.stop()
    path = table.settings.path
    write_toml(path, merged(tomllib.loads(path.read_text()), changes))
    table.controller = floor._controller(load_table(path))
    floor.services.append(table.controller)
    await table.controller.start()
    await asyncio.sleep(3)


async def test_one_change_at_the_office_is_one_change_however_many_tables_take_it_up(floor):
    idle, busy = await office_table(floor), await office_table(floor)
    office = Editions(idle)
    await busy.bet(seat=1, ante=10, play=1)
    await busy.dealer.lock()

    office.send("gaming-day", by="Manager 3 (303)", gaming_day={"starts": "05:00"})
    await asyncio.sleep(1)
    office.pay("flush = 5", "flush = 4")
    await asyncio.sleep(1)
    await busy.finish()
    office.dismiss("201")
    await asyncio.sleep(1)

    approved = f"{MANAGER}, approved by {SECOND}, in version 3"
    assert [row[2:] for row in exhibit(floor.folder, "Changes")] == [
        ["table-2", "Table: name", "Table 2", "Table 1", "The office, taking over with edition 1"],
        ["2 tables", "Gaming day: starts", "06:00:00", "05:00:00", "Manager 3 (303) in version 2"],
        ["2 tables", "Aces Up pays: Flush", "5 to 1", "4 to 1", approved],
        ["2 tables", "Staff: Supervisor 1 (201)", "supervisor", "none", f"{MANAGER} in version 4"],
    ]
    uptake = exhibit(floor.folder, "When each table took a change up")
    assert [row[2] for row in uptake if row[0] == "3"] == ["table-1 (round 1)", "table-2 (round 2)"]


async def test_what_is_edited_on_a_pc_is_not_put_down_to_the_office(floor):
    table = await office_table(floor)
    office = Editions(table)
    await asyncio.sleep(1)

    extra = Person(id="999", name="Supervisor 9", role="supervisor")
    add_person(office.folder / "staff.toml", extra, pin="135790", quick=True)
    await asyncio.sleep(3)
    office.number -= 1
    office.send("staff", limits={"ante": {"maximum": 900}})
    await asyncio.sleep(1)

    assert {(row[3], row[6]) for row in exhibit(floor.folder, "Changes")} == {
        ("Staff: Supervisor 9 (999)", IN_A_FILE),
        ("Staff: Supervisor 9 (999)", "The office's staff, as of version 1"),
        ("Ante limits: maximum", f"{IN_A_FILE}: edition 1 has no version for it"),
    }


async def test_with_no_office_each_edit_of_a_file_is_told_but_no_secret(table):
    floor, staff = table.floor, table.settings.staff_file
    hashes = re.findall(r"[0-9a-f]{32,}", staff.read_text())
    change_person(staff, "201", pin="246801")
    await asyncio.sleep(1)
    await table.controller.stop()
    remove_person(staff, "301")

    await restart_with(
        floor,
        table,
        table={"name": "Pit 2"},
        limits={"ante": {"minimum": 25}},
        devices={"spots": {"debounce_ms": 7}},
    )

    rows = exhibit(floor.folder, "Changes")
    assert {row[6] for row in rows} == {IN_A_FILE}
    assert {row[3]: row[5] for row in rows} == {
        "Staff: Supervisor 1 (201), PIN": "new",
        "Staff: Manager 1 (301)": "none",
        "Table: name": "Pit 2",
        "Ante limits: minimum": "25.00",
        "Device spots: debounce_ms": "7",
    }
    with JournalReader(table.settings.journal_path) as journal:
        stored = "".join(record.body for record in journal.records())
    assert not any(each in stored for each in (*hashes, "246801"))


async def test_a_change_of_staff_is_told_even_if_the_note_of_the_old_is_gone(table):
    await table.controller.stop()
    remove_person(table.settings.staff_file, "301")
    (table.settings.data_dir / "table-1.staff.json").unlink()

    await restart_with(table.floor, table)

    (row,) = exhibit(table.floor.folder, "Changes")
    assert row[3:] == ["Staff", "unknown", "changed", IN_A_FILE]


async def test_supervisors_overrides_are_listed_and_are_no_change_of_settings(table):
    for action in (
        SetSpot(spot="seat3.aces_up", closed=True),
        DealByHand(on=True),
        ChangeDecks(),
        SetLimits(bet="ante", minimum=2500, maximum=20_000),
    ):
        assert (await table.supervisor.command(action)).ok
    await restart_with(table.floor, table, limits={"ante": {"minimum": 10}})

    assert [row[3:] for row in exhibit(table.floor.folder, "Overrides")] == [
        ["Seat 3's Aces Up", "open", "closed", SUPERVISOR],
        ["Dealing by hand", "off", "on", SUPERVISOR],
        ["Decks changed", "", "", SUPERVISOR],
        ["Ante limits", "5.00 – 500.00", "25.00 – 200.00", SUPERVISOR],
        ["Ante limits", "25.00 – 200.00", "10.00 – 500.00", "New settings"],
    ]
    assert [row[3:6] for row in exhibit(table.floor.folder, "Changes")] == [
        ["Ante limits: minimum", "5.00", "10.00"]
    ]


async def test_a_journal_of_release_1_tells_its_changes_of_rules_and_software(tmp_path, logs):
    folder = unpack("closed", tmp_path)
    path = folder / "table-1.toml"
    write_toml(path, merged(tomllib.loads(path.read_text()), {"limits": {"ante": {"minimum": 9}}}))

    async with restarted(folder):
        pass

    told = {row[3]: row[4:6] for row in exhibit(folder, "Changes", "--day", "2026-01-01")}
    assert told["Ante limits: minimum"] == ["5.00", "9.00"]
    assert {"Software: digest", "Settings: digest"} <= set(told)


async def test_the_report_keeps_the_gaming_day_that_the_office_set(floor):
    table = await office_table(floor)
    Editions(table).send("gaming-day", gaming_day={"time_zone": "Asia/Macau"})
    await asyncio.sleep(1)

    assert re.search(r"Time zone +Asia/Macau", upcard("report", table.settings.path).stdout)
