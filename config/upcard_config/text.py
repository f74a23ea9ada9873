"""Bytes become text here, however an editor, a spreadsheet or a shell saved them.

The standard library tells UTF-8, UTF-16 and UTF-32 apart by rule, with or without a byte-order
mark. A library that guesses takes some short files of sound UTF-8 for UTF-16.
"""

import codecs
import io
import json
import stat
from pathlib import Path
from typing import cast

from upcard_config.problems import Problem, SettingsError

MAX_SETTINGS_BYTES = 256 * 1024
# For `errors`. Excel saves a sheet's currency signs in Windows' code page.
AS_WINDOWS = "upcard.cp1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    bad = cast(UnicodeDecodeError, error)
    return bad.object[bad.start : bad.end].decode("cp1252", "replace"), bad.end


codecs.register_error(AS_WINDOWS, _as_windows)


def decode(raw: bytes, errors: str = "strict") -> str:
    return raw.decode(json.detect_encoding(raw), errors)


def decode_stream(file: io.BufferedReader) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 arrive as surrogates, so that they spoil only their own line."""
    encoding = json.detect_encoding(file.peek(4))
    return io.TextIOWrapper(file, encoding, "surrogateescape" if "8" in encoding else "replace")


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The file's text, with no byte-order mark and with LF line ends."""
    raw = _read_bytes(path, max_bytes)
    if raw.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise _refusal(path, "this is a word processor's or spreadsheet's file. Save it as text.")
    try:
        text = decode(raw)
    except UnicodeDecodeError as error:
        # An old code page cannot be told from its neighbours, so a guess could misspell a name.
        message = "this is not UTF-8 text. Save the file with the UTF-8 encoding."
        raise _refusal(path, message, raw.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise _refusal(path, "this is not a text file. Save it as UTF-8 text.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise _refusal(path, "this is a folder. Name the file inside it.")
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise _refusal(path, "there is no such file. Check the path.") from None
    except PermissionError:
        raise _refusal(path, "this user may not read it. Check its owner and mode.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise _refusal(path, f"it cannot be read ({cause}). Check the path.") from None
    if len(raw) > max_bytes:
        message = f"it is over the limit of {max_bytes // 1024} KiB. Is it the right file?"
        raise _refusal(path, message)
    return raw


def _refusal(path: Path, message: str, line: int | None = None) -> SettingsError:
    return SettingsError([Problem(str(path), line, (), message)])
