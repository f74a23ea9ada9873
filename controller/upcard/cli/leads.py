import json
import textwrap
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path

import click

from upcard.audit.leads.lead import Lead
from upcard.audit.leads.study import as_a_viewing, cautions, study
from upcard.audit.output.document import printable
from upcard.audit.output.terminal import progress_bar
from upcard.audit.sources.days import Calendar, Period, calendar_for
from upcard.cli import auditing, viewing
from upcard.cli.sources import open_sources

_WIDTH = 100


@click.command(epilog=auditing.SOURCES_HELP)
@auditing.sources
@auditing.table
@click.option(
    "--day", type=auditing.day, metavar="DATE", help="Only this gaming day.  [default: every day]"
)
@auditing.to
@click.option("--json", "as_json", is_flag=True, help="Write JSON, for a program.")
@viewing.viewer
@auditing.gaming_day
def command(
    sources: tuple[Path, ...],
    table: str | None,
    day: date | None,
    to: date | None,
    as_json: bool,
    viewer: str | None,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """Find what no sensor sees, and say which rounds to pull on video.

    It looks for decisions that know the dealer's hidden cards, by seat, player, dealer and deck;
    for voids and rulings that follow the cards; and for a shuffle that is not even. A lead accuses
    nobody, and does not change the exit status.

    \b
      upcard leads /var/lib/upcard --day 2026-03-01 --to 2026-03-07
    """
    days = auditing.days(day, to)
    with open_sources(sources) as shelf:
        if not (histories := shelf.tables(table)):
            raise shelf.nothing("journal")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        period = calendar.days(*days) if days else Period()
        if not viewing.sees_hidden_cards(sources, viewer, as_a_viewing(table, days)):
            raise click.UsageError(
                "An office gives leads only to surveillance. Add --as and an id."
            )
        found = study(histories, period, progress_bar)
        for caution in cautions(histories, period):
            click.echo(caution, err=as_json)
    if as_json:
        click.echo(json.dumps({"leads": [each for lead in found.leads for each in lead.as_data()]}))
        return
    click.echo(textwrap.fill(found.summary, _WIDTH))
    for lead in found.leads:
        click.secho(f"\n{printable(lead.title)}", bold=True)
        click.echo(textwrap.indent("\n".join(_lines(lead, calendar)), "  "))


def _lines(lead: Lead, calendar: Calendar) -> Iterator[str]:
    yield from textwrap.wrap(f"{lead.seen} {lead.chance}", _WIDTH - 2)
    yield "Pull on video:"
    for played in lead.pull:
        when = f"{calendar.local(played.locked_ms):%Y-%m-%d %H:%M:%S %Z}"
        yield f"  {when}  {lead.where(played)}  round {played.number}"
