import os
import subprocess
import sys
from fractions import Fraction

import pytest

from tests.game.house_rules import CRAZY, edited
from upcard.game.library import load_game
from upcard.odds.edges import house_edges, write_edges
from upcard_config.errors import UserError

GENEROUS = ("pair_of_queens = 1", "pair_of_queens = 2")


@pytest.fixture
def no_subprocess(monkeypatch, tmp_path):
    return lambda: monkeypatch.setattr("sys.executable", str(tmp_path / "no-python"))


def test_a_changed_paytable_is_computed_once_and_then_remembered(tmp_path, no_subprocess):
    game = load_game(edited(tmp_path, CRAZY, GENEROUS))

    edges = house_edges(game, seed_cents=None, cache_dir=tmp_path / "cache")
    no_subprocess()

    assert edges["queens_up"] == Fraction(79_544 - 242_916, 2_598_960)
    assert house_edges(game, seed_cents=None, cache_dir=tmp_path / "cache") == edges


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_remembers_in_a_services_folder_belongs_to_the_service(tmp_path):
    os.chown(tmp_path, 4321, 4322)

    write_edges(tmp_path / "data" / "odds", load_game(CRAZY), {"ante": Fraction(1, 30)})

    owners = [(each.stat().st_uid, each.stat().st_gid) for each in tmp_path.rglob("*")]
    assert owners == [(4321, 4322)] * 3


@pytest.mark.parametrize("damage", [("-1/9", "1/9"), ("}", ""), ("edges", "ledges")])
def test_a_damaged_cache_is_not_believed(tmp_path, no_subprocess, damage):
    game = load_game(edited(tmp_path, CRAZY, GENEROUS))
    write_edges(tmp_path, game, {"ante": Fraction(1, 30), "queens_up": Fraction(-1, 9)})
    no_subprocess()
    assert house_edges(game, seed_cents=None, cache_dir=tmp_path)["ante"] == Fraction(1, 30)

    [entry] = tmp_path.glob("edges-*.json")
    entry.write_text(entry.read_text().replace(*damage))

    with pytest.raises(UserError, match="could not be computed"):
        house_edges(game, seed_cents=None, cache_dir=tmp_path)


def test_a_new_name_or_dealing_method_needs_no_computing(tmp_path, no_subprocess):
    edits = ('name = "crazy-4-poker"', 'name = "ours"'), ('= "packets"', '= "card-by-card"')
    games = load_game(edited(tmp_path, CRAZY, *edits)), load_game(CRAZY)
    no_subprocess()

    ours, shipped = (house_edges(game, seed_cents=0, cache_dir=None) for game in games)

    assert ours == shipped


def test_a_large_seed_or_large_envy_favours_the_player(tmp_path):
    def edge(game, seed, players=1):
        return house_edges(game, seed_cents=seed, cache_dir=None, players=players)["progressive"]

    game = load_game(CRAZY)
    lavish = load_game(
        edited(tmp_path, CRAZY, ("straight_flush = 300.00", "straight_flush = 30000"))
    )

    assert edge(game, None) > edge(game, 1_000_000) > 0 > edge(game, 20_000_000)
    assert edge(lavish, 1_000_000) > 0 > edge(lavish, 1_000_000, players=7)


def test_edges_and_frequencies_do_not_import_numpy():
    script = "import sys, upcard.odds.edges, upcard.odds.frequencies; print(*sys.modules)"

    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"numpy", "rich"} & set(modules)
