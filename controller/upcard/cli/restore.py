from pathlib import Path

import click

from upcard.cli.sources import is_office
from upcard.cli.stored import Stored, reach, stored_for
from upcard.clock import wall_ms
from upcard.journal.copies import JOURNALS
from upcard.pool.ledger import moving
from upcard.records.sqlite.copies import restore
from upcard.records.sqlite.formats import ARCHIVE_SUFFIXES
from upcard_config.errors import UserError

_FOR_A_TABLE = (
    "Rounds after that are not in it, and their numbers will be used again. The table will start "
    "held, until two people accept the loss. A prize that was open may have been paid since."
)
_FOR_A_POOL = (
    "Bets and prizes after that are not in it, so the pool will take no money yet. Back up each "
    "table now, and bring the ledger up to date from those backups with `upcard recover`."
)


@click.command()
@click.argument("backup", type=click.Path(path_type=Path))
@click.argument("settings", metavar="SETTINGS.toml", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside a file that is there. It is not deleted.")
def command(backup: Path, settings: Path, replace: bool) -> None:
    """Check BACKUP, and put it where a table's or a pool's settings expect it.

    The table or the pool must be stopped. BACKUP can also be the file from a dead PC's disk, with
    its -wal file beside it; then nothing is lost.

    \b
      upcard restore table-1.20260301T060000Z.journal-backup.sqlite /etc/upcard/table.toml
    """
    if ARCHIVE_SUFFIXES & {*backup.suffixes}:
        raise UserError(f"{backup}: this is an archive, of old records only. Name a backup.")
    if is_office(settings):
        # Imported only now, because SQLAlchemy is slow to load.
        from upcard.office.settings import load_office
        from upcard.office.store.backups import how_to_restore

        how = how_to_restore(load_office(settings))
        raise UserError(f"{settings}: an office is restored by hand. {how}")
    stored = stored_for(settings)
    if stored.database:
        contents, aside = moving.restore(
            backup, stored.database, stored.path, stored.kind, wall_ms(), replace=replace
        )
    else:
        contents, aside = restore(
            backup, stored.path, stored.kind, wall_ms(), owner=stored.owner, replace=replace
        )
    if aside:
        click.echo(f"{aside}: the {stored.kind.form.name} that was there, set aside.")
    click.echo(f"{stored.database or stored.path}: restored, {reach(contents)}.")
    click.echo(after_restoring(stored))


def after_restoring(stored: Stored) -> str:
    return _FOR_A_TABLE if stored.kind is JOURNALS else _FOR_A_POOL
