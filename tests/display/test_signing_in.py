"""Badges, sign-ins and pairings, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from tests.display import scenes
from tests.display.browsers import enter_pin, expect_live, tap
from tests.support.command_line import upcard
from tests.support.staff_files import add_person
from upcard.contract.base import Person
from upcard_sim.rig.staff import SUPERVISOR_1

READER_S, FINGER_S = 0.01, 0.15
DIGITS = "0048213377"
IN_CLEAR = """() => [...document.querySelectorAll("input:not([type=password])")]
    .filter((input) => getComputedStyle(input).webkitTextSecurity === "none")
    .map((input) => input.value).join("")"""


class Keys:
    """Each key carries its own time, so that a busy machine cannot slow a reader down."""

    def __init__(self, page):
        self._devtools = page.context.new_cdp_session(page)
        self._at_s = time.time()

    def type(self, text, each_s):
        for key in text:
            self._at_s += each_s
            name, code = {"\r": ("Enter", 13), "\t": ("Tab", 9)}.get(key, (key, 0))
            down = {"type": "keyDown", "key": name, "text": key, "windowsVirtualKeyCode": code}
            self._devtools.send("Input.dispatchKeyEvent", down | {"timestamp": self._at_s})

    def pause(self):
        self._at_s += 1


@pytest.fixture
def pit(stage, screens):
    stage.show(scenes.info(), scenes.pit(), scenes.meter())
    page = screens.open(f"{stage.url}/pit")
    expect(page.get_by_label("Badge")).to_be_focused()
    return page


def listed(stage):
    return upcard("display", stage.path, "--screens").output.splitlines()


def after_a_wrong_pin(page, keys):
    page.get_by_label("Staff id").focus()
    keys.type("201\r000000\r", FINGER_S)
    expect(page.locator(".problem")).to_contain_text("not recognised")


def half_way_through_an_id(page, keys):
    page.get_by_label("Staff id").focus()
    keys.type("20", FINGER_S)


def on_a_button(page, _keys):
    page.get_by_role("button", name="Use a pairing code").focus()


def in_the_pairing_code(page, _keys):
    tap(page, "Use a pairing code")


@pytest.mark.parametrize(
    ("cursor", "badge", "each_s"),
    [
        (after_a_wrong_pin, DIGITS, READER_S),
        (after_a_wrong_pin, SUPERVISOR_1.badge, FINGER_S),
        (half_way_through_an_id, DIGITS, READER_S),
        (on_a_button, SUPERVISOR_1.badge, FINGER_S),
        (in_the_pairing_code, SUPERVISOR_1.badge, READER_S),
    ],
)
def test_a_badge_works_wherever_the_cursor_is_and_never_shows(stage, pit, cursor, badge, each_s):
    holder = Person(id="202", name="Supervisor 2", role="supervisor")
    add_person(stage.settings.display.staff_file, holder, badge=DIGITS, quick=True)
    keys = Keys(pit)
    cursor(pit, keys)
    keys.pause()

    keys.type(badge, each_s)
    assert pit.evaluate(IN_CLEAR) == ""
    keys.type("\r", each_s)

    expect_live(pit)


@pytest.mark.parametrize(("between", "each_s"), [("\r", FINGER_S), ("\t", READER_S)])
def test_a_pin_from_a_person_or_a_password_manager_is_no_badge(pit, between, each_s):
    pit.get_by_label("Staff id").focus()

    Keys(pit).type(f"{SUPERVISOR_1.person.id}{between}{SUPERVISOR_1.pin}\r", each_s)

    expect_live(pit)


def test_an_id_from_the_keys_on_the_screen_can_be_read(pit):
    tap(pit, "2", "0", "1")

    assert pit.evaluate(IN_CLEAR) == "201"


def test_a_link_opened_while_signed_in_pairs_the_screen_and_is_spent(stage, pit):
    enter_pin(pit, SUPERVISOR_1, "Sign in")
    expect(pit.locator("#exit button")).to_have_text("Sign out")
    link = stage.link(None)

    pit.goto(link)

    expect(pit.locator("#exit button")).to_have_text("Unpair this screen")
    expect_live(pit)
    assert [line.split()[1] for line in listed(stage)] == ["paired"]

    with pit.expect_response("**/enter") as again:
        pit.goto(link)
    assert again.value.status == 401
    expect_live(pit)
    expect(pit.locator("dialog")).to_have_count(0)


def test_a_tab_that_is_asking_for_a_sign_in_goes_live_when_another_is_paired(stage, screens, pit):
    expect(pit.locator("dialog")).to_have_count(1)

    screens.live(stage.link(None))

    expect(pit.locator("#exit button")).to_have_text("Unpair this screen")
    expect(pit.locator("dialog")).to_have_count(0)


def test_pairing_in_another_tab_leaves_one_screen_and_both_tabs_live(stage, screens, pit):
    enter_pin(pit, SUPERVISOR_1, "Sign in")
    expect(pit.locator("#exit button")).to_have_text("Sign out")

    screens.live(stage.link(None))
    expect(pit.locator("#exit button")).to_have_text("Unpair this screen")
    expect(pit.locator("#exit span")).to_contain_text("Screen")
    id = pit.locator("#exit span").inner_text().split()[-1]
    screens.live(stage.link(None, "Podium"))

    expect_live(pit)
    (screen,) = listed(stage)
    assert screen.endswith(f"id {id}  from 127.0.0.1  Podium")


def test_a_bad_link_does_not_pass_for_a_pairing(stage, pit):
    pit.goto(f"{stage.url}/pit#pair=0000-0000-0000")
    expect(pit.locator(".note")).to_contain_text("pairing code is wrong")
    enter_pin(pit, SUPERVISOR_1, "Sign in")
    expect_live(pit)

    pit.goto(f"{stage.url}/pit#pair=0000-0000-0000")

    expect(pit.get_by_role("dialog")).to_contain_text("This screen is not paired")


def test_signing_out_takes_one_tap_and_unpairing_takes_two(stage, pit):
    enter_pin(pit, SUPERVISOR_1, "Sign in")
    expect(pit.locator("dialog")).to_have_count(0)
    tap(pit, "Sign out")
    expect(pit.get_by_label("Badge")).to_be_visible()

    pit.goto(stage.link(None))
    expect_live(pit)
    tap(pit, "Unpair this screen", "Close")
    assert "paired  " in listed(stage)[0]

    tap(pit, "Unpair this screen", "Unpair")
    expect(pit.get_by_label("Badge")).to_be_visible()
    assert listed(stage) == ["No browser is paired or signed in."]


def test_one_screen_is_told_from_another_and_unpaired_alone(stage, screens, clocked):
    printed = upcard("display", stage.path, "--pair", "pit", "--name", "Podium").output
    podium = screens.live(next(word for word in printed.split() if "#pair=" in word))
    office = clocked.live(stage.link(None))
    expect(podium.locator("#exit")).to_contain_text("Podium · Screen")
    id = podium.locator("#exit span").inner_text().split()[-1]
    assert listed(stage)[0].endswith(f"id {id}  from 127.0.0.1  Podium")

    upcard("display", stage.path, "--unpair-screen", id.upper())

    expect(podium.get_by_label("Badge")).to_be_visible()
    office.reload()
    expect_live(office)


def test_a_terminal_tells_its_id_before_it_is_disconnected(stage, screens):
    stage.show(scenes.info(), scenes.dealer())
    terminal = screens.live(stage.link(name="Spare"))
    id = listed(stage)[0].partition(" id ")[2].split()[0]

    tap(terminal, "Menu", "Disconnect this screen")

    expect(terminal.get_by_role("dialog")).to_contain_text(f"Spare · Screen {id}")
