"""Measures which rig catches which mistake, by making each one at random tables."""

import logging
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from upcard.game.library import load_game
from upcard.logs import configure_logging
from upcard_sim.floor import POOL_ID, virtual_floor
from upcard_sim.plans import RoundPlan
from upcard_sim.rig.shipped import on_one_unit, rig_sections
from upcard_sim.table import Table
from upcard_sim.truth import catches
from upcard_sim.truth.rounds import Round
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.habits import Crowd
from upcard_sim.world.mistakes import MISTAKES

CLEAN = "clean"
ROWS = (*MISTAKES, CLEAN)
GAMES = ("four-card-poker", "crazy-4-poker")
ROUNDS_AT_A_TABLE = 100
# Every antenna is polled all the time, so each seat of the rfid rig is dear to simulate.
RFID_SEATS = 4
# New people for each round, and nothing is learnt from a supervisor's walk.
CROWD = Crowd(stay_rounds=1, supervisor_away=0)
# A round may be stopped before its mistake is made, and is then dealt again.
MOST_TRIES = 3

TrialCounts = dict[str, dict[str, dict[str, int]]]


@dataclass(frozen=True)
class Share:
    """One table's share of the work: a round for each of `rows`."""

    rig: str
    game: str
    rows: tuple[str, ...]
    seed: int


@dataclass(frozen=True)
class Trial:
    """`caught` is a false alarm on the clean row. A `masked` mistake was hidden from its sensor.

    `problems` are a clean round's false alarms, wrong results and extra presses.
    """

    rig: str
    game: str
    row: str
    caught: bool
    masked: bool
    held_before_results: bool
    problems: tuple[str, ...]


def shares(rigs: Sequence[str], rows: Sequence[str], runs: int, seed: int) -> Iterator[Share]:
    """Each row's runs are shared among the games in which it is possible."""
    rng = random.Random(seed)
    games = {name: load_game(name) for name in GAMES}
    work: dict[str, list[str]] = {name: [] for name in GAMES}
    for run in range(runs):
        for row in rng.sample(rows, len(rows)):
            able = [
                name for name in GAMES if row == CLEAN or MISTAKES[row].possible_in(games[name])
            ]
            work[able[run % len(able)]].append(row)
    for rig in sorted(rigs, key=lambda rig: rig != "rfid"):  # The slowest starts first.
        for game, todo in work.items():
            for start in range(0, len(todo), ROUNDS_AT_A_TABLE):
                dealt = tuple(todo[start : start + ROUNDS_AT_A_TABLE])
                yield Share(
                    rig, game, dealt, random.Random(f"{seed}/{game}/{start}").getrandbits(32)
                )


def work_share(share: Share) -> list[Trial]:
    """For a worker process."""
    configure_logging(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="upcard-matrix-") as folder:
        return run_virtual(play_share(share, Path(folder)))


async def play_share(share: Share, folder: Path) -> list[Trial]:
    seats = RFID_SEATS if share.rig == "rfid" else 7
    shipped = rig_sections(share.game, share.rig, 1, table_id="any", seats=seats, pool=POOL_ID)
    wiring = {"devices": {"spots": on_one_unit(shipped["devices"]["spots"])}}
    async with virtual_floor(folder, seed=share.seed, keep_log=False) as floor:
        await floor.add_pool(share.game)
        table = await floor.add_table(game=share.game, rig=share.rig, seats=seats, settings=wiring)
        rounds: list[Round] = []
        trials = []
        for row in share.rows:
            for _ in range(MOST_TRIES):
                while row == "repeated-run" and not _can_repeat_a_run(table, rounds):
                    rounds.append(await table.play(table.random_plan(noise=False)))
                rounds.append(await table.play(_plan(table, row)))
                if row == CLEAN or catches.was_made(rounds[-1]):
                    break
            trials.append(_judge(share, row, table, rounds[-1]))
        return trials


def _plan(table: Table, row: str) -> RoundPlan:
    plan = table.random_plan(mistake=None if row == CLEAN else row, crowd=CROWD)
    plan.ruling = "void"
    if row != CLEAN and MISTAKES[row].family == "order":
        # A doubt about folded hands is rightly never settled, and would look like a miss.
        for seat in plan.seats.values():
            seat.play = 1
    return plan


def _can_repeat_a_run(table: Table, rounds: Sequence[Round]) -> bool:
    """The next deck needs a last order, from a round in which the controller saw it dealt."""
    sound = sum(not each.void for each in rounds[-2:]) == 2
    return sound and not table.dealer.source.next_deck_is_new


def _judge(share: Share, row: str, table: Table, round_: Round) -> Trial:
    problems = []
    if row == CLEAN:
        problems = [*catches.false_alarms(round_), *table.differences(round_)]
        if round_.presses != 2 and not round_.holds:
            problems.append(" ".join((f"it took {round_.presses} presses.", *round_.refusals)))
    elif not catches.was_made(round_):
        problems = [f"the round ended before {row} could be made", *round_.alarms]
    where = f"{share.rig}, {share.game}, table seed {share.seed}, round {round_.number}"
    return Trial(
        rig=share.rig,
        game=share.game,
        row=row,
        caught=bool(catches.false_alarms(round_)) if row == CLEAN else catches.caught(round_),
        masked=round_.masked,
        held_before_results=round_.held_before_reveal or round_.results is None,
        problems=tuple(f"{where}: {problem}" for problem in problems),
    )


def tally(trials: Sequence[Trial], rigs: Sequence[str], rows: Sequence[str]) -> TrialCounts:
    counts = {rig: {row: {"runs": 0, "caught": 0} for row in rows} for rig in rigs}
    for trial in trials:
        counts[trial.rig][trial.row]["runs"] += 1
        counts[trial.rig][trial.row]["caught"] += trial.caught
    return counts
