from pathlib import Path

import click

from upcard.install.machine import Machine
from upcard.install.open_table import refuse_an_open_table
from upcard.install.roles import KINDS, install

root_option = click.option(
    "--root",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Write everything under this folder, and start nothing. This needs no root.",
)


@click.command()
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False))
@root_option
def command(kind: str, root: Path | None) -> None:
    """Set up this PC's users, folders and services for /etc/upcard/KIND.toml, and start them.

    A table also gets its udev rules, its display and its screens, and a broker if it has none
    yet. It must be closed or stopped. Run this again after an upgrade. `upcard join` runs it for a
    PC that joins an office.
    """
    machine = Machine(root)
    if kind == "table":
        refuse_an_open_table(machine, "installing restarts it and its screens")
    install(machine, kind, click.echo)
