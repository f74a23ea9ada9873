from pathlib import Path
from typing import get_args

import click

from upcard.cli.staff_homes import whoever_is_here
from upcard.contract.office import PcKind
from upcard.fields import as_id
from upcard.office.joining import codes
from upcard.office.pcs import Pc, known
from upcard.office.settings import load_office
from upcard.office.store.database import Database
from upcard_config.errors import UserError


@click.command()
@click.argument("office", metavar="OFFICE.toml", type=click.Path(path_type=Path))
@click.argument("id", type=as_id)
@click.option(
    "--kind",
    type=click.Choice(get_args(PcKind), case_sensitive=False),
    default="table",
    show_default=True,
    help="What the PC is for.",
)
@click.option("--revoke", is_flag=True, help="Shut that PC out instead, and withdraw its code.")
def command(office: Path, id: str, kind: PcKind, revoke: bool) -> None:
    """Give a one-time code with which a PC joins as ID. It lasts an hour, and is recorded.

    Run it on the office's PC. Managers get the same from the office's Joining page.
    """
    settings, pc, by = load_office(office), Pc(kind, id), whoever_is_here()
    with Database(settings) as database, database.writing() as connection:
        if not revoke:
            code = codes.give(connection, settings, pc, by)
            is_held = any(it.pc == pc and not it.revoked for it in known(connection))
            done = f"When this code is used, the PC that is now {pc} is shut out.\n" * is_held
            done += f"On the PC of {pc}, as root, within the hour:\n\n"
            done += f"  /opt/upcard/bin/upcard join {settings.url} {code}"
        elif codes.shut_out(connection, pc, by):
            done = f"The PC of {pc} is shut out."
        else:
            raise UserError(f"No {pc} has a credential or a code. Check its id, and --kind.")
    click.echo(done)
