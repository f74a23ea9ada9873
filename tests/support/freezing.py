"""A standstill in virtual time."""

import asyncio


def freeze(seconds):
    """The clock moves on while nothing runs, as it does for a stopped process."""
    asyncio.get_running_loop()._now_s += seconds
