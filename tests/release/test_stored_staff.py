"""Staff and screens that release 1 knew are still let in."""

import asyncio
import json
import shutil
import socket

import aiohttp
import pytest

from tests.release.stored import PATIENCE_S, RELEASE, bodies, display, printed, restarted, unpack

NOT_ADMITTED = 4401


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def test_badges_and_pins_still_work_at_a_table_after_the_file_is_edited(tmp_path, logs):
    folder = unpack("closed", tmp_path)
    staff = shutil.copy(RELEASE / "office" / "staff.toml", folder)
    printed("staff", "change", staff, "39", "--name", "Shift manager")

    async with restarted(folder) as table:
        wrong = await table.send("open_table", {"staff": "28", "pin": "402817"})
        assert wrong["code"] == "not-recognised"
        await table.do("open_table", {"staff": "28", "pin": "918364"})
        await table.do("sign_in", {"badge": "OFFICE-D-5521"})
        await table.do("close_table", {"badge": "OFFICE-M-1148"})

    assert [
        bodies(folder, "table-opened")[-1]["by"],
        bodies(folder, "dealer-changed")[-1]["dealer"],
        bodies(folder, "table-closed")[-1]["by"],
    ] == [
        {"id": "28", "name": "Supervisor 28", "role": "supervisor"},
        {"id": "17", "name": "Dealer 17", "role": "dealer"},
        {"id": "39", "name": "Shift manager", "role": "manager"},
    ]


@pytest.mark.real_time
async def test_paired_screens_are_still_let_in_to_their_own_pages(tmp_path):
    folder, port = unpack("office", tmp_path), free_port()
    url = f"http://127.0.0.1:{port}"
    cookies = json.loads((folder / "cookies.json").read_text())

    async def is_up(browser):
        try:
            return (await browser.get(f"{url}/healthz")).ok
        except aiohttp.ClientConnectionError:
            return False

    async def admitted(browser, screen, page):
        ((name, secret),) = cookies[screen].items()
        # A cookie is named for the server's port.
        headers = {"Origin": url, "Cookie": f"{name.replace('8080', str(port))}={secret}"}
        async with browser.ws_connect(f"{url}/feed/{page}", headers=headers) as feed:
            first = await feed.receive()
            assert first.type is aiohttp.WSMsgType.TEXT or first.data == NOT_ADMITTED
            return first.type is aiohttp.WSMsgType.TEXT

    async with display(folder, port), aiohttp.ClientSession() as browser:
        async with asyncio.timeout(PATIENCE_S):
            while not await is_up(browser):
                await asyncio.sleep(0.05)

        assert await admitted(browser, "paired terminal", "dealer/table-1")
        assert await admitted(browser, "paired pit", "pit")
        assert not await admitted(browser, "paired terminal", "pit")
        assert not await admitted(browser, "signed in", "pit")  # That shift ended long ago.

        printed("display", folder / "display.toml", "--unpair", "table-1")
        assert not await admitted(browser, "paired terminal", "dealer/table-1")
        assert await admitted(browser, "paired pit", "pit")
