"""What `upcard check` says that a rig can catch is what the rig does catch."""

import json

import pytest
from click.testing import CliRunner

from tests.support.casts import CALM
from tests.support.tables import TEST_PACE
from upcard.table.settings import coverage
from upcard.table.settings.file import load_table
from upcard.table.settings.template import RIGS
from upcard_sim.campaigns import matrix
from upcard_sim.cli.main import main
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.truth.catches import caught
from upcard_sim.world.mistakes import MISTAKES

HELD_BEFORE_ANY_RESULT = ("order", "sixth-card", "deck")


def test_check_and_the_simulator_know_the_same_mistakes():
    assert list(coverage.MISTAKES) == list(MISTAKES)


@pytest.mark.parametrize("rig", RIGS)
async def test_a_rig_catches_what_check_says_and_nothing_else(tmp_path, logs, rig):
    measured = set()
    for share in matrix.shares([rig], matrix.ROWS, runs=1, seed=1):
        trials = await matrix.play_share(share, tmp_path / share.game)
        verdicts = coverage.coverage(load_table(tmp_path / share.game / "table-1.toml").rules)
        for trial in trials:
            measured.add(trial.row)
            assert trial.problems == ()
            verdict = verdicts.get(trial.row, "cannot see")
            assert verdict != "not possible", trial
            if verdict != "partly" and not trial.masked:
                assert trial.caught == (verdict != "cannot see"), trial
            if verdict == "catches" and MISTAKES[trial.row].family in HELD_BEFORE_ANY_RESULT:
                assert trial.held_before_results, trial
    assert measured == set(matrix.ROWS)


async def test_entering_every_hand_catches_each_misdeal_with_no_card_spots(floor):
    table = await floor.add_table(rig="basic", settings={"procedure": {"showdown": "all"}})
    claims = coverage.coverage(table.settings.rules)

    for name in (name for name, each in MISTAKES.items() if each.family == "order"):
        seats = {number: seat(ante=5, play=1) for number in (1, 3, 4)}
        round_ = await table.play(RoundPlan(seats, mistake=name, ruling="void", crowd=CALM))

        assert (claims[name], caught(round_), round_.results) == ("catches", True, None), name


@pytest.mark.parametrize("game", matrix.GAMES)
async def test_check_and_the_simulator_agree_on_what_a_game_makes_impossible(floor, game):
    rules = (await floor.add_table(game=game, opened=False)).settings.rules

    impossible = {name for name, said in coverage.coverage(rules).items() if said == "not possible"}

    assert impossible == {name for name in MISTAKES if not MISTAKES[name].possible_in(rules.game)}


@pytest.mark.parametrize("game", matrix.GAMES)
async def test_the_noise_of_tidy_people_raises_nothing_and_costs_no_extra_press(floor, game):
    table = await floor.add_table(game=game, pace=TEST_PACE)

    played = [await table.play() for _ in range(8)]

    found = [(each.alarms, each.presses, table.differences(each)) for each in played]
    assert found == [([], 2, [])] * 8


@pytest.mark.parametrize("game", matrix.GAMES)
async def test_untidy_people_raise_no_false_alarm_and_cost_no_extra_press(tmp_path, logs, game):
    share = matrix.Share("standard", game, (matrix.CLEAN,) * 8, seed=4)

    trials = await matrix.play_share(share, tmp_path)

    assert [trial.problems for trial in trials] == [()] * 8


async def test_the_noise_is_enough_to_trip_a_table_that_is_set_too_keen(floor):
    keen = {"timing": {"brush_ms": 10, "restack_ms": 20}}
    table = await floor.add_table(pace=0.25, settings=keen)

    alarms = [alarm for _ in range(6) for alarm in (await table.play()).alarms]

    assert alarms


def test_the_command_reports_runs_and_catches_as_json():
    arguments = "--runs 2 --rig basic --rig standard --mistake top-card-as-sixth --mistake clean"

    result = CliRunner().invoke(main, ["matrix", "--json", "--jobs", "1", *arguments.split()])

    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout) == {
        "basic": {"top-card-as-sixth": {"runs": 2, "caught": 0}, "clean": {"runs": 2, "caught": 0}},
        "standard": {
            "top-card-as-sixth": {"runs": 2, "caught": 2},
            "clean": {"runs": 2, "caught": 0},
        },
    }
