"""Events of the watch on the bets: what is in question, what came back, and what went unseen."""

from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of, with_seat
from upcard.round.places import Spot, spot_of
from upcard.round.state import State
from upcard.round.values import Query, Stake


class SpotQueried(Event, kind="spot-queried"):
    """A bet spot differs from the record. Recorded again when it is shown to the dealer."""

    spot: Spot
    query: Query

    def apply(self, state: State) -> State:
        live = round_of(state)
        live = replace(live, queries={**live.queries, self.spot: self.query})
        return replace(state, round=live, next_id=max(state.next_id, self.query.id + 1))


class QueryClosed(Event, kind="query-closed"):
    spot: Spot

    def apply(self, state: State) -> State:
        live = round_of(state)
        queries = {spot: query for spot, query in live.queries.items() if spot != self.spot}
        return replace(state, round=replace(live, queries=queries))


class HandRevived(Event, kind="hand-revived"):
    """A fold is undone before the reveal: its Ante came back, or it was ruled so at `ruled_ms`."""

    seat: int
    ruled_ms: int = 0

    def apply(self, state: State) -> State:
        seat = round_of(state).seats[self.seat]
        spots = (spot_of(self.seat, bet) for bet in seat.bets if self.ruled_ms)
        owed = tuple(spot for spot in spots if not state.has_lain(spot, self.ruled_ms))
        seat = replace(seat, decision="undecided", called_ms=None, lying=())
        seat = replace(seat, reinstated_ms=self.ruled_ms, owed=owed)
        return replace(with_seat(state, self.seat, seat), notice=None)


class PlaysFixed(Event, kind="plays-fixed"):
    """REVEAL is kept waiting, and these Plays can no longer be taken back or changed."""

    plays: dict[int, Stake]

    def apply(self, state: State) -> State:
        for number, stake in self.plays.items():
            seat = replace(round_of(state).seats[number], decision="play", play=stake)
            state = with_seat(state, number, seat)
        return state


class PressWaiting(Event, kind="press-waiting"):
    """`message` tells the dealer which spot a press is waiting for."""

    message: str

    def apply(self, state: State) -> State:
        return replace(state, press=state.press and replace(state.press, waits_for=self.message))


class PlaysLifted(Event, kind="plays-lifted"):
    """These seats' Plays had just been lifted as REVEAL was pressed, so it waits for them."""

    seats: tuple[int, ...]
    cents: tuple[tuple[int, int], ...] = ()

    def apply(self, state: State) -> State:
        press = state.press and replace(state.press, lifted=self.seats, lifted_cents=self.cents)
        return replace(state, press=press)


class Unwatched(Event, kind="unwatched"):
    """Nothing looked at these spots for a time, so anything may have come and gone."""

    spots: tuple[Spot, ...]
    since_ms: int
    at_ms: int

    def apply(self, state: State) -> State:
        live = round_of(state)
        gaps = tuple(dict.fromkeys((*live.gaps, *self.spots)))
        return replace(state, round=replace(live, gaps=gaps))


class SpotFaulted(Event, kind="spot-faulted"):
    """Its sensor chatters. It is faulty until it is next seen covered or clear."""

    spot: Spot

    def apply(self, state: State) -> State:
        return replace(state, faulty=tuple(dict.fromkeys((*state.faulty, self.spot))))
