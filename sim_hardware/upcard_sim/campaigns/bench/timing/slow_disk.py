"""Run with `SECONDS ARGUMENTS`, this module is `upcard ARGUMENTS` on a slow disk."""

import sys
import time
from collections.abc import Sequence

from upcard.cli.main import main
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal


def delay_commits(delay_s: float) -> None:
    append = Journal.append

    def append_slowly(self: Journal, records: Sequence[NewRecord]) -> None:
        append(self, records)
        time.sleep(delay_s)

    Journal.append = append_slowly  # type: ignore[method-assign]


if __name__ == "__main__":
    delay_commits(float(sys.argv[1]))
    main(sys.argv[2:])
