import json
from datetime import date, datetime, time
from pathlib import Path

import click

from upcard.audit.output.terminal import progress_bar
from upcard.audit.sources.days import Calendar, Period, calendar_for
from upcard.audit.sources.shelf import open_shelf
from upcard.audit.trial.candidate import read_candidate
from upcard.audit.trial.data import as_data
from upcard.audit.trial.pages import document
from upcard.audit.trial.study import Candidate, study
from upcard.cli import auditing, documents
from upcard_config.errors import UserError


@click.command(
    epilog="SOURCE is a folder, which is searched in depth; a journal, archive or backup; or a "
    "table's settings. The default is the current folder."
)
@auditing.sources
@auditing.table
@click.option(
    "--day",
    type=auditing.day,
    metavar="DATE",
    help="Only the gaming day that begins on this date.  [default: the whole trial]",
)
@auditing.to
@click.option(
    "--since",
    type=auditing.moment,
    metavar="TIME",
    help="Only rounds from this time, as after a sensor was moved.",
)
@click.option(
    "--settings",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Decide the rounds again under this file, in place of the suggestion.",
)
@click.option(
    "--confirmed",
    type=auditing.round_number,
    multiple=True,
    metavar="ROUND",
    help="Video shows a real mistake in this round, so the verdict leaves it out. Repeatable.",
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON, for a program.")
@documents.form
@documents.output
@auditing.gaming_day
def command(
    sources: tuple[Path, ...],
    table: str | None,
    day: date | None,
    to: date | None,
    since: datetime | None,
    settings: Path | None,
    confirmed: tuple[int, ...],
    as_json: bool,
    form: str | None,
    output: Path | None,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """Say whether a table that has run with `observe_only` can go live.

    Counts what would have stopped play, names the sensors to move or replace, suggests [timing] and
    [habits], and decides the same rounds again under those. It writes nothing to the journal.

    \b
      upcard trial /var/lib/upcard -o trial.html
      upcard trial table.toml --settings looser.toml --json
    """
    days = auditing.days(day, to)
    if as_json and form:
        raise click.UsageError("Give --json or --format, and not both.")
    candidate = Candidate(str(settings), read_candidate(settings)) if settings else None
    with open_shelf(sources) as shelf:
        if not (histories := shelf.tables(table)):
            raise shelf.nothing("journal")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        period = _period(calendar, days, since)
        found = study(histories, period, candidate, confirmed, progress_bar)
    if found is None:
        when = "" if period == Period() else " in that period"
        raise UserError(
            f"{shelf.where}: not enough to say. No round{when} was played to its close with "
            "`observe_only = true` under [procedure]."
        )
    if as_json or (output and output.suffix.lower() == ".json" and form is None):
        text = json.dumps(as_data(found, calendar), indent=2) + "\n"
        if output:
            auditing.write_file(output, text)
        click.echo(f"{output}: trial of {found.table}.\n" if output else text, nl=False)
    else:
        documents.deliver(document(found, calendar), form, output)


def _period(calendar: Calendar, days: tuple[date, date] | None, since: datetime | None) -> Period:
    whole = calendar.days(*days) if days else Period()
    return Period(max(whole.start_ms, calendar.instant(since)), whole.end_ms) if since else whole
