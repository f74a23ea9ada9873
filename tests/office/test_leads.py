"""Leads at the office, which are for surveillance alone."""

import json
import shutil

import pytest

from tests.audit.leads.conftest import cheated
from tests.support.command_line import upcard
from tests.support.couriers import deliver, link
from tests.support.office_staff import AUDITOR, MANAGER, SURVEILLANCE, Client, hire, sign_in
from tests.support.offices import running_office, write_office
from upcard.office.viewings import viewings

__all__ = ["cheated"]


@pytest.fixture(scope="module")
def floor(cheated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("floor")
    with running_office(write_office(folder)) as office:
        hire(office)
        pc = shutil.copytree(cheated[0], folder / "pc")
        deliver(link(office, pc / "table-1.toml", "table", "table-1"))
        yield office


def last_viewing(office):
    with office.database.reading() as connection:
        return next((act.by, act.words) for act in viewings(connection, None, 1))


def test_surveillance_sees_the_lead_grow_and_follows_it_to_a_round(floor, cheated, browser):
    (lead,) = json.loads(upcard("leads", cheated[0], "--json").stdout)["leads"]
    with browser.new_page(viewport={"width": 1366, "height": 900}) as page:
        sign_in(page, floor, SURVEILLANCE).get_by_role("link", name="Leads").click()
        page.wait_for_selector(".lead", timeout=120_000)
        line, bar = (page.locator(each).bounding_box() for each in (".evidence", "path.enough"))

        assert page.locator(".lead h2").all_inner_texts() == ["Seat 3 at table-1, in one session"]
        assert line["y"] < bar["y"] < line["y"] + line["height"]
        assert page.locator(".lead circle").count() == len(lead["rounds"])
        assert page.locator(".lead a").all_inner_texts() == [*map(str, lead["rounds"])]
        assert last_viewing(floor) == (
            str(SURVEILLANCE),
            "Was given the hidden cards of the floor from 2026-01-01 to 2026-01-01, as leads.",
        )
        page.locator(".lead a").first.click()
        assert f"Round {lead['rounds'][0]}" in page.locator("h1").inner_text()


@pytest.mark.parametrize("employee", [MANAGER, AUDITOR])
def test_nobody_else_is_offered_the_page_or_given_it(floor, employee):
    refused = Client(floor, employee).get("/leads")

    assert refused.status == 403
    assert 'href="/leads"' not in refused.text


def test_too_long_a_search_is_refused_and_keeps_its_dates(floor):
    refused = Client(floor, SURVEILLANCE).get("/leads?day=2026-01-01&to=2026-01-08")

    assert refused.status == 400
    assert "7 days at most" in refused.text
    assert 'value="2026-01-08"' in refused.text


def test_the_command_gives_an_offices_leads_only_to_surveillance(floor, cheated):
    refused = upcard("leads", floor.path, "--json")
    given = upcard("leads", floor.path, "--json", "--as", SURVEILLANCE.id, typed=SURVEILLANCE.pin)

    assert (refused.exit_code, refused.stdout) == (2, "")
    assert given.stdout == upcard("leads", cheated[0], "--json").stdout
    assert "of the floor, as leads, on the command line" in last_viewing(floor)[1]
