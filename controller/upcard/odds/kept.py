"""Keeps a game's tally in a cache folder. No side bet changes a decision, so none is in its key."""

import contextlib
from collections import Counter
from dataclasses import astuple
from pathlib import Path

from upcard.game.bets import Bet
from upcard.game.hands import FLOORS
from upcard.game.rules import Game
from upcard.odds.cache_files import CacheFile, rules_that_count
from upcard.odds.tally import Choice, Ending, Tally, beaten_floors

_SIDE_BETS = {bet for bet in Bet if bet.side}


def kept_tally(folder: Path, game: Game) -> Tally | None:
    if (stored := _file(folder, game).read()) is None:
        return None
    return Tally(
        Counter({Ending(*ending): deals for ending, deals in stored["endings"]}),
        {(up, multiple): Choice(*choice) for (up, multiple), choice in stored["choices"]},
    )


def keep_tally(folder: Path, game: Game, tally: Tally) -> None:
    choices = [(key, astuple(choice)) for key, choice in tally.choices.items()]
    # A cache that cannot be written only costs time.
    with contextlib.suppress(OSError):
        _file(folder, game).write({"endings": [*tally.endings.items()], "choices": choices})


def _file(folder: Path, game: Game) -> CacheFile:
    base = {key: rule for key, rule in rules_that_count(game).items() if key not in _SIDE_BETS}
    # Hands are tallied between those that a file can name, which a later release may add to.
    return CacheFile(folder, "tally", [base, FLOORS, beaten_floors(game)])
