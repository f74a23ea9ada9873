"""Does a verification's work on every core, and gives the results as if it were done in turn."""

import contextlib
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing import get_context, parent_process
from typing import Any, NamedTuple, TypeVar

from upcard.audit.sources.shelf import Shelf
from upcard.process import forbid_core_dumps
from upcard_config.errors import UserError

T = TypeVar("T")
# Gives a result, or raises the UserError that stopped the work.
Later = Callable[[], T]
Opener = Callable[[], contextlib.AbstractContextManager[Shelf]]

# A table may be playing on this PC.
NICENESS = 10
# Jobs for each core that may be done before their results are asked for. It bounds the memory.
_AHEAD = 4

# A worker's own, which stays open until it ends.
_shelves: list[Shelf] = []
_in_a_worker = contextlib.ExitStack()


class Cores(NamedTuple):
    """Each process opens the shelf for itself, so `opener` must be one that can be pickled."""

    number: int
    opener: Opener


@dataclass(eq=False)
class _Job:
    work: Callable[[Shelf], Any]
    future: Future[Any] | None = None


class Workers:
    """Ask for results in the order of the jobs. One that is passed over is dropped."""

    def __init__(self, shelf: Shelf, processes: Executor | None, cores: Cores | None) -> None:
        self._shelf, self._processes, self._cores = shelf, processes, cores
        self._jobs: deque[_Job] = deque()

    def later(self, work: Callable[..., T], *arguments: object) -> Later[T]:
        """`work` is a function of a module. It is given the arguments, and then a shelf."""
        if self._processes is None or self._cores is None:
            return partial(work, *arguments, self._shelf)
        self._jobs.append(job := _Job(partial(work, *arguments)))
        return partial(self._result, self._processes, self._cores, job)

    def _result(self, processes: Executor, cores: Cores, job: _Job) -> Any:
        while self._jobs[0] is not job:
            if dropped := self._jobs.popleft().future:
                dropped.cancel()
        futures = []
        for each in islice(self._jobs, _AHEAD * cores.number):
            each.future = each.future or processes.submit(_work, cores.opener, each.work)
            futures.append(each.future)
        self._jobs.popleft()
        job.future = None
        return futures[0].result()


@contextlib.contextmanager
def workers_for(shelf: Shelf, cores: Cores | None) -> Iterator[Workers]:
    if cores is None or cores.number == 1:
        yield Workers(shelf, None, None)
        return
    # Not forked, since no connection to a database survives that.
    processes = ProcessPoolExecutor(cores.number, get_context("spawn"), _begin, (NICENESS,))
    try:
        yield Workers(shelf, processes, cores)
    except BrokenExecutor:
        raise UserError(
            "Not verified: one of the processes was stopped, perhaps for want of memory. Run this "
            "again, with fewer --jobs."
        ) from None
    finally:
        processes.shutdown()


def _begin(niceness: int) -> None:
    forbid_core_dumps()
    os.nice(niceness)
    # Ctrl-C ends it at once and silently, even in the midst of a long query.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(opener: Opener, work: Callable[[Shelf], T]) -> T:
    try:
        if not _shelves:
            _shelves.append(_in_a_worker.enter_context(opener()))
        return work(_shelves[0])
    except UserError as error:
        # Not every kind of it can be pickled.
        raise UserError(str(error)) from None
