"""Bytes become text here and nowhere else, however an editor, a spreadsheet or a shell saved them.

The standard library tells UTF-8, UTF-16 and UTF-32 apart by rule. charset-normalizer and chardet
guess, and each misreads some files that release 1 opens: see tests/config/test_text.py.
"""

import io
import json


def _encoding(start: bytes, *, unmarked: bool = False) -> str:
    """As its byte-order mark says, or UTF-8. With `unmarked`, an early NUL means UTF-16 or 32."""
    # Python's manual leaves this function out, but nothing documented does the same.
    found = json.detect_encoding(start)
    return found if unmarked or not found.endswith(("-le", "-be")) else "utf-8"


def decode(raw: bytes, errors: str = "strict", *, unmarked: bool = False) -> str:
    return raw.decode(_encoding(raw, unmarked=unmarked), errors)


def decode_sheet(raw: bytes) -> str:
    """Excel saves CSV in Windows' code page, and may cut an emoji in UTF-16 in half."""
    try:
        return decode(raw)
    except UnicodeDecodeError as error:
        return raw.decode("cp1252" if error.encoding == "utf-8" else _encoding(raw), "replace")


def decode_stream(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 arrive as surrogates, so that they spoil only their own line."""
    encoding = _encoding(stream.peek(4))
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if "8" in encoding else "replace")
