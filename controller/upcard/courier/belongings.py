"""Keeps the office's copy of a PC's own settings and maps current, for the PC that replaces it."""

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from upcard.contract.base import Message
from upcard.contract.joining import BELONGINGS, MAP_NAME, POOL_GAME, Belongings
from upcard.courier.post import Post
from upcard.game.library import shipped_games
from upcard.table.settings.devices import read_devices
from upcard_config.editing import edited
from upcard_config.errors import UserError
from upcard_config.problems import match
from upcard_config.reader import SettingsFile
from upcard_config.text_files import read_text
from upcard_drivers.maps.files import MapFile

LOOK_EVERY_MS = 5000
_PATIENCE_S = 60

_Stamps = list[tuple[Path, int, int]]


class Keeper:
    def __init__(self, post: Post, settings: Path) -> None:
        self._post, self._settings = post, settings
        self._sent: _Stamps = []

    def forget(self) -> None:
        self._sent = []

    async def send_belongings(self) -> None:
        """Only when a file has changed, since a map of chips can be large."""
        if found := await asyncio.to_thread(self._changed):
            await self._post.send(BELONGINGS, found[0], Message, _PATIENCE_S)
            self._sent = found[1]

    def _changed(self) -> tuple[Belongings, _Stamps] | None:
        if self._sent and self._sent == [_stamp(path) for path, *_ in self._sent]:
            return None
        stamps = [_stamp(self._settings)]
        text, names = _gathered(self._settings)
        stamps += map(_stamp, names)
        try:
            files = {name: path.read_bytes() for path, name in names.items() if path.exists()}
        except OSError as error:
            raise UserError(f"{error.filename}: {error.strerror}. Let upcard read it.") from None
        return Belongings(settings=text, files=files), stamps


def _gathered(path: Path) -> tuple[str, dict[Path, str]]:
    """The settings as they would be with all their files beside them, and those files' names."""
    text = read_text(path)
    file = SettingsFile(path, {"without_maps": True}, text=text)
    names: dict[Path, str] = {}
    changes: dict[str, Any] = {}
    for device, key, source in _maps(file):
        if source not in names:
            plain = re.fullmatch(MAP_NAME, source.name) and source.name not in names.values()
            names[source] = source.name if plain else f"{device}.{key}.csv"
        changes.setdefault("devices", {}).setdefault(device, {})[key] = names[source]
    game = file.get("pool", "game")
    if isinstance(game, str) and not match(game, shipped_games()):
        names[file.folder / game] = POOL_GAME
        changes["pool"] = {"game": POOL_GAME}
    # A file that is half edited must not take the place of a sound copy.
    file.raise_problems()
    return edited(text, str(path), changes), names


def _maps(file: SettingsFile) -> Iterator[tuple[str, str, Path]]:
    for device, settings in read_devices(file).items():
        yield from ((device, key, it.path) for key, it in settings if isinstance(it, MapFile))


def _stamp(path: Path) -> tuple[Path, int, int]:
    try:
        found = path.stat()
    except OSError:
        return path, 0, 0
    return path, found.st_ctime_ns, found.st_size
