from pathlib import Path

import click

from upcard.audit.output.document import counted, printable
from upcard.audit.output.terminal import progress_bar
from upcard.audit.verify.run import verify
from upcard.cli import auditing
from upcard.cli.sources import open_sources


@click.command(epilog=f"{auditing.SOURCES_HELP} It can also be a dispute file.")
@auditing.sources
@click.option(
    "--partial", is_flag=True, help="Accept that some archives or journals are elsewhere."
)
def command(sources: tuple[Path, ...], partial: bool) -> None:
    """Check journals, ledgers and dispute files for tampering. Safe while they are in use.

    It checks each hash chain, settles each round again, and holds the tables and their pool to
    each other's record. It names the first bad record of each file, and then exits with status 1.

    \b
      upcard verify /var/lib/upcard /mnt/archive
    """
    with open_sources(sources) as shelf:
        ledgers = shelf.ledger_paths or shelf.databases or shelf.copied_ledgers
        if not (
            shelf.journals or ledgers or shelf.ledger_archives or shelf.disputes or shelf.refused
        ):
            raise shelf.nothing("journal, ledger or dispute file")
        findings = verify(shelf, progress_bar, partial=partial)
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
    click.secho(f"Verified{notes}.", bold=True)
