import functools
import os
import sys
from pathlib import Path

import click

from upcard.audit.output.document import counted, printable
from upcard.audit.output.terminal import progress_bar
from upcard.audit.verify.findings import Findings
from upcard.audit.verify.heads import read_heads
from upcard.audit.verify.nightly import going_on, record
from upcard.audit.verify.run import Verification
from upcard.audit.verify.workers import Cores
from upcard.cli import auditing
from upcard.cli.sources import open_sources
from upcard.clock import wall_ms


@click.command(epilog=f"{auditing.SOURCES_HELP} It can also be a dispute file.")
@auditing.sources
@click.option(
    "--partial", is_flag=True, help="Accept that some archives or journals are elsewhere."
)
@click.option(
    "--heads",
    "heads_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Check only what follows the heads in this file, and then record the new ones there. "
    "After a fault, everything is checked until a run passes.",
)
@click.option("--full", is_flag=True, help="With --heads, check everything all the same.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Work in so many processes.  [default: one for each core]",
)
def command(
    sources: tuple[Path, ...], partial: bool, heads_file: Path | None, full: bool, jobs: int | None
) -> None:
    """Check journals, ledgers and dispute files for tampering. Safe while they are in use.

    It checks each hash chain, settles each round again, and holds the tables and their pool to
    each other's record. It names the first bad record of each file, and then exits with status 1.

    \b
      upcard verify /var/lib/upcard /mnt/archive
      upcard verify /etc/upcard/office.toml --heads /mnt/audit/heads.json
    """
    heads = read_heads(heads_file) if heads_file else None
    cores = Cores(jobs or _cores(), functools.partial(open_sources, sources))
    with open_sources(sources) as shelf:
        ledgers = shelf.ledger_paths or shelf.databases or shelf.copied_ledgers
        if not (
            shelf.journals or ledgers or shelf.ledger_archives or shelf.disputes or shelf.refused
        ):
            raise shelf.nothing("journal, ledger or dispute file")
        if heads_file:
            verification = going_on(shelf, heads, partial=partial, full=full)
        else:
            verification = Verification(shelf, partial)
        findings = verification.run(progress_bar, cores)
        try:
            _show(findings, "Verified what is new" if verification.since else "Verified")
        finally:
            if heads_file:
                record(heads_file, heads, verification, wall_ms())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _show(findings: Findings, verdict: str) -> None:
    """Exits if there is a fault."""
    for label, colour, lines in (
        ("ok", "green", findings.sound),
        ("note", "yellow", findings.notes),
        ("FAULT", "red", findings.faults),
    ):
        for line in lines:
            click.echo(f"{click.style(label.ljust(5), fg=colour, bold=True)}  {printable(line)}")
    if findings.faults:
        more = f", and {findings.unlisted:,} more like them" if findings.unlisted else ""
        click.secho(f"Not verified: {counted(len(findings.faults), 'fault')}{more}.", bold=True)
        raise SystemExit(1)
    notes = f", with {counted(len(findings.notes), 'note')}" if findings.notes else ""
    click.secho(f"{verdict}{notes}.", bold=True)
