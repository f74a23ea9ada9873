import re

import pytest
from click.testing import CliRunner

from tests.support.project import DOCS, ROOT
from upcard.pool.book import wagers
from upcard.pool.settings.file import load_pool
from upcard_sim.campaigns.scenario.file import SHIPPED, shipped_scenarios
from upcard_sim.campaigns.scenario.run import play_script, read_script
from upcard_sim.cli import run
from upcard_sim.cli.main import main
from upcard_sim.world.mistakes import MISTAKES

ONE_ROUND = '[[round]]\nseat1 = { ante = 10, play = "1x", hand = "flush" }\ndealer = "pair"\n'
ONE_CHIP = ONE_ROUND.replace("ante = 10", "ante = 10, progressive = 1")
LEVELS = 'game = "four-card-poker-levels"\n'


@pytest.fixture
def run_text(tmp_path, logs, monkeypatch):
    monkeypatch.setattr(run, "configure_logging", lambda level: None)

    def run_text(text, *options):
        path = tmp_path / "drill.toml"
        path.write_bytes(text.encode())
        result = CliRunner().invoke(main, ["run", str(path), *options])
        assert result.exception is None or isinstance(result.exception, SystemExit)
        return result

    return run_text


def test_every_mistake_has_a_scenario_that_makes_it():
    for name in MISTAKES:
        assert read_script(name).scenario.round[-1].mistake == name


@pytest.mark.parametrize("name", shipped_scenarios())
async def test_a_shipped_scenario_goes_as_it_expects(tmp_path, logs, name):
    played = await play_script(read_script(name), tmp_path)

    assert played
    assert [surprise for each in played for surprise in each.surprises] == []


def test_the_example_in_the_docs_runs_as_written(run_text):
    page = (DOCS / "simulator.md").read_text()

    result = run_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])

    assert result.exit_code == 0, result.output


def test_the_python_in_the_docs_runs_as_written(tmp_path, monkeypatch, logs):
    page = (DOCS / "simulator.md").read_text()
    monkeypatch.chdir(tmp_path)

    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})

    assert list(tmp_path.glob("*/table-1.journal.sqlite"))


def test_each_unmet_expectation_is_told_and_fails_the_run(run_text):
    expect = """[round.expect]
deviations = "late-bet"
message = "after the lock"
void = true
checks = { hands = "verified" }
net = { seat1 = -20 }
"""
    result = run_text(ONE_ROUND + expect)

    assert result.exit_code == 1
    assert result.output.count("FAILED") == 5
    assert "Expected seat1's net to be -20.00. It is 20.00." in result.output


def test_a_win_at_another_seat_fails_the_run(run_text):
    text = (SHIPPED / "jackpot-levels.toml").read_text()

    result = run_text(text.replace("seat = 6, amount = 25.12", "seat = 4, amount = 25.10"))

    said = "Expected the wins: mini to seat 4 at 25.10. Paid: mini to seat 6 at 25.12."
    assert (result.exit_code, said in " ".join(result.output.split())) == (1, True)


def test_a_level_that_is_won_a_chip_early_fails_a_run_that_expects_nothing(run_text, monkeypatch):
    monkeypatch.setattr(wagers, "chips_to_pass", lambda level, stake: 1)

    result = run_text(LEVELS + ONE_CHIP)

    assert "the wins are mini to seat 1 at 2502 cents, where none is due" in " ".join(
        result.output.split()
    )


async def test_a_game_with_levels_gets_the_terms_of_the_example_pool(floor):
    await floor.add_pool("four-card-poker-levels")

    assert floor.pool_settings.terms == load_pool(ROOT / "config/examples/pool-levels.toml").terms


def test_a_deviation_that_was_not_expected_fails_the_run(run_text):
    result = run_text(ONE_ROUND + 'mistake = "top-card-as-sixth"\n')

    assert result.exit_code == 1
    assert "Raised: wrong-sixth-card" in result.output


def test_a_scenario_is_read_as_people_type_it(run_text):
    text = """\ufefftitle = "[bold]Drill[/bold]"
[[round]]
Seat1 = { Ante = "10.00", "Aces Up" = 5, play = "2X", hand = "A♠, 10♠, KS, 4s, 2d" }
Dealer = "High Card"
[round.expect]
net = { Seat1 = "+55" }
"""
    result = run_text(text.replace("\n", "\r\n"))

    assert result.exit_code == 0, result.output
    assert "[bold]Drill[/bold]" in result.output


@pytest.mark.parametrize("fault", ["stop-broker", "kill-pool", "unplug"])
def test_a_round_comes_through_an_outage(run_text, fault):
    device = ', device = "scanner"' if fault == "unplug" else ""
    result = run_text(f"""\
seats = 1
[[round]]
seat1 = {{ ante = 10, progressive = 1, play = "1x" }}
faults = {{ what = "{fault}", during = "dealing", seconds = 4{device} }}
[round.expect]
void = false
deviations = {["device-fault"] if device else []}
""")

    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (ONE_ROUND + 'mistake = "top-card-sixth"', 'Did you mean "top-card-as-sixth"?'),
        (ONE_ROUND + 'mistake = "swapped-packets"', "drill.toml:4: round[1].mistake: it takes 3"),
        (ONE_ROUND + 'mistake = "repeated-run"', "Put two rounds before it"),
        (ONE_ROUND + 'mistake = "missing-super-bonus"', "cannot be made in Four Card Poker"),
        (ONE_ROUND + 'mistake = "late-bet"\nmistake_seat = 1', "Use one of: 2, 3"),
        (ONE_ROUND + 'faults = { what = "unplug", device = "shufler" }', 'mean "shuffler"?'),
        (ONE_ROUND + 'deck = "As Ks"', "already decides every hand"),
        (ONE_ROUND + "seat2 = { ante = 5, queens_up = 5 }", "has no such bet"),
        (ONE_ROUND + "seat2 = { ante = 5000 }", "outside the table's limits"),
        (ONE_ROUND + "seat2 = { ante = 5, play = 10 }", 'Write "1x", "2x", "3x" or "fold"'),
        ('[[round]]\nseat1 = { ante = 5, hand = "As" }\ndealer = "As"', "used twice"),
        ('game = "crazy-4-poker"\n' + ONE_ROUND, "Set super_bonus = 10.00"),
        ('game = "crazy-5-poker"\n' + ONE_ROUND, "drill.toml:1: game:"),
        ('[settings.procedure]\nup_crd = "key"\n' + ONE_ROUND, "drill.toml:2: settings.procedure"),
        ('[settings.table]\ndata_dir = "/"\n' + ONE_ROUND, "drill.toml:1: settings.table"),
        (f"{LEVELS}[levels.mini]\nmust_hit_by = 20\n{ONE_CHIP}", "drill.toml:3: levels.mini.must"),
        (f"{LEVELS}[levels.mini]\nseeed = 20\n{ONE_CHIP}", "drill.toml:3: levels.mini.seeed"),
        (f"{LEVELS}[levels.mini]\nseed = 20\n{ONE_ROUND}", "nobody makes a progressive bet"),
        ("[[round]]\n", "nobody bets"),
        ("", "round"),
    ],
)
def test_a_scenario_that_cannot_be_played_is_refused_before_any_round(run_text, text, said):
    result = run_text(text)

    assert result.exit_code == 1
    assert said in result.stderr
    assert "Round 1" not in result.stdout


def test_a_folder_of_real_settings_is_never_written_over(run_text, tmp_path):
    kept = tmp_path / "pit"
    kept.mkdir()
    (kept / "table-1.toml").write_text("# A real table.")

    result = run_text(ONE_ROUND, "--data-dir", str(kept))

    assert result.exit_code == 1
    assert "new or empty folder" in result.stderr
    assert [path.read_text() for path in kept.iterdir()] == ["# A real table."]
