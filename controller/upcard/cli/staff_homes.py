"""Where `upcard staff` finds the staff: in a file, or at an office."""

import contextlib
import getpass
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from upcard.cli.sources import is_office
from upcard.contract.office import EDITION_FILE, STAFF_FILE
from upcard.staff.file import Member, editing, read_staff
from upcard_config.errors import UserError

if TYPE_CHECKING:
    from upcard.office.store.database import Database


class StaffFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, Member]:
        members = read_staff(self.path)
        if not members and not self.path.exists():
            raise UserError(f"{self.path}: there is no such file. `upcard staff add` creates it.")
        return members

    def dismissed(self) -> set[str]:
        """A file does not remember."""
        return set()

    @contextlib.contextmanager
    def editing(self) -> Iterator[dict[str, Member]]:
        with editing(self.path) as members:
            yield members
        if self.path.name == STAFF_FILE and self.path.with_name(EDITION_FILE).exists():
            click.echo("The courier will undo this. Make the change at the office.", err=True)


class OfficeStaff(StaffFile):
    """Its imports wait, since the database's library is slow to load."""

    def read(self) -> dict[str, Member]:
        from upcard.office.floor import staff

        with self._database(create=False) as database, database.reading() as connection:
            return staff.members(connection)

    def dismissed(self) -> set[str]:
        from upcard.office.floor.versions import latest_of_each

        with self._database(create=True) as database, database.reading() as connection:
            return {each.name for each in latest_of_each(connection, "staff") if not each.body}

    @contextlib.contextmanager
    def editing(self) -> Iterator[dict[str, Member]]:
        from upcard.office.floor import staff

        with (
            self._database(create=True) as database,
            database.writing() as connection,
            staff.editing(connection, whoever_is_here()) as members,
        ):
            yield members

    def _database(self, *, create: bool) -> "Database":
        from upcard.office.settings import load_office
        from upcard.office.store.database import Database

        return Database(load_office(self.path), create=create)


def home_of(path: Path) -> StaffFile:
    if path.name == "office.toml" and not os.path.lexists(path):
        raise UserError(f"{path}: there is no such file. Give the path of the office's settings.")
    # What is wrong with a file is told when it is read as a staff file, which may be longer.
    with contextlib.suppress(UserError):
        if is_office(path):
            return OfficeStaff(path)
    return StaffFile(path)


def whoever_is_here() -> str:
    """What a command's change to an office is recorded under."""
    return f"{_user()}, at the office's PC"


def _user() -> str:
    with contextlib.suppress(KeyError, OSError):
        return f"user {os.environ.get('SUDO_USER') or getpass.getuser()}"
    return f"user {os.getuid()}"
