"""A prize goes through every step on the keypad, with no terminal and no broker."""

import asyncio

import pytest

from upcard.journal.reader import JournalReader
from upcard.round.stored import load_event
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

NINES = "9s 9d 9c 9h 3d"


async def big_win(floor, rig):
    table = await floor.add_table(rig=rig, pace=0.25)
    await table.bet(seat=1, ante=500, aces_up=100, play=3, hand=NINES)
    table.round.plan.dealer_hand = "high-card"
    await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.dealer.reveal()
    await table.terminal.until(lambda state: state.prizes, "the prize")
    floor.broker.stop()
    return table


async def key(table, *numbers, by):
    console = table.equipment.console
    await console.press("enter")
    for number in numbers:
        await console.type_number(number)
    if not console.scanners:
        await console.press("enter")
    await console.identify(by)
    await asyncio.sleep(1)


def recorded(table, kind):
    with JournalReader(table.settings.journal_path) as journal:
        return [load_event(kind, each.body) for each in journal.records() if each.kind == kind]


@pytest.mark.parametrize("rig", ["standard", "basic"])
async def test_stakes_cards_and_slip_are_all_keyed(floor, rig):
    table = await big_win(floor, rig)
    console = table.equipment.console
    for stake in ((1, 1, 500), (1, 2, 1500), (1, 3, 12, 50), (1, 3, 100)):
        await key(table, *stake, by=SUPERVISOR_1)
    if console.scanners:
        await console.identify(SUPERVISOR_1)
        await asyncio.sleep(1)
        await console.scan(NINES.split())
    else:
        await key(table, 19, 49, 39, 29, 43, by=SUPERVISOR_1)
    await key(table, 1042, by=SUPERVISOR_1)
    await key(table, 1042, by=MANAGER_1)

    entered = [each.cents for each in recorded(table, "stake-entered")]
    assert entered == [50_000, 150_000, 1250, 10_000]
    assert [each.code for each in recorded(table, "command-refused")] == ["second-person"]
    (paid,) = recorded(table, "prize-paid")
    assert (paid.cents, paid.slip, paid.approved_by) == (1_950_000, "1042", MANAGER_1.person)


async def test_numbers_that_mean_nothing_now_are_refused(floor):
    table = await big_win(floor, "standard")
    tries = {
        (1042,): "wrong-step",
        (1, 500): "not-asked",
        (8, 1, 500): "not-a-stake",
        (1, 9, 500): "not-a-stake",
        (1, 1, 0): "not-a-stake",
        (1, 1, 10**20): "not-a-stake",
        (1, 1, 12, 5): "not-a-stake",
        (1, 1, 5000): "outside-limits",
        (19, 49, 39, 29, 99): "not-a-card",
    }
    for numbers in tries:
        await key(table, *numbers, by=SUPERVISOR_1)

    assert [each.code for each in recorded(table, "command-refused")] == [*tries.values()]
    assert recorded(table, "stake-entered") == []
