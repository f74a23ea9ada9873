from pathlib import Path

import click

from upcard.cli.stored import Stored, stored_at
from upcard.clock import wall_ms
from upcard.journal import archive as journals
from upcard.journal.copies import JOURNALS
from upcard.pool.ledger import archive as ledgers
from upcard.records.sqlite.formats import COPY_SUFFIXES
from upcard.records.timeline import DAY_MS
from upcard_config.errors import UserError


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--keep-days", type=click.IntRange(0, 36_500), metavar="N", help="Keep the last N days."
)
@click.option(
    "--before-round",
    type=click.IntRange(1),
    metavar="N",
    help="Keep a table's round N and later ones.",
)
@click.option(
    "--to",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Where the archive goes.  [default: in data_dir]",
)
def command(
    source: Path, keep_days: int | None, before_round: int | None, folder: Path | None
) -> None:
    """Move old records out of a journal or a ledger, into a file of their own, while it is in use.

    SOURCE is a table's or a pool's settings, or the journal or ledger itself. A little more may
    stay than you ask for. If it is cut short, nothing is lost: run it again.

    \b
      upcard archive /etc/upcard/table.toml --keep-days 90
      upcard archive /etc/upcard/pool.toml --keep-days 90 --to /mnt/archives
    """
    if (keep_days is None) == (before_round is None):
        raise click.UsageError("Give one of --keep-days and --before-round.")
    if COPY_SUFFIXES & {*source.suffixes}:
        raise UserError(
            f"{source}: an archive or a backup is never changed. Name the settings of its table "
            "or its pool."
        )
    stored = stored_at(source)
    folder, before_ms = folder or stored.path.parent, wall_ms() - (keep_days or 0) * DAY_MS
    if stored.kind is JOURNALS:
        keep_from = before_round or journals.first_round_since(stored.path, before_ms)
        _from_a_journal(stored.path, folder, keep_from)
    elif before_round:
        raise click.UsageError("A pool has no rounds of its own. Give --keep-days.")
    else:
        _from_a_ledger(stored, folder, before_ms)


def _from_a_journal(path: Path, folder: Path, keep_from: int) -> None:
    def tell(moved: journals.Archived) -> None:
        click.echo(
            f"{moved.path}: rounds {moved.first_round} to {moved.last_round}, "
            f"{moved.records:,} records, moved and checked."
        )

    if journals.archive(path, folder, before_round=keep_from, on_moved=tell):
        click.echo(
            "Keep it: the journal cannot be verified from its start without it, and later backups "
            "will not hold these rounds."
        )
    else:
        click.echo(f"{path}: nothing to move, with round {keep_from} and later ones kept.")


def _from_a_ledger(stored: Stored, folder: Path, before_ms: int) -> None:
    def tell(moved: ledgers.Archived) -> None:
        click.echo(f"{moved.path}: entries {moved.first:,} to {moved.last:,}, moved and checked.")

    home = stored.database or stored.path
    if ledgers.archive(home, stored.path, folder, before_ms=before_ms, on_moved=tell):
        click.echo(
            "Keep it there, or in data_dir, on each of the pool's PCs: a table that is restored "
            "from an old backup may ask for it. Later backups will not hold these entries."
        )
    else:
        click.echo(
            f"{home}: nothing to move. Those days stay, and so do the last "
            f"{ledgers.ALWAYS_LIVE:,} entries."
        )
