"""Chromium deals on the simulated felt, through the real drivers, controller, pool and broker."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.display.browsers import (
    Screens,
    enter_pin,
    expect_live,
    pick_cards,
    scan_badge,
    tap,
)
from tests.display.stage import in_thread
from tests.display.terminals import assert_fits
from tests.support.brokers import need_mosquitto
from upcard.display.pairing import pairing_link
from upcard_sim.play.site import playroom
from upcard_sim.rig.staff import DEALER_1, MANAGER_1, SUPERVISOR_1

# A browser on a busy machine is a very slow dealer.
UNHURRIED = dict.fromkeys(("press_ms", "landing_ms", "up_card_ms", "stall_ms"), 300_000)
ROYAL = ["As", "Ks", "Qs", "Js", "Ts"]


class Bench:
    """The felt, and each real page in a window of its own."""

    def __init__(self, room, screens):
        self.screens = screens
        self.felt = screens.live(room.url, (1280, 720))
        self.terminal = screens.live(pairing_link(room.display, room.table.id))
        self.pit = screens.live(pairing_link(room.display, None))
        self.sign = screens.live(f"{room.display.url}/sign/{room.table.id}")
        self.meter = screens.live(f"{room.display.url}/meter/{room.floor.pool_settings.id}")

    def move(self, locator):
        self.felt.bring_to_front()
        with self.felt.expect_response("**/felt/move") as made:
            locator.click()
        assert made.value.json() == {"ok": True}

    def use(self, *tools):
        for tool in tools:
            self.move(self.felt.get_by_role("button", name=tool))

    def touch(self, *spots):
        for spot in spots:
            self.move(self.felt.locator(f"[data-spot='{spot}']"))

    def decide(self, seat, choice):
        self.move(self.felt.locator(f"[data-seat='{seat}']").get_by_role("button", name=choice))

    def switch(self, name):
        self.move(self.felt.get_by_role("switch", name=name))

    def force(self, **hands):
        for place, hand in hands.items():
            self.felt.get_by_label("Whose hand").select_option(place)
            self.felt.get_by_label("Hand to force").fill(hand)
            self.use("Force")

    def step(self, code):
        expect(self.terminal.locator("#step")).to_have_attribute("data-code", code)

    def bet_and_lock(self, *spots):
        self.step("lock")
        self.touch(*spots)
        expect(self.terminal.locator(".bet")).to_have_count(len(spots))
        tap(self.terminal, "LOCK")
        self.step("deal")

    def reveal(self):
        self.step("reveal")
        self.use("REVEAL")

    def cards_sent(self):
        """Every card in anything that a page has been sent since the round began."""
        found = re.findall(
            r"\b[2-9TJQKA][cdhs]\b", "\n".join(map(self._now, self.screens.received))
        )
        return set(found)

    def _now(self, frame):
        """Rounds before this one were shown in their time, and recall still holds them."""

        def current(view):
            return {} if view.get("number", self.round) < self.round else view

        return json.dumps(json.loads(frame, object_hook=current))

    def begin(self):
        self.step("lock")
        self.round = int(self.terminal.locator(".round").inner_text().split()[-1])


@pytest.fixture(scope="module")
def running_bench(browser, tmp_path_factory):
    need_mosquitto()
    room = playroom(tmp_path_factory.mktemp("play"), pace=0.4, settings={"timing": UNHURRIED})
    screens = Screens(browser)
    with in_thread(room) as running:
        yield Bench(running, screens)
        screens.context.close()


@pytest.fixture
def bench(running_bench):
    running_bench.begin()
    yield running_bench
    running_bench.use("Clear the table")
    assert running_bench.screens.faults == []


def test_a_clean_round_shows_each_card_only_in_its_time(bench):
    winner, folder, dealer = "9h 9d 9c 4s 2d", "7c 5d 3h 2s Jc", "Kh Kd 8s 6c 3d Qh"
    bench.force(seat2=winner, seat5=folder, dealer=dealer)
    bench.bet_and_lock("seat2.ante", "seat2.aces_up", "seat5.ante")
    bench.touch("seat2.cards", "seat5.cards", "dealer.cards", "dealer.cards")
    bench.use("Bottom", "Unload the stub")
    bench.step("scan-cards")
    assert bench.cards_sent() == set()

    bench.use("Scan the sixth card")
    expect(bench.sign.locator("[data-card]")).to_have_accessible_name("Queen of hearts")
    bench.decide(2, "2×")
    bench.decide(5, "Fold")
    bench.step("reveal")
    assert bench.cards_sent() == {"Qh"}

    bench.reveal()
    expect(bench.terminal.locator(".result .number")).to_have_text(["5", "2"])
    expect(bench.terminal.locator("[data-bet=aces_up] b")).to_have_text("Pay 8 to 1")
    expect(bench.sign.locator(".result")).to_contain_text(["Wins", "Folded"])
    expect(bench.sign.locator("#dealer .best")).to_have_count(4)

    bench.use("Clear the table")
    bench.step("lock")
    expect(bench.sign.locator("#dealer")).to_contain_text("Last round")
    assert bench.cards_sent() == {*winner.split(), *dealer.split()}


def test_a_supervisor_rates_and_joins_seats_and_the_round_still_takes_two_presses(bench):
    terminal = bench.terminal

    def open_player(seat):
        terminal.bring_to_front()
        terminal.locator(f"#work [data-seat='{seat}']").click()
        tap(terminal, "Rate the player")

    bench.force(seat6="9h 9d 8c 4s 2d", seat7="7c 7d 3h 2s Jc")
    bench.bet_and_lock("seat6.ante", "seat7.ante")
    open_player(6)
    tap(terminal, "Card and average bet")
    terminal.get_by_label("Player's card number").fill("Player 1")
    terminal.get_by_label("Average Ante").fill("25")
    tap(terminal, "Next")
    expect(terminal.locator(".problem")).to_contain_text("No name is kept")
    expect(terminal.get_by_label("Average Ante")).to_have_value("25")
    assert_fits(terminal)
    terminal.get_by_label("Player's card number").fill("0040 2118")
    tap(terminal, "Next")
    enter_pin(terminal, DEALER_1)
    expect(terminal.locator(".problem")).to_contain_text("supervisor")
    enter_pin(terminal, SUPERVISOR_1)
    expect(terminal.locator("dialog")).to_have_count(0)
    open_player(7)
    tap(terminal, "Seat 6")
    scan_badge(terminal, SUPERVISOR_1)
    expect(terminal.locator("dialog")).to_have_count(0)
    open_player(7)
    expect(terminal.locator(".note")).to_contain_text(
        "Card 00402118. No average bet. Also at seat 6"
    )
    expect(terminal.get_by_role("button", name="Player has left")).to_be_disabled()
    assert_fits(terminal)
    tap(terminal, "Close")

    bench.touch("seat6.cards", "seat7.cards", "dealer.cards", "dealer.cards")
    bench.use("Bottom", "Unload the stub", "Scan the sixth card")
    bench.decide(6, "1×")
    bench.decide(7, "Fold")
    bench.reveal()
    bench.step("pay")
    bench.use("Clear the table")
    bench.step("lock")

    rated = terminal.locator("#work .seat", has_text="Rated").locator(".number")
    expect(rated).to_have_text(["6", "7"])
    open_player(6)
    tap(terminal, "Player has left")
    scan_badge(terminal, SUPERVISOR_1)
    expect(terminal.locator("dialog")).to_have_count(0)
    open_player(6)
    expect(terminal.locator(".note")).to_have_text("No session has begun at this seat.")
    tap(terminal, "Close")
    expect(rated).to_have_text(["7"])


def test_the_top_card_as_the_sixth_is_held_until_a_supervisor_voids_it(bench):
    bench.bet_and_lock("seat3.ante")
    bench.touch("seat3.cards", "dealer.cards", "dealer.cards")
    bench.use("Top", "Unload the stub", "Scan the sixth card")

    expect(bench.terminal.locator(".hold")).to_contain_text("top card")
    expect(bench.pit.locator(".concerns")).to_contain_text("top card")
    expect(bench.sign.locator("#call")).to_have_text("One moment, please")
    expect(bench.felt.locator("#hint")).to_contain_text("Play is held")

    tap(bench.terminal, "Void the round")
    bench.terminal.get_by_label("Or type the reason").fill("<i>Top</i> card turned")
    tap(bench.terminal, "Continue")
    enter_pin(bench.terminal, DEALER_1)
    expect(bench.terminal.locator(".problem")).to_contain_text("supervisor")
    enter_pin(bench.terminal, SUPERVISOR_1)
    expect(bench.sign.locator("#call")).to_have_text("Round void")

    bench.use("Clear the table")
    bench.step("lock")
    tap(bench.terminal, "Recall")
    expect(bench.terminal.locator(".ruling")).to_contain_text(
        "Supervisor 1: <i>Top</i> card turned"
    )
    tap(bench.terminal, "Close")
    assert bench.cards_sent() == set()


def test_a_royal_flush_is_verified_blind_approved_and_celebrated(bench):
    bench.force(seat4=" ".join(ROYAL))
    bench.bet_and_lock("seat4.ante", "seat4.progressive")
    expect(bench.terminal.locator(".chips > b")).to_have_text("1")
    expect(bench.meter.locator("#amount")).to_have_text("$10,000.20")
    bench.use("Deal for me")
    bench.decide(4, "1×")
    bench.reveal()

    bench.step("prize")
    expect(bench.pit.locator(".state")).to_have_text("Prize")
    assert bench.cards_sent().isdisjoint(ROYAL)
    tap(bench.terminal, "Enter the stake")
    bench.terminal.get_by_label("Stake (USD)").fill("10")
    bench.terminal.keyboard.press("Enter")
    expect(bench.terminal.locator("dialog")).to_have_count(0)
    tap(bench.terminal, "Verify the hand")
    pick_cards(bench.terminal, ROYAL)
    scan_badge(bench.terminal, SUPERVISOR_1)

    expect(bench.terminal.locator(".prize")).to_have_attribute("data-step", "approve")
    expect(bench.terminal.locator("dialog")).to_have_count(0)
    tap(bench.terminal, "Approve")
    bench.terminal.get_by_label("Payout slip").fill("1042")
    tap(bench.terminal, "Continue")
    scan_badge(bench.terminal, MANAGER_1)

    expect(bench.meter.locator("#celebration")).to_contain_text(re.compile(r"10,000\.20Table 1"))
    paid = bench.terminal.locator(".move[data-bet=progressive]")
    expect(paid.locator("b")).to_have_text("Pay by slip $10,000.20")
    expect(paid.locator("em")).to_have_text("tax form, slip 1042")
    expect(bench.sign.locator("#amount")).to_have_text("$10,000.00")
    expect(bench.sign.locator("#call")).to_have_text("Jackpot $10,000.20")


def test_a_round_goes_on_through_a_broker_restart_and_every_page_recovers(bench):
    pages = bench.terminal, bench.pit, bench.sign, bench.meter
    bench.bet_and_lock("seat1.ante")
    bench.touch("seat1.cards")

    bench.switch("broker")
    for page in pages:
        expect(page.get_by_role("alert")).to_contain_text("broker cannot be reached")
    bench.touch("dealer.cards", "dealer.cards")
    bench.use("Bottom", "Unload the stub", "Scan the sixth card")
    bench.switch("broker")

    for page in pages:
        expect_live(page)
    bench.decide(1, "1×")
    bench.step("reveal")
    tap(bench.terminal, "REVEAL")
    expect(bench.sign.locator("#dealer .best")).to_have_count(4)


def test_an_unplugged_device_is_named_on_the_framed_terminal_and_in_the_pit(bench):
    framed = bench.felt.frame_locator("[title='Dealer terminal']")

    bench.switch("scanner")
    expect(framed.locator("#messages")).to_contain_text("scanner")
    expect(bench.pit.locator(".concerns li", has_text="scanner")).to_contain_text("is offline.")

    bench.switch("scanner")
    expect(bench.pit.locator("#tables .up")).to_be_visible()


def test_a_hand_that_cannot_be_dealt_is_refused_in_words(bench):
    bench.felt.get_by_label("Whose hand").select_option("seat1")
    bench.felt.get_by_label("Hand to force").fill("five aces")

    with bench.felt.expect_response("**/felt/move") as made:
        tap(bench.felt, "Force")

    expect(bench.felt.locator("#hint .problem")).to_have_text(made.value.json()["message"])
    expect(bench.felt.locator("#forced")).to_be_empty()
