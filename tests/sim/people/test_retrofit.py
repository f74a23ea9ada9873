"""A retrofit in each of its forms, through the real drivers, pool and records."""

import pytest

from tests.support.casts import CALM, cast_the_round
from tests.support.command_line import upcard
from tests.support.tables import TEST_PACE
from upcard.journal.reader import JournalReader
from upcard.pool.ledger.reader import LedgerReader
from upcard.round.stored import load_event
from upcard.table.settings.template import map_files
from upcard_sim.floor import POOL_ID
from upcard_sim.people.dealer import Dealer
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.shipped import SCANNER, rig_sections

SHIPPED = rig_sections("four-card-poker", "retrofit", 1, table_id="t", pool=POOL_ID)
SPOTS = SHIPPED["devices"]["spots"]
ONLY_PROGRESSIVE = {
    wiring: {name: None for name in SPOTS[wiring] if not name.endswith(("progressive", "hold"))}
    for wiring in ("inputs", "lamps")
}
FORMS = {
    "keypad": {},
    "terminal": {"devices": {"keypad": None}},
    "scanner": {"devices": {"scanner": SCANNER}},
    "progressive spots": {
        "limits": None,
        "devices": {"spots": ONLY_PROGRESSIVE},
    },
    "every hand": {"devices": {"scanner": SCANNER}, "procedure": {"showdown": "all"}},
}


def two_winners():
    return RoundPlan(
        {
            1: seat(ante=10, progressive=1, play=1, hand="royal-flush"),
            2: seat(ante=10, progressive=1, play=0),
            4: seat(ante=10, play=1, hand="straight-flush"),
            5: seat(ante=10, progressive=1, play=1, hand="full-house"),
            6: seat(ante=10, progressive=1, play=1, hand="straight-flush"),
        }
    )


@pytest.mark.parametrize("form", FORMS)
async def test_ordinary_rounds_and_two_jackpots_are_paid_as_the_felt_says(floor, form):
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", pace=TEST_PACE, settings=FORMS[form])

    played = [await table.play() for _ in range(3)]
    played.append(won := await table.play(two_winners()))

    found = [(each.alarms, each.presses, table.differences(each)) for each in played]
    assert found == [([], 2, [])] * 4
    assert (won.shown.dealer is not None) == (form == "every hand")
    assert won.checks["deck"] == "attested"
    await table.play(RoundPlan({1: seat(ante=10, play=1)}))
    with LedgerReader(floor.pool_settings.ledger_path) as ledger:
        tenth, rest = (prize.cents for prize in ledger.prizes())
    assert tenth == (tenth + rest) // 10
    for command in (["verify"], ["show", won.number], ["report"]):
        result = upcard(*command, floor.folder)
        assert result.exit_code == 0, result.output


async def test_the_record_of_a_jackpot_claims_no_deal_and_no_shuffle(floor):
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", pace=TEST_PACE)
    await table.play(RoundPlan({1: seat(ante=10, progressive=1, play=1, hand="royal-flush")}))

    told = upcard("show", 1, floor.folder).output

    assert "The deck had 52 cards" in told
    assert [word for word in ("shuffled", "Dealt", "Straight flush") if word in told] == []


async def test_card_antennas_settle_a_round_in_full_with_nothing_entered(floor):
    places = ("dealer", "seat1", "seat2")
    antennas = {f"{place}.cards": number for number, place in enumerate(places, 1)}
    (floor.folder / "tags.csv").write_text(map_files("rfid")["card-tags.csv"])
    reader = {"driver": "feig-rfid", "port": "/dev/x", "card_map": "tags.csv", "antennas": antennas}
    table = await floor.add_table(rig="retrofit", seats=2, settings={"devices": {"cards": reader}})
    plan = RoundPlan({1: seat(ante=10, play=1), 2: seat(ante=10, play=0)})

    round_ = await table.play(plan)

    assert (round_.alarms, round_.presses, table.differences(round_)) == ([], 2, [])
    assert round_.shown.dealer.cards
    with JournalReader(table.settings.journal_path) as journal:
        shown = [load_event(each.kind, each.body) for each in journal.records(kinds=["hand-shown"])]
    assert {each.place: each.way for each in shown} == {"dealer": "read", "seat1": "read"}


async def test_the_keypad_gives_up_a_seat_that_was_picked_in_error(floor):
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", pace=TEST_PACE)
    await table.bet(seat=3, ante=10, progressive=1, play=1, hand="pair")
    await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.dealer.reveal()

    await table.equipment.console.pick_seat(3)
    await table.terminal.until(lambda state: state.step.place == "seat3")
    await table.equipment.console.pick_seat(0)

    assert (await table.terminal.until(lambda state: not state.step.place)).step.code == "pay"


async def test_a_dealer_who_often_mistypes_still_pays_what_is_due(floor):
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", pace=TEST_PACE)
    played = []
    for _ in range(4):
        plan = two_winners()
        plan.crowd = CALM
        cast_the_round(table, miskeys=0.15)
        played.append(await table.play(plan))

    assert any(each.miskeyed for each in played)
    assert [table.differences(each) for each in played] == [[]] * 4


async def test_a_win_that_is_put_right_before_any_pay_is_not_taken_back(floor, monkeypatch):
    slip = {"3h": "4h"}
    monkeypatch.setattr(Dealer, "_as_keyed", lambda _, card: slip.pop(card, card))
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", seats=3, pace=TEST_PACE)
    seats = {2: seat(ante=25, progressive=1, play=1, hand="3h 3d 6d 3c 3s")}

    round_ = await table.play(RoundPlan(seats, crowd=CALM))

    assert (slip, round_.gained[2]) == ({}, 29_900)
