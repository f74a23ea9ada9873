"""Changes some keys of a settings file, and leaves its comments and its layout alone."""

import contextlib
import tomllib
from collections.abc import Mapping, MutableMapping
from decimal import Decimal
from typing import Any

import tomli_w
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table, Whitespace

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
        elif isinstance(section, Table) and key not in section:
            _add(section, key, value)
        else:
            section[key] = value


def _add(section: Table, key: str, value: object) -> None:
    """Above the next section's comments. One may be a heading, which would take the key later."""
    body = section.value.body
    last = max((at for at, (name, _) in enumerate(body) if name is not None), default=-1)
    blanks = (at for at in range(last + 1, len(body)) if isinstance(body[at][1], Whitespace))
    end = next(blanks, len(body))
    below = body[end:]
    del body[end:]
    section[key] = value
    body.extend(below)
