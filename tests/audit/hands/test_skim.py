"""The quick reading of hands, against the full replay."""

import pytest

from tests.release.stored import FLOORS, unpack
from upcard.audit.sources.days import Period
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.shelf import open_shelf
from upcard.audit.sources.skim import sessions_over, skim
from upcard.audit.sources.summaries import reach, summaries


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


def test_a_late_card_is_sought_only_while_its_session_lasts(day, evening, monkeypatch):
    monkeypatch.setattr("upcard.audit.sources.skim._LOOK_AHEAD", 1)
    with open_shelf([evening.folder]) as shelf:
        history = shelf.tables()[0]
        summary = next(summaries(history, reach(history, Period()), lambda _: None))
        dealing = Dealing(history, history.first, sessions_over(history, summary.locked_seq))
        assert dealing.of(summary)[1].player.card == "0040211873"
    with open_shelf([day.folder]) as shelf:
        history = shelf.tables()[0]
        assert sessions_over(history, history.start_of(1)) < history.start_of(10)
