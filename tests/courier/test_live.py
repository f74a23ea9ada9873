"""From the office to a running table and back, with the controller and courier as processes."""

import asyncio

import pytest

from tests.support.office_staff import MANAGER, SUPERVISOR, hire
from tests.support.tables import TEST_PACE
from upcard.contract.commands import Credential, DealByHand
from upcard.office import pcs
from upcard.office.floor import edits, staff
from upcard.office.floor.editions import edition_for
from upcard.office.floor.state import LIMITS
from upcard.office.floor.tables import Table, define_table
from upcard.staff import changes

PC, BY = pcs.Pc("table", "table-1"), str(MANAGER)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.mark.real_time
async def test_a_table_follows_the_office_and_catches_up_after_being_away(live_floor, office):
    def is_current():
        with office.database.reading() as connection:
            (known,) = pcs.known(connection)
            return known.said and known.said.in_force == edition_for(connection, PC).number

    def set_minimum(minimum):
        with office.database.writing() as connection:
            ante = {"limits.ante.minimum": minimum, "limits.ante.maximum": "500"}
            edits.set_values(connection, LIMITS, ante, BY)

    async def supervisor_s_command():
        return await table.terminal.command(
            DealByHand(on=False), Credential(badge=SUPERVISOR.badge)
        )

    hire(office)
    set_minimum("5")
    with office.database.writing() as connection:
        define_table(connection, Table(PC.id, seats=1), BY)
    (live_floor.folder / "office.credential").write_text(office.admit(*PC))
    link = {"office": {"url": office.url, "folder": "from-the-office"}}
    table = await live_floor.add_table(seats=1, pace=TEST_PACE, settings=link)
    courier = live_floor.process("courier", "courier", table.settings.path)
    live_floor.services.append(courier)
    await courier.start()
    await until(is_current)
    boot = table.terminal.state.boot
    assert (await supervisor_s_command()).ok

    with office.database.writing() as connection, staff.editing(connection, BY) as members:
        changes.remove(members, SUPERVISOR.id)
    await until(is_current)
    assert (await supervisor_s_command()).code == "not-recognised"

    await courier.kill()
    set_minimum("25")
    assert not is_current()
    await courier.start()
    await until(is_current)
    shown = await table.terminal.until(lambda state: state.limits[0].minimum == 2500)
    assert shown.boot == boot
    staff_file = live_floor.folder / "from-the-office" / "staff.toml"
    sound = staff_file.read_text()
    staff_file.write_text("version = 1\n")
    await until(lambda: staff_file.read_text() == sound)
