import asyncio
import logging
from pathlib import Path

import click

from upcard.logs import configure_logging
from upcard_sim.campaigns.day.run import shift_of, work_a_day
from upcard_sim.cli.folders import working_folder
from upcard_sim.cli.options import data_dir_option, postgres_option
from upcard_sim.cli.progress import conclude, progress_bar
from upcard_sim.rig.office import open_office
from upcard_sim.runtime.bytecode import children_start_compiled

MOST_ROUNDS = 5_000


@click.command()
@click.option(
    "--rounds",
    type=click.IntRange(1, MOST_ROUNDS),
    default=600,
    show_default=True,
    help="On the whole floor.",
)
@click.option(
    "--seed", type=int, default=1, show_default=True, help="Fixes the play, and the faults' order."
)
@postgres_option(help="Keep the office's records in PostgreSQL.")
@data_dir_option(help="Keep the settings, the records and the logs here.")
@click.option("--json", "as_json", is_flag=True, help="Print counts and violations as JSON.")
def command(rounds: int, seed: int, postgres: bool, data_dir: Path | None, as_json: bool) -> None:
    """Play a day while the office and its couriers are killed, and their network is cut.

    A table of each rig and a pool play under the soak's faults. Afterwards the office must have
    each record once, find each round, verify, and give the report that the PCs' own files give,
    with the money that was on the felt. Meanwhile it must never have a round that is in play, nor
    report money as unexplained.

    A violation makes the exit status 1.
    """
    configure_logging(logging.ERROR)
    with (
        working_folder(data_dir, resumes=False) as folder,
        open_office(folder, in_postgres=postgres) as office,
        children_start_compiled(),
        progress_bar() as bar,
    ):
        dealing = bar.add_task("Dealing", total=rounds)
        day = asyncio.run(work_a_day(office, shift_of(seed, rounds), lambda: bar.advance(dealing)))
    counts = {name.replace("-", "_"): count for name, count in day.counts.items()}
    conclude(counts, day.violations, as_json=as_json)
