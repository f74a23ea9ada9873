"""The subprocess that rates a running table's sessions, so that the table stays light.

It is given the journal's path, and the sessions as JSON on its input. It writes a rating a line.
"""

import json
import sys
from collections.abc import Collection
from pathlib import Path

from upcard.audit.ratings.sessions import ratings_of
from upcard.audit.sources.shelf import open_shelf
from upcard.contract.ratings import Rating
from upcard.process import forbid_core_dumps
from upcard_config.errors import UserError


def rate(journal: Path, wanted: Collection[tuple[str, int]]) -> list[Rating]:
    """With any archives that are beside it. A damaged backup there is no concern of this."""
    with open_shelf([journal.parent]) as shelf:
        for history in shelf.histories:
            if any(file.path == journal for file in history.files):
                return list(ratings_of(history, wanted))
        raise shelf.refused[0] if shelf.refused else shelf.nothing("journal")


if __name__ == "__main__":
    forbid_core_dumps()
    try:
        for rating in rate(Path(sys.argv[1]), json.load(sys.stdin)):
            print(rating.model_dump_json())
    except Exception as error:
        # Only the project's own errors are known to quote no card.
        sys.exit(str(error) if isinstance(error, UserError) else type(error).__name__)
