import json
from datetime import time
from pathlib import Path

import click

from upcard.audit.output.terminal import as_text
from upcard.audit.recall.as_data import as_data
from upcard.audit.recall.lookup import find_round
from upcard.audit.recall.story import story
from upcard.audit.recall.veil import veiled
from upcard.audit.sources.days import calendar_for
from upcard.audit.sources.replay import Unsound
from upcard.cli import auditing, viewing
from upcard.cli.sources import open_sources
from upcard_config.errors import UserError


@click.command(epilog=f"{auditing.SOURCES_HELP} It can also be a dispute file.")
@click.argument("number", metavar="ROUND", type=auditing.round_number)
@auditing.sources
@auditing.table
@viewing.viewer
@click.option("--json", "as_json", is_flag=True, help="Write it as one JSON object.")
@auditing.gaming_day
def command(
    number: int,
    sources: tuple[Path, ...],
    table: str | None,
    viewer: str | None,
    as_json: bool,
    day_starts: time | None,
    time_zone: str | None,
) -> None:
    """Tell one round in words: cards, payments, checks, rulings, and a timeline for the video.

    A closed round shows its folded hands, so this is for surveillance. An open one shows no card.
    From an office it shows only the hands that the results did, unless --as is given.

    \b
      upcard show 1207 /var/lib/upcard
    """
    with open_sources(sources) as shelf:
        found, its_own = find_round(shelf, number, table)
        if its_own:
            day_starts = its_own.starts if day_starts is None else day_starts
            time_zone = time_zone or its_own.zone.key
        calendar = calendar_for(shelf.owners, day_starts, time_zone)
        try:
            if not viewing.sees_hidden_cards(sources, viewer, f"round {number} at {found.table}"):
                found = veiled(found)
            if as_json:
                told = json.dumps(as_data(found, calendar)) + "\n"
            else:
                told = as_text(story(found, calendar), for_screen=True)
        except Unsound as error:
            raise UserError(f"{found.table}: {error}. Run `upcard verify`.") from None
    click.echo(told, nl=False)
