from pathlib import Path

import click

from upcard.cli.install import root_option
from upcard.cli.restore import after_restoring
from upcard.cli.stored import reach, stored_for
from upcard.contract.joining import Code
from upcard.install.joining import Joining
from upcard.install.machine import Machine
from upcard.install.records import bring_back
from upcard.install.roles import install
from upcard.office_link import typed_office_url
from upcard_config.errors import UserError


@click.command()
@click.argument("url", type=typed_office_url)
@click.argument("words", metavar="CODE", nargs=-1, required=True)
@root_option
def command(url: str, words: tuple[str, ...], root: Path | None) -> None:
    """Make this PC a table, a pool or a pit display of the office at URL, and start it.

    CODE is the one-time code that a manager got there. A PC that replaces a dead one gets its
    settings, maps and records back. A PC that has its own keeps them.

    \b
      upcard join https://office.casino.example:8443 7K2MD-X90QA-4HTNB-WC38E-5RZ6F
    """
    try:
        code = Code.typed(" ".join(words))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="CODE") from None
    machine = Machine(root)
    joining = Joining(machine, url, code)
    click.echo(f"The office admits this PC as {joining.kind} {joining.id}.")
    try:
        source = joining.write_settings(joining.fetch_edition())
        click.echo(f"Settings: {source}, in {joining.settings}.")
        is_new = joining.kind != "display" and not _gets_records(joining)
        install(machine, joining.kind, click.echo)
        joining.finish()
    except UserError as error:
        again = "Nothing is lost. Mend that, and run the same command again within the hour."
        raise UserError(f"{error}\n{again}") from None
    if is_new and joining.kind == "table":
        click.echo(f"Next, run: upcard commission {joining.settings} --write")


def _gets_records(joining: Joining) -> bool:
    stored = stored_for(joining.settings)
    if stored.database or stored.path.exists():
        click.echo(f"Records: {stored.database or stored.path} is left as it is.")
        return True
    if joining.welcome.has_records:
        click.echo("Fetching its records from the office.")
        contents = bring_back(joining.link, stored.path, stored.kind, stored.owner)
        click.echo(f"{stored.path}: restored, {reach(contents)}. {after_restoring(stored)}")
    return joining.welcome.has_records
