"""A courier in this process, which does one job at a time when a test says so."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import tomli_w

from upcard.courier.duties import duty_of
from upcard.courier.loop import Courier
from upcard.courier.post import open_post


def link(office, settings, kind, id):
    """Gives the PC whose settings these are a credential and an `[office]` section."""
    credential = settings.with_suffix(".credential")
    credential.write_text(office.admit(kind, id))
    section = {"url": office.url, "credential_file": credential.name, "folder": f"{id}.office"}
    with settings.open("a") as file:
        file.write("\n" + tomli_w.dumps({"office": section}))
    return settings


@contextlib.asynccontextmanager
async def courier_of(settings):
    duty = duty_of(settings)
    async with open_post(duty.office) as post:
        yield Courier(duty, post)


def deliver(*pcs):
    """A new courier for each sends all that is ready. It can be called in virtual time."""

    async def send():
        for settings in pcs:
            async with courier_of(settings) as courier:
                await courier.sender.send_all()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, send()).result()


def link_floor(office, folder):
    """Each table and the pool that a simulated floor left in this folder."""
    tables = [
        link(office, path, "table", path.stem) for path in sorted(folder.glob("table-?.toml"))
    ]
    return [*tables, link(office, folder / "pool.toml", "pool", "floor")]
