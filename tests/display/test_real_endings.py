"""However a round ends at the real table, the terminal in Chromium says what to do with each chip.

The felt is moved through the simulator's own address, so that only one page has to be drawn.
"""

import asyncio
import contextlib
import re

import pytest
from playwright.sync_api import expect

from tests.display.browsers import Screens, pick_cards, scan_badge, tap
from tests.display.stage import in_thread
from tests.display.terminals import assert_fits, moves_at
from tests.display.test_real_table import ROYAL, UNHURRIED
from tests.support.brokers import need_mosquitto
from upcard.display.pairing import pairing_link
from upcard_sim.play.site import playroom
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

KINGS, NOTHING = "Kh Kd 8s 6c 3d", "7c 5d 3h 2s Jc"
QUEENS = "Qh Qd 7s 6h 4d 2c"
# A late chip and an unseen packet are acted on only once the table has stopped waiting for them.
TIMING = UNHURRIED | dict.fromkeys(("press_ms", "linger_ms", "landing_ms"), 8000)


class Dealer:
    def __init__(self, room, loop, screens):
        self.room, self.loop, self.screens = room, loop, screens
        self.page = screens.live(pairing_link(room.display, room.table.id))

    def felt(self, do, **fields):
        url = self.room.display.url
        made = self.page.request.post(
            f"{url}/api/felt/move", data={"do": do, **fields}, headers={"Origin": url}
        )
        assert made.json() == {"ok": True}

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    def step(self, code):
        expect(self.page.locator("#step")).to_have_attribute("data-code", code)

    def put(self, *spots):
        for spot in spots:
            self.felt("put_chips", spot=spot, cents=100 if "progressive" in spot else 1000)

    def lock(self, *spots, **hands):
        for place, hand in hands.items():
            self.felt("force", place=place, hand=hand)
        self.put(*spots)
        expect(self.page.locator(".bet")).to_have_count(len(spots))
        tap(self.page, "LOCK")
        self.step("deal")

    def deal(self, **times):
        self.felt("deal_for_me")
        self.step("decisions")
        for seat, multiple in times.items():
            self.felt("decide", seat=int(seat[-1]), times=multiple)
        self.step("reveal")

    def reveal(self, then="pay"):
        tap(self.page, "REVEAL")
        self.step(then)

    def sign(self, member=SUPERVISOR_1):
        scan_badge(self.page, member)
        expect(self.page.locator("dialog")).to_have_count(0)

    def rule(self, ruling):
        self.step("hold")
        assert_fits(self.page)
        tap(self.page, ruling, "House procedure")
        self.sign()

    def call_floor(self, *touches):
        tap(self.page, "Call floor", *touches)
        expect(self.page.locator("dialog")).to_have_count(0)

    def open_seat(self, seat):
        self.page.locator(f"#work [data-seat='{seat}']").last.click()

    def enter(self, amount):
        self.page.get_by_label("Stake").fill(amount)
        tap(self.page, "Enter")

    def enter_stake(self, seat, bet, amount):
        self.open_seat(seat)
        tap(self.page, bet)
        self.enter(amount)
        expect(self.page.locator("dialog")).to_have_count(0)

    def prize_at(self, step):
        expect(self.page.locator(".prize")).to_have_attribute("data-step", step)
        assert_fits(self.page)

    def give_stakes(self, **stakes):
        """As the prize asks for them, which it must do in this order."""
        for bet, amount in stakes.items():
            title = bet.replace("_", " ").title()
            expect(self.page.locator(".prize .message")).to_contain_text(f"'s {title}.")
            self.prize_at("stake")
            tap(self.page, "Enter the stake")
            self.enter(amount)
            expect(self.page.locator("dialog")).to_have_count(0)

    def verify(self, cards, whose="seat"):
        self.prize_at("verify")
        expect(self.page.locator(".prize .message")).to_contain_text(f"enters {whose}")
        tap(self.page, "Verify the hand")
        expect(self.page.locator("dialog h2")).to_contain_text(f"Verify {whose}")
        pick_cards(self.page, cards)
        self.sign()

    def approve(self, slip):
        self.prize_at("approve")
        tap(self.page, "Approve")
        self.page.get_by_label("Payout slip").fill(slip)
        assert_fits(self.page)
        tap(self.page, "Continue")
        self.sign(MANAGER_1)

    def reject(self):
        tap(self.page, "Reject", "Surveillance refused it")
        self.sign()

    def reads(self, **seats):
        for seat, instructions in seats.items():
            expect(moves_at(self.page, seat[-1])).to_have_text(instructions)
        assert_fits(self.page)

    @contextlib.contextmanager
    def recall(self):
        tap(self.page, "Recall")
        yield self.page.locator(".story")
        assert_fits(self.page)
        tap(self.page, "Close")

    def clear(self):
        self.felt("clear")
        self.step("lock")
        expect(self.page.locator(".bet")).to_have_count(0)


@pytest.fixture(scope="module")
def dealer_at(browser, tmp_path_factory):
    """One table at a time, kept until another game is asked for."""
    need_mosquitto()
    screens, running, seated = Screens(browser), contextlib.ExitStack(), {}

    @contextlib.asynccontextmanager
    async def room_and_loop(game):
        folder, settings = tmp_path_factory.mktemp("play"), {"timing": TIMING}
        async with playroom(folder, game=game, pace=0.4, settings=settings) as room:
            yield room, asyncio.get_running_loop()

    def leave():
        seated.clear()
        running.close()
        screens.clear()

    def sit(game):
        if game not in seated:
            leave()
            seated[game] = Dealer(*running.enter_context(in_thread(room_and_loop(game))), screens)
        return seated[game]

    yield sit
    leave()
    screens.context.close()


def _shift(dealer):
    dealer.step("lock")
    yield dealer
    dealer.page.keyboard.press("Escape")  # A test that failed may have left a sheet open.
    dealer.clear()
    assert dealer.screens.faults == []


@pytest.fixture
def dealer(dealer_at):
    yield from _shift(dealer_at("four-card-poker"))


@pytest.fixture
def crazy_dealer(dealer_at):
    yield from _shift(dealer_at("crazy-4-poker"))


def test_a_settled_round_stays_readable_in_a_dispute_and_in_recall_after_a_void(dealer):
    dealer.lock("seat2.ante", "seat5.ante", seat2=KINGS, seat5=NOTHING, dealer=QUEENS)
    dealer.deal(seat2=1, seat5=1)
    dealer.reveal()
    dealer.reads(seat5=["Take", "Take"], seat2=["Pay 1 to 1", "Pay 1 to 1"])

    dealer.call_floor("disputes")
    dealer.step("hold")
    expect(dealer.page.locator(".result [data-card]:visible")).to_have_count(10)
    dealer.reads(seat5=["Then take"] * 2, seat2=["Then pay 1 to 1"] * 2)
    dealer.rule("Void the round")

    dealer.reads(seat5=["Return"] * 2, seat2=["Return"] * 2 + ["Take back 1 to 1"] * 2)
    with dealer.recall() as story:
        expect(story.locator("[data-card]")).to_have_count(16)
        expect(story.locator(".line:has(.ruling)")).to_contain_text(re.compile("disput.*Void, by"))
    tap(dealer.page, "Done")


def test_a_voids_refunds_stay_beside_the_new_bets_until_the_dealer_is_done(dealer):
    dealer.lock("seat1.ante", "seat1.progressive", "seat4.ante", "seat4.aces_up")
    dealer.deal(seat1=1, seat4=0)
    expect(dealer.page.locator("[data-seat='4'] .status")).to_have_text("Folded")
    dealer.call_floor("Misdeal", "Hold the round")
    dealer.rule("Void the round")

    dealer.clear()
    dealer.put("seat6.ante")
    expect(dealer.page.locator("[data-seat='6'] .bet")).to_be_visible()
    dealer.reads(seat4=["Return", "Return"], seat1=["Return", "Return $1", "Return"])
    expect(dealer.page.locator(".move em")).to_have_text([*["if it was taken"] * 2, "racked"])

    tap(dealer.page, "Done")
    expect(dealer.page.locator(".move")).to_have_count(0)


def test_a_dispute_after_the_cards_are_collected_holds_the_next_lock(dealer):
    dealer.lock("seat2.ante", seat2=KINGS, dealer=QUEENS)
    dealer.deal(seat2=1)
    dealer.reveal()
    dealer.clear()

    dealer.call_floor("disputes the last round")

    expect(dealer.page.get_by_role("button", name="LOCK")).to_be_disabled()
    dealer.rule("Resume")
    with dealer.recall() as story:
        expect(story.locator(".ruling")).to_contain_text("Resume, by Supervisor 1")


def test_a_chip_on_a_closed_spot_goes_back(dealer):
    def switch(label):
        dealer.open_seat(3)
        tap(dealer.page, label)
        dealer.sign()

    spot = dealer.page.locator("[data-seat='3'] [data-bet=aces_up]")
    switch("Close Aces Up")
    expect(spot.locator("i")).to_have_text("Closed")

    dealer.put("seat3.aces_up")

    dealer.reads(seat3=["Return chip"])
    dealer.lock("seat3.ante", seat3=KINGS, dealer=QUEENS)
    dealer.deal(seat3=1)
    dealer.reveal()
    dealer.reads(seat3=["Pay 1 to 1", "Pay 1 to 1", "Return chip"])

    dealer.clear()
    with dealer.recall() as story:
        expect(story).to_contain_text("Closed: Seat 3's Aces Up.")
    switch("Reopen Aces Up")


@pytest.mark.parametrize(
    ("ruling", "verdict", "instructions"),
    [
        ("Locked bets stand", "▲ Wins", ["Pay 1 to 1", "Pay 1 to 1", "Return chip"]),
        ("Kill the hand", "✕ Killed", ["Take", "Take", "Return chip"]),
    ],
    ids=["bets-stand", "kill-hand"],
)
def test_a_late_chip_goes_back_however_it_is_ruled_on(dealer, ruling, verdict, instructions):
    dealer.lock("seat2.ante", "seat5.ante", seat2=KINGS, seat5=NOTHING, dealer=QUEENS)
    dealer.put("seat2.aces_up")
    dealer.deal(seat2=1, seat5=1)
    dealer.reveal(then="hold")

    dealer.rule(ruling)
    expect(moves_at(dealer.page, 2).last).to_have_text("Return chip")
    dealer.reveal()

    dealer.reads(seat2=instructions)
    expect(dealer.page.locator("[data-seat='2'] .verdict b")).to_have_text(verdict)


@pytest.mark.parametrize("way", ["scanner", "screen"])
def test_a_deal_in_doubt_asks_for_one_card_before_any_result(dealer, way):
    felt = dealer.room.table.felt
    dealer.lock("seat2.ante", "seat4.ante", seat2=NOTHING, seat4=KINGS, dealer=QUEENS)
    dealer.loop.call_soon_threadsafe(felt.put_aside, "seat4.cards")
    dealer.deal(seat2=1, seat4=1)

    dealer.reveal(then="scan-cards")
    expect(dealer.page.locator("h1")).to_have_text("Scan any one of seat 4's cards.")
    expect(dealer.page.locator(".seat.next")).to_have_attribute("data-seat", "4")
    expect(dealer.page.locator(".move, #work [data-card]")).to_have_count(0)
    assert_fits(dealer.page)
    tap(dealer.page, "Key in instead")
    if way == "screen":
        pick_cards(dealer.page, ["8s"])
    else:
        assert dealer.run(dealer.room.table.equipment.console.scan(["8s"]))

    expect(dealer.page.locator("dialog")).to_have_count(0)
    dealer.reads(seat4=["Pay 1 to 1", "Pay 1 to 1"], seat2=["Take", "Take"])


def test_a_large_win_asks_for_its_stakes_and_a_supervisor_corrects_one(dealer):
    quads = "9s 9d 9c 9h 3d"
    dealer.lock("seat1.ante", seat1=quads, dealer=QUEENS)
    dealer.deal(seat1=3)
    dealer.reveal(then="prize")
    dealer.prize_at("stake")
    tap(dealer.page, "Enter the stake")
    dealer.enter("5000")
    expect(dealer.page.locator(".problem")).to_contain_text("limited to")
    tap(dealer.page, "Close")
    dealer.give_stakes(ante="500", play="1500")
    dealer.verify(quads.split())

    dealer.prize_at("approve")
    tap(dealer.page, "Approve")
    expect(dealer.page.locator("dialog .sum")).to_have_text("$14,500.00")
    tap(dealer.page, "Play $1,500")
    dealer.enter("1000")
    expect(dealer.page.locator("dialog .note")).to_contain_text("only a supervisor")
    dealer.sign()
    expect(dealer.page.locator(".sum")).to_have_text("$14,000.00")
    dealer.verify(quads.split())
    dealer.approve("1040")

    dealer.reads(seat1=[f"Pay by slip ${won}" for won in ("500", "1,000", "12,500")])
    dealer.clear()
    with dealer.recall() as story:
        entries = story.locator(".line", has_text="Seat 1, Play")
        expect(entries).to_contain_text(["Dealer 1: Seat 1, Play $1,500", "1: Seat 1, Play $1,000"])
        expect(entries.last).to_contain_text("by Supervisor 1")


def test_a_bad_beat_won_on_the_dealers_hand_verifies_both_hands(dealer):
    beaten, better = "9s 9d 9c 9h 3d 2c", "Ks Kd Kc Kh 4d"
    dealer.lock("seat1.ante", "seat1.bad_beat", seat1=better, dealer=beaten)
    dealer.deal(seat1=1)
    dealer.reveal(then="prize")
    dealer.give_stakes(bad_beat="5", ante="10")
    expect(dealer.page.locator("[data-card]")).to_have_count(0)

    dealer.verify(better.split())
    dealer.verify(beaten.split(), whose="the dealer's")
    dealer.approve("1041")

    expect(dealer.page.locator("[data-bet=bad_beat] b")).to_contain_text("Pay by slip")


def _royal_at_seat_4(dealer):
    dealer.lock("seat4.ante", "seat4.progressive", seat4=" ".join(ROYAL), dealer=QUEENS)
    dealer.deal(seat4=1)
    dealer.enter_stake(4, "Ante", "10")


def test_a_rejected_prize_says_so_with_the_reason(dealer):
    _royal_at_seat_4(dealer)
    dealer.reveal(then="prize")

    dealer.reject()

    move = dealer.page.locator(".move[data-bet=progressive]")
    expect(move.locator("b")).to_have_text("Rejected")
    expect(move).to_contain_text("Surveillance refused it")
    assert_fits(dealer.page)


@pytest.mark.parametrize("end", ["paid", "rejected"])
def test_a_prize_that_outlives_its_round_ends_in_an_instruction(dealer, end):
    pool = dealer.room.floor.pool
    _royal_at_seat_4(dealer)
    dealer.run(pool.kill())
    dealer.reveal(then="prize")
    dealer.verify(ROYAL)
    dealer.step("pay")
    dealer.clear()
    tap(dealer.page, "Prize")
    dealer.prize_at("await-pool")

    dealer.run(pool.start())
    dealer.prize_at("approve")
    amount = dealer.page.locator(".sum").inner_text()
    dealer.approve("1042") if end == "paid" else dealer.reject()

    instruction = f"Pay by slip {amount.removesuffix('.00')}" if end == "paid" else "Rejected"
    dealer.reads(seat4=[instruction])
    with dealer.recall() as story:
        expect(story.locator(".move[data-bet=progressive] b")).to_have_text(instruction)
        expect(story).to_contain_text(f"Prize {end}")
    tap(dealer.page, "Done")
    expect(dealer.page.locator(".move")).to_have_count(0)


def test_an_envy_only_hand_is_verified_and_the_other_seat_is_paid(dealer):
    spots = "seat4.ante", "seat2.ante", "seat2.progressive"
    dealer.lock(*spots, seat4=" ".join(ROYAL), seat2=NOTHING, dealer=QUEENS)
    dealer.deal(seat4=1, seat2=1)
    dealer.enter_stake(4, "Ante", "10")
    dealer.reveal(then="prize")
    expect(dealer.page.locator(".progress li")).to_have_text(["1Verify the hand"])
    expect(dealer.page.locator("[data-bet=envy] b")).to_have_text("Wait")

    dealer.verify(ROYAL)

    expect(dealer.page.locator("[data-bet=envy] b")).to_have_text("Pay $1,000")


def test_a_dead_device_is_one_warning_in_words(dealer):
    dealer.felt("plug", name="scanner", plugged=False)
    expect(dealer.page.locator(".warning")).to_have_text("WarningThe scanner is offline.")

    dealer.felt("plug", name="scanner", plugged=True)
    expect(dealer.page.locator(".warning")).to_have_count(0)


def test_a_folded_seats_losing_queens_up_is_taken_and_kings_play_once_only(crazy_dealer):
    dealer = crazy_dealer
    spots = "seat1.ante", "seat1.super_bonus", "seat3.ante", "seat3.super_bonus", "seat3.queens_up"
    dealer.lock(*spots, seat1=KINGS, seat3=NOTHING, dealer="Qh Qd 9s 6h 4d")
    dealer.deal(seat1=3, seat3=0)
    dealer.reveal()

    dealer.reads(seat3=["Lost", "Lost", "Take"])
    expect(dealer.page.locator("[data-seat='1'] [data-bet=play] em")).to_have_text(
        "1x only, return any more"
    )

    dealer.enter_stake(1, "Ante", "10")
    dealer.enter_stake(1, "Play", "30")
    dealer.rule("Reduce the Play")
    dealer.reads(seat1=["Pay $10", "Push", "Pay $10", "Return $20"])
