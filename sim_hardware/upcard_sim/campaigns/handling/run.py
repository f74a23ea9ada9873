"""A run is cut into sittings. Each has a new table and its own seed, so it can be played alone."""

import dataclasses
import json
import logging
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from upcard.logs import configure_logging
from upcard_sim.campaigns.handling.judging import Verdict, judge
from upcard_sim.floor import VirtualFloor, virtual_floor
from upcard_sim.people.terminal import Stuck
from upcard_sim.plans import RoundPlan
from upcard_sim.rig.shipped import on_one_unit, rig_sections
from upcard_sim.table import Table
from upcard_sim.truth.rounds import Round
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.felt import DEALER, seat_place
from upcard_sim.world.habits import Crowd
from upcard_sim.world.slips import misdeal

GAMES = ("four-card-poker", "crazy-4-poker")
ROUNDS_IN_A_SITTING = 200
SECOND_SLIP_CHANCE = 0.15
# A walk is minutes of polling in which nothing happens, so the supervisor is mostly at hand.
SUPERVISOR_AWAY = 0.005


@dataclass(frozen=True)
class Setting:
    """`speed` is the people's alone: the controller keeps its default timing and polling."""

    seed: int = 1
    rig: str = "standard"
    untidiness: float = 1.0
    speed: float = 1.0


@dataclass(frozen=True)
class Sitting:
    """`rounds` are numbered through the whole run, from 1. The even ones are misdealt."""

    setting: Setting
    number: int
    rounds: tuple[int, ...]

    @property
    def game(self) -> str:
        return GAMES[(self.number - 1) % len(GAMES)]


@dataclass(frozen=True)
class Played:
    """`truth.number` is the round's number in the journal of `table`."""

    verdict: Verdict
    truth: Round
    table: str


def sittings(setting: Setting, rounds: int) -> Iterator[Sitting]:
    """So many rounds in all. The games take turns at a pair of rounds, so a short run has both."""
    shares: defaultdict[int, list[int]] = defaultdict(list)
    for before in range(rounds):
        block, game = before // (ROUNDS_IN_A_SITTING * len(GAMES)), before // 2 % len(GAMES)
        shares[block * len(GAMES) + game + 1].append(before + 1)
    for number, share in shares.items():
        yield Sitting(setting, number, tuple(share))


def work(sitting: Sitting, keep: Path | None = None) -> list[Verdict]:
    """For a worker process. The journal and the truth are left in a folder under `keep`."""
    configure_logging(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="upcard-handling-") as scratch:
        folder = keep / f"sitting-{sitting.number}" if keep else Path(scratch)
        played = run_virtual(play(sitting, folder))
    if keep:
        lines = (json.dumps(_as_record(each), default=sorted) + "\n" for each in played)
        (folder / "truth.jsonl").write_text("".join(lines), encoding="utf-8")
    return [each.verdict for each in played]


async def play(sitting: Sitting, folder: Path) -> list[Played]:
    rng = random.Random(f"{sitting.setting.seed}/{sitting.number}/handling")
    played = []
    async with virtual_floor(folder, seed=rng.getrandbits(48), keep_log=False) as floor:
        table = await _new_table(floor, sitting)
        for number in sitting.rounds:
            plan, slips = _plan(table, sitting.setting, rng, misdealt=number % 2 == 0)
            truth, stuck = table.round, ""
            try:
                await table.play(plan)
            except Stuck as error:
                stuck = str(error)
            played.append(Played(judge(table, truth, number, slips, stuck), truth, table.id))
            if stuck:
                await table.controller.stop()
                table.round.plan.crowd = None
                table = await _new_table(floor, sitting)
    return played


async def _new_table(floor: VirtualFloor, sitting: Sitting) -> Table:
    """One large I/O module is polled as often as seven small ones, for a seventh of the work."""
    rig = sitting.setting.rig
    shipped = rig_sections(sitting.game, rig, 1, table_id="any")
    spots = on_one_unit(shipped["devices"]["spots"])
    table = await floor.add_table(
        game=sitting.game, rig=rig, settings={"devices": {"spots": spots}}
    )
    table.equipment.pace.scale = 1 / sitting.setting.speed
    return table


def _plan(
    table: Table, setting: Setting, rng: random.Random, *, misdealt: bool
) -> tuple[RoundPlan, tuple[str, ...]]:
    crowd = Crowd(setting.untidiness, stay_rounds=1, supervisor_away=SUPERVISOR_AWAY, brisk=True)
    plan = table.random_plan(crowd=crowd)
    if not misdealt:
        return plan, ()
    seats = range(1, table.settings.rules.rig.seats + 1)
    places = [*map(seat_place, sorted(plan.seats)), DEALER]
    empty = [seat_place(seat) for seat in seats if seat not in plan.seats]
    slips, plan.served = misdeal(places, empty, 1 + (rng.random() < SECOND_SLIP_CHANCE), rng)
    plan.ruling = rng.choice(("void", "play-as-dealt"))
    return plan, slips


def _as_record(played: Played) -> dict[str, object]:
    truth = played.truth
    return {
        **dataclasses.asdict(played.verdict),
        "table": played.table,
        "round_in_journal": truth.number,
        "stakes": truth.stakes,
        "folded": [seat for seat in truth.stakes if truth.folded(seat)],
        "hands": truth.hands,
        "landings": [dataclasses.asdict(landing) for landing in truth.landings],
        "dealer": dataclasses.asdict(truth.cast.dealer) if truth.cast else None,
        "alarms": truth.alarms,
    }
