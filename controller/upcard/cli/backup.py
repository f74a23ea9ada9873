from pathlib import Path

import click

from upcard.cli.sources import is_office
from upcard.cli.stored import reach, stored_at
from upcard.clock import wall_ms
from upcard.pool.ledger import moving
from upcard.records.sqlite.copies import back_up


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False))
def command(source: Path, folder: Path) -> None:
    """Copy a journal or a ledger into FOLDER, while it is in use.

    SOURCE is a table's or a pool's settings, or the journal or ledger itself. The copy is one
    dated file, which appears only once its whole chain has been checked. A journal's copy holds
    hidden cards: guard it as you do the journal. An office's settings copy its whole store,
    and the key of its authority.

    \b
      upcard backup /etc/upcard/table.toml /mnt/backups
    """
    if is_office(source):
        # Imported only now, because SQLAlchemy is slow to load.
        from upcard.office.settings import load_office
        from upcard.office.store.backups import back_up_office

        for path, held in back_up_office(load_office(source), folder, wall_ms()).items():
            click.echo(f"{path}: {held}.")
        return
    stored = stored_at(source)
    kind = stored.kind
    if stored.database:
        copy, contents = moving.back_up(stored.database, stored.path, folder, kind, wall_ms())
    else:
        copy, contents = back_up(stored.path, folder, kind, wall_ms())
    click.echo(f"{copy}: the {kind.form.name} of {contents.owner}, checked, {reach(contents)}.")
