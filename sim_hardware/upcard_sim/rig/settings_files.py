"""Writes the settings of a simulated table or pool: the shipped template, with changes."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

Sections = dict[str, Any]

_HEADER = "# Written by the simulator, which rewrites it at every start."


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Sections:
    """A change to None removes that key or section."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def write_toml(path: Path, sections: Mapping[str, Any]) -> None:
    path.write_text("\n".join([_HEADER, *_lines(sections, ()), ""]), encoding="utf-8")


def is_simulators(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER.encode()


def _lines(section: Mapping[str, Any], name: tuple[str, ...]) -> Iterator[str]:
    values = {key: value for key, value in section.items() if not isinstance(value, Mapping)}
    if name and (values or not section):
        yield f"\n[{'.'.join(map(_key, name))}]"
    for key, value in values.items():
        yield f"{_key(key)} = {_value(value)}"
    for key, value in section.items():
        if key not in values:
            yield from _lines(value, (*name, key))


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_key(key)} = {_value(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
