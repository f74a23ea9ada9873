"""A shelf's report, which goes on without a damaged table or a pool whose archive is lost."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from upcard.audit.output.document import Document
from upcard.audit.output.terminal import Progress
from upcard.audit.report.assemble import TableUnreadable, clocks_adrift, report
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.history import History
from upcard.audit.sources.shelf import Shelf
from upcard.pool.ledger.archives import ArchiveAway
from upcard.pool.ledger.reader import LedgerReader


class Reported(NamedTuple):
    """The document warns of all that was `left_out`, but not of the clocks that are `adrift`."""

    document: Document
    left_out: list[str]
    adrift: list[str]


def to_report(shelf: Shelf, table: str | None) -> tuple[list[History], list[LedgerReader]]:
    """A file that would not open is an error, unless a whole floor has other journals."""
    ledgers = [copies[0] for copies in shelf.ledgers.values()]
    return shelf.histories if table is None and shelf.histories else shelf.tables(table), ledgers


def report_on(
    shelf: Shelf,
    table: str | None,
    calendar: Calendar,
    days: tuple[date, date],
    progress: Progress,
    *,
    veiled: bool,
) -> Reported:
    """A table or a pool is left out whole, since half of its day would not reconcile."""
    histories, ledgers = to_report(shelf, table)
    left_out = [f"INCOMPLETE, without a file: {error}" for error in shelf.refused]
    made = None
    while made is None:
        try:
            made = report(
                histories, ledgers, shelf.first_heads, calendar, days, progress, veiled=veiled
            )
        except TableUnreadable as error:
            if not (histories := [each for each in histories if each.table != error.table]):
                raise
            left_out.append(f"INCOMPLETE, without {error.table}: {error}")
        except ArchiveAway as error:
            [lacking] = (each for each in ledgers if each.path == error.ledger)
            ledgers.remove(lacking)
            if not (histories or ledgers):
                raise
            left_out.append(f"INCOMPLETE, without pool {lacking.opened.pool}: {error}")
    if left_out:
        title = f"{made.title} (incomplete)"
        made = replace(made, title=title, warnings=[*left_out, *made.warnings])
    return Reported(made, left_out, [*clocks_adrift(histories, ledgers, calendar)])
