"""An excuse reaches no further than its reason: a fault that lies beside it is still found."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.sim.campaigns.soak.test_checkers import OneRound, after
from upcard.contract.pool import Answer
from upcard.game.sections import Play
from upcard.pool.book import wagers
from upcard.pool.book.entries import Reopen
from upcard.pool.book.state import OpenAlarm
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.roll_forward import RollForward
from upcard.records.errors import StoreRefused
from upcard_sim.campaigns.soak.checkers import reports
from upcard_sim.campaigns.soak.checkers.books import Books
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker
from upcard_sim.campaigns.soak.checkers.rounds import RoundChecker
from upcard_sim.campaigns.soak.checkers.undercuts import Prize, ends_in_an_undercut
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.shift import Shift
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.truth.levels import Levels


def three_players(**how):
    seats = {number: seat(ante=10, play=1) for number in (1, 2, 3)}
    seats[1].hand = "two-pair"
    return RoundPlan(seats, dealer_hand="high-card", **how)


def judged(table, round_, *, blinded=False):
    notebook = Notebook(1)
    outcome = RoundChecker(table, notebook).judge(round_, blinded=blinded)
    found = (each.what for each in notebook.report.violations if each.checker == "settlement")
    return outcome, " ".join(found)


def show(round_, **changes):
    round_.shown = round_.shown.model_copy(update=changes)


def misjudge(round_, number):
    wrong = {"outcome": "push"}
    seats = (s.model_copy(update=wrong) if s.seat == number else s for s in round_.shown.seats)
    show(round_, seats=tuple(seats))


def add_table(floor, rig, pace=0.25):
    return floor.add_table(rig=rig, seats=3, pace=pace)


@pytest.mark.parametrize("mistake", ["wrong-pay-order", "overpay", "capped-bet", "over-raise"])
async def test_a_mistake_that_can_change_no_result_excuses_none(floor, mistake):
    table = await add_table(floor, "basic")
    round_ = await table.play(three_players(mistake=mistake, mistake_seat=1))
    assert judged(table, round_) == ("settled", "")

    misjudge(round_, 2)

    assert "seat 2's outcome" in judged(table, round_, blinded=True)[1]


async def test_a_misdeal_that_goes_unseen_excuses_no_void(floor):
    table = await add_table(floor, "basic")
    round_ = await table.play(three_players(mistake="swapped-packets"))
    assert judged(table, round_) == ("unseen", "")

    show(round_, void=True)

    assert judged(table, round_)[1] == "it was voided with no hold"


async def test_a_hold_over_innocent_chips_excuses_only_their_seat(floor):
    table = await add_table(floor, "standard")
    round_ = await table.play(
        three_players(mistake="pulled-bet", mistake_seat=3, ruling="kill-hand")
    )
    round_ = replace(round_, plan=three_players(), mistake_made=False)

    misjudge(round_, 3)
    assert judged(table, round_) == ("ruled", "")

    misjudge(round_, 1)
    assert "seat 1's outcome" in judged(table, round_)[1]


async def test_envy_follows_from_what_was_ruled_at_an_excused_seat_and_is_still_checked(floor):
    await floor.add_pool()
    table = await add_table(floor, "standard")
    seats = {n: seat(ante=10, progressive=1, play=1) for n in (1, 2)}
    seats[2].hand = "straight-flush"
    round_ = await table.play(RoundPlan(seats))
    del round_.stakes[2]["play"]
    assert "seat 1's winnings" in " ".join(table.differences(round_))
    assert table.differences(round_, but={2}) == []

    folded = {"decision": "fold"}
    seats = (s.model_copy(update=folded) if s.seat == 2 else s for s in round_.shown.seats)
    show(round_, seats=tuple(seats))

    assert "seat 1's winnings" in " ".join(table.differences(round_, but={2}))


async def test_only_a_retrofit_may_leave_the_hands_to_the_dealer(floor):
    table = await add_table(floor, "standard")
    round_ = await table.play(three_players())
    unread = {"hand": None, "outcome": None, "payments": ()}

    seats = tuple(each.model_copy(update=unread) for each in round_.shown.seats)
    show(round_, dealer=None, unverified=True, seats=seats)

    assert judged(table, round_)[1] == "it closed with no results"


async def test_a_retrofit_that_senses_every_bet_must_know_its_players(floor):
    table = await add_table(floor, "retrofit")
    round_ = await table.play(three_players())

    del round_.stakes[2]["play"]
    assert "folded seats: the controller says [], the felt [2]" in judged(table, round_)[1]

    show(round_, seats=())

    assert "seats in pay order" in judged(table, round_)[1]


async def test_only_a_retrofit_may_close_a_round_with_a_card_twice_in_one_hand(floor):
    for rig, complaint in (("retrofit", ""), ("standard", "not whole")):
        table = await floor.add_table(rig, rig=rig, seats=3, pace=0.25)
        round_ = await table.play(three_players())
        round_.hand(1)[0] = round_.hand(1)[1]

        assert judged(table, round_)[1][-9:] == complaint


async def test_a_reduced_play_is_not_taken_on_the_controllers_word(floor, monkeypatch):
    monkeypatch.setattr(Play, "standing", lambda rules, allowed, ante, play: ante)
    table = await add_table(floor, "rfid", pace=1)

    round_ = await table.play(three_players(mistake="over-raise", mistake_seat=1))

    assert "seat 1's winnings" in judged(table, round_)[1]


async def test_a_fixed_prize_excuses_no_other_change_to_the_meter(floor, monkeypatch):
    def skim(_, state, funds, paid):
        funds["meter"].cents("seed", "meter", "reserve", 1)

    after(monkeypatch, wagers, "pay_fixed_prizes", skim)
    await floor.add_pool()
    table = await add_table(floor, "standard")

    await table.play(RoundPlan({1: seat(ante=10, progressive=1, play=1, hand="full-house")}))
    await table.play(three_players())

    with LedgerReader(floor.pool_settings.ledger) as ledger:
        (fault,) = Levels(floor.pool_settings.terms.told, ledger.entries()).faults
    assert "meter's pot is" in fault


async def of_the_reports(folder):
    report = await OneRound(Shift(seed=1, number=1, rounds=1, rigs=("standard",)), folder).run()
    return [each.what for each in report.violations if each.checker == "reports"]


async def test_a_report_that_cannot_be_made_of_sound_books(tmp_path, monkeypatch):
    def refuse(*_):
        raise StoreRefused("It is damaged.")

    monkeypatch.setattr(reports, "report", refuse)

    assert await of_the_reports(tmp_path) == ["none can be made: It is damaged."]


async def test_a_meter_that_does_not_roll_forward(tmp_path, monkeypatch):
    monkeypatch.setattr(RollForward, "unexplained", 1)

    assert await of_the_reports(tmp_path) == ["the meter does not roll forward"]


@pytest.mark.parametrize(("listed", "faults"), [("b-1-bets", 0), ("b-1-bets.mini-award", 1)])
def test_a_lost_request_is_not_listed_by_a_longer_id(listed, faults):
    history = HistoryChecker(notebook := Notebook(1))
    history.tables["t"].answers["b-1-bets"] = Answer(id="b-1-bets", ok=True)

    history._reopened(Reopen(era=1, requests=0, unrecovered=(f"t's request {listed}: Refused.",)))

    assert len(notebook.report.violations) == faults


@pytest.mark.parametrize(("about", "excused"), [("b-1-claim", True), ("b-12-claim", False)])
def test_a_prize_that_was_ended_blind_excuses_only_its_own_rounds_alarms(about, excused):
    history = HistoryChecker(notebook := Notebook(1))
    history.tables["t"].blind.add("b-1")
    alarm = OpenAlarm(1, 0, "t", "id-reused", f"Request {about} is refused.")

    assert Books(None, history, notebook)._is_expected(alarm) == excused


@pytest.mark.parametrize(("refused", "excused"), [("b-1-reject", True), ("b-2-reject", False)])
def test_a_refusal_is_excused_by_its_request_though_its_words_name_none(refused, excused):
    history = HistoryChecker(notebook := Notebook(1))
    history.tables["t"].blind.add("b-1")
    history.entries.append(SimpleNamespace(seq=1, request_id=refused))
    alarm = OpenAlarm(1, 0, "t", "nothing-held", "Nothing is set aside for seat 2 in round 1.")

    assert Books(None, history, notebook)._is_expected(alarm) == excused


@pytest.mark.parametrize(
    ("other", "undercut"),
    [
        (Prize(set_aside=1, ended=6, paid=False), True),
        (Prize(set_aside=4, ended=9, paid=False), True),
        (Prize(set_aside=1, ended=3, paid=False), False),
        (Prize(set_aside=5, ended=6, paid=False), False),
        (Prize(set_aside=1, ended=6, paid=True), False),
    ],
)
def test_only_a_prize_figured_behind_a_rejected_one_is_undercut(other, undercut):
    pair = [Prize(set_aside=4, ended=7, paid=True), other]

    assert ends_in_an_undercut(pair) == ends_in_an_undercut(pair[::-1]) == undercut
    assert not ends_in_an_undercut([*pair, Prize(set_aside=20, ended=21, paid=True)])


def test_an_undercut_prize_is_no_expected_alarm_where_nothing_was_rejected():
    history = HistoryChecker(notebook := Notebook(1))
    alarm = OpenAlarm(1, 0, "t", "prize-undercut", "Its winner may be owed more.")

    assert not Books(None, history, notebook)._is_expected(alarm)
