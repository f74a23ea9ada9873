import asyncio
import select

from upcard_drivers.links.timers import run_precisely


def test_a_wait_is_not_rounded_up_to_a_millisecond(monkeypatch):
    waits, wait = [], select.select
    monkeypatch.setattr(select, "select", lambda *how: waits.append(how[3]) or wait(*how))

    async def nap():
        while not waits:
            await asyncio.sleep(0.0005)

    run_precisely(nap())

    assert 0 < waits[0] <= 0.0005


def test_a_descriptor_ends_a_long_wait():
    async def wait_for_a_thread():
        async with asyncio.timeout(3600):
            return await asyncio.to_thread(lambda: "done")

    assert run_precisely(wait_for_a_thread()) == "done"
