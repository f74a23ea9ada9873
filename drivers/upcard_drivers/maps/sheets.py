"""Reads a CSV file as a spreadsheet saves it: any delimiter, a BOM, a title, blank rows."""

import csv
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from upcard_config.text import decode_sheet

LARGEST_BYTES = 8 * 1024 * 1024
# All that a spreadsheet has, some of which save every one.
MOST_ROWS = 2**20
# The header may follow a title and notes, but not a page of them.
HEADER_WITHIN_ROWS = 50
DELIMITERS = ",;\t|"
SAVE_AS_CSV = "Save it as CSV."


class SheetError(ValueError):
    """Names the file and line, the cause and the remedy."""


class SheetRow(NamedTuple):
    line: int
    cells: Mapping[str, str]
    delimiter: str


def read_rows(
    path: Path, columns: Mapping[str, str], required: tuple[str, ...]
) -> Iterator[SheetRow]:
    """`columns` gives the column that each accepted heading means. Other columns are ignored."""
    text = decode_sheet(_read(path))
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS:
        raise SheetError(f"{path}: a map may not have over {MOST_ROWS:,} rows. Shorten it.")
    for delimiter in DELIMITERS:
        lines = _split(text, delimiter)
        try:
            header = _find_header(path, lines, columns, required)
            if header is not None:
                yield from _rows(path, lines, header, delimiter)
                return
        except csv.Error as error:
            raise SheetError(f"{path}: this is not CSV ({error}). {SAVE_AS_CSV}") from None
    raise SheetError(
        f"{path}: no row has the headings {' and '.join(required)}. "
        f"Put the line {','.join(required)} above the first entry."
    )


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except FileNotFoundError:
        raise SheetError(f"{path}: there is no such file. Make it with `upcard enrol`.") from None
    except OSError as error:
        raise SheetError(f"{path}: {error.strerror}. Name a file that can be read.") from None
    if len(data) > LARGEST_BYTES:
        raise SheetError(f"{path}: a map may not be over {LARGEST_BYTES >> 20} MiB. Shorten it.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SheetError(f"{path}: this is a workbook, not text. {SAVE_AS_CSV}")
    return data


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    source = io.StringIO(text.rstrip("\x1a"), newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [*map(str.strip, cells)]


def _find_header(
    path: Path,
    lines: Iterator[tuple[int, list[str]]],
    columns: Mapping[str, str],
    required: tuple[str, ...],
) -> list[str] | None:
    for line, cells in lines:
        header = [columns.get(cell.lower(), "") for cell in cells]
        if set(required) <= set(header):
            for name in columns.values():
                if header.count(name) > 1:
                    raise SheetError(f"{path}:{line}: two columns give the {name}. Remove one.")
            return header
        if line >= HEADER_WITHIN_ROWS:
            break
    return None


def _rows(
    path: Path, lines: Iterator[tuple[int, list[str]]], header: list[str], delimiter: str
) -> Iterator[SheetRow]:
    for line, cells in lines:
        if any(cells[len(header) :]):
            # An unquoted 1,000 must not be read as 1.
            raise SheetError(
                f"{path}:{line}: this row has more cells than there are headings. "
                f"Remove the extra {delimiter!r}."
            )
        if any(cells):
            yield SheetRow(line, dict(zip(header, cells, strict=False)), delimiter)
