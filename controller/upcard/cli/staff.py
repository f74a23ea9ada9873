from pathlib import Path
from typing import get_args

import click

from upcard.audit.output.document import counted, printable
from upcard.cli.secrets import ask
from upcard.cli.staff_homes import StaffFile, home_of
from upcard.staff import changes
from upcard.staff.changes import check_new_badge, find
from upcard.staff.file import Member, Staff, StaffRole, anyone_can_rule

_FILE = click.argument("file", metavar="STAFF.toml", type=click.Path(path_type=Path))
_ROLES = click.Choice(get_args(StaffRole), case_sensitive=False)
_PIN = click.option("--pin", is_flag=True, help="Ask for a PIN of 4 to 12 digits.")
_BADGE = click.option("--badge", is_flag=True, help="Ask for a badge: scan it, or type its code.")


@click.group()
def command() -> None:
    """Manage who can sign in. A running table sees each change at once.

    STAFF.toml is the file that `staff_file` names in a table's or a pool's settings. Or it is an
    office's settings, and each change is then a version, for the whole floor. PINs and badges are
    asked for, or read from standard input one to a line (the PIN first), so that they stay out of
    the shell's history.

    \b
      upcard staff add staff.toml 201 --name "Supervisor 1" --role supervisor --pin --badge
      upcard staff add office.toml 301 --name "Manager 1" --role manager
    """


@command.command()
@_FILE
@click.argument("id")
@click.option("--name", required=True, help="As the terminal and the reports show it.")
@click.option("--role", required=True, type=_ROLES)
@_PIN
@_BADGE
def add(file: Path, id: str, name: str, role: StaffRole, pin: bool, badge: bool) -> None:
    """Add a person. With neither --pin nor --badge, it asks for a PIN."""
    home = home_of(file)
    new_pin = ask("PIN", twice=True) if pin or not badge else None
    new_badge = _ask_badge() if badge else None
    with home.editing() as members:
        member = changes.add(members, id, name, role, pin=new_pin, badge=new_badge)
    click.echo(f"Added {_describe(member)}.")
    if new_pin and not id.isdigit():
        click.echo("This id is not all digits, so it cannot be typed on a table's keypad.")


@command.command()
@_FILE
@click.argument("id")
@click.option("--name", help="A new name.")
@click.option("--role", type=_ROLES, help="A new role.")
@_PIN
@_BADGE
@click.option("--withdraw", type=click.Choice(["pin", "badge"]), help="Take one away, if lost.")
def change(
    file: Path,
    id: str,
    name: str | None,
    role: StaffRole | None,
    pin: bool,
    badge: bool,
    withdraw: str | None,
) -> None:
    """Change a person's name, role, PIN or badge."""
    if name is None and not (role or pin or badge or withdraw):
        raise click.UsageError("Say what to change: --name, --role, --pin, --badge or --withdraw.")
    home = home_of(file)
    find(home.read(), id)
    new_pin = ask("PIN", twice=True) if pin else "" if withdraw == "pin" else None
    new_badge = _ask_badge() if badge else "" if withdraw == "badge" else None
    with home.editing() as members:
        member = changes.change(members, id, name=name, role=role, pin=new_pin, badge=new_badge)
    click.echo(f"Changed {_describe(member)}.")
    _warn_if_nobody_can_rule(members)


@command.command()
@_FILE
@click.argument("id")
def remove(file: Path, id: str) -> None:
    """Remove a person. What they did stays in the journals."""
    home = home_of(file)
    find(home.read(), id)
    with home.editing() as members:
        member = changes.remove(members, id)
    click.echo(f"Removed {printable(member.name)} ({member.id}).")
    _warn_if_nobody_can_rule(members)


@command.command("list")
@_FILE
def list_(file: Path) -> None:
    """Show everybody, and how each can sign in."""
    members = home_of(file).read()
    rows = [("Id", "Role", "Signs in by", "Name")]
    rows += [(each.id, each.role, _means(each), each.name) for each in members.values()]
    width = max(len(row[0]) for row in rows)
    role_width = max(len("supervisor"), *(len(row[1]) for row in rows))
    for id, role, means, name in rows:
        click.echo(f"{id:<{width}}  {role:<{role_width}}  {means:<12}  {printable(name)}")
    _warn_if_nobody_can_rule(members)


@command.command("import")
@_FILE
@click.argument("source", metavar="FROM.toml", type=click.Path(path_type=Path))
def import_(file: Path, source: Path) -> None:
    """Add everybody in the staff file FROM.toml, with their PINs and badges.

    It changes nobody who is here already, and brings back nobody whom an office has dismissed.
    """
    home, brought = home_of(file), StaffFile(source).read()
    dismissed, passed = home.dismissed(), []
    with home.editing() as members:
        before = len(members)
        for id, member in brought.items():
            if id in dismissed:
                passed.append((member, "was dismissed here"))
            elif members.setdefault(id, member) != member:
                passed.append((member, "is here already, with another name, role, PIN or badge"))
    click.echo(f"Added {counted(len(members) - before, 'person', 'people')}.")
    for member, why in passed:
        click.echo(f"Left out {printable(member.signature)}, who {why}.")


def _ask_badge() -> str:
    badge = ask("Badge")
    check_new_badge(badge)
    return badge


def _means(member: Member) -> str:
    return member.means or "nothing"


def _describe(member: Member) -> str:
    name = printable(member.name)
    one = {"auditor": "an auditor", "surveillance": "a surveillance officer"}
    role = one.get(member.role, f"a {member.role}")
    return f"{name} ({member.id}), {role} who signs in by {_means(member)}"


def _warn_if_nobody_can_rule(staff: Staff) -> None:
    if not anyone_can_rule(staff):
        click.echo("Nobody here can open a table or clear a hold. Add a supervisor.", err=True)
