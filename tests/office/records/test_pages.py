"""Surveillance and audit find a round, read it, download it and open a report, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.audit.day import CARD, JACKPOT, REASON, VOID
from tests.support.command_line import upcard
from tests.support.office_staff import AUDITOR, MANAGER, SURVEILLANCE, sign_in
from upcard.office.copies import index
from upcard.office.site import reports

FOLDED = {"Kd", "9c", "7h", "4s", "2d"}


@pytest.fixture
def visit(profile, floor):
    def signed_in(employee, link):
        page = sign_in(profile.open("about:blank", (1440, 900)), floor, employee)
        page.get_by_role("navigation", name="Pages").get_by_role("link", name=link).click()
        return page

    yield signed_in
    profile.clear()


def find(page, typed):
    if "?" in page.url:
        page.get_by_role("link", name="Clear").click()
    for label, text in typed.items():
        field = page.get_by_label(re.compile(rf"^\s*{label}"))
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Find").click()
    return listed(page)


def listed(page):
    return [int(text.split()[1]) for text in page.locator("#rounds a").all_inner_texts()]


def open_round(page, number):
    find(page, {"Table": "table-1", "Round number": str(number)})
    page.get_by_role("link", name=f"Round {number}").click()


def drawn(page):
    expect(page.locator("span[data-card]")).to_have_count(0)
    return set(page.locator("svg.card").evaluate_all("all => all.map(it => it.dataset.card)"))


def saved(page, control, folder):
    with page.expect_download() as coming:
        control.click()
    coming.value.save_as(path := folder / coming.value.suggested_filename)
    return path


def test_an_auditor_finds_rounds_by_table_seat_dealer_time_deviation_and_award(visit):
    page = visit(AUDITOR, "Rounds")

    assert find(page, {"Table": "table-2"}) == [2, 1]
    assert find(page, {"Dealer": "102", "With a bet at seat": "3"}) == [12]
    assert find(page, {"Dealer": "Dealer 2 (102)", "With a bet at seat": "3"}) == [12]
    night = {"Gaming day": "2026-03-07", "From": "22:00", "Until": "1:00"}
    assert find(page, night) == [6, 5, 4, 3]
    assert find(page, {"Deviation": "wrong-sixth-card"}) == [VOID]
    assert find(page, {"A seat won at least": "$10,000"}) == [JACKPOT]
    expect(page.locator("#rounds")).to_contain_text("2026-03-07 22:30")


def test_a_search_names_the_tables_whose_rounds_may_not_have_arrived(visit):
    page = visit(SURVEILLANCE, "Rounds")
    expect(page.get_by_role("status")).to_contain_text("of table-1 and table-2 may be missing")

    find(page, {"Gaming day": "2026-03-07"})
    expect(page.get_by_role("status")).to_contain_text("Some rounds of table-2 may be missing")
    assert find(page, {"Gaming day": "2026-03-07", "Table": "table-1"})
    expect(page.get_by_role("status")).to_have_count(0)


def test_a_wrong_filter_is_explained_beside_what_was_typed(visit):
    page = visit(MANAGER, "Rounds")

    assert find(page, {"From": '9pm"><b>', "Dealer": "Dealer 1"}) == []
    expect(page.get_by_role("alert")).to_contain_text('"9pm"><b>" is not a time. Write it as')
    expect(page.get_by_label("From")).to_have_value('9pm"><b>')
    expect(page.get_by_role("textbox", name="Dealer")).to_have_value("Dealer 1")


def test_older_pages_keep_the_filter(visit, monkeypatch):
    monkeypatch.setattr(index, "PAGE", 3)
    page = visit(AUDITOR, "Rounds")

    assert find(page, {"Dealer": "dealer 1", "Table": "table-1"}) == [6, 5, 4]
    page.get_by_role("link", name="Older").click()
    expect(page.get_by_role("link", name="Newest")).to_be_visible()
    assert listed(page) == [3, 2, 1]
    expect(page.get_by_role("link", name="Older")).to_have_count(0)


def test_an_auditor_reads_and_downloads_a_round_without_its_folded_hand(
    visit, floor, day, tmp_path, new_viewings
):
    page, hands = visit(AUDITOR, "Rounds"), day.rounds["table-1"][3].hands
    open_round(page, 4)

    assert drawn(page) == {*hands["seat2"], *hands["dealer"]}
    assert not FOLDED & set(CARD.findall(page.content()))
    expect(page.get_by_role("row", name="Seat 1 Left out Folded")).to_be_visible()
    expect(page.get_by_role("button", name="hidden cards")).to_have_count(0)
    path = saved(page, page.get_by_role("link", name="Dispute file"), tmp_path)
    assert path.name == "table-1.round-4.dispute.html"
    assert set(CARD.findall(path.read_text())) == drawn(page)
    assert "is as in its journal" in " ".join(upcard("verify", path, floor.path).stdout.split())
    assert new_viewings() == []

    page.get_by_role("link", name="Next round").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Round {VOID} at table-1")
    expect(page.locator("main")).to_contain_text(REASON)
    assert drawn(page) == set()


def test_surveillance_asks_for_hidden_cards_and_a_manager_sees_that_it_did(
    visit, profile, tmp_path, new_viewings
):
    page = visit(SURVEILLANCE, "Rounds")
    open_round(page, 4)
    assert (drawn(page) & FOLDED, new_viewings()) == (set(), [])

    page.get_by_role("button", name="Show hidden cards").click()
    expect(page.get_by_text("The viewing has been recorded")).to_be_visible()
    expect(page.get_by_role("row", name=re.compile("Seat 1.*High card Folded"))).to_be_visible()
    assert len(drawn(page)) == 52
    path = saved(page, page.get_by_role("button", name="file with hidden cards"), tmp_path)
    assert len(set(CARD.findall(path.read_text()))) == 52
    assert upcard("verify", path).exit_code == 0
    assert len(new_viewings()) == 2

    profile.clear()
    rows = visit(MANAGER, "Viewings").get_by_role("row")
    expect(rows.nth(1)).to_contain_text("round 4 at table-1, in a dispute file")
    expect(rows.nth(2)).to_contain_text("round 4 at table-1, on a page")
    expect(rows.nth(2)).to_contain_text(str(SURVEILLANCE))


def test_an_auditor_waits_for_a_report_and_saves_what_the_command_gives(
    visit, floor, tmp_path, monkeypatch
):
    monkeypatch.setattr(reports, "PATIENCE_S", 0.01)
    page = visit(AUDITOR, "Reports")
    expect(page.get_by_label("Gaming day")).to_have_value("2026-03-08")
    page.get_by_label("Gaming day").fill("2026-03-07")
    page.get_by_role("button", name="Open").click()

    expect(page.get_by_role("status")).to_contain_text("The report is being made")
    expect(page.get_by_role("heading", level=1)).to_have_text("Gaming day 2026-03-07")
    expect(page.get_by_role("heading", name="Changes at the office")).to_be_visible()
    expect(page.locator("main")).to_contain_text(REASON)
    for link, form in (("Printable page", "html"), ("CSV", "csv")):
        path = saved(page, page.get_by_role("link", name=link), tmp_path)
        given = upcard("report", floor.path, "--day", "2026-03-07", "--format", form)
        assert (path.name, path.read_bytes()) == (f"floor.2026-03-07.{form}", given.stdout_bytes)
