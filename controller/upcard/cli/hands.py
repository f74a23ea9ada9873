import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from upcard.audit.output.lines import screen_lines, sheet_lines
from upcard.audit.recall import hand_rows
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.history import History
from upcard.audit.sources.skim import sessions_over
from upcard.audit.sources.summaries import Summary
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
        hands = read.lines(partial(_teller, read, folded), seated=True)
        lines = {
            "csv": sheet_lines(hand_rows.SHEET_HEADS, map(hand_rows.for_sheet, hands)),
            "json": (json.dumps(hand_rows.as_object(hand)) + "\n" for hand in hands),
            "screen": screen_lines(
                read.table_column | hand_rows.COLUMNS, map(hand_rows.for_screen, hands)
            ),
        }
        listing.write(lines[form], "hand", exactly=form != "screen")


def _teller(
    read: listing.Reading, folded: bool, history: History, seqs: range
) -> Callable[[Summary], Iterator[hand_rows.Told]]:
    dealing = Dealing(history, seqs.start, sessions_over(history, seqs.stop))

    def tell(summary: Summary) -> Iterator[hand_rows.Told]:
        for hand in dealing.of(summary):
            if summary.recalled and read.asked.seat in (None, hand.seat):
                public = summary.recalled.round
                yield hand_rows.told(hand, public, read.calendar, with_folded=folded)

    return tell
