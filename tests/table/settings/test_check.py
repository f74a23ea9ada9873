"""`upcard check`, and the refusal of a table whose bets favour the player."""

import re

import pytest

from tests.support.staff_files import add_person
from tests.table.settings.examples import FOLDER, examples
from upcard.cli.edges import require_house_edge
from upcard.contract.base import Person
from upcard_config.errors import UserError


def words(text):
    return " ".join(text.split())


def test_the_examples_are_what_init_writes():
    shipped = {path.name: path.read_text() for path in FOLDER.iterdir() if path.name in examples()}

    assert shipped == examples(), "Write them again: python -m tests.table.settings.examples"


@pytest.mark.parametrize("name", [name for name in examples() if name.endswith(".toml")])
def test_each_example_passes(upcard, name):
    result = upcard("check", FOLDER / name)

    assert result.exit_code == 0
    assert result.stdout.endswith("no errors.\n")


def test_a_table_is_shown_its_edges_and_what_it_cannot_see(upcard, table, tmp_path):
    shown = words(upcard("check", table(rig="basic").path).stdout)

    assert "Ante and Play 2.788% Aces Up 3.892% Bad Beat 19.039% How" in shown
    assert "late-bet catches" in shown
    assert "top-card-as-sixth cannot see" in shown
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("rig", "said"),
    [
        ("standard", "bet about 1 hand in 150 A full table of them about 1 round in 23"),
        ("rfid", "Never: every stake is read."),
        ("retrofit", "Never: the dealer settles all but the progressive"),
    ],
)
def test_a_table_is_told_how_often_it_will_ask_for_a_stake(upcard, table, rig, said):
    shown = words(upcard("check", table(rig=rig).path).stdout)

    assert said in shown
    assert "no maximum" not in shown


def test_a_bet_with_no_maximum_is_warned_of(upcard, table):
    result = upcard("check", table().drop_section("limits.bad_beat").path)

    (warning,) = (line for line in result.stdout.splitlines() if "no maximum" in line)
    assert re.fullmatch(r"Warning: Bad Beat .* at most 100.00, .* \[limits.bad_beat\]\.", warning)
    assert result.exit_code == 0


def test_errors_go_to_standard_error_with_file_line_key_and_remedy(upcard, table):
    file = table().replace("seats =", "saets =")

    result = upcard("check", "table.toml")

    assert (result.exit_code, result.stdout) == (1, "")
    line = file.line_of("saets")
    assert result.stderr == f'table.toml:{line}: table.saets: unknown key. Did you mean "seats"?\n'


def test_a_super_bonus_that_always_pushes_keeps_the_table_shut(upcard, table):
    file = table("crazy-4-poker-push")
    refusal = rf"toml:{file.line_of('game')}: table.game: .* 36.528% .* allow_player_edge = true"

    result = upcard("check", file.path)

    assert result.exit_code == 1
    assert re.search(refusal, result.stderr)
    with pytest.raises(UserError, match=refusal):
        require_house_edge(file.load())


def test_a_player_edge_that_is_allowed_is_only_a_warning(upcard, table):
    file = table("crazy-4-poker-push").replace("edge = false", "edge = true")

    result = upcard("check", file.path)

    require_house_edge(file.load())
    assert result.exit_code == 0
    assert "Warning: The player has an edge of 36.528%" in result.stdout


def test_a_seed_past_break_even_is_refused(table):
    file = table(pool="floor").replace("seed = 10_000", "seed = 200_000")

    with pytest.raises(UserError, match=rf":{file.line_of('seed')}: progressive.seed: the player"):
        require_house_edge(file.load())


def test_a_mistyped_envy_is_refused_only_where_the_bet_is_offered(table, own_game):
    game = str(own_game(("royal_flush = 1000.00", "royal_flush = 100000")))

    require_house_edge(table(game).load())
    with pytest.raises(UserError, match="envy among 7 seats"):
        require_house_edge(table(game, pool="floor").load())


def test_a_better_hand_that_pays_less_draws_a_warning(upcard, own_game):
    result = upcard("check", own_game(("full_house = 50", "full_house = 5")))

    assert result.exit_code == 0
    assert "Warning: Progressive: full house pays 5 for 1" in result.stdout


def test_bets_that_are_not_offered_draw_warnings(upcard, table):
    file = table(pool="floor").drop_section("progressive")
    file.drop_lines("seat4.aces_up").drop_lines('.bad_beat"')

    shown = upcard("check", file.path).stdout

    assert "Aces Up is not offered at seat 4" in shown
    assert "Bad Beat has limits, but is not offered" in shown
    assert "Progressive has sensors, but is not offered" in shown


def test_a_supervisor_who_cannot_sign_in_is_as_good_as_none(upcard, table, tmp_path):
    file, staff = table(), tmp_path / "staff.toml"
    add_person(
        staff, Person(id="1", name="Supervisor 1", role="supervisor"), pin="4821", quick=True
    )
    assert upcard("staff", "change", staff, "1", "--withdraw", "pin").exit_code == 0

    assert "names no supervisor" in upcard("check", file.path).stdout


def test_a_table_needs_a_supervisor_and_a_readable_staff_file(upcard, table, tmp_path):
    file, staff = table(), tmp_path / "staff.toml"
    assert "names no supervisor" in upcard("check", file.path).stdout

    add_person(
        staff, Person(id="1", name="Supervisor 1", role="supervisor"), pin="4821", quick=True
    )
    assert "Warning" not in upcard("check", file.path).stdout

    staff.write_text("version = one")
    assert "staff.toml:1: version" in upcard("check", file.path).stderr


def test_a_missing_broker_password_is_reported_with_the_other_errors(upcard, table):
    file = table().replace("port = 1883", 'username = "table-1"\npassword_file = "absent"')
    file.replace('"USD"', '"dollars"')

    currency, password = upcard("check", file.path).stderr.splitlines()

    assert "table.currency" in currency
    assert f":{file.line_of('password_file')}: mqtt.password_file: " in password


def test_a_tables_name_is_shown_as_text(upcard, table):
    file = table().replace('"Table 1"', '"[red]Pit[/blue] :smile:"')

    assert upcard("check", file.path).stdout.startswith("[red]Pit[/blue] :smile:")


def test_an_empty_file_points_to_init(upcard, tmp_path):
    (tmp_path / "empty.toml").touch()

    result = upcard("check", "empty.toml")

    assert result.exit_code == 1
    assert "upcard init" in result.stderr
