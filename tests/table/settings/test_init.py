"""`upcard init`."""

import pytest

from upcard.pool.settings.file import load_pool
from upcard.table.settings.file import load_table


@pytest.mark.parametrize("kind", ["table", "pool", "display"])
def test_what_init_writes_passes_check(upcard, kind):
    assert upcard("init", kind).exit_code == 0
    assert upcard("check", f"{kind}.toml").exit_code == 0


def test_a_table_is_written_as_chosen_with_its_maps(upcard, tmp_path):
    options = "--game Crazy-4-Poker --rig RFID --id Pit-3 --seats 5 --pool floor --data-dir ../log"

    upcard("init", "-o", "etc/pit.toml", *options.split())

    settings = load_table(tmp_path / "etc/pit.toml")
    rules = settings.rules
    assert (settings.id, rules.game.name, rules.pool) == ("pit-3", "crazy-4-poker", "floor")
    assert (rules.rig.seats, settings.data_dir.resolve()) == (5, tmp_path / "log")
    assert "seat5.super_bonus" in rules.rig.chip_antennas


def test_a_retrofit_with_only_progressive_spots_needs_a_pool_and_passes_check(upcard):
    options = "init", "--rig", "retrofit", "--progressive-only"
    assert "needs --rig retrofit and a --pool" in upcard("init", "--progressive-only").stderr
    assert "needs a --pool" in upcard(*options).stderr

    assert upcard(*options, "--pool", "floor").exit_code == 0
    assert upcard("check", "table.toml").exit_code == 0


def test_a_houses_own_game_is_found_from_the_settings_folder(upcard, own_game, tmp_path):
    game = own_game(("stake = 1.00", "stake = 5.00"))

    upcard("init", "pool", "--game", game.name, "-o", "etc/pool.toml")

    assert load_pool(tmp_path / "etc/pool.toml").terms.stake == 500


def test_existing_settings_and_maps_are_kept(upcard, tmp_path):
    for name in ("table.toml", "chips.csv"):
        (tmp_path / name).write_text("a day's work")

    refused = upcard("init")
    upcard("init", "--rig", "rfid", "-o", "second.toml")

    assert refused.exit_code == 1
    assert "table.toml exists" in refused.stderr
    assert (tmp_path / "card-tags.csv").exists()
    assert {(tmp_path / n).read_text() for n in ("table.toml", "chips.csv")} == {"a day's work"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--game", "blackjack"], "no game named"),
        (["--id", 'x"\n[mqtt]'], "cannot be an id"),
        (["--data-dir", ""], "empty"),
        (["pool", "--rig", "shoe"], "does not apply to a pool"),
        (["-o", "/dev/null/table.toml"], "Name a place"),
    ],
)
def test_a_bad_choice_is_explained_and_nothing_is_written(upcard, tmp_path, arguments, cause):
    result = upcard("init", *arguments)

    assert result.exit_code != 0
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_table_may_not_take_the_name_of_the_pits_page(upcard):
    upcard("init", "--id", "Pit")

    refused = upcard("check", "table.toml")

    assert refused.exit_code == 1
    assert 'table.id: "pit" is the name of' in refused.stderr
