"""Chromium takes a retrofit's progressive wins through the real controller and pool."""

import pytest
from playwright.sync_api import expect

from tests.display.browsers import Screens, pick_cards, scan_badge, tap
from tests.display.stage import in_thread
from tests.display.terminals import assert_fits, moves_at
from tests.display.test_real_table import ROYAL, UNHURRIED, Bench
from tests.support.brokers import need_mosquitto
from upcard_sim.play.site import playroom
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

FULL_HOUSE = ["2c", "2d", "2h", "4c", "4d"]


@pytest.fixture
def bench(browser, tmp_path):
    need_mosquitto()
    screens = Screens(browser)
    with in_thread(
        playroom(tmp_path, rig="retrofit", pace=0.4, settings={"timing": UNHURRIED})
    ) as room:
        yield Bench(room, screens)
        screens.clear()
        screens.context.close()


def test_a_royal_flush_is_entered_put_right_verified_counted_and_paid(bench):
    terminal = bench.terminal
    bench.begin()
    bench.force(seat4=" ".join(ROYAL), seat2=" ".join(FULL_HOUSE))
    bench.use("Bet three seats")
    expect(terminal.locator(".bet")).to_have_count(6)
    tap(terminal, "LOCK")
    expect(terminal.locator("#step")).to_contain_text("Rack 3 progressive chips. Deal.")
    bench.use("Deal for me")
    for seat in (2, 4, 6):
        bench.decide(seat, "1×")
    bench.reveal()
    bench.step("pay")

    # A slip of the finger beside "Progressive win" must not close the round.
    expect(terminal.get_by_role("button", name="Next round")).to_have_count(0)
    tap(terminal, "LOCK")
    expect(terminal.locator("body")).to_contain_text("No Play has been paid or taken")
    tap(terminal, "Progressive win")
    tap(terminal, "Seat 6")
    bench.step("key-cards")
    pick_cards(terminal, ROYAL)
    bench.step("prize")
    assert_fits(terminal)
    tap(terminal, "Wrong seat or card")
    scan_badge(terminal, SUPERVISOR_1)

    bench.step("pay")
    expect(terminal.locator("dialog[open]")).to_have_count(0)
    tap(terminal, "Progressive win", "Seat 4")
    pick_cards(terminal, ROYAL)
    bench.step("prize")
    # The felt's Scan button picks the seat on the keypad, and keys its cards there.
    bench.decide(2, "Scan")
    bench.step("prize")
    assert bench.cards_sent().isdisjoint(ROYAL)
    tap(terminal, "Verify the hand")
    pick_cards(terminal, ROYAL)
    scan_badge(terminal, SUPERVISOR_1)

    bench.step("count-stub")
    expect(bench.meter.locator("#amount")).to_have_text("$10,000.60")
    assert_fits(terminal)
    tap(terminal, "Enter count")
    terminal.get_by_label("Cards in the whole deck").fill("52")
    terminal.keyboard.press("Enter")
    expect(terminal.locator(".prize")).to_have_attribute("data-step", "approve")
    tap(terminal, "Approve")
    terminal.get_by_label("Payout slip").fill("1042")
    tap(terminal, "Continue")
    scan_badge(terminal, MANAGER_1)

    bench.step("pay")
    expect(moves_at(terminal, 4)).to_have_text(["Pay by slip $10,000.60"])
    expect(moves_at(terminal, 2)).to_have_text(["Pay $50", "Pay $1,000"])
    expect(terminal.locator("#work")).not_to_contain_text("unless done")
    expect(bench.sign.locator("#call")).to_have_text("Jackpot $10,000.60")
    assert_fits(terminal)

    tap(terminal, "Menu", "Next round")
    bench.step("lock")
