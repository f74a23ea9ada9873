"""HID boot keyboard reports, decoded by usage, so that no keyboard layout can change a code."""

from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase

REPORT_BYTES = 8
_SHIFT_KEYS = 0x22
# Usages 1 to 3 say that the keyboard cannot tell which keys are down.
_FIRST_KEY = 4


def _row(first_usage: int, plain: str, shifted: str) -> dict[int, tuple[str, str]]:
    return dict(enumerate(zip(plain, shifted, strict=True), start=first_usage))


_TEXT = {
    **_row(0x04, ascii_lowercase, ascii_uppercase),
    **_row(0x1E, "1234567890\n", "!@#$%^&*()\n"),
    **_row(0x2B, "\t -=[]\\#;'`,./", '\t _+{}|~:"~<>?'),
    # The number pad means the same with Num Lock off: that is the host's state, not the key's.
    **_row(0x54, "/*-+\n1234567890.", "/*-+\n1234567890."),
}
_NAMES = {
    **{usage: plain for usage, (plain, _) in _TEXT.items()},
    **{0x3A + index: f"f{index + 1}" for index in range(12)},
    0x28: "enter",
    0x29: "escape",
    0x2A: "backspace",
    0x2B: "tab",
    0x2C: "space",
    0x4C: "delete",
    0x58: "enter",
}
KEY_NAMES = frozenset(_NAMES.values())


@dataclass(frozen=True, slots=True)
class Keystroke:
    """`name` is the key, as in "a" or "enter". `text` is what it types, and may be empty."""

    name: str = field(repr=False)
    text: str = field(repr=False)


class BootKeyboard:
    """A report lists the keys that are down, so a stroke is a key that the last one lacked."""

    def __init__(self) -> None:
        self._down = b""

    def feed(self, report: bytes) -> list[Keystroke]:
        keys = report[2:]
        if len(report) != REPORT_BYTES or any(0 < usage < _FIRST_KEY for usage in keys):
            return []
        pressed = [usage for usage in dict.fromkeys(keys) if usage not in self._down]
        self._down = keys
        shifted = bool(report[0] & _SHIFT_KEYS)
        return [
            Keystroke(_NAMES[usage], _TEXT.get(usage, ("", ""))[shifted])
            for usage in pressed
            if usage in _NAMES
        ]
