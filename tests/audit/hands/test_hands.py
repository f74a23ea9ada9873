"""`upcard hands` and `upcard show --json`, against the simulator's truth."""

import csv
import io
import json

import pytest

from tests.audit.day import CARD, JACKPOT, PACE, plan, simulate
from tests.audit.hands.conftest import FOLDED, GAME, listed
from tests.release.stored import unpack
from tests.support.command_line import upcard
from upcard_sim.plans import RoundPlan, seat

OF_THE_CARDS = ("cards", "hand", "best_play", "best_multiple", "cost_antes")


def as_sheet(*arguments):
    text = upcard(*arguments, "--csv").stdout_bytes.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_each_seat_has_the_cards_stakes_and_results_that_it_really_had(evening):
    hands = evening.listed("hands", "--table", "table-1", "--folded")
    rounds = {each.number: each for each in evening.rounds["table-1"]}

    assert [(each["round"], each["seat"]) for each in hands] == [
        (number, seat) for number, each in rounds.items() for seat in sorted(each.stakes)
    ]
    for hand in hands[:-1]:
        truth, number = rounds[hand["round"]], hand["seat"]
        owed, bets = truth.owed(GAME)[number], hand["bets"]
        assert sorted(hand["cards"]) == sorted(truth.hand(number))
        assert sorted(hand["dealer_cards"]) == sorted(truth.hands["dealer"])
        assert {bet: x["stake"] for bet, x in bets.items() if x["source"]} == truth.stakes[number]
        assert {bet: each["net"] for bet, each in bets.items()} == owed.net
        assert (hand["outcome"], hand["net"]) == (owed.outcome, sum(owed.net.values()))
        assert hand["multiple"] * bets["ante"]["stake"] == truth.stakes[number].get("play", 0)
        assert hand["grades"] == truth.checks
    assert (hands[-1]["outcome"], hands[-1]["net"]) == ("void", 0)


def test_nothing_of_a_folded_hand_is_given_unless_it_is_asked_for(evening):
    plain, asked = evening.listed("hands"), evening.listed("hands", "--folded")
    folds = [pair for pair in zip(plain, asked, strict=True) if pair[0]["decision"] == "fold"]

    assert len(folds) == 8
    for hidden, shown in folds:
        assert None not in map(shown.get, OF_THE_CARDS)
        assert hidden == shown | dict.fromkeys(OF_THE_CARDS)
    for form in ([], ["--csv"]):
        said = upcard("hands", evening.folder, "--table", "table-1", "--seat", 1, *form).stdout
        for line, fold in zip(said.splitlines()[1:], FOLDED, strict=True):
            assert set(CARD.findall(line)).isdisjoint(fold.split())
            assert "pair" not in line


def test_a_void_round_shows_no_card_unless_it_is_asked_for(day):
    plain, asked = (listed("hands", day.folder, "--void", *more) for more in ([], ["--folded"]))

    assert plain
    assert not CARD.search(json.dumps(plain))
    assert any(each["cards"] for each in asked)


def test_an_unknown_stake_is_empty_even_where_there_is_an_average_bet(evening):
    first, *_, by_hand = as_sheet("hands", evening.folder, "--table", "table-2")

    assert (first["Ante stake"], first["Ante source"], first["Ante net"]) == ("", "unknown", "")
    assert (first["Ante result"], first["Multiple"], first["Net"]) == ("win", "", "")
    assert (first["Best multiple"], first["Cost in Antes"]) == ("3", "")
    assert (by_hand["Cards"], by_hand["Outcome"], by_hand["Evidence"]) == ("", "", "unverified")


def test_a_card_that_is_attached_late_is_on_every_hand_of_its_session(evening):
    hands = evening.listed("hands", "--table", "table-1")

    assert {(each["seat"], each["player_card"]) for each in hands} == {
        (1, "0040211873"),
        (2, "0040211873"),
        (3, None),
    }
    assert len({each["session"] for each in hands}) == 3


def test_a_sheet_tells_two_dealers_of_one_name_apart(evening):
    row = as_sheet("hands", evening.folder)[0]

    assert (row["Dealer id"], row["Dealer"], row["Seat"]) == ("'101", "Dealer 1", "1")


def test_a_jackpot_has_its_share_of_the_meter(day):
    hands = listed("hands", day.folder, "--min-award", "5000")
    won = next(each for each in hands if each["seat"] == 2)
    shown = day.rounds["table-1"][JACKPOT - 1].shown

    assert {each["round"] for each in hands} == {JACKPOT}
    [paid] = [p for s in shown.seats for p in s.payments if (s.seat, p.bet) == (2, "progressive")]
    assert won["bets"]["progressive"]["net"] == paid.net > 1_000_000 - 100


@pytest.mark.parametrize(
    "filters",
    [
        ["--day", "2026-03-08"],
        ["--dealer", "Dealer 2", "--seat", "2"],
        ["--deviation", "any", "--until", "2026-03-08 01:00"],
    ],
)
def test_it_takes_the_rounds_that_upcard_rounds_takes(day, filters):
    rounds = as_sheet("rounds", day.folder, *filters)
    hands = listed("hands", day.folder, *filters)

    assert rounds
    assert {(x["table"], x["round"]) for x in hands} == {
        (x["Table"], int(x["Round"])) for x in rounds
    }
    assert hands[0] in listed("hands", day.folder)


def test_it_says_when_nothing_matches_and_refuses_two_forms(evening):
    nothing = upcard("hands", evening.folder, "--seat", 7, "--csv")

    assert (nothing.exit_code, nothing.stdout, nothing.stderr) == (0, "", "No hand matches.\n")
    assert "not both" in upcard("hands", evening.folder, "--csv", "--json").stderr


@pytest.mark.parametrize("name", ["closed", "archived", "deciding"])
def test_release_1s_hands_are_all_in_its_sessions(name, tmp_path):
    folder = unpack(name, tmp_path)
    hands, sessions = listed("hands", folder), listed("sessions", folder)

    assert {each["id"]: each["hands"] for each in sessions} == {
        id: sum(each["session"] == id and each["outcome"] != "void" for each in hands)
        for id in {each["session"] for each in hands}
    }
    later = listed("hands", folder, "--since", hands[-1]["time"])
    assert later == [each for each in hands if each["round"] == hands[-1]["round"]]


async def test_a_table_with_no_scanner_judges_by_the_sixth_card_that_it_settled_on(floor):
    table = await floor.add_table(rig="basic", seats=1, pace=PACE)
    played = await table.play(RoundPlan({1: seat(ante=10, play=1, hand="three-of-a-kind")}))
    [hand] = listed("hands", floor.folder)

    assert (hand["up_card"], hand["best_multiple"]) == (played.sixth, 3)
    assert hand["grades"]["sixth-card"] == "assumed"


async def a_retrofit_and_a_trial(floor):
    trial = await floor.add_table(seats=2, settings={"procedure": {"observe_only": True}})
    for _ in range(2):
        await trial.play(RoundPlan({1: seat(ante=10, play=1)}, unheeding=True))
    await floor.add_pool()
    retrofit = await floor.add_table(rig="retrofit", seats=2, pace=PACE)
    return await retrofit.play(plan("full-house", "pair"))


def test_a_retrofit_and_a_trial_give_only_what_they_know(tmp_path):
    won = simulate(tmp_path, a_retrofit_and_a_trial)
    unheeded, *_, winner, other = listed("hands", tmp_path, "--folded")

    assert sorted(winner["cards"]) == sorted(won.hand(1))
    assert winner["bets"]["progressive"]["net"] == 4900
    assert (winner["bets"]["ante"]["result"], winner["best_play"]) == (None, None)
    assert (other["cards"], other["outcome"], other["evidence"]) == (None, None, "unverified")
    assert (unheeded["table"], unheeded["decision"], unheeded["net"]) == ("table-1", "play", None)
    assert [(x["judged"], x["total"]) for x in listed("sessions", tmp_path)] == [(0, None)] * 3


def test_a_round_is_shown_as_json_alike_from_its_journal_and_its_dispute_file(evening, tmp_path):
    file = tmp_path / "7.dispute.html"
    upcard("export", 1, evening.folder, "--table", "table-1", "-o", file)
    [shown] = listed("show", 1, evening.folder, "--table", "table-1")
    hands = evening.listed("hands", "--table", "table-1", "--folded")[:3]

    assert listed("show", 1, file) == [shown]
    assert [hand | ours for hand, ours in zip(hands, shown["hands"], strict=True)] == hands
    assert (shown["closed"], shown["evidence"], shown["game"]) == (True, "verified", GAME)
    assert shown["timeline"][-1]["text"] == "The round closes."


def test_an_open_round_is_shown_as_json_with_no_card(tmp_path):
    folder = unpack("deciding", tmp_path)
    last = as_sheet("rounds", folder)[-1]
    [shown] = listed("show", last["Round"], folder)

    assert (last["Evidence"], shown["closed"], shown["hands"]) == ("open", False, [])
    assert shown["timeline"]
    assert not CARD.search(json.dumps(shown))
