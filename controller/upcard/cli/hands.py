import json
from collections.abc import Iterator
from typing import Any

import click

from upcard.audit.output.lines import screen_lines, sheet_lines
from upcard.audit.recall import hand_rows
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.skim import seated_from
from upcard.audit.sources.summaries import reach
from upcard.cli import auditing, listing, viewing


@click.command(epilog=auditing.SOURCES_HELP)
@listing.round_filters
@listing.as_csv
@listing.as_json
@click.option("--folded", is_flag=True, help="Show the cards that stayed face down, too.")
@viewing.viewer
def command(as_csv: bool, as_json: bool, folded: bool, viewer: str | None, **filters: Any) -> None:
    """List each seat's hand in each closed round: stakes, cards, decision, best play and results.

    CSV and JSON have every field. A stake that nobody knows is empty.

    \b
      upcard hands /var/lib/upcard --day 2026-03-01 --csv > hands.csv
      upcard hands /var/lib/upcard --seat 3 --last 20 --folded
    """
    form = listing.form_of(as_csv, as_json)
    with listing.reading(listing.Asked(**filters)) as read:
        folded = listing.with_folded(read.asked, "hands", folded, viewer)
        hands = read.asked.kept(_hands(read, folded))
        lines = {
            "csv": sheet_lines(hand_rows.SHEET_HEADS, map(hand_rows.for_sheet, hands)),
            "json": (json.dumps(hand_rows.as_object(hand)) + "\n" for hand in hands),
            "screen": screen_lines(
                read.table_column | hand_rows.COLUMNS, map(hand_rows.for_screen, hands)
            ),
        }
        listing.write(lines[form], "hand", exactly=form != "screen")


def _hands(read: listing.Reading, folded: bool) -> Iterator[hand_rows.Told]:
    reaches = [
        (history, range(seated_from(history, seqs.start), seqs.stop))
        for history in read.histories
        if (seqs := reach(history, read.period))
    ]
    dealings = {history: Dealing(history, seqs.start) for history, seqs in reaches}
    for history, summary in read.rounds(reaches):
        for hand in dealings[history].of(summary):
            if summary.recalled and read.asked.seat in (None, hand.seat):
                public = summary.recalled.round
                yield hand_rows.told(hand, public, read.calendar, with_folded=folded)
