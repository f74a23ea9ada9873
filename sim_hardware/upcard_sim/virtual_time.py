"""An event loop whose clock jumps to the next timer, so that hours of play take moments.

A round is thousands of polls, each a timer and a callback. This loop has no sockets or threads to
watch, so it keeps both in plain queues, which cost less than asyncio's own and keep their order.
asyncio's loop is given a single callback, which works those queues until `stop`.
"""

import asyncio
import contextvars
import gc
import heapq
import itertools
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

# Nearly all that a simulation allocates is freed at once, so frequent collections find nothing.
# At Python's own threshold, a round takes 4% longer.
_ALLOCATIONS_PER_COLLECTION = 50_000


class Deadlock(RuntimeError):
    """Every task is waiting, and no timer will wake one."""


@dataclass(slots=True, eq=False)
class _Call:
    """Stands in for asyncio's `Handle` and `TimerHandle`."""

    due_s: float
    callback: Callable[..., object] | None
    args: tuple[object, ...]
    context: contextvars.Context | None

    def cancel(self) -> None:
        self.callback, self.args = None, ()

    def cancelled(self) -> bool:
        return self.callback is None

    def when(self) -> float:
        return self.due_s


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    """Timers that are due together run in the order in which they were set."""

    def __init__(self) -> None:
        super().__init__()
        self._now_s = 0.0
        self._soon: deque[_Call] = deque()
        self._timers: list[tuple[float, int, _Call]] = []
        self._order = itertools.count()
        self._stop_asked = False
        self._failures: list[BaseException] = []

    def run_forever(self) -> None:
        super().call_soon(self._take_turns)
        super().run_forever()
        if self._failures:
            raise self._failures.pop()

    def stop(self) -> None:
        self._stop_asked = True

    def time(self) -> float:
        return self._now_s

    def call_soon(self, callback: Callable[[*Ts], object], *args: *Ts, context: Any = None) -> Any:
        call = _Call(self._now_s, callback, args, context)
        self._soon.append(call)
        return call

    call_soon_threadsafe = call_soon  # Only Ctrl-C comes this way, and on this thread.

    def call_at(
        self, when: float, callback: Callable[[*Ts], object], *args: *Ts, context: Any = None
    ) -> Any:
        call = _Call(when, callback, args, context)
        heapq.heappush(self._timers, (when, next(self._order), call))
        return call

    def call_later(
        self, delay: float, callback: Callable[[*Ts], object], *args: *Ts, context: Any = None
    ) -> Any:
        return self.call_at(self._now_s + delay, callback, *args, context=context)

    def _take_turns(self) -> None:
        try:
            while not self._stop_asked:
                self._take_turn()
        except BaseException as failure:
            self._failures.append(failure)
        self._stop_asked = False
        super().stop()

    def _take_turn(self) -> None:
        soon, timers = self._soon, self._timers
        if not soon:
            while timers and timers[0][2].callback is None:
                heapq.heappop(timers)
            if not timers:
                raise Deadlock("nothing is left to wait for; threads and sockets need real time")
            self._now_s = max(self._now_s, timers[0][0])
        while timers and timers[0][0] <= self._now_s:
            soon.append(heapq.heappop(timers)[2])
        for _ in range(len(soon)):
            call = soon.popleft()
            if call.callback is None:
                continue
            if call.context is None:
                call.callback(*call.args)
            else:
                call.context.run(call.callback, *call.args)


def run_virtual(main: Coroutine[Any, Any, T]) -> T:
    """An exception in a timer's callback ends the run, where asyncio would only log it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        with asyncio.Runner(loop_factory=VirtualTimeLoop) as runner:
            return runner.run(main)
    finally:
        gc.set_threshold(*thresholds)
