import asyncio
from pathlib import Path

import click

from upcard.courier.duties import duty_of
from upcard.courier.loop import run_courier
from upcard.logs import configure_logging, log_crashes
from upcard.process import forbid_core_dumps, until_stopped


@click.command()
@click.argument("settings_file", metavar="SETTINGS", type=click.Path(path_type=Path))
def command(settings_file: Path) -> None:
    """Keep a table, a pool or a display in touch with its office, until it is stopped.

    It fetches the staff and a table's rules, and sends the journal's closed rounds or the ledger.
    SETTINGS need an [office] section, which `upcard join` writes. Nothing waits for the courier.
    """
    duty = duty_of(settings_file)
    configure_logging()
    log_crashes()
    forbid_core_dumps()
    asyncio.run(until_stopped(run_courier(duty)))
