"""Doubt about where the packets went, and the cards that settle it."""

from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of, with_deal
from upcard.round.places import Place
from upcard.round.state import CardRead, State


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
    asked: bool

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        read = {
            **deal.read,
            self.packet: CardRead(self.place, self.keyed, self.asked),
        }
        return replace(with_deal(state, replace(deal, read=read, asked=None)), notice=None)


class EnteredCardsWithdrawn(Event, kind="entered-cards-withdrawn"):
    """One may have been mistyped, or taken from the wrong hand, and nothing says which."""

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        read = {packet: card for packet, card in deal.read.items() if not card.entered}
        return with_deal(state, replace(deal, read=read))
