"""Works many shifts, in this process or in several. The result is the same either way."""

import gc
import multiprocessing
import shutil
import signal
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty
from typing import NamedTuple

from upcard_sim.campaigns.soak.report import SoakReport, combined
from upcard_sim.campaigns.soak.shift import Shift, work
from upcard_sim.virtual_time import run_virtual

_LOOK_S = 0.2
# A worker's way to the progress bar.
_dealt: "list[multiprocessing.Queue[int]]" = []


class _Job(NamedTuple):
    shift: Shift
    root: Path
    kept: bool


def soak(
    shifts: Sequence[Shift],
    *,
    jobs: int = 1,
    keep: Path | None = None,
    on_round: Callable[[], None] = lambda: None,
    on_shift: Callable[[SoakReport], None] = lambda _: None,
) -> SoakReport:
    """With `keep`, each shift's settings, journals and ledger are left in a folder there."""
    reports = []
    with tempfile.TemporaryDirectory(prefix="upcard-soak-") as scratch:
        todo = [_Job(shift, keep or Path(scratch), keep is not None) for shift in shifts]
        with closing(_in_order(todo, min(jobs, len(todo)), on_round)) as worked:
            for report in worked:
                on_shift(report)
                reports.append(report)
    return combined(reports)


def _in_order(
    todo: list[_Job], jobs: int, on_round: Callable[[], None]
) -> Generator[SoakReport, None, None]:
    if jobs == 1:
        yield from (_work(job, on_round) for job in todo)
        return
    context = multiprocessing.get_context("spawn")
    dealt: multiprocessing.Queue[int] = context.Queue()
    with context.Pool(jobs, _begin_worker, (dealt,)) as workers:
        for pending in [workers.apply_async(_work_and_tell, (job,)) for job in todo]:
            while not pending.ready():
                with suppress(Empty):
                    dealt.get(timeout=_LOOK_S)
                    on_round()
            yield pending.get()


def _work(job: _Job, on_round: Callable[[], None]) -> SoakReport:
    folder = job.root / f"shift-{job.shift.number}"
    report = run_virtual(work(job.shift, folder, on_round))
    gc.collect()  # A floor is full of cycles, and old floors would otherwise fill a gigabyte.
    if not job.kept:
        shutil.rmtree(folder)
    return report


def _begin_worker(dealt: "multiprocessing.Queue[int]") -> None:
    # Ctrl-C is the parent's to handle: it ends its workers, and clears up after them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _dealt.append(dealt)


def _work_and_tell(job: _Job) -> SoakReport:
    return _work(job, lambda: _dealt[0].put(1))
