"""What is said of a session. Its beginning, and most of its ends, follow from the rounds."""

from upcard.contract.base import Person
from upcard.round.copying import replace
from upcard.round.events.base import Event
from upcard.round.seating import Player
from upcard.round.state import State


class SeatRated(Event, kind="seat-rated"):
    """It holds for the whole session, and the last one stands. An empty seat's begins here."""

    seat: int
    session: str
    card: str | None
    average_bet: int | None
    joined: str | None
    by: Person
    at_ms: int

    @property
    def player(self) -> Player:
        return Player(self.card, self.average_bet, self.joined)

    def apply(self, state: State) -> State:
        session = state.seating.at(self.seat, state.boot, state.number, self.at_ms)
        rated = session._replace(id=self.session, player=self.player)
        return replace(state, seating=state.seating.seated(self.seat, rated))


class SessionEnded(Event, kind="session-ended"):
    """By a supervisor, or by nobody once the seat has been left for long enough."""

    seat: int
    by: Person | None

    def apply(self, state: State) -> State:
        return replace(state, seating=state.seating.without((self.seat,)))


class RatingReceived(Event, kind="rating-received"):
    """The casino's management system has it, so it is not sent again."""

    session: str

    def apply(self, state: State) -> State:
        unanswered = tuple(each for each in state.seating.unanswered if each[0] != self.session)
        return replace(state, seating=replace(state.seating, unanswered=unanswered))
