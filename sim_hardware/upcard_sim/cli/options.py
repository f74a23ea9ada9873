"""The options that choose a simulated table, and where its files go."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

from upcard.game.library import load_game, shipped_games
from upcard.table.settings.template import RIGS
from upcard_config.errors import UserError

game_option = click.option(
    "--game",
    default="four-card-poker",
    show_default=True,
    help=f"{', '.join(shipped_games())}, or a game file.",
)
rig_option = click.option(
    "--rig",
    type=click.Choice(list(RIGS), case_sensitive=False),
    default="standard",
    show_default=True,
    help="Which devices the table has.",
)

data_dir_option = partial(
    click.option, "--data-dir", type=click.Path(file_okay=False, path_type=Path)
)


def _need_postgres(_context: click.Context, _option: click.Parameter, wanted: bool) -> bool:
    if not wanted:
        return False
    if find_spec("psycopg") is None:
        raise UserError("--postgres needs psycopg. Install Upcard with its extra `postgres`.")
    from upcard_sim.runtime.postgres import find_postgres

    if find_postgres() is None:
        raise UserError("--postgres needs PostgreSQL. Install it with `apt install postgresql`.")
    return True


postgres_option = partial(click.option, "--postgres", is_flag=True, callback=_need_postgres)


def game_reference(typed: str) -> str:
    """The game as settings in any folder can name it. Raises `UserError` if there is none."""
    load_game(typed)
    return typed if typed in shipped_games() else str(Path(typed).expanduser().absolute())
