"""Who is asking: a badge, or an id and its PIN, checked against the staff as it is now."""

import math
import threading
from pathlib import Path

import structlog

from upcard.contract.base import Person, Refused
from upcard.contract.commands import Credential
from upcard.office_link import OfficeLink, staff_file_in_force
from upcard.staff import hashing
from upcard.staff.changes import plain_badge
from upcard.staff.file import Member, Staff, current_staff
from upcard.staff.limits import Backoff
from upcard_config.errors import UserError

log = structlog.get_logger()


class NotRecognised(Refused):
    """`code` is "not-recognised", "too-many-attempts", "not-allowed" or "staff-file"."""


class Recogniser:
    """Checks credentials, and slows whoever guesses."""

    def __init__(self) -> None:
        # Also keeps a burst of attempts to one hash's worth of memory.
        self._one_at_a_time = threading.Lock()
        # One id's PIN can be shut for long, since its owner still has a badge and colleagues.
        self._each_id = Backoff(free=5, first_ms=30_000, longest_ms=900_000, forgive_ms=3_600_000)
        # What shuts out everybody is brief.
        self._everybody = Backoff(free=10, first_ms=1000, longest_ms=5000, forgive_ms=30_000)

    def identify(self, staff: Staff, credential: Credential, now_ms: int, source: str) -> Member:
        """Blocks while it hashes. Failures from one `source` never delay another."""
        with self._one_at_a_time:
            if credential.badge:
                return self._by_badge(staff, plain_badge(credential.badge), now_ms, source)
            id = credential.staff.strip().lower()
            return self._by_pin(staff, id, credential.pin, now_ms, source)

    def knows(self, staff: Staff, badge: str) -> bool:
        with self._one_at_a_time:
            return _holder(staff, plain_badge(badge)) is not None

    def count_wrong_pin(self, id: str, at_ms: int, source: str) -> None:
        self._each_id.fail(f"{source} {id}", at_ms)
        self._everybody.fail(f"{source} pin", at_ms)

    def _by_badge(self, staff: Staff, badge: str, now_ms: int, source: str) -> Member:
        way = f"{source} badge"
        _refuse_during(self._everybody.wait_ms(way, now_ms), "unknown badges")
        if holder := _holder(staff, badge):
            return holder
        self._everybody.fail(way, now_ms)
        raise NotRecognised("not-recognised", "That badge is not recognised.")

    def _by_pin(self, staff: Staff, id: str, pin: str, now_ms: int, source: str) -> Member:
        way, who = f"{source} pin", f"{source} {id}"
        wait_ms = max(self._each_id.wait_ms(who, now_ms), self._everybody.wait_ms(way, now_ms))
        _refuse_during(wait_ms, "wrong PINs")
        member = staff.get(id)
        own = member.pin_hash if member else None
        # An unknown id costs the same time, and gets the same words, as a wrong PIN.
        stored = own or next(filter(None, (each.pin_hash for each in staff.values())), None)
        if stored and hashing.matches(pin, stored) and member and own:
            self._each_id.clear(who)
            return member
        self.count_wrong_pin(id, now_ms, source)
        raise NotRecognised("not-recognised", "That id and PIN are not recognised.")


class Roster:
    """The way in at a table, a pit or a pool: the staff file's people who work at a table."""

    def __init__(self, path: Path, office: OfficeLink | None = None) -> None:
        self._path, self._office = path, office
        self._recogniser = Recogniser()

    def identify(self, credential: Credential, now_ms: int, *, source: str = "") -> Person:
        member = self._recogniser.identify(self._staff(), credential, now_ms, source)
        if member.person is None:
            message = f"The {member.role} role only reads, and signs in at the office."
            raise NotRecognised("not-allowed", message)
        return member.person

    def knows(self, badge: str) -> bool:
        """Admits nobody and counts no failure, for a code that may only be a misread card."""
        return self._recogniser.knows(self._staff(), badge)

    def _staff(self) -> Staff:
        """An unreadable file admits nobody: the last good copy may name someone since removed."""
        self._path = staff_file_in_force(self._path, self._office)
        try:
            return current_staff(self._path)
        except (UserError, OSError) as error:
            log.error("staff file unreadable", path=str(self._path), error=type(error).__name__)
            raise NotRecognised(
                "staff-file",
                "The staff file cannot be read. A technician can see why with `upcard staff list`.",
            ) from None


def _holder(staff: Staff, badge: str) -> Member | None:
    holders = {each.badge_hash: each for each in staff.values() if each.badge_hash}
    for recipe in set(map(hashing.recipe_of, holders)):
        if holder := holders.get(hashing.hashed(badge, recipe)):
            return holder
    return None


def _refuse_during(wait_ms: int, what: str) -> None:
    if wait_ms:
        message = f"Too many {what}. Try again in {math.ceil(wait_ms / 1000)} s."
        raise NotRecognised("too-many-attempts", message)
