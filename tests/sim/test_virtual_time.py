import asyncio
import os
import signal

import pytest

from upcard_sim.virtual_time import Deadlock, run_virtual


def test_timers_due_together_ring_in_the_order_that_they_were_set():
    async def main():
        loop, rung = asyncio.get_running_loop(), []
        for number in range(50):
            loop.call_later(3600, rung.append, number)
        await asyncio.sleep(3600)
        return loop.time(), rung

    assert run_virtual(main()) == (3600, list(range(50)))


def test_waiting_for_nothing_is_an_error_and_not_a_hang():
    with pytest.raises(Deadlock):
        run_virtual(asyncio.Event().wait())


def test_a_timer_that_fails_ends_the_run_and_its_tasks_are_wound_up():
    wound_up = []

    async def main():
        asyncio.get_running_loop().call_later(1, int, "one")
        try:
            await asyncio.sleep(2)
        except asyncio.CancelledError:
            wound_up.append(asyncio.get_running_loop().time())
            raise

    with pytest.raises(ValueError, match="one"):
        run_virtual(main())
    assert wound_up == [1]


def test_ctrl_c_ends_the_run():
    async def main():
        asyncio.get_running_loop().call_later(1, os.kill, os.getpid(), signal.SIGINT)
        while True:
            await asyncio.sleep(1)

    # A job in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_virtual(main())
    finally:
        signal.signal(signal.SIGINT, before)
