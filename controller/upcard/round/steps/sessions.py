"""What a supervisor says of a seat's player, and the ends of sessions that no round shows."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.round.events.sessions import RatingReceived, SeatRated, SessionEnded
from upcard.round.inputs import RatingAnswered
from upcard.round.seating import Player, Session
from upcard.round.turn import Turn


def rate_seat(turn: Turn, action: do.RateSeat, by: Person) -> None:
    player = _session(turn, action.seat).player
    _say(turn, action.seat, player._replace(card=action.card, average_bet=action.average_bet), by)
    for seat in turn.state.seating.joined_with(action.seat):
        _say(turn, seat, _session(turn, seat).player._replace(card=action.card), by)


def join_seats(turn: Turn, action: do.JoinSeats, by: Person) -> None:
    if action.other is None:
        if (player := _session(turn, action.seat).player).joined:
            # The card may be the other seat's, and would earn its holder this one's play.
            _say(turn, action.seat, player._replace(card=None, joined=None), by)
        return
    if action.other == action.seat:
        raise Refused("same-seat", "Choose the player's other seat.")
    named, seating = (action.seat, action.other), turn.state.seating
    seats = sorted({*named, *(other for seat in named for other in seating.joined_with(seat))})
    players = {seat: _session(turn, seat).player for seat in seats}
    cards = {player.card for player in players.values() if player.card}
    if len(cards) > 1:
        why = f"Seats {action.seat} and {action.other} have different cards. Correct one first."
        raise Refused("other-card", why)
    keys = (player.joined for player in players.values() if player.joined)
    joined = next(keys, f"{turn.state.boot}-{turn.now_ms}-{seats[0]}")
    for seat, player in players.items():
        _say(turn, seat, player._replace(card=min(cards, default=None), joined=joined), by)


def end_session(turn: Turn, action: do.EndSession, by: Person) -> None:
    seat, live = action.seat, turn.state.round
    if live and seat in live.seats:
        raise Refused("seat-in-play", f"Seat {seat} is in this round. Wait until it has closed.")
    if seat not in turn.state.seating.sessions:
        raise Refused("no-session", f"Nobody is playing at seat {seat}.")
    turn.record(SessionEnded(seat=seat, by=by))


def end_lapsed(turn: Turn) -> None:
    """The next lock would end them too, but an empty table may not have one for hours."""
    for seat, session in turn.state.seating.sessions.items():
        if turn.passed(session.lapses_ms):
            turn.record(SessionEnded(seat=seat, by=None))


def rating_answered(turn: Turn, answered: RatingAnswered) -> None:
    if answered.session in dict(turn.state.seating.unanswered):
        turn.record(RatingReceived(session=answered.session))


def _session(turn: Turn, seat: int) -> Session:
    state = turn.state
    if seat > turn.rules.rig.seats:
        raise Refused("unknown-seat", f"This table has no seat {seat}.")
    return state.seating.at(seat, state.boot, state.number, turn.now_ms)


def _say(turn: Turn, seat: int, player: Player, by: Person) -> None:
    if (session := _session(turn, seat)).player != player:
        # It may end before any bet, and the next one at the seat then begins in the same round.
        id = session.id if seat in turn.state.seating.sessions else f"{session.id}-{turn.now_ms}"
        turn.record(SeatRated(seat=seat, session=id, by=by, at_ms=turn.now_ms, **player._asdict()))
