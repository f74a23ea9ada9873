"""Files that this release wrote, which every later one must open, replay and verify.

`tests/fixtures/floor-v1/` is what the last test here leaves in its `stored` folder:

    pytest tests/audit/test_stored_formats.py -k fresh --basetemp /tmp/fresh
    cp /tmp/fresh/test_*0/stored/* tests/fixtures/floor-v1/

Once released, those files never change. A new format gets a new folder beside them.
"""

import asyncio
import shutil

import pytest

from tests.audit.day import CARD, PACE, bodies, drained, plan, sheet, simulate
from tests.audit.hands.test_skim import assert_read_alike
from tests.support.command_line import upcard
from tests.support.editions import Editions, office_table
from tests.support.freezing import freeze
from tests.support.project import FIXTURES
from upcard.contract import commands as do
from upcard.contract import topics
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.round.events.base import KINDS
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.recovery import recover
from upcard_sim.plans import RoundPlan, seat

FIXTURE = FIXTURES / "floor-v1"
JOURNAL, LEDGER = "table-1.journal.sqlite", "floor.ledger.sqlite"
ROUNDS = 8

# Names may be added to KINDS. None of these may ever leave it.
FORMAT_1 = {
    *("checkpoint", "started", "restored", "rules-adopted", "table-opened", "table-closed"),
    *("dealer-changed", "spot-set", "by-hand-set", "pressed", "felt-surveyed", "press-refused"),
    *("command-refused", "deviated", "ruled"),
    *("sensed", "chips-sensed", "tags-sensed", "device-changed", "shuffle-ready"),
    *("shuffle-discarded", "shuffle-gone", "deck-retired", "decks-changed", "packet-taken"),
    *("card-drawn", "stub-unloaded", "stub-counted", "order-kept", "order-completed"),
    *("locked", "hands-dealt", "cards-in-doubt", "sixth-card-entered", "up-card-shown", "graded"),
    *("decisions-opened", "decided", "stake-entered", "hand-killed", "revealed", "entry-changed"),
    *("hand-proved", "settled", "payout-seen", "voided", "round-closed"),
    *("pool-changed", "requested", "answered", "prize-opened", "prize-verified"),
    *("prize-withdrawn", "prize-paid", "prize-rejected"),
}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "stored")


def kinds_in(path):
    with JournalReader(path) as journal:
        return {record.kind for record in journal.checked()}


def assert_only_its_own_cards(dispute_file):
    """A new kind of event that holds cards fails here until an export is taught what they are."""
    assert {kind for kind, body in bodies(dispute_file) if CARD.search(body)} <= {
        *("packet-taken", "card-drawn", "stub-unloaded", "hands-dealt", "sixth-card-entered"),
        *("up-card-shown", "entry-changed", "tags-sensed", "settled", "prize-opened"),
        *("card-placed", "hand-shown"),
    }


def test_no_kind_of_event_is_renamed_and_the_stored_journal_has_every_one(stored):
    assert kinds_in(stored / JOURNAL) == FORMAT_1 <= set(KINDS)


def test_the_stored_files_verify(stored):
    result = upcard("verify", stored)
    assert result.exit_code == 0, result.output
    assert f"{ROUNDS} closed rounds" in result.stdout
    assert "table-1 and pool floor agree" in result.stdout
    assert "is as in its journal" in result.stdout


def test_a_table_starts_from_the_stored_journal_in_the_state_that_a_full_replay_gives(stored):
    replayed = State()
    with JournalReader(stored / JOURNAL) as journal:
        for record in journal.checked():
            replayed = evolve(replayed, load_event(record.kind, record.body))
    with Journal.open(stored / JOURNAL, "table-1") as journal:
        assert recover(journal).state == replayed
    assert (replayed.number, replayed.phase, replayed.requests) == (ROUNDS + 1, "closed", ())


def test_every_stored_round_is_told_exported_and_reported(stored):
    for number in range(1, ROUNDS + 1):
        assert "The round closes." in upcard("show", number, stored).stdout
        assert upcard("export", number, stored, "-o", stored).exit_code == 0
    assert upcard("verify", stored).stdout.count("is as in its journal") == ROUNDS
    report = sheet(stored)
    assert report["about"]["Rounds"] == str(ROUNDS)
    assert report["Jackpots and tax flags"][0]["Paid"] == "10000.20"
    assert {row["Unexplained"] for row in report["Tables against the pool"]} == {"0.00"}


async def with_antennas(floor):
    await floor.add_pool()
    table = await floor.add_table(rig="rfid", seats=2)
    await table.dealer.load()
    await table.terminal.command(do.Lock())
    await table.terminal.until(lambda state: state.notice, "a lock with no bets to be refused")
    await table.terminal.command(do.Reveal())
    await table.play(plan("royal-flush", dealer_hand="high-card"))
    await table.play(plan("straight-flush", reject_prizes=True))
    folds = RoundPlan({1: seat(ante=10, play=0), 2: seat(ante=10, play=1, hand="two-pair")})
    folds.dealer_hand = "high-card"
    await table.play(folds)
    await table.play(plan("pair", "pair", mistake="pulled-bet", ruling="kill-hand"))
    await table.play(plan("pair", mistake="short-packet"))
    await table.terminal.command(do.NextRound())
    await table.play(plan("pair", mistake="missing-card"))
    await drained(floor)


async def mishaps(table):
    """A nudged Ante, a chattering sensor and a frozen controller, none of which stops play."""
    with table.felt.lifted("seat1.ante"):
        await asyncio.sleep(3)
    for _ in range(30):
        with table.felt.shaded("seat2.aces_up"):
            await asyncio.sleep(0.15)
        await asyncio.sleep(0.15)
    freeze(1.5)
    await asyncio.sleep(5)


async def a_doubt_and_a_mistyped_card(table):
    """Both packets come down under the players' hands, and the wrong seat's card is keyed in."""
    table.round.plan = plan("pair", "pair", ruling="resume")
    await table.players.place_bets()
    await table.dealer.lock()
    with table.felt.shaded("seat1.cards"), table.felt.shaded("seat2.cards"):
        await asyncio.sleep(1)
        await table.dealer.deal()
    await table.players.decide()
    await table.dealer.reveal()
    await table.dealer.follow_deal_step(table.terminal.state)
    assert (table.terminal.state.step.place, table.terminal.state.step.cards) == ("seat2", 1)
    await table.terminal.command(do.KeyCards(cards=table.round.hand(1)[:1]))
    await table.finish()


async def with_a_shoe(floor):
    floor.clock_offset_ms += 3_600_000
    # A rating has its id, so it does as its own receipt.
    receipt = topics.receipt("table-1")
    floor.broker.watch(topics.rating("+"), lambda sent: floor.broker.publish(receipt, sent.payload))
    await floor.add_pool()
    procedure = {"stub_count_every": 1, "showdown": "dealer"}
    table = await floor.add_table(rig="shoe", seats=2, pace=PACE, settings={"procedure": procedure})
    table.round.plan = plan("two-pair", dealer_hand="high-card")
    await table.players.place_bets()
    await table.dealer.lock()
    await table.dealer.deal()
    await mishaps(table)
    await table.players.decide()
    await asyncio.sleep(3)
    with table.felt.lifted("seat1.play"):
        await asyncio.sleep(0.5)
        await table.terminal.command(do.Reveal())
    await table.terminal.until(lambda state: state.phase == "settling", "the reveal")
    await table.dealer.follow_deal_step(table.terminal.state)
    for bet, cents in (("ante", 1000), ("play", 10_000), ("play", 1000)):
        await table.terminal.command(do.EnterStake(seat=1, bet=bet, cents=cents))
    await table.finish()
    await table.play(RoundPlan({1: seat(ante=10, play=1, hand="four-of-a-kind")}))
    bad_beat = seat(ante=10, bad_beat=1, play=1, hand="four-of-a-kind")
    await table.play(RoundPlan({1: bad_beat}, dealer_hand="straight-flush"))
    await table.supervisor.command(do.RateSeat(seat=1, card="4021", average_bet=1000))
    await table.supervisor.command(do.EndSession(seat=1))
    await a_doubt_and_a_mistyped_card(table)
    await table.supervisor.command(do.SetSpot(spot="seat2", closed=True))
    await table.supervisor.command(do.DealByHand(on=True))
    await table.play(RoundPlan({1: seat(ante=10, play=1)}))
    await asyncio.sleep(3)
    await table.supervisor.command(do.CloseTable())
    await drained(floor)


async def on_a_retrofit(floor):
    """A royal flush, after the dealer has entered it for the wrong seat."""
    floor.clock_offset_ms += 7_200_000
    await floor.add_pool()
    table = await floor.add_table(rig="retrofit", seats=3, pace=PACE, opened=False)
    await table.terminal.until(lambda _: True)
    await table.supervisor.command(do.SetSpot(spot="seat2", closed=False))
    await table.supervisor.command(do.DealByHand(on=False))
    await table.open()
    table.round.plan = plan("royal-flush", "pair")
    await table.players.place_bets()
    await table.dealer.lock()
    await table.dealer.deal()
    await table.players.decide()
    await table.dealer.reveal()
    await table.terminal.command(do.ScanHand(place="seat2"))
    await table.terminal.command(do.KeyCards(cards=table.round.hand(1)))
    await table.supervisor.command(do.ScanHand(place="seat2", withdraw=True))
    assert table.differences(await table.finish()) == []
    await table.supervisor.command(do.CloseTable())
    await drained(floor)


async def under_an_office(floor):
    """A supervisor's limits give way to the office's, and a bad edition dismisses the dealer."""
    floor.clock_offset_ms += 5 * 1_800_000
    table = await office_table(floor, seats=2, opened=False)
    await asyncio.sleep(5)
    await table.open()
    office = Editions(table)
    await table.supervisor.command(do.SetLimits(bet="ante", minimum=2500, maximum=50_000))
    office.send("limits", limits={"ante": {"minimum": 10}})
    await asyncio.sleep(5)
    office.game = "oops"
    office.dismiss("101")
    await asyncio.sleep(5)


async def in_a_trial(floor):
    """LOCK is pressed after a restart. The next deal begins with a sleeve over a bet spot."""
    floor.clock_offset_ms += 3 * 3_600_000
    table = await floor.add_table(seats=2, settings={"procedure": {"observe_only": True}})
    await table.supervisor.command(do.DealByHand(on=False))
    await table.dealer.load()
    await asyncio.sleep(5)
    await table.controller.kill()
    await table.controller.start()
    await asyncio.sleep(5)
    await table.play(RoundPlan({1: seat(ante=10, play=1)}))
    await table.bet(seat=1, ante=10)
    await asyncio.sleep(5)
    with table.felt.shaded("seat1.aces_up"):
        await asyncio.sleep(0.3)
        table.equipment.shuffler.take_packet()
        await asyncio.sleep(0.3)
    await asyncio.sleep(3)


def test_a_fresh_journal_with_every_kind_of_event_verifies(tmp_path, monkeypatch):
    floor, stored = tmp_path / "floor", tmp_path / "stored"
    simulate(floor, with_antennas)
    upcard("backup", floor / JOURNAL, tmp_path / "backup")
    [backup] = (tmp_path / "backup").iterdir()
    monkeypatch.setattr("upcard.cli.restore.wall_ms", lambda: 1_767_270_000_000)
    upcard("restore", backup, floor / "table-1.toml", "--replace")
    simulate(floor, with_a_shoe, seed=2)
    simulate(floor, on_a_retrofit, seed=3)
    simulate(floor, under_an_office, seed=5)
    simulate(floor, in_a_trial, seed=4)
    for name in (JOURNAL, LEDGER):
        upcard("backup", floor / name, stored)
        next(stored.glob("*-backup.sqlite")).rename(stored / name)
    upcard("export", 1, stored, "-o", stored)

    assert kinds_in(stored / JOURNAL) == set(KINDS)
    assert_read_alike(stored)
    for number in range(1, ROUNDS + 4):
        upcard("export", number, stored, "-o", tmp_path / "round.html")
        assert_only_its_own_cards(tmp_path / "round.html")
    result = upcard("verify", stored)
    assert result.exit_code == 0, result.output
