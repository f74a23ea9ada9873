"""Reads a file that a person saved, or says why it cannot be read."""

import stat
from pathlib import Path

from upcard_config.problems import Problem, SettingsError
from upcard_config.text import decode

MAX_SETTINGS_BYTES = 256 * 1024


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The file's text, with no byte-order mark and with LF line ends."""
    return text_of(_read_bytes(path, max_bytes), path, max_bytes)


def text_of(raw: bytes, path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The same for what is already in hand. `path` only names it."""
    if len(raw) > max_bytes:
        message = f"it is over the limit of {max_bytes // 1024} KiB. Is it the right file?"
        raise _refusal(path, message)
    if raw.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise _refusal(path, "this is a word processor's or spreadsheet's file. Save it as text.")
    try:
        text = decode(raw, unmarked=True)
    except UnicodeDecodeError as error:
        # An old code page cannot be told from its neighbours, so a guess could misspell a name.
        message = "this is not UTF-8 text. Save the file with the UTF-8 encoding."
        raise _refusal(path, message, raw.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise _refusal(path, "this is not a text file. Save it as UTF-8 text.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def count_values(text: str) -> int:
    """The most that this TOML or JSON can hold, without parsing it.

    A limit in bytes is not enough: a value of two can cost a kilobyte once it is found wrong.
    """
    return sum(map(text.count, ",=[{"))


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
    if raw.startswith(b"SQLite format 3\0"):
        message = "this is a journal, a ledger or a backup, not text. Check the arguments' order."
        raise _refusal(path, message)
    return raw


def _refusal(path: Path, message: str, line: int | None = None) -> SettingsError:
    return SettingsError([Problem(str(path), line, (), message)])
