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
from upcard.odds.edges import SHIPPED_EDGES, stored_bets, write_edges
from upcard.odds.sheet import make_sheet


def compute_edges(game: Game) -> dict[Bet, Fraction]:
    sheet = make_sheet(game, tally_deals(game))
    figures = {Bet.ANTE: sheet.base.figures} | {
        bet: odds.figures for bet, odds in sheet.side_bets.items()
    }
    return {bet: figures[bet].house_edge for bet in stored_bets(game)}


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
