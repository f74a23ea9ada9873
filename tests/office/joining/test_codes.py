"""One-time codes, and the page that gives them."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.command_line import upcard
from tests.support.joining import acts, code_for, define, try_join
from tests.support.office_staff import (
    AUDITOR,
    MANAGER,
    SECOND_MANAGER,
    SUPERVISOR,
    Client,
    hire,
    sign_in,
)
from upcard.clock import wall_ms
from upcard.contract.joining import BELONGINGS, ENTER, Code, Knock
from upcard.office.floor import staff
from upcard.office.joining import codes

CREDENTIAL = "a" * 64


def test_a_manager_gives_a_code_and_revokes_the_pc(office, profile, tmp_path):
    hire(office, [MANAGER])
    define(office, "table-1")
    page = sign_in(profile.open("about:blank"), office, MANAGER)
    page.get_by_role("link", name="Join or revoke a PC").click()
    page.get_by_role("button", name="Get a code").click()
    code = page.locator("#code").inner_text()
    assert try_join(office, tmp_path / "pc", code).exit_code == 0

    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator(".mark")).to_have_text("joined")
    page.get_by_role("link", name="Revoke").click()
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator(".mark")).to_have_text("revoked")

    page.get_by_label("Its id").fill("<b>pit 1")
    page.get_by_role("button", name="Get its code").click()
    expect(page.get_by_role("alert")).to_contain_text('"<b>pit 1" cannot be an id')
    expect(page.get_by_label("Its id")).to_have_value("<b>pit 1")
    page.get_by_label("Its id").fill("Pit-1")
    page.get_by_role("button", name="Get its code").click()
    page.get_by_role("link", name="Back to the list").click()
    page.get_by_role("button", name="Withdraw the code").click()
    expect(page.locator("tbody tr")).to_have_count(1)

    assert acts(office) == [
        "A code is given for table table-1 to join.",
        "The code for table table-1 is used, from 127.0.0.1.",
        "A PC for table table-1 joins the floor.",
        "The credential of table table-1 is revoked.",
        "A code is given for display pit-1 to join.",
        "The code for display pit-1 is withdrawn.",
    ]
    profile.clear()


@pytest.mark.parametrize("employee", [SUPERVISOR, AUDITOR], ids=str)
def test_nobody_else_gives_or_revokes(office, employee):
    hire(office, [MANAGER, employee])
    client = Client(office, employee)

    assert client.post("/joining", kind="display", id="pit-1").status == 403
    assert client.post("/joining/table/table-1/revoke").status == 403


def enter(office, code, credential=CREDENTIAL):
    return office.post(ENTER, credential, Knock(secret=Code.typed(code).secret))[0]


def test_a_code_works_once_and_only_the_latest_and_is_not_stored(either_office):
    office = either_office
    earlier, code = (code_for(office, "pit-1", "display") for _ in range(2))

    assert [enter(office, earlier), enter(office, code, "short")] == [401, 400]
    assert [enter(office, code), enter(office, code), enter(office, code, "b" * 64)] == [
        200,
        200,
        401,
    ]
    stored = b"".join(path.read_bytes() for path in office.settings.office.data_dir.glob("*.*"))
    assert Code.typed(code).secret.encode() not in stored
    assert CREDENTIAL.encode() not in stored


def test_a_code_ends_after_an_hour(office, monkeypatch):
    code = code_for(office, "pit-1", "display")
    monkeypatch.setattr(codes, "wall_ms", lambda: wall_ms() + codes.LIFE_MS)

    assert enter(office, code) == 401


@pytest.mark.parametrize("change", [None, {"role": "auditor"}], ids=["dismissed", "moved"])
def test_a_code_ends_with_the_access_of_the_manager_who_gave_it(either_office, change):
    office = either_office
    hire(office, [MANAGER, SECOND_MANAGER])
    pages = [
        Client(office, manager).post("/joining", kind="display", id=id).text
        for manager, id in ((MANAGER, "pit-1"), (SECOND_MANAGER, "pit-2"))
    ]
    with office.database.writing() as connection, staff.editing(connection, "a test") as members:
        leaver = members.pop(MANAGER.id)
        if change:
            members[MANAGER.id] = leaver.model_copy(update=change)
        members["302"] = members["302"].model_copy(update={"name": "Manager 3"})

    assert acts(office)[-1] == "The code for display pit-1 ends with its giver's access."
    given = (re.search('id="code">(.*)<', page)[1] for page in pages)
    assert [enter(office, code) for code in given] == [401, 200]


def test_the_command_says_when_a_code_would_shut_a_pc_out(office):
    def given():
        return upcard("code", office.path, "pit-1", "--kind", "display").output

    assert "shut out" not in given()
    office.admit("display", "pit-1")
    assert "shut out" in given()


def test_after_five_wrong_codes_even_the_right_one_waits(office):
    code = code_for(office, "pit-1", "display")

    assert [enter(office, str(Code.new(b""))) for _ in range(5)] == [401] * 5
    assert enter(office, code) == 429


def test_the_command_names_what_the_floor_lacks(office):
    assert "no table table-9" in upcard("code", office.path, "table-9").output
    assert "No table table-9 has" in upcard("code", office.path, "table-9", "--revoke").output


@pytest.mark.parametrize("name", ["../chips.csv", "office.toml", ".csv", "chips.csv\\n"])
def test_a_pc_can_leave_nothing_but_maps_for_its_replacement(office, name):
    body = f'{{"settings": "", "files": {{"{name}": ""}}}}'.encode()

    assert office.post(BELONGINGS, office.admit("table", "table-1"), body)[0] == 400


def test_the_page_lists_pcs_in_the_order_of_the_first_page(office):
    hire(office, [MANAGER])
    for id in ("t10", "t2"):
        define(office, id, pool="floor")
    listed = re.findall(r'name="id" value="(\w+)">', Client(office, MANAGER).get("/joining").text)

    assert listed == ["t2", "t10", "floor"]
