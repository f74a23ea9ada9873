"""Doubt about where the packets went, and the cards that settle it."""

from dataclasses import replace

from upcard.round.events.base import Event, round_of, with_deal
from upcard.round.places import Place
from upcard.round.state import Named, State


class HandsDoubted(Event, kind="hands-doubted"):
    """These may be someone else's. Play goes on, and none is shown until that is settled."""

    places: tuple[Place, ...]

    def apply(self, state: State) -> State:
        return with_deal(state, replace(round_of(state).deal, doubted=self.places))


class CardAsked(Event, kind="card-asked"):
    """The results wait for any one card of this hand. None withdraws the question."""

    place: Place | None

    def apply(self, state: State) -> State:
        return with_deal(state, replace(round_of(state).deal, asked=self.place))


class CardPlaced(Event, kind="card-placed"):
    """A card was read at this place, which therefore holds that card's packet."""

    place: Place
    card: str
    packet: int
    keyed: bool

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        named = {**deal.named, self.place: Named(self.packet, self.keyed)}
        return replace(with_deal(state, replace(deal, named=named, asked=None)), notice=None)


class KeyedCardsWithdrawn(Event, kind="keyed-cards-withdrawn"):
    """One may have been mistyped, and nothing says which."""

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        read = {place: named for place, named in deal.named.items() if not named.keyed}
        return with_deal(state, replace(deal, named=read))
