"""The subprocess behind `house_edges`: a game as JSON in, its edges as JSON out.

`python -m upcard.odds.worker --shipped` rewrites the edges that ship with the games.
"""

import json
import sys
from fractions import Fraction

from upcard.game.bets import Bet
from upcard.game.library import load_game, shipped_games
from upcard.game.rules import Game
from upcard.odds.best_play import tally_deals
from upcard.odds.edges import SHIPPED_EDGES, write_edges
from upcard.odds.sheet import make_sheet


def compute_edges(game: Game) -> dict[Bet, Fraction]:
    """All but the progressive's, which depends on the seed and is quick to find."""
    sheet = make_sheet(game, tally_deals(game))
    sides = {bet: it.figures.house_edge for bet, it in sheet.side_bets.items() if not bet.pooled}
    return {Bet.ANTE: sheet.base.figures.house_edge, **sides}


def rewrite_shipped() -> None:
    for stale in SHIPPED_EDGES.glob("edges-*.json"):
        stale.unlink()
    for game in map(load_game, shipped_games()):
        write_edges(SHIPPED_EDGES, game, compute_edges(game))


if __name__ == "__main__":
    if sys.argv[1:] == ["--shipped"]:
        rewrite_shipped()
    else:
        edges = compute_edges(Game.model_validate_json(sys.stdin.buffer.read()))
        print(json.dumps({bet: str(edge) for bet, edge in edges.items()}))
