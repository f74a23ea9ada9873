"""Work shared among every core, behind a progress bar."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import TypeVar

from upcard_sim.cli.progress import progress_bar

Share = TypeVar("Share")
Result = TypeVar("Result")


def deal_shares(
    work: Callable[[Share], list[Result]],
    shares: Sequence[Share],
    *,
    rounds: int,
    jobs: int | None = None,
) -> list[Result]:
    """`work` gives a result for each round of a share."""
    results: list[Result] = []
    with ProcessPoolExecutor(min(len(shares), jobs or os.cpu_count() or 1)) as workers:
        started = [workers.submit(work, share) for share in shares]
        try:
            with progress_bar() as bar:
                dealing = bar.add_task("Dealing", total=rounds)
                for done in as_completed(started):
                    results += done.result()
                    bar.update(dealing, completed=len(results))
        finally:
            workers.shutdown(cancel_futures=True)
    return results
