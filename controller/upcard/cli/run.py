import contextlib
import gc
import secrets
from functools import partial
from pathlib import Path
from random import SystemRandom

import click

# First, because it imports structlog in the way that keeps the process light.
from upcard.logs import configure_logging, log_crashes

# isort: split
from upcard.cli.edges import require_house_edge, warn_of_edge
from upcard.clock import wall_ms
from upcard.journal.writer import Journal
from upcard.process import forbid_core_dumps, until_stopped
from upcard.table.controller import Controller
from upcard.table.ratings import in_a_subprocess
from upcard.table.settings.file import TableSettings, load_table
from upcard.table.surroundings import Surroundings
from upcard.twins import Holder
from upcard_config.errors import UserError
from upcard_config.passwords import CredentialError
from upcard_drivers.links import SystemPorts
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.precise_loop import run_precisely


@click.command()
@click.argument("table", type=click.Path(path_type=Path), metavar="TABLE.toml")
def command(table: Path) -> None:
    """Run the controller for the table that TABLE.toml describes, until it is stopped.

    It starts whether or not its devices and broker are there, and takes them up as they appear.
    If it was stopped during a round, it comes back in that round, held for a supervisor.
    """
    gc.freeze()  # No collection need walk the modules while the journal is replayed.
    settings = load_table(table, vet=require_house_edge)
    configure_logging()
    log_crashes()
    forbid_core_dumps()
    with Journal.open(settings.journal_path, settings.id) as journal:
        run_precisely(_run(settings, journal))


def _bus(settings: TableSettings) -> MqttBus | None:
    try:
        return MqttBus(settings.mqtt, f"upcard-table-{settings.id}") if settings.mqtt else None
    except CredentialError as error:
        raise UserError(f"{settings.path}: mqtt: {error}") from None


async def _run(settings: TableSettings, journal: Journal) -> None:
    surroundings = Surroundings(
        ports=SystemPorts(),
        bus=_bus(settings),
        journal=journal,
        boot=secrets.token_hex(6),
        wall_ms=wall_ms,
        random=SystemRandom(),
        holder=Holder.of_file(settings.journal_path),
        judge_terms=partial(warn_of_edge, settings.id),
        vet=require_house_edge,
        rate=in_a_subprocess,
    )
    with contextlib.ExitStack() as stack:
        metrics = None
        if settings.metrics_port:
            from upcard.table.metrics import Metrics  # Only a table that serves them pays for it.

            metrics = Metrics()
            stack.enter_context(metrics.serve(settings.metrics_port))
        controller = Controller(settings, surroundings, metrics)
        # What has been loaded lives for ever; a collection that walked it would stall a round.
        gc.freeze()
        await until_stopped(controller.run())
