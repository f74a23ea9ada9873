"""The terminal and each of its sheets, at every documented size: it fits, or shows a count."""

import pytest
from playwright.sync_api import expect

from tests.display import scenes
from tests.display import terminal_scenes as busy
from tests.display.browsers import scan_badge, tap
from tests.display.terminals import assert_fits, show
from upcard.table.views.account import ROUNDS_RECALLED
from upcard_sim.rig.staff import SUPERVISOR_1

NOTICE = "LOCK is refused: seat 3's Bad Beat has no Ante, and seat 5's card spot is covered."
LONG_STEP = "Return round 40's bets, then load a deck, and wait for the shuffle. Then press LOCK."
LATE = [busy.move(seat, "bad_beat", "return", remarks=("came after the lock",)) for seat in (1, 4)]
CLOSED = ("seat1.bad_beat", "seat2.aces_up", "seat3")
DISPUTE = scenes.hold("A player disputes the round.", code="dispute", rulings=("resume", "void"))

# On one page, with ordinary names and amounts.
ORDINARY = {
    "betting": ("betting", "lock", {"moves": LATE, "closed_spots": CLOSED}),
    "paying": ("settling", "pay", busy.paying()),
    "paying odds": ("settling", "pay", busy.paying(known=False) | {"notice": "Not now."}),
    "refunds": ("betting", "lock", {"moves": busy.refunds()}),
    "hold": ("dealing", "hold", {"holds": [scenes.hold()]}),
    "dispute": ("settling", "hold", busy.paying() | {"holds": [DISPUTE]}),
    "prize": ("settling", "prize", busy.paying() | {"prizes": [scenes.prize("verify")]}),
}
CROWDED = {
    "betting": ("betting", "lock", {"round": busy.betting_huge(), "notice": NOTICE}),
    "deciding": ("deciding", "reveal", {"round": busy.betting_huge(decision="play")}),
    "paying": ("settling", "pay", busy.paying_huge()),
    "refunds": (
        "betting",
        "sign-in",
        {"round": busy.betting_huge(), "moves": busy.refunds(busy.HUGE), "text": LONG_STEP},
    ),
    "keying": ("dealing", "key-cards", {"cards": 1, "moves": LATE}),
    "holds": ("deciding", "hold", {"holds": busy.holds(), "round": busy.betting_huge()}),
    "prizes": (
        "settling",
        "prize",
        busy.paying_huge() | {"prizes": [busy.huge_prize(seat=seat) for seat in (7, 4, 2)]},
    ),
}


@pytest.fixture
def terminal(stage, screens):
    stage.show(scenes.info(), scenes.dealer())
    return screens.live(stage.link())


def test_seven_ordinary_seats_fit_on_one_page(stage, terminal):
    for name, (phase, step, changes) in ORDINARY.items():
        show(stage, terminal, phase, step, **changes)

        assert_fits(terminal)
        assert terminal.locator(".more:visible").count() == 0, name


@pytest.mark.parametrize("name", CROWDED)
def test_a_crowded_screen_clips_nothing(stage, terminal, name):
    phase, step, changes = CROWDED[name]
    stage.show(busy.long_info())

    show(stage, terminal, phase, step, busy.LONG_NAME, **(busy.troubles() | changes))

    assert_fits(terminal)


def test_what_is_on_another_page_is_counted_and_a_new_hold_turns_back_to_the_first(stage, terminal):
    show(stage, terminal, "settling", "pay", **busy.paying_huge())
    shown = terminal.locator(".result:visible").count()
    expect(terminal.locator(".more")).to_have_text(f"▼ More: {7 - shown} seats")

    tap(terminal, "More")
    expect(terminal.locator(".result:visible .number").first).to_have_text(str(7 - shown))

    show(stage, terminal, "settling", "hold", holds=[DISPUTE], **busy.paying_huge())
    expect(terminal.locator(".hold")).to_be_visible()


def test_no_sheet_clips_anything(stage, terminal):
    def check(*ways):
        for way in ways:
            for label in way:
                tap(terminal, label)
                assert_fits(terminal)
            terminal.keyboard.press("Escape")

    def refused():
        stage.refusal = "A different person must approve a prize of this size. Call a manager."
        scan_badge(terminal, SUPERVISOR_1)
        expect(terminal.locator(".problem")).to_have_text(stage.refusal)
        assert_fits(terminal)
        tap(terminal, "Close")

    recalled = (busy.eventful(123_456 - back) for back in range(ROUNDS_RECALLED))
    stage.show(busy.long_info(), busy.recall(*recalled))
    changes = busy.troubles() | {"round": busy.betting_huge(decision="play")}
    show(stage, terminal, "deciding", "scan-cards", text=LONG_STEP, cards=6, **changes)
    check(["Menu", "Disconnect"], ["Recall"], ["Call floor"], ["warnings"], ["Key in instead"])
    check(["Plays", "Ante"], ["3 prizes", "Reject", "Surveillance refused it"])

    show(stage, terminal, "settling", "prize", prizes=[busy.huge_prize()])
    tap(terminal, "Approve")
    assert_fits(terminal)
    terminal.get_by_label("Payout slip").fill("2026-12-000417")
    tap(terminal, "Continue")
    refused()

    tap(terminal, "Reject")
    terminal.get_by_label("Or type the reason").fill((busy.REASON * 4)[:300])
    tap(terminal, "Continue")
    refused()
