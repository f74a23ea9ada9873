import json
import os
from pathlib import Path

import click

from upcard.cli.pricing import pace_option, players_option
from upcard.game.bets import Bet
from upcard.game.library import load_game, shipped_games
from upcard.game.money import parse_money
from upcard.odds.cache_files import user_cache
from upcard.odds.document import as_document
from upcard.odds.kept import keep_tally, kept_tally
from upcard.odds.printing import as_text
from upcard.odds.sheet import Sheet, make_sheet
from upcard_config.errors import UserError
from upcard_config.problems import match
from upcard_config.reader import SettingsFile

Stakes = dict[Bet, int]


def _stakes(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> Stakes:
    stakes: Stakes = {}
    for each in typed:
        name, _, amount = each.partition("=")
        if not (bet := match(name, Bet)) or not amount:
            raise click.BadParameter("give a bet and its stake, such as ante=100 or aces_up=25.")
        if Bet(bet) in stakes:
            raise click.BadParameter(f"{bet} is given twice. Keep one.")
        try:
            stakes[Bet(bet)] = parse_money(amount)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None
    return stakes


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
@click.option(
    "--stake",
    "stakes",
    multiple=True,
    callback=_stakes,
    metavar="BET=AMOUNT",
    help="A seat's stakes, at which to figure a payout cap. Repeat it for each bet.",
)
@pace_option
@players_option
@click.option("--afresh", is_flag=True, help="Count every deal again, whatever was kept.")
@click.option("--json", "as_json", is_flag=True, help="Write the sheet as JSON.")
def command(
    game_name: str,
    meter: int,
    stakes: Stakes,
    pace: int,
    players: int | None,
    afresh: bool,
    as_json: bool,
) -> None:
    """Print a game's exact odds sheet, or a pool's long-run return.

    GAME is a shipped name, such as four-card-poker or crazy-4-poker, or the path of a game file.
    Every possible deal is counted, which takes a few seconds. The count is kept in
    ~/.cache/upcard, and serves again when only side bets have changed.

    Given the settings of a pool, or of a table that has joined one, it prints each level's hit
    rate and average prize, and what the progressive bet returns in the long run.
    """
    is_file = game_name not in shipped_games() and os.path.isfile(game_name)  # noqa: PTH113
    file = SettingsFile(Path(game_name)) if is_file else None
    if file and (file.has("pool") or file.has("table")):
        if stakes:
            raise UserError("--stake prices a game's payout cap. Give the game, or leave it out.")
        from upcard.cli.long_run import long_run_of  # It loads most of a table and of a pool.

        click.echo(long_run_of(file, pace, players, as_json))
    else:
        sheet = _sheet(game_name, meter, stakes, afresh)
        click.echo(json.dumps(as_document(sheet), indent=2) if as_json else as_text(sheet))


def _sheet(game_name: str, meter: int, stakes: Stakes, afresh: bool) -> Sheet:
    game = load_game(game_name)
    # Under a payout cap, best play depends on every stake.
    if not (afresh or stakes) and (tally := kept_tally(user_cache(), game)):
        return make_sheet(game, tally, meter)
    from upcard.cli.counting import count  # A kept tally needs no NumPy.

    tally, capped = count(game, stakes)
    keep_tally(user_cache(), game, tally)
    return make_sheet(game, tally, meter, capped)
