"""Turns pydantic's errors into a key, a cause and a remedy."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from upcard_config.problems import Key, clip, suggest

MISSING = "it is missing. Add it."

_WHOLE = "it is not a whole number. Write digits only, such as 5."
_NUMBER = "it is not a number. Write one such as 5 or 2.5."
_BOOLEAN = "it is neither true nor false. Write true or false."
_LIST = "it is not a list. Put the items in square brackets, with commas between."
_SECTION = "it should be a section, not a value. Write it as a [heading] with keys below."
_TIME = 'it is not a time of day. Write it as "06:00".'

# No message quotes a value that could be a password.
_MESSAGES = {
    "missing": MISSING,
    "extra_forbidden": "unknown key. Check its spelling, or remove it.",
    "int_type": _WHOLE,
    "int_parsing": _WHOLE,
    "int_from_float": _WHOLE,
    "float_type": _NUMBER,
    "float_parsing": _NUMBER,
    "decimal_type": _NUMBER,
    "decimal_parsing": _NUMBER,
    "bool_type": _BOOLEAN,
    "bool_parsing": _BOOLEAN,
    "string_type": 'it is not text. Put it in quotes, "like this".',
    "path_type": "it is not a path. Put the path in quotes.",
    "list_type": _LIST,
    "tuple_type": _LIST,
    "set_type": _LIST,
    "frozen_set_type": _LIST,
    "dict_type": _SECTION,
    "model_type": _SECTION,
    "model_attributes_type": _SECTION,
    "time_type": _TIME,
    "time_parsing": _TIME,
    "greater_than": "it is too small. Use more than {gt}.",
    "greater_than_equal": "it is too small. Use {ge} or more.",
    "less_than": "it is too large. Use less than {lt}.",
    "less_than_equal": "it is too large. Use {le} or less.",
    "too_short": "it has too few items. Give at least {min_length}.",
    "too_long": "it has too many items. Give at most {max_length}.",
    "string_too_short": "it is too short. Give at least {min_length} character(s).",
    "string_too_long": "it is too long. Use at most {max_length} characters.",
    "string_pattern_mismatch": "it is not in the right form. Make it match {pattern}",
}


def explain(error: ValidationError, data: Any) -> Iterator[tuple[Key, str]]:
    """Keys are relative to `data`, which is what was validated."""
    for details in error.errors(include_url=False):
        key = _key(details, data)
        cause: Any = details.get("ctx", {}).get("error")
        # A plug-in's error may blame a `key` below its model, and hold others like it in `also`.
        if isinstance(getattr(cause, "key", None), tuple):
            for each in (cause, *getattr(cause, "also", ())):
                yield (*key, *each.key), _sentence(str(each))
        else:
            yield key, _message(details)


def _key(details: ErrorDetails, data: Any) -> Key:
    """Pydantic's path also names the members of unions, which are not in the file."""
    key: list[str | int] = []
    for part in details["loc"]:
        in_table = isinstance(data, dict) and part in data
        if in_table or (isinstance(data, list) and isinstance(part, int) and part < len(data)):
            key.append(part)
            data = data[part]
    if details["type"] in ("missing", "extra_forbidden") and details["loc"][-1:] != (*key[-1:],):
        key += details["loc"][-1:]
    return tuple(key)


def _message(details: ErrorDetails) -> str:
    kind, context = details["type"], details.get("ctx", {})
    if kind in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", context["expected"])
        if choices and isinstance(typed := details["input"], str):
            return f'"{clip(typed)}" is not a choice here. {suggest(typed, choices)}'
        quoted = ", without quotes" if isinstance(details["input"], str) else ""
        return f"it is not a choice here. Use {context['expected']}{quoted}."
    if kind in _MESSAGES:
        return _MESSAGES[kind].format_map(context)
    return _sentence(str(context.get("error", details["msg"])))


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
