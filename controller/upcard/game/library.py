"""Finds a game by its shipped name or its path."""

import os
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import upcard_config
from upcard.game.rules import Game
from upcard_config.errors import UserError
from upcard_config.problems import match
from upcard_config.reader import SettingsError, SettingsFile, read_settings

SHIPPED = Path(upcard_config.__file__).parent / "games"


def shipped_games() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in SHIPPED.glob("*.toml")))


def load_game(name_or_path: str | Path, folder: Path | None = None) -> Game:
    """A shipped name wins over a file of that name. A relative path starts from `folder`."""
    name = str(name_or_path)
    if name in shipped_games():
        return _shipped(name)
    # Unlike Path's, these two functions never raise, whatever was typed.
    path = (folder or Path()) / os.path.expanduser(name)  # noqa: PTH111
    if not os.path.exists(path) or not name:  # noqa: PTH110
        near = get_close_matches(name.lower(), shipped_games(), n=1)
        raise UserError(
            f"There is no game named {name[:200]!r}, and no such file. "
            + (f"Did you mean {near[0]}? " if near else "")
            + f"Give the path of a game file, or one of {', '.join(shipped_games())}."
        )
    return read_settings(path, Game)


@cache
def _shipped(name: str) -> Game:
    return read_settings(SHIPPED / f"{name}.toml", Game)


def read_game(file: SettingsFile, section: str) -> Game | None:
    """The game that a section names, or None with its problems noted in `file`.

    A shipped name may be in any case and have any word separator.
    """
    name = file.get(section, "game")
    if not isinstance(name, str | int):
        return None
    shipped = match(str(name), shipped_games())
    try:
        return load_game(shipped or str(name).strip(), file.folder)
    except SettingsError as error:
        file.complain((section, "game"), "the game's file cannot be used. See its problems below.")
        file.include(error)
    except UserError as error:
        file.complain((section, "game"), str(error))
    return None
