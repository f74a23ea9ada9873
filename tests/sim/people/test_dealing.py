"""Rounds told step by step, through the real drivers and controller in virtual time."""

import pytest

from tests.support.tables import TEST_PACE
from upcard.contract.commands import DealByHand
from upcard.game.library import SHIPPED
from upcard_sim.plans import RoundPlan, seat


async def test_top_card_as_the_sixth_holds_the_round(table):
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.dealer.deal(mistake="top-card-as-sixth")

    assert table.terminal.hold.code == "wrong-sixth-card"
    assert "top card" in table.terminal.hold.message
    assert table.terminal.state.phase == "dealing"


async def test_a_supervisor_voids_from_the_keypad_and_the_next_round_is_dealt(table):
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.dealer.deal(mistake="units-reversed")
    await table.supervisor.rule_at_keypad()

    assert (await table.finish()).void
    following = await table.play()
    assert not following.void
    assert table.differences(following) == following.alarms == []


async def test_a_round_takes_two_presses_and_pays_from_the_right(table):
    table.round.plan.dealer_hand = "Jh Jc 9s 6d 4c 2h"
    await table.bet(seat=2, ante=10, hand="three-of-a-kind")
    await table.bet(seat=5, ante=10)
    await table.dealer.lock()
    await table.dealer.deal()
    assert table.terminal.state.round.up_card == "2h"

    await table.players.play(2, times=3)
    await table.players.fold(5)
    assert await table.dealer.reveal()
    round_ = await table.finish()

    assert [(each.seat, each.outcome) for each in round_.shown.seats] == [(5, "fold"), (2, "win")]
    assert round_.presses == 2
    assert table.differences(round_) == []


async def test_the_basic_rig_cannot_see_a_wrong_sixth_card_and_says_so(floor):
    table = await floor.add_table(rig="basic", pace=TEST_PACE)

    round_ = await table.play(RoundPlan({1: seat(ante=10, play=1)}, mistake="top-card-as-sixth"))

    assert round_.alarms == []
    assert round_.checks["sixth-card"] == "assumed"
    assert "the dealer's hand" in table.differences(round_)[0]


def game_dealt(folder, method, sixth_card, up_card=True):
    text = (SHIPPED / "four-card-poker.toml").read_text()
    text = text.replace('method = "packets"', f'method = "{method}"')
    text = text.replace('sixth_card = "bottom-of-second"', f'sixth_card = "{sixth_card}"')
    text = text.replace("up_card = true", f"up_card = {str(up_card).lower()}")
    (folder / "house-game.toml").write_text(text)
    return str(folder / "house-game.toml")


@pytest.mark.parametrize(
    ("rig", "method", "sixth_card", "up_card"),
    [
        ("standard", "packets", "top-of-second", True),
        ("standard", "packets", "single-card", True),
        ("standard", "packets", "packet-of-six", True),
        ("standard", "packets", "bottom-of-second", False),
        ("shoe", "packets", "packet-of-six", True),
        ("shoe", "card-by-card", "single-card", True),
    ],
)
async def test_every_dealing_method_gives_the_hands_on_the_felt(
    floor, tmp_path, rig, method, sixth_card, up_card
):
    game = game_dealt(tmp_path, method, sixth_card, up_card)
    table = await floor.add_table(game=game, rig=rig, seats=4, pace=TEST_PACE)

    for _ in range(2):
        round_ = await table.play()
        assert table.differences(round_) == round_.alarms == []
        assert round_.checks["sixth-card"] in ("verified", "attested")

    assert (await table.play(table.random_plan(mistake="no-sixth-card"))).void


async def test_a_showdown_scan_catches_a_swap_that_presence_sensors_miss(floor):
    table = await floor.add_table(pace=TEST_PACE, settings={"procedure": {"showdown": "all"}})
    seats = {1: seat(ante=10, play=1), 2: seat(ante=10, play=1)}

    assert (await table.play(RoundPlan(seats))).checks["hands"] == "verified"
    assert (await table.play(RoundPlan(seats, mistake="card-swap"))).codes == ["card-swap"]


async def test_a_killed_hand_loses_its_wagers(table):
    seats = {1: seat(ante=10, play=1, hand="flush"), 4: seat(ante=5, play=1)}

    round_ = await table.play(
        RoundPlan(seats, mistake="pulled-bet", mistake_seat=1, ruling="kill-hand")
    )

    assert round_.shown.seats[-1].outcome == "dead"
    assert table.differences(round_) == []


async def test_play_goes_on_by_hand_without_the_shuffler(table):
    table.equipment.unplug("shuffler")
    assert (await table.supervisor.command(DealByHand(on=True))).ok

    round_ = await table.play(RoundPlan({3: seat(ante=10, play=1)}))

    assert round_.shown.unverified
    assert len(round_.hands["dealer"]) == 6
    assert table.differences(round_) == []


async def test_a_rejected_jackpot_pays_neither_the_meter_nor_envy(floor):
    await floor.add_pool()
    table = await floor.add_table(pace=TEST_PACE)
    seats = {
        1: seat(ante=5, progressive=1, hand="royal-flush"),
        2: seat(ante=5, progressive=1, hand="two-pair"),
    }

    round_ = await table.play(RoundPlan(seats, reject_prizes=True))

    paid = {each.bet for s in round_.shown.seats for each in s.payments if each.result == "win"}
    assert not paid & {"progressive", "envy"}
    assert table.differences(round_) == []


async def test_a_progressive_chip_goes_back_while_the_pool_is_down(floor):
    await floor.add_pool()
    table = await floor.add_table(pace=TEST_PACE)
    await floor.pool.kill()
    await table.terminal.until(lambda state: not state.progressive.open)

    round_ = await table.play(RoundPlan({1: seat(ante=10, progressive=1, play=1)}))

    assert "progressive" not in round_.stakes[1]
    assert table.differences(round_) == []


@pytest.mark.parametrize("phase", ["betting", "dealing", "deciding", "settling"])
async def test_the_dealer_finishes_a_round_across_a_restart(floor, phase):
    table = await floor.add_table(pace=TEST_PACE)

    async def cut_the_power():
        await table.terminal.until(lambda state: state.phase == phase and state.round.seats)
        await table.controller.restart()

    boot = table.terminal.state.boot
    floor.spawn(cut_the_power())
    round_ = await table.play(RoundPlan({1: seat(ante=10, play=2), 2: seat(ante=5, play=0)}))

    assert table.terminal.state.boot != boot
    assert round_.rulings == ([] if phase == "betting" else ["restart: resume"])
    assert table.differences(round_) == []


async def test_other_devices_serve_in_place_of_the_shipped_ones(floor):
    buttons = {"key.lock": "2:7", "key.reveal": "2:8"}
    devices = {
        "shuffler": {"port": None, "vendor": "1209", "product": "0001"},
        "scanner": {"driver": "barcode-serial", "port": "s", "vendor": None, "product": None},
        "keypad": None,
        "spots": {"inputs": buttons, "inverted": ["seat1.ante"]},
    }
    table = await floor.add_table(pace=TEST_PACE, settings={"devices": devices})

    round_ = await table.play(RoundPlan({1: seat(ante=10, play=1)}))

    assert table.equipment.cables["shuffler"].usb
    assert round_.checks["sixth-card"] == "verified"
    assert table.differences(round_) == round_.alarms == []
