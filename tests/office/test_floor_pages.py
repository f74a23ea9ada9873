"""A manager's jobs, in Chromium."""

import re
from fractions import Fraction

import pytest
from playwright.sync_api import expect

from tests.office.test_second_person import known_edge
from tests.support.office_staff import (
    AUDITOR,
    DEALER,
    MANAGER,
    SECOND_MANAGER,
    SUPERVISOR,
    Client,
    hire,
    sign_in,
)
from tests.support.offices import running_office, write_office
from upcard.clock import wall_ms
from upcard.contract.office import CHECK_IN, CheckIn
from upcard.game.bets import Bet
from upcard.game.library import load_game
from upcard.office.floor import edits, health
from upcard.office.floor.editions import edition_for
from upcard.office.floor.state import LIMITS, shipped_texts
from upcard.office.floor.tables import Table, define_table
from upcard.office.floor.versions import last_number
from upcard.office.pcs import Pc
from upcard.table.settings.file import check_edition

HOSTILE = '<img src=x onerror=alert(1)>"&amp; ' + "W" * 24
GAME = shipped_texts()["four-card-poker"]


@pytest.fixture
def floor(office):
    hire(office)
    with office.database.writing() as db:
        ante = {"limits.ante.minimum": "5", "limits.ante.maximum": "100"}
        edits.set_values(db, LIMITS, ante, str(MANAGER))
        define_table(db, Table("t1", HOSTILE, pool="floor"), str(MANAGER))
    return office


@pytest.fixture
def page(profile):
    yield profile.open("about:blank", (1366, 768))
    profile.clear()


def go(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).last.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def row(page, words):
    return page.get_by_role("row").filter(has_text=words)


def edition(office, id="t1"):
    with office.database.reading() as db:
        return edition_for(db, Pc("table", id))


def rules(office, id="t1"):
    sent = edition(office, id)
    return check_edition(sent.settings, sent.game)


def fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("main img").count() == 0


def test_a_new_office_says_how_to_make_its_first_manager(office, page):
    page.goto(f"{office.url}/staff?q=dealer")
    expect(page.locator("main")).to_contain_text("upcard staff add office.toml")
    fits(page)

    hire(office)
    page.reload()
    expect(page.get_by_label("Badge")).to_be_focused()
    page.keyboard.type(MANAGER.badge + "\n")

    expect(page.get_by_role("row")).to_have_count(2)
    expect(row(page, DEALER.name)).to_be_visible()


def test_a_person_is_added_changed_and_dismissed(floor, page, capfd):
    sign_in(page, floor, MANAGER)
    go(page, "Staff", "Add a person")
    for label, text in (("Staff id", "202"), ("Name", HOSTILE)):
        page.get_by_label(label).fill(text)
    page.locator("[name=badge]").fill(DEALER.badge)
    press(page, "Add")
    expect(page.get_by_role("alert").first).to_contain_text("belongs to Dealer 1")
    expect(page.get_by_label("Name")).to_have_value(HOSTILE)
    assert DEALER.badge not in page.content()
    fits(page)
    for name in ("pin", "pin-again"):
        page.locator(f"[name={name}]").fill("90817263")
    press(page, "Add")
    expect(row(page, HOSTILE)).to_contain_text("PIN")
    fits(page)

    go(page, "202")
    page.get_by_label("Role").select_option("supervisor")
    press(page, "Save")
    go(page, "202")
    assert 'role = "supervisor"\npin_hash' in edition(floor).staff.partition('"202"')[2]
    fits(page)
    page.get_by_label("End this person's access").check()
    press(page, "Dismiss")
    expect(page.get_by_role("status")).to_contain_text("Saved as version")
    assert '"202"' not in edition(floor).staff

    go(page, "History")
    expect(row(page, "dealersupervisor")).to_contain_text(str(MANAGER))
    expect(row(page, "dismissed")).to_contain_text(f"{HOSTILE} (202)")
    assert not re.search("90817263|scrypt", page.content() + "".join(capfd.readouterr()))
    fits(page)


def test_fridays_minimum_is_one_form_for_forty_tables(floor, page):
    sign_in(page, floor, MANAGER)
    go(page, "Tables", "Add tables")
    page.locator("[name=id]").fill("t2..40")
    fits(page)
    press(page, "Add")
    expect(page.get_by_role("row")).to_have_count(41)

    for id in ("t1", "t40"):
        page.get_by_label(f"Tick {id}", exact=True).check()
    press(page, "Change the ticked")
    page.get_by_label("Ante minimum").fill("25")
    fits(page)
    press(page, "Save")
    expect(row(page, "t40")).to_contain_text("25.00 to 100.00")
    fits(page)

    go(page, "Limits")
    page.get_by_label("Ante minimum").fill("10")
    page.get_by_label("Ante lowest").fill("20")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Ante limits: lowest")
    fits(page)
    page.get_by_label("Ante lowest").fill("5")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    antes = [rules(floor, id).limits[Bet.ANTE] for id in ("t1", "t2", "t39", "t40")]
    assert [each.minimum for each in antes] == [2500, 1000, 1000, 2500]
    assert (antes[1].lowest, rules(floor).pool, rules(floor, "t40").pool) == (500, "floor", None)

    go(page, "Tables")
    page.get_by_label("Tick all 40").check()
    press(page, "Change the ticked")
    expect(page.get_by_label("Ante minimum")).to_have_value("(varies)")
    page.get_by_label("Ante minimum").fill("")
    press(page, "Save")
    expect(row(page, "10.00 to 100.00")).to_have_count(40)


def test_a_manager_is_told_of_anothers_change_before_replacing_it(floor, page):
    sign_in(page, floor, MANAGER)
    go(page, "Settings")
    page.get_by_text("Procedure").click()
    page.get_by_label("stub_count_every").fill("3")
    with floor.database.reading() as db:
        theirs = {"procedure.stub_count_every": 9, "timing.brush_ms": 700, "seen": last_number(db)}
    Client(floor, SECOND_MANAGER).post("/settings", theirs)

    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Manager 2 .* is now 9"))
    assert rules(floor).procedure.stub_count_every == 9
    fits(page)

    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert (rules(floor).procedure.stub_count_every, rules(floor).timing.brush_ms) == (3, 700)


def test_tables_that_were_mistyped_are_removed_together_unless_one_has_a_pc(floor, page):
    floor.admit("table", "t1")
    sign_in(page, floor, MANAGER)
    go(page, "Tables", "Add tables")
    page.locator("[name=id]").fill("tabel-1..3")
    page.locator("[name='progressive.pool']").fill("flor")
    press(page, "Add")
    go(page, "PCs")
    expect(page.get_by_label("Needs attention")).to_contain_text("pool floor, pool flor, tabel-1")

    def remove():
        press(page, "Change the ticked")
        page.get_by_label("tables off the list").check()
        press(page, "Remove")

    go(page, "Tables")
    page.get_by_label("Tick all 4").check()
    remove()
    expect(page.get_by_role("alert")).to_contain_text("at t1: a PC has joined")
    expect(page.locator("[name='progressive.pool']")).to_have_value("(varies)")

    go(page, "Tables")
    page.get_by_label("Tick all 4").check()
    page.get_by_label("Tick t1").uncheck()
    remove()
    expect(page.get_by_label("Tick all 1")).to_be_visible()


@pytest.mark.parametrize("address", ["/settings", "/tables/change?id=t1"])
def test_back_does_not_bring_back_a_choice_that_another_has_undone(floor, page, address):
    sign_in(page, floor, MANAGER).goto(floor.url + address)
    page.get_by_text("Procedure", exact=True).click()
    page.locator("[name='procedure.showdown']").select_option("all")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    with floor.database.reading() as db:
        theirs = {"procedure.showdown": "", "seen": last_number(db)}
    Client(floor, SECOND_MANAGER).post(address, theirs)

    page.go_back()
    press(page, "Save")

    expect(page.get_by_role("status")).to_contain_text("Nothing was different")
    assert rules(floor).procedure.showdown == "optional"


def test_a_double_click_is_one_dismissal_and_is_told_as_one(floor, page):
    sign_in(page, floor, MANAGER)
    go(page, "Staff", DEALER.id)
    page.get_by_label("End this person's access").check()

    with floor.database.writing():  # Holds the first click's answer back.
        sent = page.get_by_role("button", name="Dismiss").evaluate(
            """async (button) => {
                const sent = [];
                addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
                button.click();
                await new Promise((resolve) => setTimeout(resolve));
                button.click();
                return sent;
            }"""
        )

    assert sent == [True, False]
    expect(page.get_by_role("status")).to_contain_text("Saved as version")


def test_a_paytable_is_cut_only_when_a_second_person_has_seen_its_edges(floor, page):
    sign_in(page, floor, MANAGER)
    go(page, "Games")
    fits(page)
    go(page, "four-card-poker")
    cut = GAME.replace("flush = 5\n", "flush = 4\n").replace(
        "flush = 40\nstraight", "flush = 35\nstraight"
    )
    old, new = known_edge(floor, cut, Fraction(114_616, 2_598_960))  # The chance of a flush.
    page.get_by_label("The game's file").fill(cut.replace("tie =", "tye =", 1))
    press(page, "Ask for a second person")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"game:\d+: showdown.tye"))
    page.get_by_label("The game's file").fill(cut)
    press(page, "Ask for a second person")
    expect(page.locator("main")).to_contain_text("You asked for this")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    assert edition(floor).game == GAME
    fits(page)

    sign_in(page, floor, SUPERVISOR)
    go(page, "Request 1")
    expect(row(page, "Aces Up pays: Flush")).to_contain_text("5 to 14 to 1")
    expect(page.locator("main")).to_contain_text("Pool floor needs the same")
    edges = page.get_by_label("House edges").get_by_role("row").filter(has_text="Aces Up")
    expect(edges).to_contain_text(re.compile(rf"3.8917% \({old}\).*8.3018% \({new}\)"))
    fits(page)
    press(page, "Approve")
    expect(page.locator(".facts")).to_contain_text(f"approved by{SUPERVISOR}")
    assert edition(floor).game == cut


def test_an_uploaded_game_is_shown_first_and_can_be_withdrawn(floor, page):
    sign_in(page, floor, MANAGER)
    go(page, "Games")
    saved = GAME.replace('name = "four-card-poker"', 'name = "house"').replace("\n", "\r\n")
    file = {"name": "house.toml", "mimeType": "text/plain", "buffer": saved.encode("utf-16")}
    page.get_by_label("Game file").set_input_files(file)
    press(page, "Upload")
    expect(page.get_by_role("status")).to_contain_text("Nothing has been asked for yet")
    press(page, "Ask for a second person")
    press(page, "Withdraw")
    expect(page.locator(".facts")).to_contain_text("withdrawn")

    go(page, "Edit it again")
    expect(page.get_by_label("The game's file")).to_have_value(re.compile('name = "house"'))
    go(page, "Requests")
    fits(page)
    go(page, "Games")
    expect(page.get_by_role("link", name="house")).to_have_count(0)


def test_the_first_page_marks_each_pc_that_needs_attention(tmp_path, page, monkeypatch):
    monkeypatch.setattr(health, "AWAY_MS", 600_000)
    digests = {"code": "c" * 64, "rules": load_game("four-card-poker").digest()}
    odd = {
        "t2": {"in_force": 1, "trouble": (HOSTILE * 20,)},
        "t3": {"software": HOSTILE, "digests": digests | {"code": "d" * 64}},
        "t4": {"digests": digests | {"rules": "e" * 64}},
        "t5": {"clock_ms": wall_ms() - 7_200_000, "backlog": 12_345},
        "t6": {"in_force": 1, "waiting": True, "backlog": None},
    }
    with running_office(write_office(tmp_path)) as office:
        hire(office)
        with office.database.writing() as db:
            for number in range(1, 9):
                define_table(db, Table(f"t{number}", HOSTILE * (number == 2)), str(MANAGER))
        keys = {f"t{number}": office.admit("table", f"t{number}") for number in range(1, 8)}

        def check_in(id, **said):
            number = edition(office, id).number
            usual = {"software": "1", "digests": digests, "clock_ms": wall_ms(), "in_force": number}
            office.post(CHECK_IN, keys[id], CheckIn(**usual | said))

        for id in ("t1", *odd):
            check_in(id, **odd.get(id, {}))
        sign_in(page, office, AUDITOR)

        expect(page.get_by_label("Needs attention").get_by_role("listitem")).to_have_text(
            [
                "No PC has joined for t8.",
                "Away, and so behind: t7.",
                "Behind, with an edition that is not yet in force: t2 and t6.",
                "Not playing the approved game: t4.",
                "Other software than most: t3.",
                "Other code than most: t3.",
                "The clock is wrong at t5.",
                "Records are piling up at t5.",
                "Trouble is reported by t2.",
                "The floor has no limits yet.",
            ]
        )
        expect(row(page, "t4").locator(".bad")).to_have_text("e" * 8)
        expect(row(page, "t6")).to_contain_text("It waits for the round in play")
        fits(page)

        check_in("t2")
        expect(row(page, "t2")).to_contain_text("current")

        page.set_viewport_size({"width": 400, "height": 800})
        page.evaluate("document.querySelector('.scroll').scrollLeft = 100")
        monkeypatch.setattr(health, "AWAY_MS", 0)
        expect(row(page, "behind: away")).to_have_count(7)
        assert page.evaluate("document.querySelector('.scroll').scrollLeft") == 100
    expect(page.get_by_role("alert")).to_contain_text("not answering")
