"""A document as one printable page, which runs no script and fetches nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import floor, log10
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from upcard.audit.output import document as cells
from upcard.audit.output.document import Document, Trace
from upcard.game.money import format_money

TEMPLATES = Path(__file__).with_name("templates")

_GRID_LINES = 4
_BRIEF, _LONGEST_WORD = 16, 30


@dataclass(frozen=True, slots=True)
class Axis:
    """Round amounts that take in every point of a trace."""

    levels: range

    def height(self, cents: int) -> float:
        return (cents - self.levels[0]) / (self.levels[-1] - self.levels[0])


def as_html(document: Document, attachment: str = "") -> str:
    """`attachment` is markup that the caller has made safe."""
    return _template().render(document=document, attachment=attachment, simulation=cells.SIMULATION)


def _css_text(text: str) -> str:
    """For inside a style's quotes, which no character may end."""
    return "".join(c if c.isascii() and c.isalnum() else f"\\{ord(c):06x}" for c in text)


def _fit(cell: cells.Cell) -> str:
    """A brief cell keeps to one line, and only a run too long to be a word may break anywhere."""
    text = "" if isinstance(cell, cells.CardsCell) else cells.in_words(cell)
    if any(len(word) > _LONGEST_WORD for word in text.replace("-", " ").split()):
        return "unspaced"
    return "brief" if 0 < len(text) <= _BRIEF else ""


def _axis(trace: Trace) -> Axis:
    amounts = [cents for _, cents in trace.points]
    least = max(1, (max(amounts) - min(amounts)) // _GRID_LINES)
    power: int = 10 ** floor(log10(least))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= least)
    low, high = min(amounts) // step * step, (max(amounts) // step + 1) * step
    return Axis(range(low, high + 1, step))


FILTERS: dict[str, Callable[..., object]] = {
    "words": cells.in_words,
    "face": cells.card_face,
    "kind": lambda thing: type(thing).__name__,
    "axis": _axis,
    "css_text": _css_text,
    "fit": _fit,
    "money": format_money,
}


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    return environment.get_template("page.html")
