"""A supervisor changes a real table's limits in Chromium, and the sign follows."""

from playwright.sync_api import expect

from tests.display.browsers import scan_badge, tap
from tests.display.terminals import assert_fits
from tests.display.test_real_endings import KINGS, QUEENS
from tests.display.test_real_loss import dealer  # noqa: F401
from upcard_sim.rig.staff import DEALER_1


def test_a_supervisors_badge_raises_the_minimum_from_the_next_round(dealer):  # noqa: F811
    page, room = dealer.page, dealer.room
    sign = dealer.screens.live(f"{room.display.url}/sign/{room.table.id}")
    dealer.lock("seat4.ante", seat4=KINGS, dealer=QUEENS)

    tap(page, "Menu")
    assert_fits(page)
    tap(page, "Change limits", "Ante")
    page.get_by_label("Minimum").fill("2")
    tap(page, "Set")
    expect(page.get_by_role("alert").last).to_have_text("Only $5 – $500 is approved.")
    assert_fits(page)
    page.get_by_label("Minimum").fill("25")
    tap(page, "Set")
    scan_badge(page, DEALER_1)
    expect(page.locator("dialog .problem")).to_have_text("That needs a supervisor.")
    dealer.sign()

    tap(page, "Menu", "Change limits")
    expect(page.locator("dialog")).to_contain_text("Next round: $25 – $500")
    assert_fits(page)
    tap(page, "Close")
    expect(sign.locator("body")).not_to_contain_text("$25 – $500")
    dealer.call_floor("Misdeal", "Hold the round")
    dealer.rule("Void")

    expect(sign.locator("body")).to_contain_text("$25 – $500")
    expect(page.locator(".notice")).to_contain_text("The limits have changed.")
    tap(page, "Menu", "Change limits", "Ante")
    assert_fits(page)
    tap(page, "Back to usual")
    dealer.sign()
    expect(sign.locator("body")).to_contain_text("$5 – $500")
