"""What later releases are free to change. A copy of the source is edited, and reads release 1."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.release.stored import printed, unpack
from tests.support.project import ROOT

REWORDED = [
    ("game/hands.py", '" ").capitalize()', '" ").capitalize() + "."'),
    ("game/paytables.py", 'pays="1 to 1"', 'pays="even money"'),
    ("game/paytables.py", "name, pays, (number - 1, 1)", 'name, pays + "!", (number - 1, 1)'),
    ("game/wording.py", '" ").title()', '" ").upper()'),
    ("round/state.py", "has not been reached yet", "is out of reach"),
]
# Each text is added after the one before it. Old events fill the two new fields of the state.
ADDED = [
    ("round/state.py", "    by_hand: bool = False\n", "    locks: int = 0\n"),
    ("round/events/play.py", "state, round=live, press=None,", " locks=9,"),
    ("round/state.py", "    paid: int = 0\n", "    moves: int = 0\n"),
    ("round/events/play.py", "replace(live.seats[seat],", " moves=1,"),
    ("game/rules.py", "    deal: DealRules\n", "    jokers: int = 0\n"),
    ("game/sections.py", "    shared: bool\n", "    levels: tuple[str, ...] = ()\n"),
    ("round/rules.py", "class Timing(Section):\n", "    carry_ms: int = 900\n"),
]


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    source = tmp_path_factory.mktemp("later")
    shutil.copytree(ROOT / "controller" / "upcard", source / "upcard")
    for name, old, new in (*REWORDED, *((name, old, old + more) for name, old, more in ADDED)):
        path = source / "upcard" / name
        assert old in path.read_text(), f"{name} has moved on. Make the like edit to it here."
        path.write_text(path.read_text().replace(old, new))

    def run(*arguments):
        command = [sys.executable, "-P", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(source), "COLUMNS": "200"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def without_the_code(digests):
    return [line for line in digests.splitlines() if not line.startswith("  code")]


@pytest.mark.parametrize("name", ["closed", "checkpoints", "settling"])
def test_old_records_verify_and_no_digest_moves(later, name, tmp_path):
    folder = unpack(name, tmp_path)
    settings = folder / "table-1.toml"

    assert "is as in its journal" in later("-m", "upcard", "verify", folder)
    digests = later("-m", "upcard", "digest", settings)
    assert without_the_code(digests) == without_the_code(printed("digest", settings))


def test_an_old_round_is_told_in_the_new_words(later, tmp_path):
    folder = unpack("closed", tmp_path)

    assert "even money" not in printed("show", 1, folder)
    assert "PLAY pays even money" in later("-m", "upcard", "show", 1, folder)


def test_a_pools_terms_and_the_shipped_edges_still_apply(later):
    script = """
from upcard.game.library import load_game
from upcard.odds import edges
game, edges._compute = load_game("four-card-poker"), None
print(game.progressive_terms(), edges.house_edges(game, seed_cents=0, cache_dir=None))
"""
    today = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert later("-c", script) == today


def test_a_new_setting_moves_the_digest_once_it_is_used(later):
    script = """
from upcard.game.library import load_game
game = load_game("four-card-poker")
print(game.digest(), game.model_copy(update={"jokers": 1}).digest())
"""
    unused, used = later("-c", script).split()

    assert unused != used
    assert unused in printed("digest")
