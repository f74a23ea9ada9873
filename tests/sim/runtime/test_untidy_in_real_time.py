"""Untidy people against `upcard run`, with spots served by pymodbus and not by the simulator."""

import contextlib
import tomllib
from dataclasses import replace

import pytest
from pymodbus import FramerType
from pymodbus.datastore import ModbusDeviceContext, ModbusSequentialDataBlock, ModbusServerContext
from pymodbus.server import ModbusTcpServer

from tests.support.casts import CALM, cast_the_round
from upcard_drivers.modbus.terminals import ScrewTerminal
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.settings_files import merged, write_toml
from upcard_sim.truth.rounds import paid_on_wrong_cards
from upcard_sim.world.habits import Spell

INPUTS = 2
PACE = 0.35
# Long enough for a busy PC to tell one landing from the next.
CARRY = Spell(1000, 0.15)
MISDEALS = {"counterclockwise-deal", "swapped-packets", "wrong-order"}


def bits():
    return ModbusSequentialDataBlock(0, [False] * 17)


@contextlib.asynccontextmanager
async def spots_on_pymodbus(table):
    """Moves the table's controller over to a pymodbus server, whose inputs follow the felt."""
    wiring = table.settings.devices["spots"]
    inputs = {spot: ScrewTerminal.parse(at) for spot, at in wiring.inputs.items()}
    wired = [*inputs.values(), *map(ScrewTerminal.parse, wiring.lamps.values())]
    units = {unit: ModbusDeviceContext(di=bits(), co=bits()) for unit, _ in wired}

    def sense(spot):
        if spot in inputs:
            unit, channel = inputs[spot]
            units[unit].setValues(INPUTS, channel - 1, [table.felt.covered(spot)])

    table.felt.watch(sense)
    context = ModbusServerContext(devices=units, single=False)
    server = ModbusTcpServer(context, framer=FramerType.RTU, address=("127.0.0.1", 0))
    await server.serve_forever(background=True)
    try:
        await table.controller.kill()
        table.equipment.unplug("spots")
        port = f"socket://127.0.0.1:{server.transport.sockets[0].getsockname()[1]}"
        path = table.settings.path
        sections = tomllib.loads(path.read_text())
        write_toml(path, merged(sections, {"devices": {"spots": {"port": port}}}))
        await table.controller.start()
        yield
    finally:
        await table.controller.stop()
        await server.shutdown()


def plan(*seats, **dealt):
    bets = {number: seat(ante=5 * number, aces_up=5, play=1) for number in seats}
    return RoundPlan(bets, crowd=replace(CALM, brisk=True), ruling="play-as-dealt", **dealt)


@pytest.mark.real_time
async def test_untidy_rounds_are_paid_on_the_cards_that_lie_on_the_felt(live_floor):
    table = await live_floor.add_table(pace=PACE, seats=4, opened=False)
    hasty = {"lifts_at_once": 1, "taps": 0.5, "plays_early": 0.5, "restless": 1}

    async def play(plan, players, **dealer):
        cast_the_round(table, players=players, carry=CARRY, **dealer)
        return await table.play(plan)

    async with spots_on_pymodbus(table):
        await table.open()
        with_a_fold = plan(1, 2, 4)
        with_a_fold.seats[2].play = 0
        clean = await play(with_a_fold, hasty, takes_early=1, slides=0.3, squares_up=1)
        # With no elbow about, nothing can be taken for the landing that the sensor missed.
        doubtful = await play(plan(2, 3, beside=("seat3",)), hasty | {"restless": 0})
        backwards = await play(plan(1, 3, 4, served=("seat4", "seat3", "seat1", "dealer")), {})
        swapped = ("seat2", "seat1")
        unseen_swap = await play(plan(1, 2, served=(*swapped, "dealer"), beside=swapped), {})

    assert table.equipment.cables["spots"].device.polls == 0
    for round_ in (clean, doubtful, backwards, unseen_swap):
        assert not round_.void
        assert table.differences(round_) == []
        assert paid_on_wrong_cards(round_, table.settings.rules.game) == []
    assert clean.holds == doubtful.holds == []
    assert doubtful.cards_asked
    for misdealt in (backwards, unseen_swap):
        assert misdealt.holds[0][0] in MISDEALS
        assert misdealt.checks["order"] == "mismatch"
        assert "order" not in misdealt.once_verified
    assert backwards.held_before_reveal
    assert unseen_swap.cards_asked
    assert not unseen_swap.held_before_reveal
