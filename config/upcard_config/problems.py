"""What is wrong with a settings file, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from upcard_config.errors import UserError

# The path to a value: ("devices", "spots", "baud"), or ("lines", 2) for a list's third item.
Key = tuple[str | int, ...]

MAX_PROBLEMS_SHOWN = 50
MAX_QUOTED = 60
MAX_LISTED = 16


@dataclass(frozen=True, slots=True)
class Problem:
    """`message` is the cause and then the remedy, in whole sentences."""

    file: str
    line: int | None
    key: Key
    message: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return printable(": ".join(filter(None, (place, dotted(self.key), self.message))))


class SettingsError(UserError):
    """Every problem that was found, one to a line."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        lines = [str(problem) for problem in self.problems[:MAX_PROBLEMS_SHOWN]]
        if len(self.problems) > len(lines):
            lines.append("There are more problems. Mend these and check again.")
        super().__init__("\n".join(lines))


def fold(name: str) -> str:
    """The form in which names are compared: "Aces Up", "aces-up" and "ACES_UP" are one name."""
    return "_".join(name.casefold().replace("-", " ").split())


def match(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, in any case and with any word separator."""
    names = list(known)
    if name in names:
        return name
    return next((each for each in names if fold(each) == fold(name)), None)


def nearest(name: str, known: Iterable[str]) -> str | None:
    folded = {fold(each): each for each in known}
    typed = fold(name[:MAX_QUOTED])
    close = get_close_matches(typed, folded, n=1, cutoff=0.7)
    close = close or [each for each in folded if typed in each.split("_")]
    return folded[close[0]] if close else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest known one, or else the choices."""
    names = list(known)
    if close := nearest(name, names):
        return f'Did you mean "{close}"?'
    if not names:
        return "Remove it."
    more = ", ..." if len(names) > MAX_LISTED else "."
    return f"Use one of: {', '.join(names[:MAX_LISTED])}{more}"


def dotted(key: Key) -> str:
    """Items of a list are counted from 1, as people count them."""
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{clip(part)}" for part in key)
    return "".join(parts).removeprefix(".")


def clip(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "..."


def printable(text: str) -> str:
    """Escape control characters, so that a file cannot drive the terminal that reports on it."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
