from pathlib import Path
from typing import get_args

import click

from upcard.audit.output.document import printable
from upcard.cli.secrets import ask
from upcard.staff import changes
from upcard.staff.changes import change_person, find, plain_badge, remove_person
from upcard.staff.file import Member, StaffRole, editing, read_staff
from upcard_config.errors import UserError
from upcard_drivers.maps.files import suit_rank_codes

SHORTEST_BADGE = 4

_FILE = click.argument("file", metavar="STAFF.toml", type=click.Path(path_type=Path))
_ROLES = click.Choice(get_args(StaffRole), case_sensitive=False)
_PIN = click.option("--pin", is_flag=True, help="Ask for a PIN of 4 to 12 digits.")
_BADGE = click.option("--badge", is_flag=True, help="Ask for a badge: scan it, or type its code.")


@click.group()
def command() -> None:
    """Manage who can sign in. A running table sees each change at once.

    STAFF.toml is the file that `staff_file` names in a table's or a pool's settings. PINs and
    badges are asked for, or read from standard input one to a line (the PIN first), so that they
    stay out of the shell's history.

    \b
      upcard staff add staff.toml 201 --name "Supervisor 1" --role supervisor --pin --badge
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
    new_pin = ask("PIN", twice=True) if pin or not badge else None
    new_badge = _ask_badge() if badge else None
    with editing(file) as members:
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
    find(_existing(file), id)
    new_pin = ask("PIN", twice=True) if pin else "" if withdraw == "pin" else None
    new_badge = _ask_badge() if badge else "" if withdraw == "badge" else None
    member = change_person(file, id, name=name, role=role, pin=new_pin, badge=new_badge)
    click.echo(f"Changed {_describe(member)}.")
    _warn_if_nobody_can_rule(file)


@command.command()
@_FILE
@click.argument("id")
def remove(file: Path, id: str) -> None:
    """Remove a person. What they did stays in the journals."""
    _existing(file)
    member = remove_person(file, id)
    click.echo(f"Removed {printable(member.name)} ({member.id}).")
    _warn_if_nobody_can_rule(file)


@command.command("list")
@_FILE
def list_(file: Path) -> None:
    """Show everybody, and how each can sign in."""
    rows = [("Id", "Role", "Signs in by", "Name")]
    rows += [(each.id, each.role, _means(each), each.name) for each in _existing(file).values()]
    width = max(len(row[0]) for row in rows)
    role_width = max(len("supervisor"), *(len(row[1]) for row in rows))
    for id, role, means, name in rows:
        click.echo(f"{id:<{width}}  {role:<{role_width}}  {means:<12}  {printable(name)}")
    _warn_if_nobody_can_rule(file)


def _existing(file: Path) -> dict[str, Member]:
    members = read_staff(file)
    if not members and not file.exists():
        raise UserError(f"{file}: there is no such file. `upcard staff add` creates it.")
    return members


def _ask_badge() -> str:
    badge = ask("Badge")
    if len(plain_badge(badge)) < SHORTEST_BADGE:
        raise UserError(f"That badge is too short. Use {SHORTEST_BADGE} characters or more.")
    if plain_badge(badge) in suit_rank_codes():
        raise UserError("A scanner would read that badge as a playing card. Use a longer code.")
    return badge


def _means(member: Member) -> str:
    return member.means or "nothing"


def _describe(member: Member) -> str:
    name = printable(member.name)
    one = {"auditor": "an auditor", "surveillance": "a surveillance officer"}
    role = one.get(member.role, f"a {member.role}")
    return f"{name} ({member.id}), {role} who signs in by {_means(member)}"


def _warn_if_nobody_can_rule(file: Path) -> None:
    members = read_staff(file).values()
    if not any(each.role in ("supervisor", "manager") and each.means for each in members):
        click.echo("Nobody here can open a table or clear a hold. Add a supervisor.", err=True)
