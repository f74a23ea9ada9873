from datetime import date, time
from pathlib import Path

import click

from upcard.audit.output.terminal import progress_bar
from upcard.audit.report.assemble import clocks_adrift, latest_day, report
from upcard.audit.sources.days import calendar_for
from upcard.cli import auditing, documents, viewing
from upcard.cli.sources import open_sources


@click.command(epilog=auditing.SOURCES_HELP)
@auditing.sources
@auditing.table
@click.option(
    "--day",
    type=auditing.day,
    metavar="DATE",
    help="The date on which the gaming day begins.  [default: that of the last round]",
)
@click.option("--to", type=auditing.day, metavar="DATE", help="Take in each day up to this one.")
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

    The same records always give the same report.

    \b
      upcard report /var/lib/upcard --day 2026-03-01 -o 2026-03-01.html
    """
    if to and (day is None or to < day):
        raise click.UsageError("--to needs a --day that is no later than it.")
    with open_sources(sources) as shelf:
        ledgers = [copies[0] for copies in shelf.ledgers.values()]
        histories = shelf.tables(table)
        if not histories and not ledgers:
            raise shelf.nothing("journal or ledger")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        day = day or latest_day(histories, ledgers, calendar)
        days = day, to or day
        what = f"{table or 'the floor'} from {days[0]} to {days[1]}, as counts in a report"
        veiled = not viewing.sees_hidden_cards(sources, viewer, what)
        document = report(
            histories, ledgers, shelf.first_heads, calendar, days, progress_bar, veiled=veiled
        )
        passing = [*clocks_adrift(histories, ledgers, calendar), *map(str, shelf.steps_back())]
    documents.deliver(document, form, output)
    for warning in passing:
        click.echo(warning, err=True)
