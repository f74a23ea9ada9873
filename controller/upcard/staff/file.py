"""The staff file: TOML that `upcard staff` writes, and that can be copied to every table."""

import contextlib
import fcntl
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import ConfigDict, Field, field_validator

from upcard.contract.base import Person, Role
from upcard.fields import SettingsModel
from upcard.staff import hashing
from upcard_config.errors import UserError
from upcard_config.files import replacing
from upcard_config.problems import printable
from upcard_config.reader import read_settings

VERSION = 1
MAX_PEOPLE = 2000
MAX_BYTES = 2 * 2**20
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,31}$"
NAME_PATTERN = r"^[^\x00-\x1f\x7f-\x9f]{1,80}$"

# A table knows only `Role`. The other two read at the office, and change nothing anywhere.
StaffRole = Literal[Role, "auditor", "surveillance"]

_HEADER = "# Who can sign in. Change it with `upcard staff`.\n"
_Hash = Annotated[str, Field(pattern=hashing.PATTERN)]


class Member(SettingsModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(pattern=ID_PATTERN)
    name: str = Field(min_length=1, max_length=80, pattern=NAME_PATTERN)
    role: StaffRole
    pin_hash: _Hash | None = Field(default=None, repr=False)
    badge_hash: _Hash | None = Field(default=None, repr=False)

    @property
    def person(self) -> Person | None:
        """Who they are to a table or a pool, where every command needs a `Person`."""
        match self.role:
            case "dealer" | "supervisor" | "manager":
                return Person(id=self.id, name=self.name, role=self.role)
        return None

    @property
    def signature(self) -> str:
        return f"{self.name} ({self.id})"

    @property
    def means(self) -> str:
        """How they can sign in. Empty if they cannot."""
        held = (("PIN", self.pin_hash), ("badge", self.badge_hash))
        return " or ".join(word for word, secret in held if secret)


Staff = Mapping[str, Member]  # By id in lower case.


def anyone_can_rule(staff: Staff) -> bool:
    return any(each.role in ("supervisor", "manager") and each.means for each in staff.values())


class _StaffFile(SettingsModel):
    version: int
    person: tuple[Member, ...] = Field(default=(), max_length=MAX_PEOPLE)

    @field_validator("version")
    @classmethod
    def _known(cls, version: int) -> int:
        if version != VERSION:
            raise ValueError(f"this Upcard reads only version {VERSION}. Upgrade Upcard")
        return version

    @field_validator("person")
    @classmethod
    def _distinct(cls, members: tuple[Member, ...]) -> tuple[Member, ...]:
        if shared := _shared(members):
            raise ValueError(shared)
        return members


def _shared(members: Iterable[Member]) -> str | None:
    owners: dict[str, Member] = {}
    for member in members:
        for what, key in (("id", member.id.lower()), ("badge", member.badge_hash)):
            if key and (first := owners.setdefault(key, member)) is not member:
                return f"{first.name} and {member.name} have the same {what}. Give each their own"
    return None


def check_staff(staff: Staff) -> None:
    """Before it is stored, since a file that cannot be read admits nobody."""
    if len(staff) > MAX_PEOPLE:
        raise UserError(f"That is over the limit of {MAX_PEOPLE:,} people. Remove some.")
    if shared := _shared(staff.values()):
        raise UserError(f"{printable(shared)}.")


def read_staff(path: Path) -> dict[str, Member]:
    """By id in lower case. A missing file is nobody."""
    if not os.path.lexists(path):
        return {}
    members = read_settings(path, _StaffFile, max_bytes=MAX_BYTES).person
    return {member.id.lower(): member for member in members}


def current_staff(path: Path) -> Staff:
    """Like `read_staff`, for a service: the file is parsed again only when it has changed."""
    try:
        stat = path.stat()
    except FileNotFoundError:
        return read_staff(path)
    return _read_version(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@functools.lru_cache(maxsize=1)
def _read_version(path: Path, _version: tuple[int, ...]) -> Staff:
    return read_staff(path)


@contextlib.contextmanager
def editing(path: Path) -> Iterator[dict[str, Member]]:
    """One editor at a time. A running table sees the old file or the new, never half of one."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            members = read_staff(path)
            yield members
            check_staff(members)
            _replace(path, as_toml(members.values()))
        finally:
            os.close(folder)
    except OSError as error:
        raise UserError(
            f"{path}: {error.strerror}. Run this as a user who can write to that folder."
        ) from None


def as_toml(members: Iterable[Member]) -> str:
    people = [member.model_dump(exclude_none=True) for member in members]
    return _HEADER + tomli_w.dumps({"version": VERSION, "person": people})


def _replace(path: Path, text: str) -> None:
    """The service must still be able to read the file after root has changed it."""
    before = path.stat() if path.exists() else None
    owner = before or path.parent.stat()
    with replacing(path, mode=0o600) as file:
        with contextlib.suppress(PermissionError):
            os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        os.fchmod(file.fileno(), before.st_mode & 0o660 if before else _first_mode(owner))
        file.write(text.encode())


def _first_mode(folder: os.stat_result) -> int:
    """A folder that is closed to others but open to a group is how root shares with a service."""
    return 0o640 if folder.st_mode & 0o047 == 0o040 else 0o600
