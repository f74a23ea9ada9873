"""The quick reading of hands, against the full replay."""

import pytest

from tests.audit.day import PACE, simulate
from tests.release.stored import FLOORS, unpack
from upcard.audit.sources.days import Period
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.shelf import open_shelf
from upcard.audit.sources.skim import sessions_over, skim
from upcard.audit.sources.summaries import reach, summaries
from upcard.contract.commands import RateSeat
from upcard_sim.plans import RoundPlan, seat


def facts(hand):
    who = hand.table, hand.round, hand.locked_ms, hand.dealer, hand.seat, hand.session, hand.player
    shuffle = hand.closed.deal.shuffle
    cards = shuffle and shuffle.deck, hand.cards, hand.dealer_cards, hand.up_card
    return *who, *cards, hand.decision, hand.stakes, hand.outcome, hand.results, hand.grades


def assert_read_alike(folder):
    with open_shelf([folder]) as shelf:
        for history in shelf.tables():
            dealing = Dealing(history, history.first)
            rounds = summaries(history, reach(history, Period()), lambda _: None)
            whole = [facts(hand) for summary in rounds for hand in dealing.of(summary)]
            assert whole
            events = skim(history, history.first)
            closed = (dealing.closed_by(event, state, at.at_ms) for at, event, state in events)
            assert [facts(hand) for hands in closed for hand in hands] == whole


@pytest.mark.parametrize("name", FLOORS)
def test_a_journal_of_release_1_is_skimmed_as_it_is_replayed(name, tmp_path):
    assert_read_alike(unpack(name, tmp_path))


def test_a_day_is_skimmed_as_it_is_replayed(day):
    assert_read_alike(day.folder)


def test_a_late_card_is_sought_only_while_its_session_lasts(tmp_path, monkeypatch):
    async def a_player_leaves(floor):
        table = await floor.add_table(seats=2, pace=PACE)
        for number in range(1, 10):
            await table.play(RoundPlan({1 if number < 6 else 2: seat(ante=10, play=0)}, quick=True))
            if number == 5:
                await table.supervisor.command(RateSeat(seat=1, card="0040211873"))

    simulate(tmp_path, a_player_leaves)
    monkeypatch.setattr("upcard.audit.sources.skim._LOOK_AHEAD", 40)
    with open_shelf([tmp_path]) as shelf:
        [history] = shelf.tables()
        until = sessions_over(history, history.first)
        assert until == history.replay_from(history.last)
        summary = next(summaries(history, reach(history, Period()), lambda _: None))
        [hand] = Dealing(history, history.first, until).of(summary)
        assert hand.player.card == "0040211873"
