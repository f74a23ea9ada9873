"""What an unbroken stay is, and what a supervisor can say of one."""

import pytest
from pydantic import ValidationError

from tests.support.core import DEALER, SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round.seating import AWAY_MS


@pytest.fixture
def core():
    return Core()


def play(core, *seats):
    core.play_to_results(*seats)
    core.collect(*reversed(seats))
    core.shuffle()


def began(core):
    return {seat: each.first for seat, each in core.state.seating.sessions.items()}


def players(core):
    return {seat: each.player for seat, each in core.state.seating.sessions.items()}


def test_a_player_may_sit_out_two_rounds_but_not_three(core):
    for seats in ((1, 2, 3), (1,), (1,), (1, 2), (1, 3)):
        play(core, *seats)

    assert began(core) == {1: 1, 2: 1, 3: 5}
    assert core.state.seating.unanswered == (("boot1-1-3", 1),)
    assert core.replayed() == core.state


def test_a_session_outlasts_a_restart_but_not_a_quarter_of_an_hour_away(core):
    play(core, 1)
    core.start(blind_ms=AWAY_MS - 60_000)
    assert began(core) == {1: 1}

    core.wait(60_000)
    assert began(core) == {}


def test_a_long_hold_does_not_end_the_sessions_in_it(core):
    play(core, 1)
    core.lock(1)
    core.command(do.CallFloor(about="misdeal"))
    core.wait(2 * AWAY_MS)
    core.rule("void")

    assert began(core) == {1: 1}


def test_a_supervisor_ends_a_session_between_its_rounds_and_the_next_player_has_no_card(core):
    core.command(do.RateSeat(seat=1, card="4021", average_bet=2500), SUPERVISOR)
    core.play_to_results(1)
    assert core.refusal(do.EndSession(seat=1), SUPERVISOR).code == "seat-in-play"
    core.collect(1)
    core.shuffle()
    assert players(core)[1].card == "4021"

    core.command(do.EndSession(seat=1), SUPERVISOR)
    assert core.refusal(do.EndSession(seat=1), SUPERVISOR).code == "no-session"
    play(core, 1)
    assert (began(core), players(core)[1].card) == ({1: 2}, None)


def test_a_rated_seat_that_never_plays_is_not_published(core):
    core.command(do.RateSeat(seat=4, card="4021"), SUPERVISOR)
    core.command(do.CloseTable(), SUPERVISOR)

    assert (began(core), core.state.seating.unanswered) == ({}, ())


def test_joined_seats_share_a_card_but_not_an_average_bet(core):
    for action in (
        do.RateSeat(seat=1, card="11", average_bet=500),
        do.RateSeat(seat=3, card="33"),
        do.JoinSeats(seat=2, other=1),
    ):
        core.command(action, SUPERVISOR)
    assert players(core)[2] == players(core)[1]._replace(average_bet=None)
    assert core.refusal(do.JoinSeats(seat=2, other=3), SUPERVISOR).code == "other-card"

    core.command(do.RateSeat(seat=2, card="33"), SUPERVISOR)
    core.command(do.JoinSeats(seat=3, other=2), SUPERVISOR)
    assert (players(core)[1].card, core.state.seating.joined_with(1)) == ("33", (2, 3))

    core.command(do.JoinSeats(seat=1, other=None), SUPERVISOR)
    assert (core.state.seating.joined_with(1), core.state.seating.joined_with(2)) == ((), (3,))
    assert players(core)[1].card is None


def test_only_a_supervisor_rates_a_seat(core):
    assert core.refusal(do.RateSeat(seat=1, card="1"), DEALER).code == "not-permitted"


@pytest.mark.parametrize("card", ["Player 1", "4021x", "", "4021\n1", "٤٠٢١", "1" * 21])
def test_a_card_that_is_not_a_number_is_refused_without_being_quoted(card):
    with pytest.raises(ValidationError) as refused:
        do.RateSeat(seat=1, card=card)

    assert not card or card not in str(refused.value)
