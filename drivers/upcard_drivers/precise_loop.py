"""An event loop whose timers are finer than a millisecond.

Linux's epoll counts whole milliseconds, and Python rounds up to them. At 115200 baud a Modbus poll
takes three, so each rounded wait would lengthen the cycle by up to a third.
"""

import asyncio
import select
import selectors
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

# select() takes no descriptor from this one up.
_SELECT_LIMIT = 1024


class _PreciseSelector(selectors.DefaultSelector):
    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is not None and timeout > 0 and self.fileno() < _SELECT_LIMIT:
            # The selector's own descriptor is readable once any that it watches is ready.
            if not select.select([self], [], [], timeout)[0]:
                return []
            timeout = 0
        return super().select(timeout)


def run_precisely(main: Coroutine[Any, Any, T]) -> T:
    """Use it as `asyncio.run`."""
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(_PreciseSelector())) as loop:
        return loop.run(main)
