import json
from dataclasses import asdict
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn
from rich.table import Table
from rich.text import Text

from upcard_config.errors import UserError
from upcard_sim.campaigns.soak.report import (
    CHECKERS,
    ENDINGS,
    FAULTS,
    HISTORIES,
    OUTCOMES,
    SoakReport,
)
from upcard_sim.campaigns.soak.run import soak
from upcard_sim.campaigns.soak.shift import ROUNDS_IN_A_SHIFT, shifts
from upcard_sim.cli.options import postgres_option
from upcard_sim.cli.progress import progress_bar

MOST_ROUNDS = 100_000_000
MOST_JOBS = 256
_OUTCOMES = {
    "settled": "Settled as the felt says",
    "void": "Held, and ruled void",
    "ruled": "Held over a bet, and settled as ruled",
    "unseen": "Not covered: a mistake that its rig may not see",
    "blinded": "Not covered: a mistake made with a sensor down",
    "lost": "In play when the journal stepped back",
}


@click.command()
@click.option("--seed", type=int, default=1, show_default=True, help="One seed gives one run.")
@click.option(
    "--rounds",
    type=click.IntRange(1, MOST_ROUNDS),
    default=ROUNDS_IN_A_SHIFT,
    show_default=True,
    help="Rounds under faults, over all tables.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, MOST_JOBS),
    default=1,
    show_default=True,
    help="Processes to share the shifts among. It changes no result.",
)
@click.option("--shift", type=click.IntRange(1), help="Work only this shift of the run.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Leave each shift's journals and ledger in this new folder.",
)
@postgres_option(help="Keep each shift's ledger in a PostgreSQL server of its own.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    seed: int,
    rounds: int,
    jobs: int,
    shift: int | None,
    keep: Path | None,
    postgres: bool,
    as_json: bool,
) -> None:
    """Run a floor of linked tables under injected faults, and check every promise.

    The real drivers, controller and pool run in virtual time, amid crashes, failed commits, network
    and device faults, lost logs, restores, twins, wrong clocks, mistakes and jackpots. The rounds
    are played in shifts, each on a new floor with every rig. Every other shift's pool has several
    levels, and one must hit by an amount. Any violation makes the exit status 1.

    \b
    To see a violation again, and read the journals afterwards:
      upcard-sim soak --seed 1 --rounds 100000 --shift 37 --keep evidence
    """
    work = shifts(seed, rounds, in_postgres=postgres)
    if shift is not None:
        if shift > len(work):
            raise UserError(
                f"--shift: a run of {rounds:,} rounds ends with shift {len(work)}. "
                "Give the same --rounds as in the run that you are repeating."
            )
        work = [work[shift - 1]]
    if keep:
        _make_folder(keep)
    with progress_bar(MofNCompleteColumn()) as bar:
        dealing = bar.add_task("Dealing", total=sum(each.rounds for each in work))
        report = soak(
            work,
            jobs=jobs,
            keep=keep,
            on_round=lambda: bar.advance(dealing),
            on_shift=lambda ended: _warn_of(ended, bar.console),
        )
    if as_json:
        click.echo(json.dumps(_as_json(seed, report)))
    else:
        _print(report, f"upcard-sim soak --seed {seed} --rounds {rounds}{' --postgres' * postgres}")
    if report.violations:
        raise SystemExit(1)


def _warn_of(shift: SoakReport, errors: Console) -> None:
    """A long run takes hours, and need not be waited for once it has failed."""
    if shift.violations:
        errors.print(Text(f"Found so far: {shift.violations[0]}", "red"), soft_wrap=True)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UserError(f"{folder}: this folder is not empty. Give --keep a new one.")
    except OSError as error:
        raise UserError(f"{folder}: {error.strerror}. Give --keep another folder.") from None


def _as_json(seed: int, report: SoakReport) -> dict[str, object]:
    return {
        "seed": seed,
        "rounds": report.rounds,
        "faults": {fault: report.faults[fault] for fault in FAULTS},
        "violations": [asdict(violation) for violation in report.violations],
        "covered": round(report.covered, 6),
        "outcomes": {outcome: report.outcomes[outcome] for outcome in OUTCOMES},
        "crash_points": len(report.crash_points),
        "digest": report.digest,
        "rulings": dict(sorted(report.rulings.items())),
        "cards_asked": report.cards_asked,
        "endings": {ending: report.endings[ending] for ending in ENDINGS},
        "histories": {each: report.histories[each] for each in HISTORIES},
    }


def _print(report: SoakReport, again: str) -> None:
    console = Console(highlight=False, markup=False)
    console.print(_counts("Faults", {fault: report.faults[fault] for fault in FAULTS}))
    console.print(_counts("Rounds", {_OUTCOMES[each]: report.outcomes[each] for each in OUTCOMES}))
    console.print(_counts("Endings", {ending: report.endings[ending] for ending in ENDINGS}))
    console.print(_counts("Histories", {each: report.histories[each] for each in HISTORIES}))
    console.print(_counts("Rulings", dict(report.rulings.most_common())))
    found = [violation.checker for violation in report.violations]
    console.print(_counts("Violations", {checker: found.count(checker) for checker in CHECKERS}))
    for violation in report.violations:
        console.print(Text(str(violation), "red"), soft_wrap=True)
    verdict = Text(f"Violations: {len(found):,}.", "bold red") if found else None
    console.print(
        verdict or Text("No violations.", "bold green"),
        f"Rounds: {report.rounds:,}, {report.covered:.1%} covered.",
        f"Cards asked for: {report.cards_asked:,}.",
        f"Faults: {report.faults.total():,}. Digest: {report.digest}.",
        soft_wrap=True,
    )
    if report.violations:
        shift = report.violations[0].shift
        console.print(f"To see the first again: {again} --shift {shift}", soft_wrap=True)


def _counts(title: str, counts: dict[str, int]) -> Table:
    table = Table(title, box=box.SIMPLE_HEAD, width=64)
    table.add_column(justify="right")
    for name, count in counts.items():
        table.add_row(name, f"{count:,}")
    return table
