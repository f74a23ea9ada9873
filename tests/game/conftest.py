import pytest

from tests.game.house_rules import edited
from upcard.game.library import load_game


@pytest.fixture
def house(tmp_path):
    """Loads a copy of a shipped game with some of its text replaced, as an operator would."""
    return lambda name, *edits: load_game(edited(tmp_path, name, *edits))
