import sys
from collections import deque
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path

import click

from upcard.audit.output.document import Row
from upcard.audit.output.sheet import BYTE_ORDER_MARK, csv_line
from upcard.audit.output.terminal import progress_bar
from upcard.audit.recall import asking, listing
from upcard.audit.sources.days import Calendar, Period, calendar_for
from upcard.audit.sources.summaries import reach
from upcard.cli import auditing
from upcard.cli.sources import open_sources
from upcard.game.money import parse_money


@click.command(epilog=auditing.SOURCES_HELP)
@auditing.sources
@auditing.table
@click.option("--day", type=auditing.day, metavar="DATE", help="Locked on this gaming day.")
@click.option("--since", type=auditing.moment, metavar="TIME", help="Locked at or after this.")
@click.option("--until", type=auditing.moment, metavar="TIME", help="Locked before this.")
@click.option("--dealer", metavar="WHO", help="Dealt by this id or name.")
@click.option("--seat", type=click.IntRange(1, 7), metavar="N", help="With a bet at this seat.")
@click.option(
    "--deviation",
    "deviations",
    type=asking.deviation,
    multiple=True,
    metavar="CODE",
    help='With this deviation, or "any". May be repeated.',
)
@click.option("--min-award", type=parse_money, metavar="AMOUNT", help="A seat won at least this.")
@click.option("--void", is_flag=True, help="Void rounds only.")
@click.option("--last", type=click.IntRange(1, 10**6), metavar="N", help="Only the last N found.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, for a spreadsheet.")
@auditing.gaming_day
def command(
    sources: tuple[Path, ...],
    table: str | None,
    day: date | None,
    since: datetime | None,
    until: datetime | None,
    dealer: str | None,
    seat: int | None,
    deviations: tuple[str, ...],
    min_award: int | None,
    void: bool,
    last: int | None,
    as_csv: bool,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """List recorded rounds, oldest first. `upcard show` tells any of them in full.

    \b
      upcard rounds /var/lib/upcard --since "2026-03-01 21:00" --seat 3
      upcard rounds /var/lib/upcard --deviation any --dealer 101
    """
    with open_sources(sources) as shelf:
        if not (histories := shelf.tables(table)):
            raise shelf.nothing("journal")
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        period = _period(calendar, day, since, until)
        wanted = listing.Selection(period, dealer, seat, deviations, min_award, void)
        reaches = [(history, reach(history, period)) for history in histories]
        width = max(len(history.table) for history in histories)
        # A bar would be torn by lines written to the same screen.
        quiet = bool(last) or not sys.stdout.isatty()
        with progress_bar(
            "Reading", sum(len(seqs) for _, seqs in reaches), wanted=quiet
        ) as advance:
            rows = listing.rows(reaches, wanted, calendar, advance)
            kept = deque(rows, last) if last else None
            count = 0 if last else _write(rows, width, as_csv)
        if not (count or (kept and _write(kept, width, as_csv))):
            click.echo("No round matches.", err=True)
        for history in histories:
            if history.gaps():
                click.echo(f"{history.table}: older rounds are in an archive not here.", err=True)


def _period(
    calendar: Calendar, day: date | None, since: datetime | None, until: datetime | None
) -> Period:
    whole = calendar.days(day, day) if day else Period()
    start_ms = max(whole.start_ms, calendar.instant(since)) if since else whole.start_ms
    end_ms = min(whole.end_ms, calendar.instant(until)) if until else whole.end_ms
    if start_ms >= end_ms:
        raise click.UsageError("No time lies within all of --day, --since and --until as given.")
    return Period(start_ms, end_ms)


def _write(rows: Iterable[Row], table_width: int, as_csv: bool) -> int:
    def write(row: Row, mark: str = "") -> None:
        if as_csv:
            sys.stdout.buffer.write((mark + csv_line(row)).encode())
        else:
            sys.stdout.write(listing.as_line(row, table_width) + "\n")

    count = 0
    for count, row in enumerate(rows, 1):
        if count == 1:
            write(listing.HEADS, BYTE_ORDER_MARK)
        write(row)
    sys.stdout.flush()
    return count
