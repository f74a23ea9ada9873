"""The wall clock. Intervals are timed by the event loop's clock, which is never stepped."""

import time


def wall_ms() -> int:
    """Unix time, as every record and message carries it."""
    return time.time_ns() // 1_000_000
