"""Events of a round whose deal no device recorded, in which a hand is known once it is shown."""

from typing import Literal

from upcard.contract.base import Person
from upcard.round.copying import replace
from upcard.round.events.base import Event, OutOfPlace, round_of, with_showdown
from upcard.round.places import Place
from upcard.round.state import Seat, State
from upcard.round.values import Cards

Way = Literal["keyed", "scanned", "read"]


class HandShown(Event, kind="hand-shown"):
    """A seat that had no sensed bet joins the round, for the envy that its hand earns others."""

    place: Place
    cards: Cards
    way: Way

    def apply(self, state: State) -> State:
        live = round_of(state)
        if not live.deal.unrecorded or self.place in live.deal.hands:
            raise OutOfPlace(f"the hand of {self.place.words} is on record already")
        joins = {self.place.seat: Seat({}, "none")} if self.place.seat else {}
        live = replace(
            live,
            seats=dict(sorted({**joins, **live.seats}.items())),
            deal=replace(live.deal, hands={**live.deal.hands, self.place: self.cards}),
            showdown=replace(live.showdown, to_settle=True, shown=live.showdown.shown + 1),
        )
        entry = None if state.entry and state.entry.of == self.place else state.entry
        return replace(state, round=live, entry=entry, notice=None)


class HandWithdrawn(Event, kind="hand-withdrawn"):
    """It was mistyped, or was another seat's. The rejection of a prize for it goes with it."""

    place: Place
    by: Person

    def apply(self, state: State) -> State:
        live = round_of(state)
        if not live.deal.unrecorded or self.place not in live.deal.hands:
            raise OutOfPlace(f"no hand of {self.place.words} was shown")
        hands = {place: hand for place, hand in live.deal.hands.items() if place != self.place}
        seats = {
            number: replace(seat, prize=None, barred=()) if number == self.place.seat else seat
            for number, seat in live.seats.items()
        }
        deal, showdown = replace(live.deal, hands=hands), replace(live.showdown, to_settle=True)
        live = replace(live, seats=seats, deal=deal, showdown=showdown)
        return replace(state, round=live, notice=None)


class DeckCounted(Event, kind="deck-counted"):
    """Every card, with those on the felt."""

    count: int
    by: Person

    def apply(self, state: State) -> State:
        showdown = replace(round_of(state).showdown, deck_count=self.count)
        return replace(with_showdown(state, showdown), notice=None)
