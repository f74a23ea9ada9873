from typing import Any

import click

from upcard.audit.output.lines import screen_lines, sheet_lines
from upcard.audit.recall.listing import COLUMNS, HEADS, row
from upcard.cli import auditing, listing


@click.command(epilog=auditing.SOURCES_HELP)
@listing.round_filters
@listing.as_csv
def command(as_csv: bool, **filters: Any) -> None:
    """List recorded rounds, oldest first. `upcard show` tells any of them in full.

    It checks the hash chain of the rounds that it reads. `upcard verify` checks the rest.

    \b
      upcard rounds /var/lib/upcard --since "2026-03-01 21:00" --seat 3
      upcard rounds /var/lib/upcard --deviation any --dealer 101
    """
    with listing.reading(listing.Asked(**filters)) as read:
        rows = read.lines(lambda *_: lambda summary: [row(summary, read.calendar)])
        lines = (
            sheet_lines(HEADS, rows) if as_csv else screen_lines(read.table_column | COLUMNS, rows)
        )
        listing.write(lines, "round", exactly=as_csv)
