from datetime import date, time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from upcard.audit.output.terminal import progress_bar
from upcard.audit.report.assemble import latest_day
from upcard.audit.report.floor import report_on, to_report
from upcard.audit.report.play import counted_in_a_report
from upcard.audit.sources.days import Calendar, Period, calendar_for
from upcard.cli import auditing, documents, viewing
from upcard.cli.sources import open_sources

if TYPE_CHECKING:
    from upcard.office.reports.own_part import OwnPart


@click.command(epilog=auditing.SOURCES_HELP)
@auditing.sources
@auditing.table
@click.option(
    "--day",
    type=auditing.day,
    metavar="DATE",
    help="The date on which the gaming day begins.  [default: that of the last round]",
)
@auditing.to
@documents.form
@documents.output
@viewing.viewer
@auditing.gaming_day
def command(
    sources: tuple[Path, ...],
    table: str | None,
    day: date | None,
    to: date | None,
    form: str | None,
    output: Path | None,
    viewer: str | None,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """Report on a gaming day: the meter, jackpots, rulings, dealers, faults and hands.

    The same records always give the same report. From an office it also has the changes made
    there, and counts only the dealers' hands unless --as is given. A table that cannot be read, or
    a pool whose archive is needed and not here, is left out, with a warning and exit status 1.

    \b
      upcard report /var/lib/upcard --day 2026-03-01 -o 2026-03-01.html
    """
    asked = auditing.days(day, to)
    with open_sources(sources) as shelf:
        histories, ledgers = to_report(shelf, table)
        if not (histories or ledgers or (shelf.office and day)):
            raise shelf.nothing("journal or ledger")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        days = asked or (latest := latest_day(histories, ledgers, calendar), latest)
        only = histories[0].table if table else None
        veiled = not viewing.sees_hidden_cards(sources, viewer, counted_in_a_report(only, days))
        own = shelf.office and _own_part(shelf.office, calendar.days(*days), calendar, only)
        document, left_out, adrift = report_on(
            shelf, table, calendar, days, progress_bar, veiled=veiled
        )
        passing = [*left_out, *adrift, *map(str, shelf.steps_back())]
    documents.deliver(own.added_to(document) if own else document, form, output)
    for warning in passing:
        click.echo(warning, err=True)
    if left_out:
        raise SystemExit(1)


def _own_part(office: Path, period: Period, calendar: Calendar, table: str | None) -> "OwnPart":
    # Imported only now, because SQLAlchemy is slow to load.
    from upcard.office.reports.own_part import own_part
    from upcard.office.settings import load_office
    from upcard.office.store.database import Database

    with Database(load_office(office)) as database, database.reading() as connection:
        return own_part(connection, period, calendar, table)
