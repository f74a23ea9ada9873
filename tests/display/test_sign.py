"""What the sign tells the players, however a round ends."""

import pytest
from playwright.sync_api import expect

from tests.display import scenes
from tests.display.browsers import LANDSCAPE
from tests.support.core import MANAGER, SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs

ROYAL = "As Ks Qs Js Ts"
LIVE_OR_CLOSED = pytest.mark.parametrize("closed", [False, True], ids=["live", "closed"])


@pytest.fixture
def sign(stage, screens):
    stage.show(scenes.info(), scenes.meter(), scenes.public())
    return screens.live(f"{stage.url}/sign/table-1", LANDSCAPE)


def ended(round, closed):
    return scenes.public(previous=round) if closed else scenes.public("settling", round)


def test_a_void_is_said_until_the_next_lock(stage, sign):
    stage.show(scenes.public(previous=scenes.open_round(void=True, decision="none")))
    expect(sign.locator("#call")).to_have_text("Round void")
    expect(sign.locator(".result")).to_have_text(["Returned"] * 7)

    stage.show(scenes.public("dealing", scenes.open_round(42)))
    expect(sign.locator("#call")).to_have_text("No more bets")
    expect(sign.locator("#stage")).not_to_contain_text("void", ignore_case=True)


@LIVE_OR_CLOSED
def test_a_jackpot_and_its_envy_are_told_only_once_it_is_approved(stage, sign, closed):
    seat = sign.locator("[data-seat='4']")
    claimed = scenes.hit("royal", stage.clock_ms(), table="table-1")
    stage.show(scenes.meter(100, pending=[claimed]), ended(scenes.jackpot_round("waiting"), closed))
    expect(sign.locator("#call")).to_have_text("One moment, please")
    expect(sign.locator("#amount")).to_have_text("$1.00")
    expect(seat).to_have_text("4One moment, please")
    expect(seat.locator("[data-card]")).to_have_count(0)
    expect(sign.locator("#seats")).not_to_contain_text("Envy")
    expect(sign.locator("#jackpot-note")).to_be_empty()

    stage.show(ended(scenes.jackpot_round("paid"), closed))
    expect(sign.locator("#call")).to_have_text("Jackpot $48,217.60")
    expect(seat).to_contain_text("Progressive: Royal flush")
    expect(seat.locator(".result")).to_contain_text("Jackpot $48,217.60")
    expect(sign.locator("[data-seat='3']")).to_contain_text("Envy")


@LIVE_OR_CLOSED
def test_a_rejected_prize_is_said_to_be_so_and_is_no_win(stage, sign, closed):
    stage.show(ended(scenes.jackpot_round("rejected"), closed))

    expect(sign.locator("[data-seat='4']")).to_have_text("4✕Prize rejected")
    expect(sign.locator("[data-seat='4'] [data-card]")).to_have_count(0)
    expect(sign.locator("#call")).to_have_text("Place your bets" if closed else "Showdown")


def test_two_jackpots_are_counted_and_each_has_its_own_amount(stage, sign):
    second = {"prize": "paid", "jackpot": True, "payments": (), "prize_cents": 100_000}
    round = scenes.with_seat(scenes.jackpot_round("paid"), 2, **second)

    stage.show(scenes.public("settling", round))

    expect(sign.locator("#call")).to_have_text("2 jackpots")
    expect(sign.locator(".jackpot .result")).to_contain_text(["$1,000.00", "$48,217.60"])


def test_a_bonus_that_waits_is_not_told(stage, sign):
    round = scenes.settled_round()
    (trips,) = (seat for seat in round.seats if seat.seat == 3)
    held = tuple(p.model_copy(update={"waiting": p.bet == "aces_up"}) for p in trips.payments)

    stage.show(scenes.public("settling", scenes.with_seat(round, 3, payments=held)))

    expect(sign.locator("[data-seat='3'] small")).to_have_text(
        "★ Bad Beat · Progressive · Ante Bonus"
    )


def test_a_killed_hand_did_not_fold(stage, sign):
    round = scenes.with_seat(scenes.open_round(decision="fold"), 1, killed=True)

    stage.show(scenes.public("deciding", round))

    expect(sign.locator(".result")).to_contain_text(["Dead hand", "Folded"])


def as_published(core):
    previous = core.recall[0].round if core.state.phase == "betting" else None
    return scenes.public(core.state.phase, core.view, paused=core.state.held, previous=previous)


@LIVE_OR_CLOSED
def test_a_tables_own_royal_from_its_reveal_to_either_end(stage, sign, closed):
    holder, envious = sign.locator("[data-seat='1']"), sign.locator("[data-seat='2']")
    for approved in (True, False):
        core = Core(pool="floor", rig="rfid")
        chips = ["seat1.progressive", "seat2.progressive"]
        core.play_to_results(1, 2, also=chips, stacked=f"{ROYAL} 2c 5d 7h 9s Jc")
        (prize,) = core.state.prizes
        stage.show(as_published(core))
        expect(sign.locator("#call")).to_have_text("One moment, please")
        expect(envious).not_to_contain_text("Envy")

        if closed:
            core.give(inputs.PoolHealth("Gone."))
        core.command(do.VerifyPrize(prize=prize.id, cards=tuple(ROYAL.split())), SUPERVISOR)
        if closed:
            core.collect(1, 2)
            core.give(inputs.PoolHealth(None))
        core.answer_pool(1_000_000)
        core.wait(600_000)
        approval = do.ApprovePrize(prize=prize.id, slip="J-7")
        core.command(
            approval if approved else do.RejectPrize(prize=prize.id, reason="Video"), MANAGER
        )
        assert core.state.phase == ("betting" if closed else "settling")
        stage.show(as_published(core))

        expect(holder).to_contain_text("Jackpot $10,000.00" if approved else "Prize rejected")
        # A round closes with its envy paid, and is never settled again.
        assert ("Envy" in envious.inner_text()) == (approved or closed)
