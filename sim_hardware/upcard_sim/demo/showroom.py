"""Everything running at once, as the demo needs it.

A broker, a pool, the controllers and the display server, and perhaps an office with a courier for
each of them. Each is a real process on loopback.
"""

import asyncio
import contextlib
import os
import tomllib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from upcard.display.pairing import pairing_link
from upcard.display.settings import DisplaySettings, load_display
from upcard.display.template import display_toml
from upcard.game.library import load_game
from upcard_sim.floor import POOL_ID, RealFloor, real_floor
from upcard_sim.rig.pools import soon_won
from upcard_sim.rig.settings_files import write_toml
from upcard_sim.runtime.processes import free_port, is_listening
from upcard_sim.table import Table

if TYPE_CHECKING:
    from upcard_sim.rig.office import Office

_DISPLAY_FILE = "display.toml"
_LISTEN_POLL_S = 0.05


@dataclass(frozen=True)
class Showroom:
    """`pages` has addresses by name: sign, meter, dealer, pit. A staff page's pairs one browser.

    The sign and the terminal are those of `table`, which is the first.
    """

    floor: RealFloor
    table: Table
    pages: dict[str, str]


@contextlib.asynccontextmanager
async def showroom(
    folder: Path, *, game: str, rig: str, pace: float, seed: int, tables: int | None = None
) -> AsyncIterator[Showroom]:
    """`game` is a shipped name or an absolute path. The staff are those of `rig.staff`.

    Given a number of `tables`, it has an office.
    """
    has_pool = load_game(game).progressive is not None
    with _office_in(folder) if tables else contextlib.nullcontext() as office:
        async with real_floor(folder, seed=seed) as floor:
            floor.office = office
            if has_pool:
                await floor.add_pool(game, soon_won(load_game(game)))
            await _add_tables(floor, tables or 1, game, rig, pace)
            served = await _start_display(floor)
            if office:
                await floor.start("office", "office", office.path)
            await asyncio.gather(*(table.open() for table in floor.tables.values()))
            await _until_listening(served.display.port)
            if office:
                await _until_listening(office.settings.office.port)
                await floor.start_couriers()
                await floor.start("display-courier", "courier", floor.folder / _DISPLAY_FILE)
            table, *_ = floor.tables.values()
            pages = {
                "sign": f"{served.url}/sign/{table.id}",
                **({"meter": f"{served.url}/meter/{POOL_ID}"} if has_pool else {}),
                "dealer": pairing_link(served, table.id),
                "pit": pairing_link(served, None),
            }
            yield Showroom(floor, table, pages)


def _office_in(folder: Path) -> "contextlib.AbstractContextManager[Office]":
    # Only here, since SQLAlchemy is slow to load.
    from upcard_sim.rig.office import open_office

    return open_office(folder)


async def _add_tables(floor: RealFloor, count: int, game: str, rig: str, pace: float) -> None:
    """No more start at once than there are cores, or the first could lose patience."""
    cores = os.cpu_count() or 1
    for number in range(1, count + 1):
        table = await floor.add_table(game=game, rig=rig, pace=pace, opened=False)
        if number % cores == 0:
            await table.terminal.until(lambda _: True, "the controller")


async def _start_display(floor: RealFloor) -> DisplaySettings:
    path = floor.folder / _DISPLAY_FILE
    text = display_toml(port=free_port(), mqtt_port=floor.broker.port, data_dir=".")
    joined = floor.office.join("display", "display") if floor.office else {}
    write_toml(path, tomllib.loads(text) | joined)
    await floor.start("display", "display", path)
    return load_display(path)


async def _until_listening(port: int) -> None:
    while not is_listening(port):
        await asyncio.sleep(_LISTEN_POLL_S)
