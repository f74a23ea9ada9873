import asyncio
from pathlib import Path

import click
import structlog

from upcard.logs import configure_logging, log_crashes
from upcard.office.copies.indexing import index_all
from upcard.office.settings import OfficeSettings, load_office
from upcard.office.site.app import serving_office
from upcard.office.store.database import Database
from upcard.process import forbid_core_dumps, until_stopped
from upcard.systemd import stay_alive


@click.command()
@click.argument("settings_file", metavar="OFFICE.toml", type=click.Path(path_type=Path))
def command(settings_file: Path) -> None:
    """Run the office that OFFICE.toml describes, until it is stopped.

    It holds the floor's staff, games, limits and settings, and a copy of every closed round. No
    table waits for it.
    """
    settings = load_office(settings_file)
    with Database(settings, create=True) as database:
        index_all(database)
        configure_logging()
        log_crashes()
        forbid_core_dumps()
        asyncio.run(until_stopped(_serve(settings, database)))


async def _serve(settings: OfficeSettings, database: Database) -> None:
    async with serving_office(settings, database):
        structlog.get_logger().info("serving the office", url=settings.url)
        await stay_alive()
