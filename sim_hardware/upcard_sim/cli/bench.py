import json
import logging
import math
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import click
from rich import box
from rich.console import Console
from rich.progress import Progress, TaskID
from rich.table import Table
from rich.text import Text

from upcard.logs import configure_logging
from upcard.pool.book.book import MAX_TABLES
from upcard_sim.cli.folders import working_folder
from upcard_sim.cli.options import data_dir_option
from upcard_sim.cli.progress import progress_bar
from upcard_sim.runtime.bytecode import children_start_compiled

LONGEST_S = 3600
POOL_TABLES = 1000


class Target(NamedTuple):
    least: float = -math.inf
    most: float = math.inf

    def judged(self, value: float) -> Text:
        bound = f"at most {self.most:,}" if self.most < math.inf else f"at least {self.least:,}"
        if self.least <= value <= self.most:
            return Text(f"{bound}: met", "green")
        return Text(f"{bound}: missed", "bold red")


TARGETS = {
    "latency": {
        "p50_ratio": Target(most=1.35),
        "p99_ratio": Target(most=2),
        "rss_mib": Target(most=55),
    },
    "sensors": {
        "cycle_ratio": Target(most=1.2),
        "cycle_ratio_9600": Target(most=1.2),
        "lamp_p99_ms": Target(most=100),
        "idle_cpu_percent": Target(most=5),
    },
    "pool": {"contributions_per_s": Target(least=1000), "meter_p99_ms": Target(most=100)},
    "failover": {
        "lost": Target(most=0),
        "doubled": Target(most=0),
        "stale_messages": Target(most=0),
        "pool_failover_s": Target(most=5),
        "database_failover_s": Target(most=15),
    },
    "growth": {"restart_s": Target(most=1), "restart_ratio": Target(most=1.2)},
    "archive": {"table_worst_ms": Target(most=100), "pool_worst_ms": Target(most=250)},
    "restart": {"restart_s": Target(most=1), "map_restart_s": Target(most=3)},
    "odds": {"cold_s": Target(most=4), "side_bet_s": Target(most=1)},
    "history": {"rounds_ratio": Target(most=1.5), "report_ratio": Target(most=1.5)},
    "office": {"p99_ms": Target(most=200), "worst_ratio": Target(most=1.5)},
    "order": {"p99_ms": Target(most=5)},
    "leads": {"seconds": Target(most=60), "rss_mib": Target(most=500)},
    "sim": {},
}
LARGER_POOL = {"contributions_per_s": Target(least=2000), "meter_p99_ms": Target(most=250)}


@click.command()
@click.argument("name", type=click.Choice(list(TARGETS)))
@click.option(
    "--seconds",
    type=click.IntRange(1, LONGEST_S),
    default=25,
    show_default=True,
    help="How long to measure, apart from setting up.",
)
@click.option("--postgres", is_flag=True, help="For office, pool and archive: use PostgreSQL.")
@click.option(
    "--tables",
    type=click.IntRange(1, MAX_TABLES),
    help=f"For pool: how many, each with its own connection.  [default: {POOL_TABLES}]",
)
@click.option(
    "--signs", type=click.IntRange(0), help="For pool: how many of the tables hear the meter too."
)
@data_dir_option(help="For office: keep what is built here, and use or finish what is there.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    name: str,
    seconds: int,
    postgres: bool,
    tables: int | None,
    signs: int | None,
    data_dir: Path | None,
    as_json: bool,
) -> None:
    """Run one benchmark, and set its figures beside their targets.

    \b
    latency   A device's last byte to a subscriber, against a bare pipeline.
    sensors   The Modbus cycle, a chip to its lamp, and an idle table's CPU.
    pool      Linked tables on one pool: joining, at a floor's pace, and in a rush.
    failover  A pool and its PostgreSQL primary fail under 100 tables.
    growth    Restarts on journals of 10,000 and 100,000 rounds. Needs 3 GB.
    archive   The longest wait at a table and a pool while each is archived. Needs 1 GB.
    restart   Restarts in mid-round, with no map and with one of 100,000 chips.
    odds      `upcard odds` on both games, cold, and after a change to a side bet.
    history   Lists and a day's report on 2 days and on 20; `upcard verify`, full and nightly.
    office    Finding and opening a round among 20,000 and 200,000. Needs 2 GB.
    order     The inference of where the packets went: seven seats, 200 touches.
    leads     `upcard leads` on a day of 40 tables. Needs 1 GB.
    sim       Clean rounds a second in virtual time.

    Run it on a quiet machine. Files go under TMPDIR, which should be on the disk that is to be
    measured. A missed target does not change the exit status.
    """
    if name != "office" and data_dir:
        raise click.UsageError("Only `bench office` takes --data-dir.")
    if name not in ("office", "pool", "archive") and postgres:
        raise click.UsageError("Only `bench office`, `pool` and `archive` take --postgres.")
    if name != "pool" and (tables or signs is not None):
        raise click.UsageError("Only `bench pool` takes --tables and --signs.")
    tables, signs = tables or POOL_TABLES, signs or 0
    if signs > tables:
        raise click.UsageError(f"--signs is more than the {tables:,} tables. Raise --tables.")
    targets = LARGER_POOL if tables > POOL_TABLES else TARGETS[name]
    configure_logging(logging.ERROR)
    errors = Console(stderr=True)
    if errors.is_terminal:
        errors.print(f"Setting up, then measuring for {seconds} s.", highlight=False)
    with children_start_compiled():
        measure = import_module(f"upcard_sim.campaigns.bench.{name}").measure
        if name == "office":
            with working_folder(data_dir, resumes=True) as folder, progress_bar() as bar:
                show = partial(_show_building, bar, bar.add_task("Building", total=None))
                measured = measure(seconds, folder, in_postgres=postgres, on_built=show)
        elif name == "pool":
            measured = measure(seconds, tables=tables, signs=signs, in_postgres=postgres)
        elif name == "archive":
            measured = measure(seconds, in_postgres=postgres)
        else:
            measured = measure(seconds)
    figures = {key: round(value, 3) for key, value in measured.items()}
    if as_json:
        click.echo(json.dumps(figures))
        return
    table = Table("Figure", "Measured", "Target", box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    for key, value in figures.items():
        target = targets.get(key)
        shown = f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
        table.add_row(key, shown, target.judged(value) if target else "")
    Console().print(table)


def _show_building(bar: Progress, task: TaskID, built: int, due: int) -> None:
    bar.update(task, completed=built, total=due)
    if built == due:
        bar.stop()
