"""Who gets into the office, and for how long."""

import pytest

from tests.support.office_staff import (
    AUDITOR,
    DEALER,
    MANAGER,
    SECOND_MANAGER,
    SUPERVISOR,
    Client,
    hire,
)
from upcard.office.floor import sign_ins, staff
from upcard.staff import changes
from upcard_config.errors import UserError


def signed_in(client):
    return 'id="visitor"' in client.get("/nowhere").text


def test_a_badge_or_a_pin_signs_in_until_signing_out(either_office):
    hire(either_office)
    client = Client(either_office)
    assert not signed_in(client)

    client.post("/sign-in", badge=AUDITOR.badge.lower())
    (cookie,) = client.cookies
    assert signed_in(client)
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert cookie.get_nonstandard_attr("SameSite") == "Strict"

    client.post("/sign-out")
    client.cookies.set_cookie(cookie)
    assert not signed_in(client)


def test_a_dealer_and_a_guesser_are_kept_out(office):
    hire(office)
    client = Client(office)
    assert "at a table" in client.post("/sign-in", staff=DEALER.id, pin=DEALER.pin).text
    for guess in range(5):
        assert "not recognised" in client.post("/sign-in", staff=MANAGER.id, pin=guess).text

    assert "Too many wrong PINs" in client.post("/sign-in", staff=MANAGER.id, pin=MANAGER.pin).text
    assert not client.cookies


@pytest.mark.parametrize(
    ("change", "lasts"),
    [({"name": "Pit boss"}, True), ({"role": "auditor"}, False), ({"pin": ""}, False)],
)
def test_a_sign_in_ends_with_its_role_or_pin_and_never_comes_back(office, change, lasts):
    hire(office)
    client = Client(office, SUPERVISOR)
    with office.database.writing() as connection:
        before = staff.members(connection)
        with staff.editing(connection, "a test") as members:
            changes.change(members, SUPERVISOR.id, **change)
        assert (sign_ins.begin(connection, before[SUPERVISOR.id]) is not None) == lasts
        with staff.editing(connection, "a test") as members:
            members.update(before)

    assert signed_in(client) == lasts


def test_a_dismissal_signs_out_but_the_last_manager_stays(either_office):
    hire(either_office)
    client = Client(either_office, MANAGER)

    def dismiss(employee):
        with either_office.database.writing() as db, staff.editing(db, "a test") as members:
            changes.remove(members, employee.id)

    dismiss(MANAGER)
    assert not signed_in(client)
    with pytest.raises(UserError, match="no manager"):
        dismiss(SECOND_MANAGER)


def test_a_pin_and_a_badge_are_masked_as_they_are_typed(office):
    page = Client(office).get("/sign-in").text

    assert all(f'name="{name}" type="password"' in page for name in ("pin", "badge"))
