"""TOML's syntax: reads it, says in plain words why a line is not TOML, and spells a value."""

import re
import tomllib
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import tomli_w

from upcard_config.lines import Lines
from upcard_config.problems import Key, Problem, SettingsError, fold
from upcard_config.text_files import count_values

MAX_BAD_LINES = 20
MAX_REPAIRS = 200
MAX_NESTING = 16
# Several times what the longest staff file has.
MAX_VALUES = 60_000

_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_PAIR = re.compile(r"\s*([\w.\"' -]+?)\s*=\s*(.*)")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_BOOLEAN = re.compile(r"(?:true|false)\b", re.IGNORECASE)
_TOO_DEEP = re.compile(rf"\[{{{MAX_NESTING}}}|^[ \t\[]*(?:[\w\"'-]+\.){{{MAX_NESTING}}}", re.M)

# Each is tried on the value of a `key = value` line that did not parse.
_VALUE_FAULTS = (
    (r"(#.*)?$", "it has no value. Give it one, or remove the line."),
    (r"\"[^\"]*\\", "a backslash is special in double quotes. Use single quotes, or / in a path."),
    (r"\"[^\"]*$|'[^']*$", "the closing quote is missing. End the text with the same quote."),
    (r"[-+]?[\d.]+,\d", 'a number cannot hold a comma. Write 1000 or 2.50, or "1,000" in quotes.'),
    (r"\d\d?:\d\d\s*(#.*)?$", 'a time of day needs quotes. Write it as "06:00".'),
    (r"0\d", "a number cannot begin with 0. Drop the zero, or put the value in quotes."),
    (r"[$€£]\s*\d", "an amount takes no currency sign. Write it as 5 or 5.00."),
    (r"[^\"'\[{]", 'text needs quotes. Write the value "like this".'),
)


@dataclass(frozen=True)
class ParsedFile:
    """What could be read. Each line in `problems` was left out, so that the rest can be checked."""

    data: dict[str, Any]
    text: str
    problems: tuple[Problem, ...]

    @cached_property
    def lines(self) -> Lines:
        """Only a problem needs them, and finding them takes as long as parsing."""
        return Lines(self.text)


def literal(value: object) -> str:
    """As it is written after `=`, for settings that are laid out by hand among comments."""
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip("\n")


def parse(text: str, file: str) -> ParsedFile:
    """Numbers with a decimal point are read as `Decimal`, so that 0.10 is exactly ten cents."""
    if count_values(text) > MAX_VALUES:
        message = f"it has over {MAX_VALUES:,} values. Is it the right file?"
        raise SettingsError([Problem(file, None, (), message)])
    too_deep = Problem(file, 1, (), "it is nested too deeply, or a number is far too long.")
    if _TOO_DEEP.search(text):
        raise SettingsError([too_deep])
    try:
        return _parse(text.split("\n"), file)
    except (RecursionError, ValueError, ArithmeticError):
        raise SettingsError([too_deep]) from None


def _parse(rows: list[str], file: str) -> ParsedFile:
    problems: list[Problem] = []
    repairs = 0
    while len(problems) < MAX_BAD_LINES:
        text = "\n".join(rows)
        try:
            data = _joined(tomllib.loads(text, parse_float=Decimal))
            return ParsedFile(data, text, tuple(problems))
        except tomllib.TOMLDecodeError as error:
            reason, line, column = _split(str(error), rows)
        row = rows[line - 1]
        if repairs < MAX_REPAIRS and (repaired := _repair(row, column)) != row:
            rows[line - 1] = repaired
            repairs += 1
            continue
        key = _key(rows, line)
        problems.append(Problem(file, line, key, _explain(row, reason)))
        if not key or row.count("[") != row.count("]") or row.count("{") != row.count("}"):
            break  # Without this line the next ones would be misread.
        rows[line - 1] = ""
    raise SettingsError(problems)


def _joined(table: dict[str, Any]) -> dict[str, Any]:
    """`[Limits.ante]` and `[limits.aces_up]` are parts of one section, unless they overlap."""
    joined: dict[str, Any] = {}
    spellings: dict[str, str] = {}
    for name, value in table.items():
        first = spellings.setdefault(fold(name), name)
        other = joined.get(first)
        if isinstance(value, dict) and isinstance(other, dict) and other.keys().isdisjoint(value):
            other.update(value)
        else:
            joined[name] = value
    return {name: _joined(v) if isinstance(v, dict) else v for name, v in joined.items()}


def _split(message: str, rows: list[str]) -> tuple[str, int, int]:
    place = _PLACE.search(message)
    reason = _PLACE.sub("", message)
    if place and place[1]:
        return reason, min(int(place[1]), len(rows)), int(place[2]) - 1
    last = max((number for number, row in enumerate(rows, 1) if row.strip()), default=1)
    return reason, last, len(rows[last - 1])


def _repair(row: str, column: int) -> str:
    """Mend what has only one meaning: `True`, and the odd spaces that a web page pastes in."""
    head, tail = row[:column], row[column:]
    if word := _BOOLEAN.match(tail):
        return head + word[0].lower() + tail[word.end() :]
    if _ODD_SPACE.match(tail) or _INVISIBLE.match(tail):
        parts = re.split(r"(\"[^\"]*\"|'[^']*')", tail)
        parts[::2] = [_INVISIBLE.sub("", _ODD_SPACE.sub(" ", part)) for part in parts[::2]]
        return head + "".join(parts)
    return row


def _key(rows: list[str], line: int) -> Key:
    pair = _PAIR.match(rows[line - 1][:200])
    if pair is None:
        return ()
    section = Lines("\n".join(rows[: line - 1])).section_at(line)
    return (*section, pair[1].strip("\"'"))


def _explain(row: str, reason: str) -> str:
    """Never quotes the line, which may hold a password."""
    if re.search("[“”„‘’«»]", row.partition(" #")[0]):
        return 'it has curly "smart" quotes, as a word processor types. Use straight ones: "'
    if reason.startswith("Cannot declare"):
        return "this section appears twice. Put its keys under one heading."
    if reason.startswith(("Cannot overwrite", "Duplicate")):
        return "it is set twice. Keep one."
    if pair := _PAIR.match(row[:200]):
        if " " in pair[1] and not re.search("[\"']", pair[1]):
            return "a key cannot hold a space. Join its words with _."
        for pattern, message in _VALUE_FAULTS:
            if re.match(pattern, pair[2]):
                return message
    elif row.lstrip().startswith("```"):
        return "this line was copied with the settings from a page or a chat. Delete it."
    elif row.lstrip().startswith((";", "//")):
        return "this is not a TOML comment. Begin a comment with #."
    return (
        f"this is not valid TOML ({reason[:1].lower()}{reason[1:80]}). Write [section] or "
        "key = value, and look for a missing quote, comma or bracket here or just above."
    )
