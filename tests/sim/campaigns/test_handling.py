"""The measure of the deal's check must itself be able to fail."""

import json

import pytest
from click.testing import CliRunner

from tests.support.casts import CALM
from tests.support.tables import TEST_PACE
from upcard.contract.commands import CallFloor
from upcard_sim.campaigns.handling.judging import judge
from upcard_sim.campaigns.handling.report import report
from upcard_sim.campaigns.handling.run import Setting, Sitting, play, sittings
from upcard_sim.cli.main import main
from upcard_sim.people.dealer import Dealer
from upcard_sim.people.terminal import Stuck
from upcard_sim.plans import RoundPlan, seat

SWAPPED = ("seat2", "seat1", "seat3", "dealer")
BACKWARDS = ("seat3", "seat2", "seat1", "dealer")


async def swap_on_a_rig_with_no_card_spots(floor, game, *, play, **bets):
    table = await floor.add_table(game=game, rig="basic", pace=TEST_PACE)
    bets |= {"ante": 5} | ({"super_bonus": 5} if game == "crazy-4-poker" else {})
    seats = {n: seat(play=play if n < 3 else 1, hand="high-card", **bets) for n in (1, 2, 3)}
    round_ = await table.play(RoundPlan(seats, served=SWAPPED))
    return judge(table, round_, 2, ("swapped-packets",), "")


@pytest.mark.parametrize(
    ("game", "play", "bets", "ending"),
    [
        ("four-card-poker", 1, {}, "paid-on-wrong-cards"),
        ("four-card-poker", 0, {"aces_up": 5}, "harmless"),
        ("crazy-4-poker", 0, {}, "harmless"),
        ("crazy-4-poker", 0, {"queens_up": 5}, "paid-on-wrong-cards"),
    ],
)
async def test_an_unseen_swap_is_wrong_wherever_its_hands_could_change_a_payment(
    floor, game, play, bets, ending
):
    verdict = await swap_on_a_rig_with_no_card_spots(floor, game, play=play, **bets)

    found = report([verdict])

    assert found.misdeals.endings[ending] == 1
    assert [bad.what for bad in found.bad_rounds] == ([] if ending == "harmless" else [ending])


async def test_a_misdeal_counts_as_graded_verified_even_if_the_grade_was_withdrawn(table):
    round_ = await table.play(RoundPlan({n: seat(ante=5, play=1) for n in (1, 2)}))
    # The sensors saw a right deal, and the felt now says otherwise.
    round_.hands |= {"seat1": round_.hand(2), "seat2": round_.hand(1)}
    round_.checks["order"] = "mismatch"

    found = report([judge(table, round_, 2, ("swapped-packets",), "")])

    assert found.misdeals.graded_verified == found.misdeals.endings["paid-on-wrong-cards"] == 1


async def test_a_right_deal_whose_stub_then_goes_to_an_empty_seat_is_counted_apart(table):
    round_ = await table.play(RoundPlan({n: seat(ante=5, play=1) for n in (1, 2)}))
    round_.hands["seat5"] = list(round_.order[-5:])

    found = report([judge(table, round_, 2, ("packet-to-empty-seat",), "")]).misdeals

    assert (found.graded_verified, found.verified_with_only_the_stub_astray) == (0, 1)


async def test_a_clean_round_is_charged_for_a_hold_and_for_a_third_press(floor):
    table = await floor.add_table(game="crazy-4-poker", pace=TEST_PACE)
    verdicts = []
    for mistake in (None, "pulled-bet", "missing-super-bonus"):
        plan = RoundPlan({1: seat(ante=5, super_bonus=5, play=1)}, mistake=mistake)
        verdicts.append(judge(table, await table.play(plan), len(verdicts) + 1, (), ""))

    found = report(verdicts)

    assert (found.clean.needed_a_supervisor, found.clean.not_two_presses) == (1, 1)
    assert [(bad.round, bad.what) for bad in found.bad_rounds] == [
        (2, "needed-a-supervisor"),
        (3, "not-two-presses"),
    ]


@pytest.mark.parametrize(
    ("disputed", "ending"),
    [(False, "held-before-decisions"), (True, "stopped-before-the-slip")],
)
async def test_a_hold_that_came_before_the_slip_is_no_catch(table, disputed, ending):
    seats = {n: seat(ante=5, play=1) for n in (1, 2, 3)}
    table.round.plan = RoundPlan(seats, served=BACKWARDS, ruling="void", crowd=CALM)
    if disputed:
        await table.players.place_bets()
        await table.dealer.lock()
        await table.terminal.command(CallFloor(about="dispute"))

    assert judge(table, await table.finish(), 2, ("counterclockwise-deal",), "").ending == ending


async def test_a_card_is_charged_to_a_clean_round_and_credited_with_a_misdeal(table):
    seats, unseen = {n: seat(ante=5, play=1) for n in (1, 2, 3)}, ("seat1", "seat2")
    verdicts = []
    for served, slips in (((), ()), (SWAPPED, ("swapped-packets",))):
        plan = RoundPlan(seats, served=served, beside=unseen, ruling="play-as-dealt", crowd=CALM)
        verdicts.append(judge(table, await table.play(plan), len(verdicts) + 1, slips, ""))

    found = report(verdicts)

    assert (found.clean.cost_a_card, found.clean.needed_a_supervisor) == (1, 0)
    assert (found.misdeals.endings["caught-by-a-card"], found.misdeals.played_as_dealt) == (1, 1)
    assert found.bad_rounds == []


async def test_a_seat_that_a_player_says_was_skipped_is_not_the_tables_catch(floor):
    table = await floor.add_table(rig="basic", pace=TEST_PACE)
    seats = {n: seat(ante=5, play=1) for n in (1, 2)}
    plan = RoundPlan(seats, served=("seat1", "seat3", "dealer"), crowd=CALM)

    verdict = judge(table, await table.play(plan), 2, ("skipped-seat",), "")

    assert verdict.ending == "called-by-the-dealer"


async def test_a_table_that_is_stuck_is_counted_and_replaced(tmp_path, logs, monkeypatch):
    pay = Dealer.pay

    async def stick_once(dealer):
        monkeypatch.setattr(Dealer, "pay", pay)
        raise Stuck("It stood still.")

    monkeypatch.setattr(Dealer, "pay", stick_once)

    played = await play(Sitting(Setting(rig="basic"), 1, (1, 3)), tmp_path)

    found = report([each.verdict for each in played])
    assert [each.table for each in played] == ["table-1", "table-2"]
    assert (found.clean.rounds, found.clean.stuck) == (2, 1)
    assert [(bad.round, bad.details) for bad in found.bad_rounds] == [(1, ("It stood still.",))]


def test_a_longer_run_begins_with_the_rounds_of_a_shorter_one():
    short, long = (list(sittings(Setting(), rounds)) for rounds in (10, 1000))

    assert sorted(n for each in long for n in each.rounds) == list(range(1, 1001))
    assert [each.rounds for each in short] == [(1, 2, 5, 6, 9, 10), (3, 4, 7, 8)]
    assert [each.rounds[:4] for each in long[:2]] == [each.rounds[:4] for each in short]


def handling(*arguments):
    result = CliRunner().invoke(main, ["handling", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_every_round_is_accounted_for_and_a_bad_one_can_be_played_again(tmp_path):
    found = json.loads(handling("--rig", "basic", "--rounds", 6, "--json", "--data-dir", tmp_path))

    assert sum(found["misdeals"]["endings"].values()) == found["clean"]["rounds"] == 6
    assert [each["clean"]["rounds"] for each in found["games"].values()] == [3, 3]
    bad = next(each for each in found["bad_rounds"] if each["what"] == "paid-on-wrong-cards")
    again = handling("--rig", "basic", "--round", bad["round"])
    assert f"round {bad['round']}, paid-on-wrong-cards: {'; '.join(bad['details'])}" in again
    truth = (tmp_path / "sitting-1" / "truth.jsonl").read_text().splitlines()
    assert [bool(json.loads(line)["slips"]) for line in truth] == [False, True] * 3
    assert (tmp_path / "sitting-1" / "table-1.journal.sqlite").exists()


def test_a_folder_that_holds_a_run_is_refused(tmp_path):
    (tmp_path / "sitting-1").mkdir()

    result = CliRunner().invoke(main, ["handling", "--data-dir", str(tmp_path)])

    assert result.exit_code != 0
    assert "already holds a run" in result.output
