import heapq
from collections.abc import Iterator
from typing import Any

import click

from upcard.audit.output.lines import screen_lines, sheet_lines
from upcard.audit.ratings import rows
from upcard.audit.ratings.sessions import ratings
from upcard.cli import auditing, listing, viewing
from upcard.contract.ratings import Rating


def _card(typed: str) -> str:
    digits = typed.replace(" ", "").replace("-", "")
    if not (digits.isascii() and digits.isdigit()):
        raise ValueError("A player's card number has only digits.")
    return digits


@click.command(epilog=auditing.SOURCES_HELP)
@listing.filters(
    "Begun", click.option("--card", type=_card, metavar="NUMBER", help="With this player's card.")
)
@listing.as_csv
@listing.as_json
@click.option("--folded", is_flag=True, help="Judge every fold exactly, which can give one away.")
@viewing.viewer
def command(
    as_csv: bool, as_json: bool, folded: bool, viewer: str | None, card: str | None, **filters: Any
) -> None:
    """List sessions, which are unbroken stays at a seat, and what each was worth to the house.

    CSV has every figure. JSON is what the table publishes as a session ends.

    \b
      upcard sessions /var/lib/upcard --day 2026-03-01
      upcard sessions /var/lib/upcard --card 40211873 --csv
    """
    form = listing.form_of(as_csv, as_json)
    with listing.reading(listing.Asked(**filters)) as read:
        folded = listing.with_folded(read.asked, "sessions", folded, viewer)
        found = read.asked.kept(_ratings(read, card, folded))
        lines = {
            "csv": sheet_lines(rows.SHEET_HEADS, (rows.for_sheet(r, read.calendar) for r in found)),
            "json": (rating.model_dump_json() + "\n" for rating in found),
            "screen": screen_lines(
                read.table_column | rows.COLUMNS, (rows.for_screen(r, read.calendar) for r in found)
            ),
        }
        listing.write(lines[form], "session", exactly=form != "screen")


def _ratings(read: listing.Reading, card: str | None, folded: bool) -> Iterator[Rating]:
    each_table = (
        ratings(history, read.period.records_of(history.timeline), with_folded=folded)
        for history in read.histories
    )
    for rating in heapq.merge(*each_table, key=lambda rating: rating.ended_ms):
        if read.asked.seat in (None, rating.seat) and card in (None, rating.card):
            yield rating
