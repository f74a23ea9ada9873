"""The quick reading of hands, against the full replay and the simulator's truth."""

from datetime import date

import pytest

from tests.release.stored import FLOORS, unpack
from upcard.audit.sources.days import Period, calendar_for
from upcard.audit.sources.hands import Dealing, hands
from upcard.audit.sources.shelf import open_shelf
from upcard.audit.sources.summaries import reach, summaries


def facts(hand):
    who = hand.table, hand.round, hand.locked_ms, hand.dealer, hand.seat, hand.session, hand.player
    cards = hand.deck, hand.cards, hand.dealer_cards, hand.up_card
    return *who, *cards, hand.decision, hand.stakes, hand.outcome, hand.results, hand.grades


def assert_read_alike(folder):
    with open_shelf([folder]) as shelf:
        for history in shelf.tables():
            dealing = Dealing(history, history.first)
            rounds = summaries(history, reach(history, Period()), lambda _: None)
            whole = [facts(hand) for summary in rounds for hand in dealing.of(summary)]
            assert whole
            assert [*map(facts, hands(history, Period()))] == whole


@pytest.mark.parametrize("name", FLOORS)
def test_a_journal_of_release_1_is_skimmed_as_it_is_replayed(name, tmp_path):
    assert_read_alike(unpack(name, tmp_path))


def test_a_day_is_skimmed_as_it_is_replayed(day):
    assert_read_alike(day.folder)


def test_a_later_day_has_the_same_sessions_as_the_whole_journal(day):
    with open_shelf([day.folder]) as shelf:
        [history] = shelf.tables("table-1")
        period = calendar_for(shelf.owners, None, None).days(date(2026, 3, 8), date(2026, 3, 8))
        *_, last = hands(history, Period())

        assert [*map(facts, hands(history, period))] == [facts(last)]
