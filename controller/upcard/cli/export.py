from datetime import time
from pathlib import Path

import click

from upcard.audit.recall.dispute import dispute_name, write_dispute
from upcard.audit.recall.lookup import find_round
from upcard.audit.recall.veil import veiled
from upcard.audit.sources.days import calendar_for
from upcard.audit.sources.replay import Unsound
from upcard.audit.sources.shelf import DISPUTE_SUFFIX
from upcard.cli import auditing, viewing
from upcard.cli.sources import open_sources
from upcard_config.errors import UserError


@click.command(epilog=auditing.SOURCES_HELP)
@click.argument("number", metavar="ROUND", type=auditing.round_number)
@auditing.sources
@auditing.table
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default=Path(),
    metavar="FILE",
    help=f"The file, or a folder for it.  [default: TABLE.round-N{DISPUTE_SUFFIX}]",
)
@viewing.viewer
@auditing.gaming_day
def command(
    number: int,
    sources: tuple[Path, ...],
    table: str | None,
    output: Path,
    viewer: str | None,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """Write a closed round as a dispute file: a printable page, with the round's records inside.

    On any machine, `upcard verify FILE` checks it and settles it again, and `upcard show ROUND
    FILE` tells it from its records. It holds folded hands and the stub, and no other round's cards.
    From an office it holds only the hands that the results showed, unless --as is given.

    \b
      upcard export 1207 /var/lib/upcard
    """
    with open_sources(sources) as shelf:
        if not shelf.tables(table):
            raise shelf.nothing("journal")
        found, _ = find_round(shelf, number, table)
        if not found.closed:
            raise UserError(
                f"Round {number} at {found.table} is still open. Export it once closed."
            )
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        what = f"round {number} at {found.table}, in a dispute file"
        try:
            if not viewing.sees_hidden_cards(sources, viewer, what):
                found = veiled(found)
            text, seal = write_dispute(found, calendar)
        except Unsound as error:
            raise UserError(f"{found.table}: {error}. Run `upcard verify`.") from None
    if output.is_dir():
        output /= Path(dispute_name(found.table, number, viewing=viewer is not None)).name
    auditing.write_file(output, text)
    part = ", with only the hands that were shown" * found.veiled
    click.echo(f"{output}: round {number} at {found.table}{part}.")
    click.echo(f"Seal {seal}. Note it: `upcard verify` prints the same for a true copy.")
