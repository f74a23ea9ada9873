"""Somebody of each role at an office, signed in by a browser or by plain HTTP."""

import urllib.error
import urllib.request
from typing import NamedTuple
from urllib.parse import urlencode

from upcard.office.floor import staff
from upcard.staff import changes
from upcard_sim.rig.staff import STAFF


class Employee(NamedTuple):
    id: str
    name: str
    role: str
    pin: str
    badge: str

    def __str__(self):
        return f"{self.name} ({self.id})"


# The first three are the simulator's, so they can also work a simulated table.
DEALER, SUPERVISOR, MANAGER = (
    Employee(**each.person.model_dump(), pin=each.pin, badge=each.badge) for each in STAFF
)
SECOND_MANAGER = Employee("302", "Manager 2", "manager", "847036", "BADGE-M2-5173")
AUDITOR = Employee("401", "Auditor 1", "auditor", "958147", "BADGE-A1-6284")
SURVEILLANCE = Employee("501", "Surveillance 1", "surveillance", "169258", "BADGE-V1-7395")
EVERYBODY = (DEALER, SUPERVISOR, MANAGER, SECOND_MANAGER, AUDITOR, SURVEILLANCE)


def hire(office, people=EVERYBODY):
    with office.database.writing() as connection, staff.editing(connection, "a test") as members:
        for each in people:
            changes.add(members, *each[:3], pin=each.pin, badge=each.badge, quick=True)


def sign_in(page, office, employee):
    """A Playwright page, which ends on the office's first page."""
    page.goto(f"{office.url}/sign-in")
    page.get_by_label("Staff id").fill(employee.id)
    page.get_by_label("PIN", exact=True).fill(employee.pin)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_selector("#visitor")
    return page


class Answer(NamedTuple):
    status: int
    url: str
    headers: object
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Client:
    """Keeps cookies and follows redirects, as a browser does."""

    def __init__(self, office, employee=None):
        self._url = office.url
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        self._opener = urllib.request.build_opener(*handlers)
        self.cookies = handlers[1].cookiejar
        if employee:
            self.post("/sign-in", staff=employee.id, pin=employee.pin)
            assert self.cookies, f"{employee} could not sign in"

    def get(self, path):
        return self._open(path, None)

    def post(self, path, form=(), /, **fields):
        return self._open(path, urlencode(dict(form) | fields).encode())

    def _open(self, path, data):
        headers = {"Accept": "text/html", "Origin": self._url}
        try:
            answer = self._opener.open(urllib.request.Request(self._url + path, data, headers))
        except urllib.error.HTTPError as refused:
            answer = refused
        with answer:
            return Answer(answer.status, answer.url, answer.headers, answer.read())
