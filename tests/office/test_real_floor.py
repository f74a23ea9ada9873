"""From a manager's page to a real table's terminal, and back to the day's report, in Chromium."""

import asyncio
import contextlib
import re

import pytest
from playwright.sync_api import expect

from tests.display.browsers import Screens, tap
from tests.display.stage import in_thread
from tests.office.test_floor_pages import go, press, row
from tests.support.brokers import need_mosquitto
from tests.support.office_staff import MANAGER, sign_in
from upcard_sim.demo.showroom import showroom

NAME, BADGE = 'Supervisor "3" <pit>', "BADGE-S3-4410"
TABLET = (768, 1024)


@pytest.fixture
def room(tmp_path):
    need_mosquitto()

    @contextlib.asynccontextmanager
    async def running():
        demo = showroom(tmp_path, game="four-card-poker", rig="standard", pace=1, seed=1, tables=1)
        async with demo as show:
            yield show, asyncio.get_running_loop()

    with in_thread(running()) as (show, loop):
        yield show, lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()


def authorise(terminal):
    expect(terminal.get_by_label("Badge")).to_be_focused()
    terminal.keyboard.type(BADGE + "\n")


def test_a_table_follows_the_pages_and_the_report_says_who_did_what(room, browser):
    (show, run), screens = room, Screens(browser)
    (courier,) = (it for it in show.floor.services if it.log.stem == "table-1-courier")
    terminal = screens.live(show.pages["dealer"])
    page = sign_in(screens.open("about:blank", TABLET), show.floor.office, MANAGER)

    def until_the_table_is(state):
        page.bring_to_front()
        go(page, "PCs")
        expect(row(page, "table-1").locator(".state .mark")).to_have_text(re.compile(state))

    until_the_table_is("current")
    expect(page.get_by_role("columnheader", name="Last heard")).to_be_in_viewport(ratio=1)
    run(courier.kill())
    go(page, "Staff", "Add a person")
    for name, text in (("id", "203"), ("name", NAME), ("badge", BADGE)):
        page.locator(f"[name={name}]").fill(text)
    page.get_by_label("Role").select_option("supervisor")
    press(page, "Add")
    go(page, "Limits")
    page.get_by_label("Ante minimum").fill("10")
    page.get_by_label("Ante highest").fill("1,000")
    press(page, "Save")
    until_the_table_is("behind")
    run(courier.start())
    until_the_table_is("current")

    tap(terminal, "Menu", "Change limits", "Ante")
    expect(terminal.locator("dialog")).to_contain_text("Approved: $10 – $1,000")
    terminal.get_by_label("Maximum").fill("1000")
    tap(terminal, "Set")
    authorise(terminal)
    expect(terminal.locator("dialog")).to_have_count(0)
    tap(terminal, "Menu", "Deal by hand")
    authorise(terminal)
    expect(terminal.locator("dialog")).to_have_count(0)

    page.bring_to_front()
    go(page, "Staff", "203")
    page.get_by_label("End this person's access").check()
    press(page, "Dismiss")
    until_the_table_is("current")
    tap(terminal, "Menu", "Change decks")
    authorise(terminal)
    expect(terminal.locator("dialog .problem")).to_have_text("That badge is not recognised.")

    assert run(show.floor.office.catch_up(show.floor.keepers(), 60)) == []
    page.bring_to_front()
    go(page, "Reports")
    press(page, "Open")
    for cells in (
        ("table-1", "Ante limits: minimum", "5.00", "10.00", f"{MANAGER} in version"),
        ("table-1", f"Staff: {NAME} (203)", "supervisor", "none", f"{MANAGER} in version"),
        ("Ante limits", "10.00 – 500.00", "10.00 – 1,000.00", f"{NAME} (203)"),
        ("Dealing by hand", "off", "on", f"{NAME} (203)"),
    ):
        expect(row(page, re.compile(r"\s*".join(map(re.escape, cells))))).to_have_count(1)
    assert screens.faults == []
    screens.context.close()
