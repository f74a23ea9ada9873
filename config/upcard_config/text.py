"""Bytes become text here, however an editor, a spreadsheet or a shell saved them.

The standard library tells UTF-8, UTF-16 and UTF-32 apart by rule. A library that guesses takes
some short files of sound UTF-8 for UTF-16.
"""

import json


def encoding_of(start: bytes, *, unmarked: bool = False) -> str:
    """As its byte-order mark says, or UTF-8. With `unmarked`, an early NUL means UTF-16 or 32."""
    found = json.detect_encoding(start)
    return found if unmarked or not found.endswith(("-le", "-be")) else "utf-8"


def decode(raw: bytes, errors: str = "strict") -> str:
    return raw.decode(encoding_of(raw), errors)
