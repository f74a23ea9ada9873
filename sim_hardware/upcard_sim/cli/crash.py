import asyncio
import logging
import shutil
import tempfile
from pathlib import Path

import click

from upcard.logs import configure_logging
from upcard_sim.campaigns.crash.run import crash
from upcard_sim.cli.progress import conclude, progress_bar
from upcard_sim.runtime.bytecode import children_start_compiled

MOST_KILLS = 10_000


@click.command()
@click.option(
    "--kills",
    type=click.IntRange(1, MOST_KILLS),
    default=200,
    show_default=True,
    help="How many times to send SIGKILL. Each takes about a second.",
)
@click.option(
    "--seed", type=int, default=1, show_default=True, help="Fixes the bets, cards and delays."
)
@click.option("--json", "as_json", is_flag=True, help="Print kills, counts and violations as JSON.")
def command(kills: int, seed: int, as_json: bool) -> None:
    """Kill real controllers and their pool at random moments in play, and check their files.

    Four linked tables deal on while their processes are killed and started again. Afterwards every
    state, reply, request and answer that reached the broker must be in a journal or the ledger,
    every chain must verify, no card may have been released without a resume, and the tables must
    agree with the pool and with the felt.

    A violation makes the exit status 1, and the files are then kept.
    """
    configure_logging(logging.ERROR)
    folder = Path(tempfile.mkdtemp(prefix="upcard-crash-"))
    try:
        with children_start_compiled(), progress_bar() as bar:
            killing = bar.add_task("Killing", total=kills)
            run = asyncio.run(crash(folder, kills, seed, on_kill=lambda: bar.advance(killing)))
        report = run.report()
        counts = {
            "kills": run.kills.total(),
            **{f"{kind}_kills": run.kills[kind] for kind in ("controller", "pool")},
            **report.checked,
        }
        conclude(counts, report.violations, as_json=as_json)
        shutil.rmtree(folder)
    finally:
        if folder.exists():
            click.echo(f"The journals, the ledger and the logs are kept in {folder}.", err=True)
