import asyncio
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from tests.audit.day import PACE, drained, simulate
from tests.support.command_line import upcard
from tests.support.once import once, own_copy
from upcard.contract import commands as do
from upcard_sim.plans import RoundPlan, seat

GAME = "four-card-poker"
# Seat 1 folds all of these, and best play would fold none.
FOLDED = ("9h 9d Kc 4s 2d", "Th Td 7c 4s 2d", "Jh Jd 7c 5s 2d", "Qh Qd 8c 5s 2d", "Kh Kd 8c 5s 3d")


@dataclass
class Evening:
    """`rounds` is the simulator's truth by table, and `heard` all that the broker carried."""

    folder: Path
    rounds: dict = field(default_factory=dict)
    heard: list = field(default_factory=list)

    def listed(self, command, *arguments):
        return listed(command, self.folder, *arguments)


def listed(*arguments):
    result = upcard(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


async def an_evening(floor):
    """Antennas read every stake at table-1. At table-2 only a supervisor says what is bet."""
    evening = Evening(floor.folder)
    floor.broker.watch("#", evening.heard.append)
    await floor.add_pool()
    one = await floor.add_table(rig="rfid", seats=3)
    played = evening.rounds[one.id] = []
    for number, hand in enumerate(FOLDED, 1):
        seats = {
            1: seat(ante=10, play=0, hand=hand),
            2: seat(ante=5 * number, aces_up=5, progressive=1, play=1 + number % 3),
        }
        if number in (1, 4):
            seats[3] = seat(ante=10, play=0, hand="Ac Jc 6d 3h 2s")
        played.append(await one.play(RoundPlan(seats)))
        if number == 2:
            await one.controller.restart()
            await one.open()
    played.append(await one.play(RoundPlan({2: seat(ante=10)}, mistake="short-packet")))
    await one.supervisor.command(do.RateSeat(seat=2, card="0040211873"))
    await one.supervisor.command(do.JoinSeats(seat=1, other=2))
    await one.supervisor.command(do.CloseTable())

    two = await floor.add_table(game="crazy-4-poker", seats=2, pace=PACE)
    played = evening.rounds[two.id] = []
    for hand, play in (("three-of-a-kind", 3), ("pair", 1), ("9c 7d 5h 3s 2c", 0)):
        bets = seat(ante=15, super_bonus=15, queens_up=5, play=play, hand=hand)
        other = seat(ante=5, super_bonus=5, play=1)
        played.append(await two.play(RoundPlan({1: bets, 2: other})))
    await two.supervisor.command(do.RateSeat(seat=1, average_bet=1500))
    await two.supervisor.command(do.EndSession(seat=1))
    await two.supervisor.command(do.DealByHand(on=True))
    played.append(await two.play(RoundPlan({1: seat(ante=5, super_bonus=5, play=1)})))
    await two.supervisor.command(do.RateSeat(seat=1, average_bet=500))
    await drained(floor)
    await asyncio.sleep(5)
    return evening


@pytest.fixture(scope="session")
def evening(tmp_path_factory):
    played = once(tmp_path_factory, "evening", lambda folder: simulate(folder, an_evening))
    return replace(played, folder=own_copy(tmp_path_factory, played.folder))
