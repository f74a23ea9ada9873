"""A few seeds of the soak, and a crash at every commit of a round."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from upcard.round.steps import closing
from upcard_sim.campaigns.soak.pools import IN_TURN
from upcard_sim.campaigns.soak.report import FAULTS, SoakReport, combined
from upcard_sim.campaigns.soak.run import soak
from upcard_sim.campaigns.soak.shift import Shift, Work, shifts
from upcard_sim.cli.main import main
from upcard_sim.plans import RoundPlan, seat

# A short run meets only some of the ways to harm a store. test_histories.py has each.
COMMON = [fault for fault in FAULTS if not fault.startswith(("journal-", "ledger-"))]


def test_a_few_seeds_meet_every_kind_of_fault_and_break_no_promise():
    report, unmet = SoakReport(), COMMON
    # Any change to the controller changes what a seed meets, so a rare fault may take more seeds.
    for seed in range(1, 9):
        if seed <= 3 or unmet:
            report = combined([report, soak([Shift(seed, 1, 40, pool=IN_TURN[seed % 4])])])
            unmet = [fault for fault in COMMON if not report.faults[fault]]
            unmet += ["a reinstated hand"] * (not report.rulings["reinstate-hand"])
            unmet += ["an asked card"] * (not report.cards_asked)

    assert (report.violations, unmet) == ([], [])
    assert report.outcomes["settled"] > report.rounds / 2


def test_a_seed_gives_the_same_run_in_any_process():
    def start(seed, hash_seed):
        command = [sys.executable, "-m", "upcard_sim", "soak", "--json", "--rounds", "8"]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        return subprocess.Popen([*command, "--seed", seed], env=environment, stdout=subprocess.PIPE)

    runs = [start("7", "1"), start("7", "2"), start("8", "1")]
    first, again, other = (json.loads(run.communicate()[0]) for run in runs)

    assert [run.returncode for run in runs] == [0, 0, 0]
    assert first == again
    assert first["digest"] != other["digest"]
    assert (first["rounds"], first["violations"], tuple(first["faults"])) == (8, [], FAULTS)


def test_shifts_worked_at_once_give_the_same_result_as_in_turn():
    work = [Shift(4, number, 3, ("basic",)) for number in (1, 2)]

    at_once, in_turn = [], []

    assert soak(work, jobs=2, on_shift=at_once.append) == soak(work, on_shift=in_turn.append)
    assert (at_once, [each.rounds for each in at_once]) == (in_turn, [3, 3])


def test_a_run_is_cut_into_shifts_that_add_up():
    assert [shift.rounds for shift in shifts(1, 600)] == [250, 250, 100]


def test_a_violation_is_named_with_the_way_to_see_it_again(monkeypatch):
    monkeypatch.setattr(closing, "grade_payouts", lambda turn: 1 / 0)

    result = CliRunner().invoke(main, ["soak", "--seed", "5", "--rounds", "300", "--shift", "2"])

    assert result.exit_code == 1
    assert "liveness: shift 2" in result.stdout
    assert result.stderr.startswith("Found so far: liveness: shift 2")
    assert "upcard-sim soak --seed 5 --rounds 300 --shift 2" in result.output


def test_a_shift_beyond_the_run_and_a_folder_in_use_are_refused(tmp_path):
    (tmp_path / "evidence").touch()

    beyond = CliRunner().invoke(main, ["soak", "--shift", "2"])
    in_use = CliRunner().invoke(main, ["soak", "--keep", str(tmp_path)])

    assert (beyond.exit_code != 0, "ends with shift 1" in beyond.output) == (True, True)
    assert (in_use.exit_code != 0, "is not empty" in in_use.output) == (True, True)


@pytest.mark.parametrize("command", ["soak", "day"])
def test_postgres_without_its_extra_is_refused_in_words(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "upcard_sim.runtime.postgres", raising=False)

    result = CliRunner().invoke(main, [command, "--postgres"])

    assert (result.exit_code, "--postgres needs psycopg" in result.output) == (1, True)


class EveryCommit(Work):
    """Deals one royal flush after another, and cuts the power at a new sort of commit in each."""

    process = trouble = None

    async def make_trouble(self):
        table = self.tables["standard"]
        equal = dict.fromkeys(table.settings.rules.game.equal_to_ante, 10)
        winner = seat(ante=10, progressive=1, hand="royal-flush", play=1, **equal)
        plan = RoundPlan({1: winner}, dealer_hand="high-card", ruling="resume", quick=True)
        self.met, self.struck = set(), True
        self.gremlin.pick = self.pick
        while self.struck:
            await table.terminal.until(lambda state: state.progressive.open)
            self.struck = False
            await self.play(table, plan)
        self.gremlin.pick = lambda *_: None

    def pick(self, process, kinds):
        if process != self.process or self.struck or tuple(kinds) in self.met:
            return None
        self.met.add(tuple(kinds))
        self.struck = True
        return self.trouble


@pytest.mark.parametrize("trouble", ["crash-before", "crash-after"])
@pytest.mark.parametrize(
    ("process", "kinds"),
    [
        ("controller", ("locked", "packet-taken", "settled", "prize-paid", "round-closed")),
        ("pool", ("contribute", "claim", "award")),
    ],
)
async def test_a_crash_at_each_commit_of_a_jackpot_round(tmp_path, process, kinds, trouble):
    work = EveryCommit(Shift(1, 1, 1, ("standard",)), tmp_path)
    work.process, work.trouble = process, trouble

    report = await work.run()

    assert report.violations == []
    assert report.crash_points >= {f"{process} {trouble} {kind}" for kind in kinds}
