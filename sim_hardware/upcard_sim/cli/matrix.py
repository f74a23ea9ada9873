import json

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from upcard.table.settings.template import RIGS
from upcard_sim.campaigns.matrix import (
    CLEAN,
    ROWS,
    TrialCounts,
    shares,
    tally,
    work_share,
)
from upcard_sim.cli.workers import deal_shares
from upcard_sim.world.mistakes import MISTAKES

MOST_RUNS = 1_000_000


@click.command()
@click.option(
    "--runs",
    type=click.IntRange(1, MOST_RUNS),
    default=5,
    show_default=True,
    help="Rounds for each rig and mistake.",
)
@click.option("--seed", type=int, default=1, show_default=True, help="One seed gives one result.")
@click.option(
    "--rig", "rigs", type=click.Choice(list(RIGS)), multiple=True, help="Only this rig. Repeatable."
)
@click.option(
    "--mistake",
    "rows",
    type=click.Choice(ROWS),
    multiple=True,
    metavar="NAME",
    help='Only this mistake, or "clean". Repeatable.',
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes to work in, if not all cores.")
@click.option("--json", "as_json", is_flag=True, help="Print runs and catches as JSON.")
def command(
    *,
    runs: int,
    seed: int,
    rigs: tuple[str, ...],
    rows: tuple[str, ...],
    jobs: int | None,
    as_json: bool,
) -> None:
    """Make each mistake on each rig, at random tables of both games, and count the catches.

    Untidy people play in virtual time, through the real drivers and controller. Only a deviation
    that is about the mistake is a catch. The "clean" row counts false alarms, and a true note that
    a spot was covered or bare is none. Clean rounds must also take two presses and settle as the
    felt says; any that does not makes the exit status 1.

    \b
    To look for false alarms in 1,000 rounds:
      upcard-sim matrix --rig standard --mistake clean --runs 1000
    """
    rigs = tuple(rig for rig in RIGS if rig in rigs or not rigs)
    rows = tuple(row for row in ROWS if row in rows or not rows)
    work = list(shares(rigs, rows, runs, seed))
    total = sum(len(share.rows) for share in work)
    trials = deal_shares(work_share, work, rounds=total, jobs=jobs)
    counts = tally(trials, rigs, rows)
    if as_json:
        click.echo(json.dumps(counts))
    else:
        Console().print(_as_table(counts, rows))
    problems = sorted(problem for trial in trials for problem in trial.problems)
    if problems:
        click.echo("\n".join(problems), err=True)
        raise SystemExit(1)


def _as_table(counts: TrialCounts, rows: tuple[str, ...]) -> Table:
    table = Table("Caught / runs", box=box.SIMPLE_HEAD)
    for rig in counts:
        table.add_column(rig, justify="right")
    families = [MISTAKES[row].family if row in MISTAKES else CLEAN for row in rows]
    for row, family, following in zip(rows, families, [*families[1:], None], strict=True):
        cells = (_cell(row, **counts[rig][row]) for rig in counts)
        label = "clean (false alarms)" if row == CLEAN else row
        table.add_row(label, *cells, end_section=family != following)
    return table


def _cell(row: str, runs: int, caught: int) -> Text:
    if row == CLEAN:
        return Text(f"{caught:,} / {runs:,}", "bold red" if caught else "green")
    return Text(f"{caught:,} / {runs:,}", {runs: "green", 0: "dim"}.get(caught, "yellow"))
