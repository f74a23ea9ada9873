"""Clean rounds in virtual time, through the real drivers, controller and journal."""

import time
from pathlib import Path
from typing import Any

from upcard_config.errors import UserError
from upcard_drivers.modbus.terminals import ScrewTerminal
from upcard_sim.campaigns.bench.gauges import Measurements, scratch
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.floor import virtual_floor
from upcard_sim.rig.shipped import rig_sections
from upcard_sim.virtual_time import run_virtual

PACE = 0.25
GAME = "four-card-poker"
_CHANNELS_OF_A_SEAT = 8


def measure(seconds: float) -> Measurements:
    with scratch() as folder:
        one = run_virtual(_play(folder / "one", seconds * 0.7, _on_one_unit()))
        seven = run_virtual(_play(folder / "seven", seconds * 0.3, {}))
    return {"pace": PACE} | one | {f"seven_units_{key}": value for key, value in seven.items()}


def _on_one_unit() -> dict[str, Any]:
    """The shipped wiring, moved to one module that has all seven seats' channels."""
    sections = rig_sections(GAME, "standard", PACE, table_id="table-1")
    shipped = sections["devices"]["spots"]

    def moved(wire: str) -> str:
        unit, channel = ScrewTerminal.parse(wire)
        return f"1:{(unit - 1) * _CHANNELS_OF_A_SEAT + channel}"

    return {
        side: {name: moved(wire) for name, wire in shipped[side].items()}
        for side in ("inputs", "lamps")
    }


async def _play(folder: Path, seconds: float, wiring: dict[str, Any]) -> Measurements:
    async with virtual_floor(folder, keep_log=False) as floor:
        table = await floor.add_table(game=GAME, pace=PACE, settings={"devices": {"spots": wiring}})
        bus = table.equipment.cables["spots"].device
        if not isinstance(bus, ModbusBus):
            raise TypeError("the rig's spots are not on Modbus")
        rounds, polls = 0, bus.polls
        end_s, used_s = time.monotonic() + seconds, time.process_time()
        while not rounds or time.monotonic() < end_s:
            round_ = await table.play(table.random_plan(noise=False))
            rounds += 1
            if wrong := table.differences(round_):
                raise UserError(f"Round {round_.number} did not settle as dealt: {wrong[0]}")
        return {
            "rounds": rounds,
            "rounds_per_s": rounds / (time.process_time() - used_s),
            "polls_per_round": (bus.polls - polls) / rounds,
        }
