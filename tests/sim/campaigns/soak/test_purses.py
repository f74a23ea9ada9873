"""The purses are right after each ending, and wrong when the terminal's moves are."""

import pytest

from upcard.table.views import moves, publisher
from upcard_sim.campaigns.soak.checkers import purses
from upcard_sim.campaigns.soak.shift import Shift, Work
from upcard_sim.plans import RoundPlan, seat

DISPUTE = {"disputed_at": 1, "ruling": "void"}
LATE_PLAY = {"mistake": "late-play", "mistake_seat": 2}
PULLED = {"mistake": "pulled-bet", "mistake_seat": 1}


class OneEnding(Work):
    """Seat 1 wins, seat 2 folds and seat 3 loses, with no fault."""

    plan = stage = hand = None

    async def make_trouble(self):
        (table,) = self.tables.values()
        ante = dict.fromkeys(("ante", *table.settings.rules.game.equal_to_ante), 10)
        seats = {
            1: seat(**ante, progressive=1, hand=self.hand, play=1),
            2: seat(**ante, progressive=1, hand="high-card", play=0),
            3: seat(**ante, hand="2c 3d 5h 7s 9c", play=1),
        }
        await self.play(
            table, RoundPlan(seats, dealer_hand="Qc Qd 8h 6s 4c", **self.plan), self.stage
        )


@pytest.fixture
def deal(tmp_path):
    async def run(rig="standard", stage=None, hand="Ks Kd Kc 9h 2s", **plan):
        work = OneEnding(Shift(seed=1, number=1, rounds=1, rigs=(rig,)), tmp_path)
        work.plan, work.stage, work.hand = plan, stage, hand
        return await work.run()

    return run


@pytest.mark.parametrize(
    ("ending", "how"),
    [
        ("void-before-results", {**LATE_PLAY, "ruling": "void"}),
        ("void-after-results", DISPUTE),
        ("late-chip", LATE_PLAY),
        ("reinstated", {**LATE_PLAY, "ruling": "reinstate-hand"}),
        ("pulled-bet", PULLED),
        ("killed", {**PULLED, "ruling": "kill-hand"}),
        ("reduced", {"rig": "rfid", "mistake": "over-raise", "mistake_seat": 1}),
        ("settled", {"rig": "rfid", "mistake": "overpay", "mistake_seat": 1}),
        ("closed-spot", {"stage": "closed-spot", "bets_on_closed_spots": True}),
        ("prize-rejected", {"hand": "royal-flush", "reject_prizes": True}),
        ("prize-paid-late", {"hand": "royal-flush", "stage": "prize-paid-late"}),
        ("prize-rejected-late", {"hand": "royal-flush", "stage": "prize-rejected-late"}),
    ],
)
async def test_each_player_holds_what_is_due(deal, ending, how):
    report = await deal(**how)

    assert report.violations == []
    assert report.endings[ending]
    assert not report.endings["seat-excused"] + report.endings["round-excused"]


def plant(monkeypatch, spoil):
    """Each move on the terminal goes through `spoil`, and is left out if that gives nothing."""
    monkeypatch.setattr(
        publisher,
        "moves_now",
        lambda *args: tuple(filter(None, map(spoil, moves.moves_now(*args)))),
    )


def named(report):
    """By seat, in the first round: the floor deals another as it comes to rest."""
    assert {each.checker for each in report.violations} == {"purses"}
    said = (each.what for each in report.violations if "round 1 (" in each.where)
    return {int(what.split()[1]): what.partition("with ")[2] for what in said}


@pytest.mark.parametrize(("honest", "excused"), [(True, {2}), (False, set())])
async def test_a_ruling_on_a_retrofits_play_excuses_its_seat_only_if_it_was_honest(
    floor, honest, excused
):
    table = await floor.add_table(rig="retrofit", seats=3, pace=0.25)
    seats = {1: seat(ante=10, play=1), 2: seat(ante=10, play=0)}
    round_ = await table.play(RoundPlan(seats, **LATE_PLAY))
    assert "late-play" in round_.codes
    if honest:
        round_.stakes[2]["play"] = 1000

    assert purses._excused_seats(round_, None, "unseen") == excused


async def test_a_void_that_lists_no_refunds(deal, monkeypatch):
    monkeypatch.setattr(moves, "refunds", lambda *_: ())

    said = named(await deal(**LATE_PLAY, ruling="void"))

    assert (sorted(said), said[1]) == ([1, 2], "-100 cents, where +0 is due")


@pytest.mark.parametrize(
    "spoil", [lambda _: None, lambda move: move.model_copy(update={"chips": "felt"})]
)
async def test_a_swept_bet_that_is_not_returned(deal, monkeypatch, spoil):
    plant(monkeypatch, lambda move: spoil(move) if move.chips == "swept" else move)

    assert list(named(await deal(**LATE_PLAY, ruling="void"))) == [2]


async def test_a_refund_that_is_listed_twice(deal, monkeypatch):
    refunds = moves.refunds
    monkeypatch.setattr(moves, "refunds", lambda *args: [*refunds(*args)] * 2)

    assert 2 in named(await deal(**DISPUTE))


async def test_winnings_that_are_not_taken_back(deal, monkeypatch):
    monkeypatch.setattr(moves, "taken_back", lambda *_: ())

    assert named(await deal(**DISPUTE)) == {1: "+4900 cents, where +0 is due"}


async def test_a_loser_that_is_not_taken(deal, monkeypatch):
    plant(monkeypatch, lambda move: None if move.do == "take" else move)

    assert list(named(await deal())) == [3]


async def test_a_chip_on_a_closed_spot_that_is_racked(deal, monkeypatch):
    monkeypatch.setattr(moves, "chips_to_return", lambda _: ())

    assert list(named(await deal(stage="closed-spot", bets_on_closed_spots=True))) == [1]


async def test_a_late_prize_that_is_never_listed(deal, monkeypatch):
    plant(monkeypatch, lambda move: None if move.slip else move)

    assert list(named(await deal(hand="royal-flush", stage="prize-paid-late"))) == [1]
