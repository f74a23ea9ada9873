"""Bytes become text here, however an editor, a spreadsheet or a shell saved them."""

import io
import math
import stat
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from upcard_config.problems import Problem, SettingsError

MAX_SETTINGS_BYTES = 256 * 1024
# The second takes whatever the first cannot: it uses every byte, and has the same currency signs.
CODE_PAGES = ("cp1252", "cp1256")


def _match(raw: bytes, also: Sequence[str] = (), sample_bytes: int = 0) -> CharsetMatch | None:
    """With no sample to judge by, nothing is guessed: the first encoding that fits is taken."""
    matches = from_bytes(
        raw,
        cp_isolation=["utf_8", "utf_16", "utf_32", *also],
        steps=1,
        chunk_size=sample_bytes,
        threshold=math.inf,  # Beside prose, sound settings look like noise.
        preemptive_behaviour=False,
    )
    # Left to itself, the library takes some short files of sound UTF-8 for UTF-16.
    return min(matches, key=lambda m: ("\0" in str(m), m.encoding != "utf_8"), default=None)


def decode(raw: bytes, also: Sequence[str] = ()) -> str:
    """UTF-8, or what a byte-order mark says, or one of `also`. Raises UnicodeError."""
    if (match := _match(raw, also)) is None:
        raise UnicodeError("this is not UTF-8 text")
    return str(match)


def decode_stream(file: io.BufferedReader) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 arrive as surrogates, so that they spoil only their own line."""
    if (match := _match(file.peek(2)[:2])) and match.encoding == "utf_16":
        return io.TextIOWrapper(file, "utf-16", errors="replace")
    return io.TextIOWrapper(file, "utf-8", errors="surrogateescape")


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    """The file's text, with no byte-order mark and with LF line ends."""
    raw = _read_bytes(path, max_bytes)
    if raw.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise _refusal(path, "this is a word processor's or spreadsheet's file. Save it as text.")
    match = _match(raw, ("utf_16_le", "utf_16_be", *CODE_PAGES), sample_bytes=2048)
    # An old code page cannot be told from its neighbours, so a guess could misspell a name.
    if match is None or match.encoding in CODE_PAGES:
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise _refusal(path, "this is not UTF-8 text. Save the file with the UTF-8 encoding.", line)
    if "\0" in (text := str(match)):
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
