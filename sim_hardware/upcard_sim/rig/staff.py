"""The simulated staff. Their secrets are printed by the demo, so they are no secrets at all."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from upcard.contract.base import Person
from upcard.contract.commands import Credential
from upcard.staff import file, hashing
from upcard.staff.file import Staff, StaffRole
from upcard.staff.roster import NotRecognised, Recogniser


class Employee(NamedTuple):
    """Anybody who is known at the office, which has more roles than a table."""

    id: str
    name: str
    role: StaffRole
    pin: str
    badge: str

    def is_among(self, staff: Staff) -> bool:
        """With the same role, PIN and badge."""
        try:
            return all(
                Recogniser().identify(staff, credential, 0, "").role == self.role
                for credential in (
                    Credential(staff=self.id, pin=self.pin),
                    Credential(badge=self.badge),
                )
            )
        except NotRecognised:
            return False


@dataclass(frozen=True)
class Member:
    person: Person
    pin: str
    badge: str

    @property
    def credential(self) -> Credential:
        return Credential(staff=self.person.id, pin=self.pin)

    @property
    def employee(self) -> Employee:
        return Employee(self.person.id, self.person.name, self.person.role, self.pin, self.badge)


DEALER_1 = Member(Person(id="101", name="Dealer 1", role="dealer"), "481263", "BADGE-D1-7351")
SUPERVISOR_1 = Member(
    Person(id="201", name="Supervisor 1", role="supervisor"), "592714", "BADGE-S1-2864"
)
MANAGER_1 = Member(Person(id="301", name="Manager 1", role="manager"), "736925", "BADGE-M1-9042")
STAFF = (DEALER_1, SUPERVISOR_1, MANAGER_1)

# Only a floor with an office has the rest.
_SECONDS = (
    Member(Person(id="102", name="Dealer 2", role="dealer"), "370152", "BADGE-D2-4628"),
    Member(Person(id="202", name="Supervisor 2", role="supervisor"), "625841", "BADGE-S2-1937"),
    Member(Person(id="302", name="Manager 2", role="manager"), "847036", "BADGE-M2-5173"),
)
WHO_CAN_WORK = {pair[0].person.role: pair for pair in zip(STAFF, _SECONDS, strict=True)}
AUDITOR_1 = Employee("401", "Auditor 1", "auditor", "958147", "BADGE-A1-6284")
SURVEILLANCE_1 = Employee("501", "Surveillance 1", "surveillance", "169258", "BADGE-V1-7395")
OFFICE_STAFF = (
    *(each.employee for pair in WHO_CAN_WORK.values() for each in pair),
    *(AUDITOR_1, SURVEILLANCE_1),
)


def write_staff_file(path: Path) -> None:
    """The salt is fixed, since a journal has a digest of the staff and a seed reproduces it."""
    if path.exists():
        return
    recipe = f"{hashing.QUICK}${'0' * 32}"
    with file.editing(path) as members:
        for each in STAFF:
            pin, badge = (hashing.hashed(secret, recipe) for secret in (each.pin, each.badge))
            person = each.person.model_dump()
            members[each.person.id] = file.Member(**person, pin_hash=pin, badge_hash=badge)
