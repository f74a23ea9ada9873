"""A document as CSV, which a spreadsheet opens without running or reinterpreting any text."""

import csv
import io
import re
import unicodedata

from upcard.audit.output.document import Cell, Cents, Document, Figure, Moment, Row, in_words

# Without it, Excel reads the file in the PC's old code page.
BYTE_ORDER_MARK = "\ufeff"

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A formula, or what would be taken for a number, a date, a time or a truth value.
_NOT_TAKEN_AS_TEXT = re.compile(
    rf"[=+\-@'#].*|(?=.*\d)(?:[\d\s.,:/%$€£()+\-e]|{_MONTH}|[ap]m)+|true|false", re.IGNORECASE
)
# Where the list separator is a semicolon, a spreadsheet begins a new cell after each.
_AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+\-@])')


def as_csv(document: Document) -> str:
    """Each row begins with its exhibit's title, so that one exhibit can be filtered out."""
    about = [*document.facts, *(("Warning", warning) for warning in document.warnings)]
    blocks = [[csv_line((document.title, name, value)) for name, value in about]]
    for exhibit in document.exhibits:
        blocks.append([csv_line((exhibit.title, *row)) for row in (exhibit.heads, *exhibit.rows)])
    return BYTE_ORDER_MARK + "\r\n".join(map("".join, blocks))


def csv_line(row: Row) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_field, row))
    return line.getvalue()


def _field(cell: Cell) -> str:
    match cell:
        case int() | Figure():
            return in_words(cell).replace(",", "")
        case Cents(amount):
            return in_words(Cents(amount)).replace(",", "")
        case Moment(at):
            return at.isoformat(" ", "milliseconds")
    text = _AFTER_SEMICOLON.sub(";'", in_words(cell))
    plain = unicodedata.normalize("NFKC", text).strip()
    return f"'{text}" if _NOT_TAKEN_AS_TEXT.fullmatch(plain) else text
