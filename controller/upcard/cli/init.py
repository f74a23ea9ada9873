"""`upcard init`: write commented settings to start from."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

import click
from click.core import ParameterSource

from upcard.display.template import display_toml
from upcard.fields import as_id
from upcard.game.library import load_game, shipped_games
from upcard.game.wording import listed
from upcard.office.template import office_toml
from upcard.office_link import typed_office_url
from upcard.pool.settings.template import pool_toml
from upcard.table.settings.template import RIGS, map_files, table_toml
from upcard_config.errors import UserError
from upcard_config.problems import match

_OPTIONS = {
    "table": ("game", "rig", "id", "seats", "pool", "progressive_only"),
    "pool": ("game", "id"),
    "display": (),
    "office": ("url",),
}


def _folder(typed: str) -> str:
    if not typed.strip() or not typed.isprintable():
        raise ValueError("it is empty, or holds a control character.")
    return typed


@click.command(context_settings={"show_default": True})
@click.argument("kind", type=click.Choice(list(_OPTIONS), case_sensitive=False), default="table")
@click.option("-o", "--output", metavar="FILE", help="Where to write.  [default: KIND.toml]")
@click.option(
    "--game",
    default="four-card-poker",
    metavar="GAME",
    help=f"A game file, or one of {', '.join(shipped_games())}.",
)
@click.option(
    "--rig",
    type=click.Choice(list(RIGS), case_sensitive=False),
    default="standard",
    help="The table's devices.",
)
@click.option("--id", type=as_id, metavar="ID", help="[default: table-1, or floor]")
@click.option("--seats", type=click.IntRange(1, 7), default=7, help="Seats at the table.")
@click.option("--pool", type=as_id, metavar="ID", help="The progressive pool to join.")
@click.option(
    "--progressive-only", is_flag=True, help="A retrofit that senses only the progressive spots."
)
@click.option(
    "--url",
    type=typed_office_url,
    metavar="https://NAME:PORT",
    help="How other PCs will reach an office.  [default: only this PC can]",
)
@click.option(
    "--data-dir",
    default="data",
    type=_folder,
    metavar="DIR",
    help="Where records are kept, starting from the settings' folder.",
)
def command(
    *,
    kind: str,
    output: str | None,
    game: str,
    rig: str,
    id: str | None,
    seats: int,
    pool: str | None,
    progressive_only: bool,
    url: str | None,
    data_dir: str,
) -> None:
    """Write commented settings for a table (the default), a pool, a display or an office.

    An existing file is never replaced.

    \b
    Examples:
      upcard init --game crazy-4-poker --rig shoe --id table-12 --pool floor
      upcard init --rig retrofit --progressive-only --pool floor
      upcard init pool -o /etc/upcard/pool.toml --data-dir /var/lib/upcard
      upcard init office --url https://office.casino.example:8443
    """
    _refuse_idle_options(kind)
    needs = {"--rig retrofit": rig == "retrofit", "a --pool": pool is not None}
    if progressive_only and (missing := [need for need, met in needs.items() if not met]):
        raise click.UsageError(f"--progressive-only needs {listed(missing)} too.")
    path = Path(output or f"{kind}.toml")
    game = _game_reference(game, needs_progressive=kind == "pool" or pool is not None)
    if kind == "table":
        text = table_toml(
            game,
            rig,
            table_id=id or "table-1",
            seats=seats,
            pool=pool,
            data_dir=data_dir,
            progressive_only=progressive_only,
        )
    elif kind == "pool":
        text = pool_toml(game, pool_id=id or "floor", data_dir=data_dir)
    elif kind == "office":
        text = office_toml(url, data_dir)
    else:
        text = display_toml(data_dir=data_dir)
    _write(path, text, map_files(rig) if kind == "table" else {})
    click.echo(f"Edit it, then run: upcard check {shlex.quote(str(path))}")


def _refuse_idle_options(kind: str) -> None:
    context = click.get_current_context()
    for name in (*_OPTIONS["table"], "url"):
        given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if given and name not in _OPTIONS[kind]:
            flag, what = name.replace("_", "-"), f"{'an' if kind == 'office' else 'a'} {kind}"
            raise click.UsageError(f"--{flag} does not apply to {what}. Leave it out.")


def _game_reference(typed: str, *, needs_progressive: bool) -> str:
    """A path is made absolute, because the settings would read it from their own folder."""
    shipped = match(typed, shipped_games())
    if load_game(shipped or typed).progressive is None and needs_progressive:
        raise UserError(f"{typed} has no progressive bet, so it cannot be played with a pool.")
    return shipped or str(Path(typed).expanduser().absolute())


def _write(path: Path, text: str, maps: Mapping[str, str]) -> None:
    """A map that is already there is kept: tables in one folder share their chips and cards."""
    if os.path.lexists(path):
        raise UserError(f"{path} exists, and was left as it is. Name a new file with --output.")
    files = {path: text, **{path.parent / name: content for name, content in maps.items()}}
    for each, content in files.items():
        if not os.path.lexists(each):
            _create(each, content)
            click.echo(f"Wrote {each}.")


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        message = f"{path}: {error.strerror}. Name a place that this user can write with --output."
        raise UserError(message) from None
