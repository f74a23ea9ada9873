from functools import cache

import pytest

from tests.game.house_rules import FOUR_CARD, LEVELS
from tests.support.once import once
from upcard.game.library import load_game
from upcard.odds.best_play import tally_deals


@pytest.fixture(scope="session")
def shipped_tally(tmp_path_factory):
    @cache
    def tally(name):
        return once(tmp_path_factory, f"tally-{name}", lambda _: tally_deals(load_game(name)))

    # A progressive changes no decision.
    return lambda name: tally(FOUR_CARD if name == LEVELS else name)
