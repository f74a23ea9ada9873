import asyncio
import threading

import pytest

from upcard.offload import in_thread

pytestmark = pytest.mark.real_time


async def test_the_loop_goes_on_while_a_slow_job_works():
    order, may_end = [], threading.Event()

    def job():
        assert may_end.wait(30)
        return "committed"

    asyncio.get_running_loop().call_soon(lambda: (order.append("loop"), may_end.set()))
    assert await in_thread(job, lambda: order.append("meanwhile")) == "committed"
    assert order == ["meanwhile", "loop"]


async def test_a_job_that_has_already_failed_raises_its_error():
    failed = threading.Event()

    def job():
        failed.set()
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        await in_thread(job, failed.wait)


@pytest.mark.parametrize("stopped_by", ["a cancellation", "a fault meanwhile"])
async def test_a_job_is_seen_through(stopped_by):
    ended, may_end = [], threading.Event()

    def meanwhile():
        asyncio.get_running_loop().call_soon(may_end.set)
        if stopped_by == "a fault meanwhile":
            raise KeyError
        caller.cancel()

    caller = asyncio.create_task(in_thread(lambda: ended.append(may_end.wait(30)), meanwhile))
    with pytest.raises(KeyError if stopped_by == "a fault meanwhile" else asyncio.CancelledError):
        await caller
    assert ended == [True]
