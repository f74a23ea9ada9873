"""Bytes become text here, however an editor, a spreadsheet or a shell saved them."""

import io
import math
import stat
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from upcard_config.problems import Problem, SettingsError

MAX_SETTINGS_BYTES = 256 * 1024
_UNICODE = ("utf_8", "utf_16", "utf_32")
# Settings begin in ASCII, so in UTF-16 with no mark, exactly one of the first two bytes is set.
_UNMARKED: dict[tuple[bool, ...], list[str]] = {
    (True, False): ["utf_16_le"],
    (False, True): ["utf_16_be"],
}


def _encoding(raw: bytes, among: Sequence[str] = _UNICODE) -> str | None:
    """The one that fits. With no sample to judge by, the library guesses nothing."""
    best = from_bytes(
        raw,
        cp_isolation=list(among),
        steps=1,
        chunk_size=0,
        threshold=math.inf,  # Beside prose, sound settings look like noise.
        preemptive_behaviour=False,
    ).best()
    return best.encoding if best else None


def decode(raw: bytes, among: Sequence[str] = _UNICODE) -> str:
    """By default UTF-8, or what a byte-order mark says. Raises UnicodeError."""
    if (encoding := _encoding(raw, among)) is None:
        raise UnicodeError("this is not UTF-8 text")
    return raw.decode(encoding).removeprefix("\ufeff")


def decode_leniently(raw: bytes) -> str:
    """Also takes Windows' code page. What cannot be read spoils only its own cell or word."""
    encoding = _encoding(raw) or _encoding(raw[:2], ["utf_16"]) or "cp1252"
    return raw.decode(encoding, "replace").removeprefix("\ufeff")


def decode_stream(file: io.BufferedReader) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 arrive as surrogates, so that they spoil only their own line."""
    if _encoding(file.peek(2)[:2], ["utf_16"]):
        return io.TextIOWrapper(file, "utf-16", errors="replace")
    return io.TextIOWrapper(file, "utf-8", errors="surrogateescape")


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The file's text, with no byte-order mark and with LF line ends."""
    raw = _read_bytes(path, max_bytes)
    if raw.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise _refusal(path, "this is a word processor's or spreadsheet's file. Save it as text.")
    try:
        text = decode(raw, _UNMARKED.get(tuple(map(bool, raw[:2])), _UNICODE))
    except UnicodeError:
        # An old code page cannot be told from its neighbours, so a guess could misspell a name.
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        message = "this is not UTF-8 text. Save the file with the UTF-8 encoding."
        raise _refusal(path, message, line) from None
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
