"""Works many shifts, in this process or in several. The result is the same either way."""

import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import Empty

from upcard_sim.soak.report import Report, combined
from upcard_sim.soak.shift import Shift, work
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
) -> Report:
    """With `keep`, each shift's settings, journals and ledger are left in a folder there."""
    jobs = min(jobs, len(shifts))
    if jobs == 1:
        return combined(work_shift(shift, keep, on_round) for shift in shifts)
    context = multiprocessing.get_context("spawn")
    dealt: multiprocessing.Queue[int] = context.Queue()
    with context.Pool(jobs, _begin_worker, (dealt,)) as workers:
        pending = workers.starmap_async(_work_and_tell, [(each, keep) for each in shifts], 1)
        while not pending.ready():
            try:
                dealt.get(timeout=_LOOK_S)
            except Empty:
                continue
            on_round()
        return combined(pending.get())


def work_shift(
    shift: Shift, keep: Path | None = None, on_round: Callable[[], None] = lambda: None
) -> Report:
    if keep:
        return run_virtual(work(shift, keep / f"shift-{shift.number}", on_round))
    with tempfile.TemporaryDirectory(prefix="upcard-soak-") as folder:
        return run_virtual(work(shift, Path(folder), on_round))


def _begin_worker(dealt: "multiprocessing.Queue[int]") -> None:
    # Ctrl-C is the parent's to handle. It ends its workers, which then clear up their folders.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    _dealt.append(dealt)


def _leave(*_: object) -> None:
    raise SystemExit


def _work_and_tell(shift: Shift, keep: Path | None) -> Report:
    return work_shift(shift, keep, lambda: _dealt[0].put(1))
