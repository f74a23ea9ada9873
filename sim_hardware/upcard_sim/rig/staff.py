"""The simulated staff. Their secrets are printed by the demo, so they are no secrets at all."""

from dataclasses import dataclass
from pathlib import Path

from upcard.contract.base import Person
from upcard.contract.commands import Credential
from upcard.staff.changes import add_person


@dataclass(frozen=True)
class Member:
    person: Person
    pin: str
    badge: str

    @property
    def credential(self) -> Credential:
        return Credential(staff=self.person.id, pin=self.pin)


DEALER_1 = Member(Person(id="101", name="Dealer 1", role="dealer"), "481263", "BADGE-D1-7351")
SUPERVISOR_1 = Member(
    Person(id="201", name="Supervisor 1", role="supervisor"), "592714", "BADGE-S1-2864"
)
MANAGER_1 = Member(Person(id="301", name="Manager 1", role="manager"), "736925", "BADGE-M1-9042")
STAFF = (DEALER_1, SUPERVISOR_1, MANAGER_1)


def write_staff_file(path: Path) -> None:
    if not path.exists():
        for member in STAFF:
            add_person(path, member.person, pin=member.pin, badge=member.badge, quick=True)
