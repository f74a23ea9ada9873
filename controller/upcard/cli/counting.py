"""Counts every deal of a game for `upcard odds`, and shows how far it has got."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from upcard.game.bets import Bet
from upcard.game.rules import Game
from upcard.odds.best_play import tally_deals
from upcard.odds.capped import CappedSeat
from upcard.odds.sheet import CappedOdds
from upcard.odds.tally import Tally


def count(game: Game, stakes: dict[Bet, int]) -> tuple[Tally, CappedOdds | None]:
    seat = CappedSeat(game, stakes) if stakes else None
    console = Console(stderr=True)
    columns = ("Counting every deal", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        tally = tally_deals(game, lambda done: bar.update(task, completed=done), seat)
    return tally, seat.odds() if seat else None
