import sys
from datetime import date, time
from pathlib import Path

import click

from upcard.audit.output.page import as_html
from upcard.audit.output.sheet import as_csv
from upcard.audit.output.terminal import as_text, progress_bar
from upcard.audit.report.assemble import latest_day, report
from upcard.audit.sources.days import calendar_for
from upcard.audit.sources.shelf import open_shelf
from upcard.cli import auditing

_SUFFIXES = {".csv": "csv", ".html": "html", ".htm": "html"}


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
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "html"], case_sensitive=False),
    help="[default: by the file's ending, else text]",
)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Write to this file."
)
@auditing.gaming_day
def command(
    sources: tuple[Path, ...],
    table: str | None,
    day: date | None,
    to: date | None,
    form: str | None,
    output: Path | None,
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
    with open_shelf(sources) as shelf:
        ledgers = [copies[0] for copies in shelf.ledgers.values()]
        histories = shelf.tables(table)
        if not histories and not ledgers:
            raise shelf.nothing("journal or ledger")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        day = day or latest_day(histories, ledgers, calendar)
        days = day, to or day
        document = report(histories, ledgers, shelf.first_heads, calendar, days, progress_bar)
    form = form or (_SUFFIXES.get(output.suffix.lower()) if output else None)
    if form in ("csv", "html"):
        text = as_csv(document) if form == "csv" else as_html(document)
    else:
        text = as_text(document, for_screen=output is None)
    if output:
        auditing.write_file(output, text)
        click.echo(f"{output}: {document.title.lower()}.")
    elif form in ("csv", "html"):
        sys.stdout.buffer.write(text.encode())
    else:
        click.echo(text, nl=False)
