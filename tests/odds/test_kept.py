import subprocess
import sys

import pytest

from tests.game.house_rules import CRAZY, FOUR_CARD, edited
from tests.support.command_line import upcard
from upcard.game.hands import FLOORS
from upcard.game.library import load_game
from upcard.odds.kept import keep_tally, kept_tally


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "upcard"


@pytest.mark.parametrize(
    ("edit", "serves"),
    [
        (("pair_of_aces = 1", "pair_of_kings = 2"), True),
        (("two_pair = 4", "four_aces = 50000"), True),
        (('tie = "pay"', 'tie = "push"'), True),
        (("full_house = 50", "full_house = 60"), True),
        (("two_pair = 4", "pair_of_jacks = 4"), False),
        (("three_of_a_kind = 2", "three_of_a_kind = 3"), False),
        (('tie = "win"', 'tie = "push"'), False),
        (("multiples = [1, 2, 3]", "multiples = [1, 2]"), False),
        (("up_card = true", "up_card = false"), False),
    ],
)
def test_a_tally_serves_only_the_same_base_game(tmp_path, cache, shipped_tally, edit, serves):
    keep_tally(cache, load_game(FOUR_CARD), tally := shipped_tally(FOUR_CARD))

    kept = kept_tally(cache, load_game(edited(tmp_path, FOUR_CARD, edit)))

    assert kept == (tally if serves else None)


def test_a_super_bonus_is_no_side_bet(tmp_path, cache, shipped_tally):
    keep_tally(cache, load_game(CRAZY), shipped_tally(CRAZY))
    meaner = load_game(edited(tmp_path, CRAZY, ("four_aces = 200", "four_aces = 100")))

    assert kept_tally(cache, meaner) is None


def test_a_release_that_can_name_another_hand_counts_again(cache, shipped_tally, monkeypatch):
    keep_tally(cache, game := load_game(CRAZY), shipped_tally(CRAZY))
    monkeypatch.setitem(FLOORS, "ace_king_high", FLOORS["ace_high"] | 13 << 8)

    assert kept_tally(cache, game) is None


def test_a_damaged_tally_is_not_believed(cache, shipped_tally):
    keep_tally(cache, game := load_game(CRAZY), tally := shipped_tally(CRAZY))
    [file], deals = cache.iterdir(), max(tally.endings.values())
    file.write_text(file.read_text().replace(str(deals), str(deals + 1)))

    assert kept_tally(cache, game) is None


def test_the_command_uses_a_kept_tally_until_it_is_told_to_count_afresh(cache, shipped_tally):
    keep_tally(cache, game := load_game(CRAZY), shipped_tally(FOUR_CARD))

    assert "3.418855%" not in upcard("odds", CRAZY).output
    assert "3.418855%" in upcard("odds", CRAZY, "--afresh").output
    assert kept_tally(cache, game) == shipped_tally(CRAZY)


def test_a_sheet_from_a_kept_tally_loads_no_numpy_and_no_table(cache, shipped_tally):
    keep_tally(cache, load_game(CRAZY), shipped_tally(CRAZY))
    command = [sys.executable, "-X", "importtime", "-m", "upcard", "odds", CRAZY]

    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()

    assert "upcard.odds.sheet" in loaded
    assert not {"numpy", "rich", "upcard.round", "upcard.pool"} & set(loaded)


def test_a_cache_that_cannot_be_written_stops_nothing(cache, shipped_tally):
    cache.write_text("not a folder")

    keep_tally(cache, game := load_game(CRAZY), shipped_tally(CRAZY))

    assert kept_tally(cache, game) is None
