import json

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from upcard.game.library import load_game
from upcard.game.money import parse_money
from upcard.odds.best_play import tally_deals
from upcard.odds.document import as_document
from upcard.odds.printing import as_text
from upcard.odds.sheet import make_sheet


@click.command()
@click.argument("game_name", metavar="GAME")
@click.option(
    "--meter",
    type=parse_money,
    default="10,000.00",
    show_default=True,
    metavar="AMOUNT",
    help="The meter at which to figure the progressive.",
)
@click.option("--json", "as_json", is_flag=True, help="Write the sheet as JSON.")
def command(game_name: str, meter: int, as_json: bool) -> None:
    """Print a game's exact odds sheet.

    GAME is a shipped name, such as four-card-poker or crazy-4-poker, or the path of a game file.
    Every possible deal is counted afresh, which takes some seconds.
    """
    game = load_game(game_name)
    console = Console(stderr=True)
    columns = ("Counting every deal", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        tally = tally_deals(game, lambda done: bar.update(task, completed=done))
        sheet = make_sheet(game, tally, meter)
    click.echo(json.dumps(as_document(sheet), indent=2) if as_json else as_text(sheet))
