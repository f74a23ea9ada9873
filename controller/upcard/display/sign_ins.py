"""A sign-in lasts only as long as its person, their role, and the PIN or badge that made it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from upcard.contract.commands import Credential
from upcard.display.passes import PIT, Pass
from upcard.staff.file import Member, StaffRole, current_staff
from upcard_config.errors import UserError


def may_see(role: StaffRole, page: str) -> bool:
    return role in ("supervisor", "manager") or (role == "dealer" and page != PIT)


def readable_staff(path: Path) -> Mapping[str, Member]:
    try:
        return current_staff(path)
    except (OSError, UserError):
        return {}


def seal_of(member: Member | None, credential: Credential) -> str:
    """Empty, which matches nothing, if the member has no such PIN or badge."""
    stored = member and (member.badge_hash if credential.badge else member.pin_hash)
    return _seal(stored) if stored else ""


def is_in_force(granted: Pass, staff_file: Path) -> bool:
    if granted.kind != "signed-in":
        return True
    member = readable_staff(staff_file).get((granted.staff or "").lower())
    if member is None or member.id != granted.staff or not may_see(member.role, granted.page):
        return False
    if granted.seal is None:  # Release 1 kept none, so any change of the file might be this PIN.
        return not _changed_since(staff_file, granted.issued_ms)
    return granted.seal in map(_seal, filter(None, (member.pin_hash, member.badge_hash)))


def _seal(stored: str) -> str:
    """It leaves the salt behind, so a pass's file is no help in guessing a PIN."""
    return hashlib.sha256(stored.encode()).hexdigest()


def _changed_since(path: Path, at_ms: int) -> bool:
    try:
        return path.stat().st_ctime_ns // 1_000_000 > at_ms
    except OSError:
        return True
