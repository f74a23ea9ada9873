"""An `async def` test runs in virtual time, unless it is marked `real_time`."""

import asyncio
import contextlib
import gc
import inspect
import os

import pytest
from hypothesis import settings

from upcard_sim.virtual_time import run_virtual

pytest_plugins = ["tests.support.databases", "tests.support.tables"]

# These start first, so that the run does not end with one worker waiting on real time.
SLOWEST = ("tests/display/test_real_", "tests/sim/", "tests/twins/")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests last to the end, so the garbage collector need never walk them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST))


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    run = asyncio.run if pyfuncitem.get_closest_marker("real_time") else run_virtual
    run(_with_contexts(test, arguments))
    return True


async def _with_contexts(test, arguments):
    """A fixture that needs the test's loop returns an async context manager, entered here."""
    async with contextlib.AsyncExitStack() as stack:
        for name, value in arguments.items():
            if isinstance(value, contextlib.AbstractAsyncContextManager):
                arguments[name] = await stack.enter_async_context(value)
        await test(**arguments)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr[2]}"
    return report
