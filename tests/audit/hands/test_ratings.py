"""Sessions' figures and the report's, against the simulator's truth; and their publication."""

import asyncio
import json
import re
from fractions import Fraction

import pytest

from tests.audit.day import CARD, PACE, sheet
from tests.audit.hands.conftest import GAME, listed
from tests.release.stored import restarted, unpack
from tests.support.command_line import upcard
from upcard.contract import commands as do
from upcard.contract import topics
from upcard.game.bets import Bet
from upcard.game.library import load_game
from upcard.odds.edges import house_edges
from upcard.table.ratings import REPEAT_MS, in_a_subprocess
from upcard_config.errors import UserError
from upcard_sim.plans import RoundPlan, seat

ONE_HAND = RoundPlan({1: seat(ante=10, play=1)})


def truth(rounds, game, number, bets):
    """What was wagered on these bets at a seat, the house's win, and its edge on them."""
    edges = house_edges(load_game(game), seed_cents=None, cache_dir=None)
    played = [each for each in rounds if number in each.stakes and not each.void]
    stakes = [(bet, x) for each in played for bet, x in each.stakes[number].items() if bet in bets]
    nets = [each.owed(game)[number].net for each in played]
    return {
        "bets": len(stakes),
        "wagered": sum(cents for _, cents in stakes),
        "unsettled": 0,
        "win": -sum(x for net in nets for bet, x in net.items() if Bet(bet).staked_on in bets),
        "theoretical_win": round(sum(edges.get(bet, 0) * cents for bet, cents in stakes)),
    }


def test_read_stakes_come_to_what_was_really_wagered_and_won(evening):
    sessions = evening.listed("sessions", "--table", "table-1")

    assert [(x["seat"], x["hands"], x["last_round"]) for x in sessions] == [
        (1, 5, 5),
        (2, 5, 6),
        (3, 2, 4),
    ]
    for each in sessions:
        real = truth(evening.rounds["table-1"], GAME, each["seat"], ("ante", "play", "aces_up"))
        assert (each["total"], each["by_stake"]) == (real, {"read": real})
    assert sessions[1]["side_bets"] == {"aces_up": 5, "progressive": 5}
    assert sessions[0]["player"] == sessions[1]["player"] != sessions[2]["player"]


def test_a_true_average_bet_gives_the_true_figures_as_estimates(evening):
    rated, unrated, by_hand = evening.listed("sessions", "--table", "table-2")
    real = truth(evening.rounds["table-2"][:3], "crazy-4-poker", 1, ("ante", "super_bonus", "play"))

    assert (rated["by_stake"], rated["unknown_stakes"]) == ({"estimated": real}, 3)
    assert (rated["ended"], unrated["ended"], unrated["total"]) == ("supervisor", None, None)
    assert (by_hand["total"]["unsettled"], by_hand["total"]["win"]) == (1500, 0)


def test_the_report_says_how_much_rests_on_each_kind_of_stake(evening):
    rows = {(x["Table"], x["Stakes"]): x for x in sheet(evening.folder)["Wagered and won"]}
    bets = "ante", "play", "aces_up"
    real = [truth(evening.rounds["table-1"], GAME, number, bets) for number in (1, 2, 3)]

    read = rows["All", "read"]
    for head, figure in (("Wagered", "wagered"), ("Win", "win")):
        assert Fraction(read[head]) * 100 == sum(each[figure] for each in real)
    theoretical = sum(each["theoretical_win"] for each in real)
    assert Fraction(read["Theoretical win"]) * 100 == pytest.approx(theoretical, abs=2)
    assert (read["% of wagered"], rows["All", "estimated"]["Wagered"]) == ("67.3%", "165.00")
    assert rows["All", "estimated"]["With no result"] == "15.00"
    assert (rows["All", "unknown"]["Bets"], rows["All", "unknown"]["Wagered"]) == ("12", "")


async def test_an_entered_stake_is_counted_apart(table):
    await table.bet(seat=1, ante=10, aces_up=5)
    await table.dealer.lock()
    await table.terminal.command(do.EnterStake(seat=1, bet="ante", cents=1000))
    await table.finish()
    rows = {x["Stakes"]: x for x in sheet(table.floor.folder)["Wagered and won"]}

    assert (rows["entered"]["Wagered"], rows["entered"]["Theoretical win"]) == ("10.00", "0.28")
    assert rows.keys() == {"entered", "all known", "unknown"}


def test_the_cost_of_departures_is_exact_but_for_folds_which_are_blurred_or_left_out(evening):
    hands = evening.listed("hands", "--table", "table-1", "--folded")
    costs = [sum(x["cost_antes"] or 0 for x in hands if x["seat"] == n) for n in (1, 2, 3)]
    exact = evening.listed("sessions", "--table", "table-1", "--folded")
    five_folds, plays, two_folds = evening.listed("sessions", "--table", "table-1")

    assert [each["cost_antes"] for each in exact] == pytest.approx(costs, abs=1e-5)
    in_cents = (x["cost_antes"] * x["bets"]["ante"]["stake"] for x in hands[:-1] if x["seat"] == 2)
    assert (plays, plays["cost"]) == (exact[1], round(sum(in_cents)))
    assert five_folds["cost_antes"] == round(costs[0], 1) != exact[0]["cost_antes"]
    assert five_folds["cost"] == round(costs[0] * 10) * 100
    assert (two_folds["judged"], two_folds["cost_antes"], two_folds["cost"]) == (0, None, None)


def test_the_table_publishes_what_the_audit_lists_and_to_staff_alone(evening):
    sent = [each for each in evening.heard if "/ratings/" in each.topic]
    published = {rating["id"]: rating for rating in (json.loads(x.payload) for x in sent)}

    assert published == {x["id"]: x for x in evening.listed("sessions") if x["ended"]}
    assert not any(CARD.search(each.payload.decode()) for each in sent)
    assert {x.topic.split("/")[2] for x in evening.heard if b"0040211873" in x.payload} == {
        "dealer",
        "ratings",
    }


def test_sessions_are_found_by_card_and_shown_in_words(evening):
    said = upcard("sessions", evening.folder, "--card", "0040-211873").stdout.splitlines()

    assert len(said) == 3
    assert "joined to another seat; Aces Up 100%" in said[2]
    assert "only digits" in upcard("sessions", evening.folder, "--card", "Player 1").stderr


def test_a_dispute_file_does_not_say_who_a_player_is(evening, tmp_path):
    file = tmp_path / "4.dispute.html"
    upcard("export", 4, evening.folder, "--table", "table-2", "-o", file)

    assert "rates the player at seat 1" in file.read_text()
    assert set(re.findall(r"average_bet\W+(\w+)", file.read_text())) == {"null"}
    assert upcard("verify", file, evening.folder).exit_code == 0


@pytest.mark.parametrize("ending", [do.EndSession(seat=1), do.CloseTable()])
async def test_the_card_of_one_who_never_bet_is_not_the_next_players(table, ending):
    await table.supervisor.command(do.RateSeat(seat=1, card="4021", average_bet=2500))
    await table.supervisor.command(ending)
    await table.open()
    await table.play(ONE_HAND)

    [rating] = listed("sessions", table.floor.folder)
    assert (rating["card"], rating["average_bet"]) == (None, None)


def heard_ratings(floor):
    heard = []
    floor.broker.watch(topics.rating("+"), lambda each: heard.append(json.loads(each.payload)))
    return heard


async def test_a_rating_outlasts_the_broker_and_a_restart_and_stops_at_its_receipt(
    table, monkeypatch
):
    monkeypatch.setattr("upcard.round.seating.AWAY_MS", 10_000)
    floor, heard = table.floor, heard_ratings(table.floor)
    await table.play(ONE_HAND)
    floor.broker.stop()
    await asyncio.sleep(15)
    await table.controller.restart()
    await asyncio.sleep(10)
    assert heard == []

    floor.broker.start()
    await asyncio.sleep(REPEAT_MS / 1000 + 10)
    first, again = heard
    assert first == again
    assert (first["ended"], first["hands"]) == ("left", 1)

    for junk in (b"\xff", b'{"id": "another"}', b"[]"):
        floor.broker.publish(topics.receipt(table.id), junk)
    floor.broker.publish(topics.receipt(table.id), json.dumps({"id": first["id"]}).encode())
    await asyncio.sleep(2)
    await table.controller.restart()
    await asyncio.sleep(REPEAT_MS / 1000 + 10)
    assert len(heard) == 2


async def test_a_session_runs_through_checkpoints_and_an_archive(floor, monkeypatch):
    monkeypatch.setattr("upcard.table.batch.CHECKPOINT_ROUNDS", 2)
    heard, table = heard_ratings(floor), await floor.add_table(seats=2, pace=PACE)
    for _ in range(7):
        await table.play(ONE_HAND)
    await table.controller.kill()
    archived = upcard("archive", floor.folder / "table-1.toml", "--before-round", 5)
    assert archived.exit_code == 0, archived.output
    await table.controller.start()
    await table.open()
    await table.supervisor.command(do.EndSession(seat=1))
    await asyncio.sleep(5)

    assert [(x["hands"], x["whole"]) for x in heard] == [(7, True)]
    [part] = listed("sessions", floor.folder / "table-1.journal.sqlite")
    assert (part["id"], part["whole"]) == (heard[0]["id"], False)
    assert part["hands"] < 7


async def test_after_an_upgrade_the_table_and_the_audit_agree(tmp_path, logs):
    folder = unpack("checkpoints", tmp_path)
    async with restarted(folder) as table:
        heard = heard_ratings(table._floor)
        await table.play()
        await table._table.supervisor.command(do.CloseTable())
        await asyncio.sleep(15)
    sessions = listed("sessions", folder)

    assert "upgrade" in {each["ended"] for each in sessions}
    assert heard
    assert heard == sessions[-len(heard) :]


@pytest.mark.real_time
async def test_the_worker_process_gives_the_same_rating_or_says_why_not(
    evening, tmp_path, monkeypatch
):
    priorities = []  # Not really lowered, since the other tests would then starve it.
    monkeypatch.setattr("os.setpriority", lambda *asked: priorities.append(asked[-1]))
    [expected] = evening.listed("sessions", "--table", "table-2", "--last", 3)[:1]
    wanted = [(expected["id"].partition(".")[2], 1)]

    [rating] = await in_a_subprocess(evening.folder / "table-2.journal.sqlite", wanted)
    assert (rating.model_dump(), priorities) == (expected, [19])
    with pytest.raises(UserError, match="there is no journal"):
        await in_a_subprocess(tmp_path / "table-2.journal.sqlite", wanted)
