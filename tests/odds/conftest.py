from functools import cache

import pytest

from upcard.game.library import load_game
from upcard.odds.best_play import tally_deals


@pytest.fixture(scope="session")
def shipped_tally():
    return cache(lambda name: tally_deals(load_game(name)))
