"""Listings that are written line by line as they are found, and so take no memory."""

from collections.abc import Iterable, Iterator, Mapping

from upcard.audit.output.document import Row, in_words
from upcard.audit.output.sheet import BYTE_ORDER_MARK, csv_line


def sheet_lines(heads: Row, rows: Iterable[Row]) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number == 0:
            yield BYTE_ORDER_MARK + csv_line(heads)
        yield csv_line(row)


def screen_lines(columns: Mapping[str, int], rows: Iterable[Row]) -> Iterator[str]:
    """`columns` has each head and its width. A negative width is set to the right."""

    def line(row: Row) -> str:
        words = (str(cell) if isinstance(cell, int) else in_words(cell) for cell in row)
        cells = zip(words, columns.values(), strict=True)
        return "  ".join(text.rjust(-wide).ljust(wide) for text, wide in cells).rstrip() + "\n"

    for number, row in enumerate(rows):
        if number == 0:
            yield line(list(columns))
        yield line(row)
