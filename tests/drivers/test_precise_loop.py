import asyncio
import os
import select

import pytest

from upcard_drivers.links import SystemPorts
from upcard_drivers.modbus.settings import ModbusSettings
from upcard_drivers.precise_loop import run_precisely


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


@pytest.mark.real_time
async def test_a_request_keeps_its_silence_from_the_last_byte_heard():
    device, host = os.openpty()
    settings = ModbusSettings.model_construct(port=os.ttyname(host))
    link = await SystemPorts().open_serial(settings)
    await asyncio.sleep(0.01)

    link.write(b"after a long silence", after_s=0.01)
    assert os.read(device, 64) == b"after a long silence"

    os.write(device, b"reply")
    assert await link.read() == b"reply"
    link.write(b"too soon", after_s=3600)
    link.write(b"no pause")
    assert os.read(device, 64) == b"no pause"
    await link.close()
    os.close(device)
    os.close(host)
