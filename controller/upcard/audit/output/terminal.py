"""A document as text. Rich is given only Text objects, so nothing that was typed is markup."""

import contextlib
import io
from collections.abc import Callable, Iterator

from rich import box, progress
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from upcard.audit.output.document import (
    SIMULATION,
    Cell,
    Document,
    Exhibit,
    Marked,
    in_words,
    printable,
)

# In a file or a pipe the width is fixed, so that the same report gives the same bytes.
WIDTH = 120

_NARROWEST = 60
_SENTENCE = 21
_STYLES = {"good": "green", "fair": "yellow", "bad": "bold red"}
_UNDERLINED = box.Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)
_STEP = 2000

Advance = Callable[[int], None]
Progress = Callable[[str, int], contextlib.AbstractContextManager[Advance]]


def as_text(document: Document, *, for_screen: bool = False) -> str:
    """`for_screen` gives colour and the screen's width, if standard output is a terminal."""
    screen = Console()
    live = for_screen and screen.is_terminal
    page = io.StringIO()
    console = Console(
        file=page,
        width=max(_NARROWEST, min(screen.width, WIDTH)) if live else WIDTH,
        height=25,
        force_terminal=live,
        color_system="standard" if live and screen.color_system else None,
    )
    console.print(Text(printable(document.title), "bold"))
    if document.simulated:
        console.print(Text(SIMULATION, "bold red"))
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    for name, value in document.facts:
        facts.add_row(Text(name), _text(value))
    console.print(facts)
    for warning in document.warnings:
        console.print(Text(f"! {printable(warning)}", "bold yellow"))
    for exhibit in document.exhibits:
        console.print()
        console.print(Text(printable(exhibit.title), "bold cyan"))
        console.print(_table(exhibit, console.width) if exhibit.rows else Text(exhibit.empty))
        if exhibit.note and exhibit.rows:
            console.print(Text(printable(exhibit.note), "dim"))
        if exhibit.listing:
            console.print(Text(f"\n{exhibit.listing}"), soft_wrap=True)
    return "".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines())


def _table(exhibit: Exhibit, width: int) -> Table:
    """Only sentences give way on a narrow screen."""
    widest = [
        max(cell_len(in_words(row[column])) for row in (exhibit.heads, *exhibit.rows))
        for column in range(len(exhibit.heads))
    ]
    if sum(min(each, _SENTENCE) + 2 for each in widest) - 2 > width:
        return _stacked(exhibit)
    table = Table(box=_UNDERLINED, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, head in enumerate(exhibit.heads):
        table.add_column(
            Text(head),
            justify="right" if exhibit.is_figures(column) else "left",
            overflow="fold",
            no_wrap=widest[column] <= _SENTENCE,
        )
    for number, row in enumerate(exhibit.rows):
        table.add_row(*map(_text, row), style="bold" if number in exhibit.strong else None)
    return table


def _stacked(exhibit: Exhibit) -> Table:
    """For a table too wide to read: each row is a paragraph, with its cells named."""
    grid = Table.grid()
    grid.add_column(overflow="fold")
    for first, *cells in exhibit.rows:
        named = [
            Text.assemble((f"{head}: ", "dim"), _text(cell))
            for head, cell in zip(exhibit.heads[1:], cells, strict=True)
            if in_words(cell)
        ]
        grid.add_row(Text(in_words(first), "bold"))
        grid.add_row(Padding.indent(Text("   ").join(named), 2))
    return grid


def _text(cell: Cell) -> Text:
    return Text(in_words(cell), _STYLES[cell.tone] if isinstance(cell, Marked) else "")


@contextlib.contextmanager
def progress_bar(doing: str, total: int, *, wanted: bool = True) -> Iterator[Advance]:
    """On standard error, and only if that is a terminal."""
    console = Console(stderr=True)
    if not (wanted and console.is_terminal):
        yield lambda steps: None
        return
    with progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task, unshown = bar.add_task(doing, total=total), 0

        def advance(steps: int) -> None:
            nonlocal unshown
            unshown += steps
            if unshown >= min(_STEP, total // 100):
                bar.advance(task, unshown)
                unshown = 0

        yield advance
