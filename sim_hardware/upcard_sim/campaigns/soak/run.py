"""Works many shifts, in this process or in several. The result is the same either way."""

import multiprocessing
import shutil
import signal
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import Empty

from upcard_sim.campaigns.soak.report import SoakReport, combined
from upcard_sim.campaigns.soak.shift import Shift, work
from upcard_sim.virtual_time import run_virtual

_LOOK_S = 0.2
# A worker's way to the progress bar.
_dealt: "list[multiprocessing.Queue[int]]" = []


def soak(
    shifts: Sequence[Shift],
    *,
    jobs: int = 1,
    keep: Path | None = None,
    on_round: Callable[[], None] = lambda: None,
) -> SoakReport:
    """With `keep`, each shift's settings, journals and ledger are left in a folder there."""
    jobs = min(jobs, len(shifts))
    with tempfile.TemporaryDirectory(prefix="upcard-soak-") as scratch:
        todo = [(shift, keep or Path(scratch), keep is not None) for shift in shifts]
        if jobs == 1:
            return combined(_work(*each, on_round) for each in todo)
        context = multiprocessing.get_context("spawn")
        dealt: multiprocessing.Queue[int] = context.Queue()
        with context.Pool(jobs, _begin_worker, (dealt,)) as workers:
            pending = workers.starmap_async(_work_and_tell, todo, 1)
            while not pending.ready():
                try:
                    dealt.get(timeout=_LOOK_S)
                except Empty:
                    continue
                on_round()
            return combined(pending.get())


def _work(shift: Shift, root: Path, kept: bool, on_round: Callable[[], None]) -> SoakReport:
    folder = root / f"shift-{shift.number}"
    report = run_virtual(work(shift, folder, on_round))
    if not kept:
        shutil.rmtree(folder)
    return report


def _begin_worker(dealt: "multiprocessing.Queue[int]") -> None:
    # Ctrl-C is the parent's to handle: it ends its workers, and clears up after them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _dealt.append(dealt)


def _work_and_tell(shift: Shift, root: Path, kept: bool) -> SoakReport:
    return _work(shift, root, kept, lambda: _dealt[0].put(1))
