"""Changes some keys of a settings file, and leaves its comments and its layout alone."""

import contextlib
import tomllib
from collections.abc import Mapping, MutableMapping
from decimal import Decimal
from typing import Any

import tomli_w
import tomlkit
from tomlkit.exceptions import TOMLKitError

from upcard_config.problems import SettingsError, match
from upcard_config.syntax import parse


def edited(text: str, name: str, changes: Mapping[str, Any]) -> str:
    """`changes` are nested as the file is, and None removes a key. Raises `SettingsError`.

    A file that is TOML only once it is mended keeps its meaning, but loses its comments.
    """
    parsed = parse(text, name)
    if parsed.problems:
        raise SettingsError(parsed.problems)
    _change(meant := parsed.data, changes)
    with contextlib.suppress(TOMLKitError, tomllib.TOMLDecodeError):
        _change(document := tomlkit.parse(text), changes)
        if tomllib.loads(kept := document.as_string(), parse_float=Decimal) == meant:
            return kept
    return tomli_w.dumps(meant)


def _change(section: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        head, dot, rest = name.partition(".")
        if dot and isinstance(section.get(match(head, section) or head), Mapping):
            name, value = head, {rest: value}  # Written as seat3.ante, with no quotes.
        key = match(name, section) or name
        if value is None:
            section.pop(key, None)
        elif isinstance(value, Mapping):
            if not isinstance(section.get(key), Mapping):
                section[key] = {}
            _change(section[key], value)
        else:
            section[key] = value
