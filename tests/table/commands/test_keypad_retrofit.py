"""A retrofit on its keypad, whose round stays open until the next LOCK."""

import asyncio

import pytest

from tests.support.command_line import upcard
from tests.support.staff_files import add_person
from tests.support.tables import TEST_PACE
from tests.table.commands.test_keypad_prizes import key, recorded
from upcard.contract.base import Person
from upcard_sim.rig.staff import DEALER_1, SUPERVISOR_1, Member, write_staff_file

ROYAL = ["As", "Ks", "Qs", "Js", "Ts"]
RELIEF = Member(Person(id="102", name="Dealer 2", role="dealer"), "204816", "BADGE-D2-5507")


async def revealed(floor):
    """Seat 5 has been paid, and seat 3 has a royal flush."""
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", pace=TEST_PACE)
    await table.bet(seat=3, ante=10, progressive=1, play=1, hand=" ".join(ROYAL))
    await table.bet(seat=5, ante=10, progressive=1, play=1)
    await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.dealer.reveal()
    table.purses.pick_up("seat5.play")
    return table


async def enter(table, seat, cards):
    await table.equipment.console.pick_seat(seat)
    await table.terminal.until(lambda state: state.step.place == f"seat{seat}")
    await table.equipment.console.key_in(cards)
    return await table.terminal.until(lambda state: not state.step.place)


async def test_lock_in_place_of_reveal_after_a_seat_does_not_close_the_round(floor):
    table = await revealed(floor)

    for each in ("3", "lock"):
        await table.equipment.console.press(each)
    await asyncio.sleep(10)

    assert table.terminal.state.phase == "settling"
    assert [prize.seat for prize in (await enter(table, 3, ROYAL)).prizes] == [3]


async def test_a_supervisor_withdraws_a_prize_that_was_entered_at_the_wrong_seat(floor):
    table = await revealed(floor)
    await enter(table, 5, ROYAL)

    await key(table, 5, 0, by=DEALER_1)
    await key(table, 8, 0, by=SUPERVISOR_1)
    await key(table, 5, 0, by=SUPERVISOR_1)

    refusals = [each.code for each in recorded(table, "command-refused")]
    assert refusals == ["not-permitted", "no-hand"]
    assert [prize.seat for prize in (await enter(table, 3, ROYAL)).prizes] == [3]


@pytest.mark.parametrize(("member", "phase"), [(RELIEF, "betting"), (DEALER_1, "settling")])
async def test_only_another_dealers_sign_in_closes_the_round(floor, member, phase):
    staff = floor.folder / "staff.toml"
    write_staff_file(staff)
    add_person(staff, RELIEF.person, pin=RELIEF.pin, badge=RELIEF.badge, quick=True)
    table = await revealed(floor)

    await table.equipment.console.identify(member)
    await asyncio.sleep(1)

    assert (table.terminal.state.phase, table.terminal.state.dealer) == (phase, member.person.name)


@pytest.mark.real_time
async def test_two_presses_a_round_carry_a_real_controller_and_pool_on(live_floor):
    table = await revealed(live_floor)
    await enter(table, 5, ["2c", "2d", "2h", "4c", "4d"])
    for spot in table.felt.spots_with_chips():
        table.purses.pick_up(spot)
    table.purses.put_down("seat2.ante", 1000)
    table.purses.put_down("seat2.progressive", 100)

    await table.equipment.console.press("lock")

    state = await table.terminal.until(lambda state: state.phase == "deciding")
    assert (state.round.number, [seat.seat for seat in state.round.seats]) == (2, [2])
    owed = [each.request.body for each in recorded(table, "requested")]
    assert [(body.do, body.round) for body in owed] == [
        ("contribute", 1),
        ("fixed_prizes", 1),
        ("contribute", 2),
    ]
    assert (owed[1].prizes, upcard("verify", live_floor.folder).exit_code) == (5000, 0)
