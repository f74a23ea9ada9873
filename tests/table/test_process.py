import asyncio
import subprocess
import sys
import urllib.request

import pytest

from upcard_sim.runtime.processes import free_port

LIBRARIES = "aiohttp cryptography greenlet jinja2 numpy psycopg rich sqlalchemy tomlkit upcard_sim"
OTHER_PROGRAMS = "audit broker courier display install office pool technician"


def test_the_controller_loads_nothing_heavy():
    probe = "import sys, upcard.cli.main, upcard.cli.run; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout

    assert "upcard.table.controller" in loaded.split()
    assert not set(LIBRARIES.split()) & set(loaded.split())
    assert not {f"upcard.{other}" for other in OTHER_PROGRAMS.split()} & set(loaded.split())


@pytest.mark.real_time
async def test_metrics_show_commits_and_which_device_is_down(live_floor):
    port = free_port()
    table = await live_floor.add_table(settings={"table": {"metrics_port": port}})
    table.equipment.unplug("shuffler")

    def scrape():
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            return page.read().decode()

    async with asyncio.timeout(60):
        while 'upcard_device_up{device="shuffler"} 0' not in (
            text := await asyncio.to_thread(scrape)
        ):
            await asyncio.sleep(0.1)
    values = dict(line.split() for line in text.splitlines() if not line.startswith("#"))
    assert float(values["upcard_commit_seconds_count"]) > 0
    assert float(values["upcard_holds"]) == float(values["upcard_commit_failures_total"]) == 0
