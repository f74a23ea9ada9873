"""Two tables are killed in mid-round and started again, in turn. One has a large map of chips."""

import asyncio
import random
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from upcard.contract.views import DealerState
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_config.errors import UserError
from upcard_drivers.maps.files import chip_tags_csv
from upcard_sim.campaigns.bench.gauges import (
    Measurements,
    need_mosquitto,
    peak_rss_mib,
    pid_of,
    scratch,
)
from upcard_sim.campaigns.bench.histories import long_journal
from upcard_sim.floor import Floor, real_floor
from upcard_sim.rig.shipped import FASTEST_PACE
from upcard_sim.rig.tags import chip_bank
from upcard_sim.table import Table
from upcard_sim.virtual_time import run_virtual

CHIPS = 100_000
# The next round is the last before a checkpoint, where a restart has the most to replay.
ROUNDS = 3 * CHECKPOINT_ROUNDS - 1
_RIGS = "standard", "rfid"
# The simulator's tables usually skip the check of the house edges, which is part of a real start.
_SETTINGS = {"table": {"allow_player_edge": False}}


class Restart(NamedTuple):
    seconds: float
    rss_mib: float
    state: DealerState


def measure(seconds: float, *, chips: int = CHIPS, rounds: int = ROUNDS) -> Measurements:
    need_mosquitto()
    with scratch() as folder:
        if rounds:
            recording = run_virtual(long_journal.record(folder / "recording"))
            for rig in _RIGS:
                long_journal.write(recording, folder / f"{rig}.journal.sqlite", rig, rounds)
        plain, mapped = asyncio.run(_restart_in_turn(folder, chips, seconds))
    plain_s, mapped_s = (median(each.seconds for each in runs) for runs in (plain, mapped))
    return {
        "chips": chips,
        "restarts": len(plain),
        "restart_s": plain_s,
        "map_restart_s": mapped_s,
        "map_ratio": mapped_s / plain_s,
        "rss_mib": max(each.rss_mib for each in plain),
        "map_rss_mib": max(each.rss_mib for each in mapped),
    }


async def restart(table: Table) -> Restart:
    """From starting a killed table's process to its first state on the terminal. It ends killed."""
    last_boot, began_s = table.terminal.state.boot, time.perf_counter()
    await table.controller.start()
    state = await table.terminal.until(lambda state: state.boot != last_boot, "the restart")
    done = Restart(time.perf_counter() - began_s, peak_rss_mib(pid_of(table.controller)), state)
    await table.controller.kill()
    return done


async def _restart_in_turn(folder: Path, chips: int, seconds: float) -> list[list[Restart]]:
    async with real_floor(folder, broker="mosquitto") as floor:
        tables = await asyncio.gather(*(_killed(floor, rig) for rig in _RIGS))
        (folder / "chips.csv").write_text(chip_tags_csv(_casino_of(chips)))
        restarts: list[list[Restart]] = [[] for _ in tables]
        end_s = time.monotonic() + seconds
        while not restarts[0] or time.monotonic() < end_s:
            for table, runs in zip(tables, restarts, strict=True):
                runs.append(await restart(table))
                if (back := runs[-1].state).phase != "dealing":
                    raise UserError(f"{table.id} was dealing, but came back {back.phase}.")
        return restarts


async def _killed(floor: Floor, rig: str) -> Table:
    """With seven seats' bets locked."""
    table = await floor.add_table(rig, rig=rig, pace=FASTEST_PACE[rig], settings=_SETTINGS)
    await table.dealer.load()
    for seat in long_journal.SEATS:
        await table.bet(seat=seat, ante=10)
    await table.dealer.lock()
    await table.terminal.until(lambda state: state.phase == "dealing", "the lock")
    await table.controller.kill()
    return table


def _casino_of(chips: int) -> dict[str, int]:
    """The simulator's own, and others with tags in no order, as enrolment leaves them."""
    luck, bank = random.Random(1), chip_bank()
    values = list(bank.values())
    while len(bank) < chips:
        bank[f"E004{luck.getrandbits(48):012X}"] = luck.choice(values)
    return bank
