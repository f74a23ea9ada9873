"""Tells a heartbeat that proves its sender alive from a copy that a broker had kept.

A broker marks such a copy as retained only for its own subscriber. When a bridge reconnects, the
broker at its other end passes the copy on as if it were new.
"""

from collections.abc import Callable

from upcard.contract.base import HEARTBEAT_MS, Status


class Heartbeats:
    """Those of one sender."""

    def __init__(self, wall_ms: Callable[[], int]) -> None:
        self._wall_ms = wall_ms
        self._sent_ms, self._lag_ms = 0, 0

    def prove_life(self, beat: Status, *, retained: bool) -> bool:
        """A live one comes on time: by our clock, or, as clocks differ, by the one before it."""
        if retained or not beat.online:
            return False
        lag_ms = self._wall_ms() - beat.at_ms
        in_step = beat.at_ms > self._sent_ms and abs(lag_ms - self._lag_ms) < HEARTBEAT_MS
        self._sent_ms, self._lag_ms = beat.at_ms, lag_ms
        return in_step or abs(lag_ms) < HEARTBEAT_MS


def is_a_late_will(status: Status, boot: str) -> bool:
    """Whether this is the will of an earlier process, and says nothing of the one with `boot`.

    A pool adds a suffix to its boot while it runs, but its will keeps the boot that it began with.
    """
    return not (status.online or status.at_ms or boot.startswith(status.boot))
