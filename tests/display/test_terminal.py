"""The dealer's terminal in Chromium: what it shows, and the commands that it sends."""

import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from tests.display import scenes
from tests.display import terminal_scenes as busy
from tests.display.browsers import enter_pin, pick_cards, scan_badge, tap
from tests.display.terminals import moves_at, show
from upcard.contract import commands, views
from upcard.round.deviations import CATALOGUE
from upcard_sim.rig.staff import SUPERVISOR_1

MARKUP = "<b>Seen</b> & <script>alert(1)</script>"
ROYAL = ("As", "Ks", "Qs", "Js", "Ts")


@pytest.fixture
def terminal(stage, screens):
    stage.show(scenes.info(), scenes.dealer())
    return screens.live(stage.link())


def typed(label, text):
    def type_it(page):
        page.get_by_label(label).click()
        for key in text:
            page.locator(".keyboard").get_by_role("button", name=key, exact=True).click()

    return type_it


def seat(number):
    return lambda page: page.locator(f"[data-seat='{number}']").click()


def starting(label):
    return lambda page: page.locator("dialog").get_by_role("button", name=label).first.click()


def cards(*codes):
    return lambda page: pick_cards(page, codes)


def badge(page):
    scan_badge(page, SUPERVISOR_1)


BETTING, DECIDING = ("betting", "lock", {}), ("deciding", "reveal", {})
PAYING = "settling", "pay", {"round": scenes.settled_round()}
PRIZE = "settling", "prize", {"prizes": [scenes.prize("verify")]}
ANTE = {"minimum": 500, "maximum": 9000, "usual_minimum": 500, "usual_maximum": 9000}
LIMITS = [views.LimitView(bet="ante", lowest=100, highest=9000, **ANTE)]
RATING = {
    "allowed": ["rate_seat", "join_seats", "end_session"],
    "sessions": [views.SessionView(seat=2, first=40)],
}
# The screen, what is touched, and the action that the table must then get.
WAYS = [
    (BETTING, ["LOCK"], commands.Lock()),
    (BETTING, ["Menu", "Sign out"], commands.SignOut()),
    (BETTING, ["Menu", "Close the table", badge], commands.CloseTable()),
    (BETTING, ["Menu", "Change decks", badge], commands.ChangeDecks()),
    (BETTING, ["Menu", "Deal by hand", badge], commands.DealByHand(on=True)),
    (BETTING, [seat(3), "Close Aces Up", badge], commands.SetSpot(spot="seat3.aces_up", closed=1)),
    (
        BETTING,
        [seat(2), "Ante", typed("Stake", "1.1"), "Enter"],
        commands.EnterStake(seat=2, bet="ante", cents=110),
    ),
    (
        ("betting", "lock", {"limits": LIMITS}),
        ["Menu", "Change limits", starting("Ante"), typed("Minimum", "7"), "Set", badge],
        commands.SetLimits(bet="ante", minimum=700, maximum=9000),
    ),
    *(
        (("betting", "lock", RATING), [seat(2), "Rate the player", *touches, badge], action)
        for touches, action in (
            (
                ["Card and average bet", typed("Player's card number", "81"), "Next"],
                commands.RateSeat(seat=2, card="81"),
            ),
            (["Seat 3"], commands.JoinSeats(seat=2, other=3)),
            (["Player has left"], commands.EndSession(seat=2)),
        )
    ),
    (("closed", "open-table", {}), ["Open table", badge], commands.OpenTable()),
    (("betting", "sign-in", {}), ["Sign in", badge], commands.SignIn()),
    (("dealing", "key-cards", {"cards": 1}), [cards("Th")], commands.KeyCards(cards=["Th"])),
    (
        ("dealing", "count-stub", {}),
        ["Enter count", typed("Cards in the stub", "7"), "Enter"],
        commands.CountStub(count=7),
    ),
    (DECIDING, ["REVEAL"], commands.Reveal()),
    (DECIDING, [seat(4), "Folds"], commands.Declare(seat=4, decision="fold")),
    (DECIDING, ["Call floor", "Misdeal", "Hold the round"], commands.CallFloor(about="misdeal")),
    (
        DECIDING,
        ["Menu", "Hold, to void", "Misdeal", "Hold the round"],
        commands.CallFloor(about="misdeal"),
    ),
    (PAYING, [seat(6), "Scan this hand"], commands.ScanHand(place="seat6")),
    (PAYING, ["Next round"], commands.NextRound()),
    (
        ("dealing", "hold", {"holds": [scenes.hold()]}),
        ["Play as dealt", "House procedure", badge],
        commands.Rule(hold=7, ruling="play-as-dealt", reason="House procedure"),
    ),
    (
        ("deciding", "hold", {"holds": [scenes.hold(all_rulings=("void", "reinstate-hand"))]}),
        ["Reinstate the hand", "House procedure", badge],
        commands.Rule(hold=7, ruling="reinstate-hand", reason="House procedure"),
    ),
    (PRIZE, ["Verify", cards(*ROYAL), badge], commands.VerifyPrize(prize="41.3", cards=ROYAL)),
    (
        PRIZE,
        ["Reject", "The bet was not valid", badge],
        commands.RejectPrize(prize="41.3", reason="The bet was not valid"),
    ),
    (
        ("settling", "prize", {"prizes": [scenes.prize("approve")]}),
        ["Approve", typed("Payout slip", "12"), "Continue", badge],
        commands.ApprovePrize(prize="41.3", slip="12"),
    ),
]


def test_the_terminal_offers_every_action_in_the_contract(stage, terminal):
    for (phase, step, changes), touches, action in WAYS:
        show(stage, terminal, phase, step, **changes)
        with terminal.expect_response("**/command"):
            for touch in touches:
                tap(terminal, touch) if isinstance(touch, str) else touch(terminal)
        expect(terminal.locator("dialog")).to_have_count(0)

        sent = stage.commands[-1]
        assert sent.action == action
        assert sent.credential == (
            commands.Credential(badge=SUPERVISOR_1.badge) if badge in touches else None
        )

    assert {type(sent.action) for sent in stage.commands} == set(get_args(commands.Action))


def test_a_command_is_stamped_by_the_tables_clock_and_a_refusal_is_shown(stage, terminal):
    stage.refusal = "Nobody has bet."

    tap(terminal, "LOCK")

    expect(terminal.locator(".notice")).to_have_text("Nobody has bet.")
    (sent,) = stage.commands
    assert (sent.boot, sent.round) == (scenes.BOOT, 41)
    assert scenes.TABLE_EPOCH_MS <= sent.sent_ms <= stage.clock_ms() + 1


def test_a_bouncing_finger_sends_one_command(stage, terminal):
    with terminal.expect_response("**/command"):
        terminal.get_by_role("button", name="LOCK").evaluate("key => { key.click(); key.click() }")
    with terminal.expect_response("**/command"):
        tap(terminal, "Menu", "Sign out")

    assert [sent.action.do for sent in stage.commands] == ["lock", "sign_out"]


def test_a_stake_names_the_round_it_was_begun_in_and_is_never_guessed(stage, terminal):
    seat(2)(terminal)
    tap(terminal, "Ante")
    show(stage, terminal, "betting", "lock", round=scenes.open_round(42))

    terminal.get_by_label("Stake").fill("1,000")
    tap(terminal, "Enter")
    expect(terminal.locator(".problem")).to_contain_text("no mark between thousands")
    terminal.get_by_label("Stake").fill("12,5")
    expect(terminal.locator(".problem")).to_be_empty()
    with terminal.expect_response("**/command"):
        tap(terminal, "Enter")

    assert [(sent.round, sent.action.cents) for sent in stage.commands] == [(41, 1250)]


def test_a_refused_pin_is_wiped_and_the_sheet_stays(stage, terminal):
    stage.refusal = "That id and PIN are not recognised."
    tap(terminal, "Menu", "Change decks")

    enter_pin(terminal, SUPERVISOR_1)

    expect(terminal.locator(".problem")).to_have_text(stage.refusal)
    expect(terminal.get_by_label("PIN", exact=True)).to_have_value("")
    assert stage.commands[0].credential == SUPERVISOR_1.credential


def test_results_come_in_pay_order_as_money_or_else_as_odds(stage, terminal):
    aces_up = terminal.locator("[data-seat='7'] [data-bet=aces_up] b")

    show(stage, terminal, "settling", "pay", **busy.paying())
    expect(terminal.locator(".result .number")).to_have_text(list("7654321"))
    expect(aces_up).to_have_text("Pay $50")
    expect(terminal.locator("[data-seat='7'] [data-bet=progressive] b")).to_have_text("Pay $40")
    expect(terminal.locator("[data-seat='2'] [data-bet=play] b")).to_have_text("Take $75")
    expect(terminal.locator(".result.fold [data-bet=ante] b")).to_have_text("Lost $10")

    show(stage, terminal, "settling", "pay", **busy.paying(known=False))
    expect(aces_up).to_have_text("Pay 5 to 1")
    expect(terminal.locator(".net")).to_have_count(0)


def test_money_is_drawn_from_the_moves_alone(stage, terminal):
    show(stage, terminal, "settling", "pay", round=scenes.settled_round())
    expect(terminal.locator(".result")).to_have_count(7)
    expect(terminal.locator(".move")).to_have_count(0)

    moves = [
        busy.move(7, "play", "pay", pays="1 to 1", remarks=("1x only", MARKUP)),
        busy.move(7, "progressive", "pay", 900_000, remarks=("tax form",), slip="1042"),
    ]
    show(stage, terminal, "settling", "pay", round=scenes.settled_round(), moves=moves)
    expect(moves_at(terminal, 7)).to_have_text(["Pay 1 to 1", "Pay $9,000"])
    remarks = [f"1x only, {MARKUP}", "tax form, slip 1042"]
    expect(terminal.locator(".move em")).to_have_text(remarks)


def test_a_chip_to_return_shows_on_a_seat_with_no_bet_whatever_else_is_up(stage, terminal):
    late = {"moves": [busy.move(4, "aces_up", "return")], "round": views.RoundView(number=41)}
    settled = scenes.settled_round()
    without_4 = settled.model_copy(update={"seats": settled.seats[:3]})

    for phase, step, changes in (
        ("betting", "lock", {}),
        ("dealing", "key-cards", {"cards": 1}),
        ("deciding", "hold", {"holds": [scenes.hold()]}),
        ("settling", "pay", {"round": without_4}),
    ):
        show(stage, terminal, phase, step, **(late | changes))
        expect(moves_at(terminal, 4)).to_have_text(["Return"])
        expect(moves_at(terminal, 4)).to_be_visible()


def test_a_round_with_no_results_tells_a_fold_from_a_killed_hand(stage, terminal):
    bets = [views.BetView(bet="ante"), views.BetView(bet="aces_up")]
    seats = [
        views.SeatView(seat=2, bets=bets, decision="fold", killed=True),
        views.SeatView(seat=1, bets=bets, decision="fold"),
    ]

    show(stage, terminal, "settling", "pay", round=views.RoundView(number=41, seats=seats))

    expect(terminal.locator("[data-seat='2'] .status")).to_have_text("Killed")
    expect(terminal.locator("[data-seat='1'] .status")).to_have_text("Folded")
    expect(terminal.locator("[data-seat='1'] .bet")).to_have_text(["Aces Up"])


def test_a_swept_seat_does_not_read_deciding_beside_press_reveal(stage, terminal):
    show(stage, terminal, "deciding", "reveal", round=scenes.open_round())

    expect(terminal.locator(".seat .status", has_text="Swept").first).to_be_visible()
    expect(terminal.get_by_text("Deciding")).to_have_count(0)


def test_a_prize_that_waits_for_other_winners_stakes_asks_for_none(stage, terminal):
    stakes = [views.BetView(bet="ante", cents=50_000, source="entered")]

    show(stage, terminal, "settling", "prize", prizes=[scenes.prize("stake", stakes=stakes)])

    expect(terminal.locator(".prize button")).to_have_text(["Ante $500Change", "Reject"])


def test_the_menu_takes_no_pin_for_what_the_table_would_refuse_and_follows_it(stage, terminal):
    change_decks = terminal.get_by_role("button", name="Change decks")
    show(stage, terminal, "dealing", "deal", allowed=["set_spot", "call_floor"])
    tap(terminal, "Menu")
    expect(terminal.locator("dialog .choices button:enabled")).to_have_text(
        ["Disconnect this screen", "Hold, to void"]
    )

    show(stage, terminal, "betting", "lock", allowed=["change_decks"])
    expect(change_decks).to_be_enabled()


def test_a_refusal_goes_when_its_cause_has_gone(stage, terminal):
    stage.show(scenes.dealer(round=views.RoundView(number=41)))
    expect(terminal.locator(".bet")).to_have_count(0)
    stage.refusal = "Nobody has bet."
    tap(terminal, "LOCK")
    expect(terminal.locator(".notice")).to_be_visible()

    stage.show(scenes.dealer())

    expect(terminal.locator(".bet").first).to_be_visible()
    assert terminal.locator(".notice").count() == 0


def test_a_double_tap_presses_nothing_that_its_first_half_uncovered(stage, terminal):
    def half_of_a_double_tap(which):
        terminal.mouse.down(click_count=which)
        terminal.mouse.up(click_count=which)

    show(stage, terminal, "dealing", "key-cards", cards=1)
    terminal.locator(".deck [value=Th]").click()
    terminal.get_by_role("button", name="Confirm").hover()
    half_of_a_double_tap(1)
    show(stage, terminal, "deciding", "decisions")

    half_of_a_double_tap(2)
    assert terminal.locator("dialog").count() == 0

    half_of_a_double_tap(1)
    expect(terminal.get_by_role("dialog")).to_have_accessible_name(re.compile("Seat"))


def test_a_card_being_keyed_never_answers_the_next_question(stage, terminal):
    show(stage, terminal, "settling", "scan-cards", cards=1, place="seat4")
    tap(terminal, "Key in instead")
    expect(terminal.locator("dialog .slot")).to_have_count(1)

    show(stage, terminal, "settling", "scan-cards", cards=1, place="seat2")

    expect(terminal.locator("dialog")).to_have_count(0)


def test_a_prizes_sheet_follows_it_into_later_rounds_and_closes_with_it(stage, terminal):
    def stands(number, *prizes):
        show(stage, terminal, "betting", "lock", round=scenes.open_round(number), prizes=prizes)

    stands(42, scenes.prize("await-pool"))
    tap(terminal, "Prize")
    expect(terminal.locator("dialog .choices button")).to_have_text(["Reject"])

    stands(42, scenes.prize("approve", cents=1_000_020))
    tap(terminal, "Approve", "1", "Continue")
    stands(50, scenes.prize("approve", cents=1_000_020))
    expect(terminal.locator("dialog .sum")).to_have_text("$10,000.20")
    stage.refusal = "That slip has been used."
    badge(terminal)
    expect(terminal.locator(".problem")).to_have_text(stage.refusal)
    assert stage.commands[-1].round == 50

    tap(terminal, "Back")
    expect(terminal.get_by_label("Payout slip")).to_have_value("1")
    stands(50)
    expect(terminal.locator("dialog")).to_have_count(0)


def test_an_envy_only_hand_has_no_amount_and_no_approval(stage, terminal):
    prize = scenes.prize("verify", cents=0, envy_only=True)

    show(stage, terminal, "settling", "prize", prizes=[prize])

    expect(terminal.locator(".progress li")).to_have_text(["1Verify the hand"])
    expect(terminal.locator(".prize")).not_to_contain_text("$")


def test_recall_tells_a_voided_showdown_in_order_with_each_ruling_by_its_hold(stage, terminal):
    stage.show(busy.recall(busy.eventful()))
    show(stage, terminal, "betting", "lock")

    tap(terminal, "Recall")

    summary = terminal.locator(".summary")
    expect(summary).to_contain_text(re.compile(r"void, 12:26\sPM to 12:35\sPM.*does not qualify"))
    expect(terminal.locator("dialog .result [data-card]")).to_have_count(30)
    expect(terminal.locator("dialog .remark")).to_have_text("Closed: Seat 2's Aces Up, Seat 6.")
    expect(terminal.locator(".line")).to_have_text(
        [
            "12:27 PMPrize opened: Seat 3, Trips.",
            "12:28 PMStake entered, by Dealer 1: Seat 3, Ante $25.",
            "12:29 PMPrize verified, by Supervisor 1: Seat 3, Trips.",
            "12:30 PMPrize paid, by Manager 1: Seat 3, Trips, $900.00. Slip 1042",
            f"12:31 PMHold: First dispute.12:34 PMVoid, by Supervisor 1: {busy.REASON}",
            f"12:32 PMHold: Second dispute.12:33 PMResume, by Supervisor 1: {busy.REASON}",
        ]
    )


def test_recall_reaches_back_ten_rounds_and_typed_words_stay_text(stage, terminal):
    ruling = views.RulingView(code="dispute", ruling="resume", by=MARKUP, reason=MARKUP)
    stage.show(scenes.recall(*map(scenes.settled_round, range(40, 30, -1)), rulings=[ruling]))
    show(stage, terminal, "betting", "lock")

    tap(terminal, "Recall", "31")

    expect(terminal.locator(".summary")).to_contain_text("Round 31")
    expect(terminal.locator(".line")).to_have_text(f"Resume, by {MARKUP}: {MARKUP}")


def test_a_paired_terminal_stays_paired_until_it_is_disconnected(terminal):
    assert "pair" not in terminal.url
    terminal.reload()

    tap(terminal, "Menu", "Disconnect this screen", "Disconnect")

    expect(terminal.get_by_role("dialog")).to_contain_text("Sign in to the terminal")
    expect(terminal.locator("#step")).to_be_empty()


def test_resume_says_when_it_asks_for_an_entry_again(stage, terminal):
    for code, treatment in CATALOGUE.items():
        if "resume" in treatment.rulings and "void" in treatment.rulings:
            holds = [scenes.hold(code=code, rulings=treatment.rulings)]
            show(stage, terminal, "dealing", "hold", holds=holds)

            # Where the default is to void, only a wrong entry is a reason to resume.
            effect = "asked for again" if treatment.rulings[0] == "void" else "Play goes on"
            expect(terminal.locator("button[value=resume]")).to_contain_text(effect)


def test_a_misdeal_survives_a_double_touch_and_does_not_outlive_its_round(stage, terminal):
    show(stage, terminal, "deciding", "decisions")
    tap(terminal, "Call floor")
    # In one turn of the page, so that the machine's speed plays no part.
    second = terminal.get_by_role("button", name="Misdeal").evaluate(
        """(misdeal) => {
            misdeal.click();
            const next = document.querySelector("dialog .choices button");
            next.click();
            return [next.textContent, next.disabled];
        }"""
    )
    assert second == ["Hold the round", True]
    expect(terminal.get_by_role("button", name="Hold the round")).to_be_enabled()

    state = scenes.dealer("betting", "lock")
    later = state.round.model_copy(update={"number": state.round.number + 1})
    stage.show(state.model_copy(update={"round": later}))
    expect(terminal.locator("dialog")).to_have_count(0)
