"""Results that take long to compute, each kept in a file under a digest of the rules behind it."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from upcard.game.rules import Game
from upcard_config.files import give_to_folder_owner, make_folder, replacing

FORMAT = 1
"""Raise this whenever the same rules would give other results, to retire every stored one."""

_IRRELEVANT = {
    "": {"name", "title", "smallest_chip", "payout_cap", "player_payout_cap", "progressive"},
    "deal": {"method", "sixth_card", "players_face_up"},
    # A Play's return is linear in its size, so the best is always one of the multiples.
    "play": {"any_amount"},
    "showdown": {"name_four_aces"},
}


class CacheFile:
    def __init__(self, folder: Path, what: str, rules: object) -> None:
        self._what, self._rules = what, _digest([FORMAT, rules])
        self._path = folder / f"{what}-{self._rules[:32]}.json"

    def read(self) -> Any:
        """None if it is absent, is damaged, or belongs to other rules."""
        try:
            content = json.loads(self._path.read_bytes())
            stored = content[self._what]
            return stored if content["check"] == _digest([self._rules, stored]) else None
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None

    def write(self, stored: object) -> None:
        content = {"v": FORMAT, self._what: stored, "check": _digest([self._rules, stored])}
        make_folder(self._path.parent)
        with replacing(self._path, durable=False) as file:
            give_to_folder_owner(file.fileno(), self._path.parent)
            file.write(f"{json.dumps(content, indent=2)}\n".encode())


def user_cache() -> Path:
    """For a command that has no table's folder to write in."""
    # Unlike Path.home(), this does not raise for a user who has none.
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home, "upcard")


def rules_that_count(game: Game) -> dict[str, Any]:
    rules = game.meaning()
    for section, keys in _IRRELEVANT.items():
        for key in keys:
            rules.get(section, rules).pop(key, None)
    return rules


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
