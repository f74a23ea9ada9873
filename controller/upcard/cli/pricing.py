"""Judges a progressive by its long-run return, for a pool and for the tables that join it."""

import click

from upcard.contract.pool import PoolTerms
from upcard.game.rules import MAX_SEATS, Game
from upcard.odds.long_run import LongRun, long_run
from upcard.odds.long_run_words import USUAL_PACE
from upcard.odds.progressive import ProgressiveOdds
from upcard_config.errors import UserError

pace_option = click.option(
    "--pace",
    type=click.IntRange(1, 10**9),
    default=USUAL_PACE,
    show_default=True,
    metavar="BETS",
    help="Progressive bets an hour on the whole pool, for the time between hits.",
)
players_option = click.option(
    "--players",
    type=click.IntRange(1, MAX_SEATS),
    metavar="N",
    help="Progressive bettors in each round, for the long run.  [default: a full table]",
)


def price(game: Game, terms: PoolTerms, players: int | None = None) -> LongRun:
    if game.progressive is None:
        raise UserError(f"{game.name} has no progressive bet.")
    return long_run(ProgressiveOdds(game.progressive), terms, players or MAX_SEATS)
