"""What the devices reported."""

from upcard.contract.base import Person
from upcard.game.bets import Bet
from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of, with_deal
from upcard.round.places import Area, Place, Spot
from upcard.round.rules import Timing
from upcard.round.state import Chips, Past, Round, Seat, Sight, State, Tags, Take, Touch
from upcard.round.values import Cards, Change, Packet, Shuffle

_SHUFFLES_KEPT = 8
_DECKS_KEPT = 4
_RETIRED_KEPT = 32
# For each place. Past this its sensor is chattering, and proves nothing.
_TOUCHES_KEPT = 25


class Sensed(Event, kind="sensed"):
    changes: tuple[Change, ...]

    def apply(self, state: State) -> State:
        felt, live, clock_ms = dict(state.felt), state.round, state.clock_ms
        past, faulty = dict(state.past), state.faulty
        timing = state.rules.timing if state.rules else None
        for spot, covered, since_ms, at_ms in self.changes:
            past[spot] = _past(felt.get(spot), past.get(spot), at_ms, timing)
            if faulty and covered is not None:
                faulty = tuple(other for other in faulty if other != spot)
            felt[spot] = sight = Sight(covered, since_ms, at_ms)
            clock_ms = max(clock_ms, at_ms)
            if live is None:
                continue
            if not covered and spot.seat and state.has_lain(spot, at_ms):
                live = _had_lain(live, spot.seat, spot)
            if covered is None:
                live = _with_gap(live, spot)
            elif spot.place and spot.use == Area.CARDS and not state.is_closed(spot):
                live = _touched(live, spot.place, sight)
            elif not covered and spot.seat:
                live = _bared(live, spot.seat, spot, since_ms)
        return replace(state, felt=felt, past=past, faulty=faulty, round=live, clock_ms=clock_ms)


def _past(before: Sight | None, earlier: Past | None, at_ms: int, timing: Timing | None) -> Past:
    if before is None or before.covered is None:
        return Past(None, at_ms)
    spell_ms = at_ms - before.at_ms
    if not (earlier and timing) or spell_ms >= timing.restack_ms:
        return Past(before.covered, at_ms)
    if before.covered and spell_ms >= timing.brush_ms:
        return earlier._replace(lain_ms=earlier.lain_ms or before.at_ms, left_ms=at_ms)
    return earlier


def _bared(live: Round, number: int, spot: Spot, since_ms: int) -> Round:
    if (seat := live.seats.get(number)) is None:
        return live
    if spot.use == Bet.ANTE and seat.stirred_ms is None:
        seat = replace(seat, stirred_ms=since_ms)
    if spot in seat.lying:
        seat = replace(seat, lying=tuple(other for other in seat.lying if other != spot))
    return _with_seat(live, number, seat)


def _had_lain(live: Round, number: int, spot: Spot) -> Round:
    if (seat := live.seats.get(number)) is None:
        return live
    if spot in seat.owed:
        seat = replace(seat, owed=tuple(other for other in seat.owed if other != spot))
    if spot.use == Bet.PLAY:
        seat = replace(seat, play_left=True)
    return _with_seat(live, number, seat)


def _with_seat(live: Round, number: int, seat: Seat) -> Round:
    return live if seat is live.seats[number] else replace(live, seats={**live.seats, number: seat})


def _with_gap(live: Round, spot: Spot) -> Round:
    return live if spot in live.gaps else replace(live, gaps=(*live.gaps, spot))


def _touched(live: Round, place: Place, sight: Sight) -> Round:
    revealed = live.showdown.revealed_ms is not None
    touches = live.touches if revealed else live.deal.touches
    if not sight.covered:
        touches = tuple(
            Touch(place, touch.began, sight) if touch.place == place and not touch.ended else touch
            for touch in touches
        )
    elif sum(touch.place == place for touch in touches) < _TOUCHES_KEPT:
        touches = (*touches, Touch(place, sight))
    else:
        return _with_gap(live, place.card_spot)
    if revealed:
        return replace(live, touches=touches)
    return replace(live, deal=replace(live.deal, touches=touches))


class ChipsSensed(Event, kind="chips-sensed"):
    spot: Spot
    cents: int | None
    at_ms: int

    def apply(self, state: State) -> State:
        live, before = state.round, state.chips.get(self.spot, Chips(None, 0))
        pause_ms = state.rules.timing.restack_ms if state.rules else 0
        rested = before.rested if self.at_ms - before.at_ms < pause_ms else before.cents
        return replace(
            state,
            chips={**state.chips, self.spot: Chips(self.cents, self.at_ms, rested)},
            round=_with_gap(live, self.spot) if live and self.cents is None else live,
            clock_ms=max(state.clock_ms, self.at_ms),
        )


class TagsSensed(Event, kind="tags-sensed"):
    spot: Spot
    cards: Cards | None
    at_ms: int

    def apply(self, state: State) -> State:
        tags = {**state.tags, self.spot: Tags(self.cards, self.at_ms)}
        return replace(state, tags=tags, clock_ms=max(state.clock_ms, self.at_ms))


class DeviceChanged(Event, kind="device-changed"):
    name: str
    online: bool
    why: str
    identity: str
    at_ms: int

    def apply(self, state: State) -> State:
        before = state.devices[self.name]
        device = replace(
            before,
            online=self.online,
            why=self.why,
            identity=self.identity or before.identity,
            since_ms=self.at_ms,
        )
        # A shuffler that comes back says again what it still holds.
        lost = before.role == "deals" and not self.online
        return replace(
            state,
            devices={**state.devices, self.name: device},
            ready=() if lost else state.ready,
            clock_ms=max(state.clock_ms, self.at_ms),
        )


class ShuffleReady(Event, kind="shuffle-ready"):
    shuffle: Shuffle

    def apply(self, state: State) -> State:
        others = (ready for ready in state.ready if ready.deck != self.shuffle.deck)
        return replace(state, ready=(*others, self.shuffle)[-_SHUFFLES_KEPT:], notice=None)


def with_used(state: State, shuffle: int) -> State:
    ready = tuple(other for other in state.ready if other.id != shuffle)
    return replace(state, ready=ready, used=(*state.used, shuffle)[-_SHUFFLES_KEPT:])


class ShuffleDiscarded(Event, kind="shuffle-discarded"):
    """What is left of it is to be unloaded, not dealt."""

    shuffle: int

    def apply(self, state: State) -> State:
        discards = (*state.discards, self.shuffle)[-2:]
        return replace(with_used(state, self.shuffle), discards=discards)


class ShuffleGone(Event, kind="shuffle-gone"):
    """Its cards have left the shuffler without being played."""

    shuffle: int

    def apply(self, state: State) -> State:
        discards = tuple(other for other in state.discards if other != self.shuffle)
        return replace(with_used(state, self.shuffle), discards=discards)


class DeckRetired(Event, kind="deck-retired"):
    """`retired` is false when a supervisor lets the deck back into play."""

    deck: str
    retired: bool = True

    def apply(self, state: State) -> State:
        others = tuple(deck for deck in state.retired if deck != self.deck)
        decks = (*others, self.deck) if self.retired else others
        return replace(state, retired=decks[-_RETIRED_KEPT:])


class DecksChanged(Event, kind="decks-changed"):
    by: Person

    def apply(self, state: State) -> State:
        # A shuffler may name decks by slot, so a new deck can have a retired one's name.
        return replace(state, last_orders={}, dealt_since_loss=None, retired=(), notice=None)


def _with_packets(state: State, packets: tuple[Packet, ...], at_ms: int) -> State:
    deal = round_of(state).deal
    takes = (*deal.takes[: len(packets) - 1], Take(packets[-1].at_ms, at_ms))
    deal = replace(deal, packets=packets, takes=takes, taken_ms=max(deal.taken_ms, at_ms))
    return replace(with_deal(state, deal), notice=None, clock_ms=max(state.clock_ms, at_ms))


class PacketTaken(Event, kind="packet-taken"):
    packet: Packet

    def apply(self, state: State) -> State:
        return _with_packets(state, (*round_of(state).deal.packets, self.packet), self.packet.at_ms)


class CardDrawn(Event, kind="card-drawn"):
    """Cards from a shoe are counted into the planned packets, the first drawn at the bottom."""

    card: str | None
    at_ms: int

    def apply(self, state: State) -> State:
        deal = round_of(state).deal
        packets = deal.packets
        taken = len(packets)
        if 0 < taken <= len(deal.plan) and len(packets[-1].cards) < deal.plan[taken - 1].size:
            packets = (*packets[:-1], Packet((*packets[-1].cards, self.card), packets[-1].at_ms))
        else:
            packets = (*packets, Packet((self.card,), self.at_ms))
        return _with_packets(state, packets, self.at_ms)


class StubUnloaded(Event, kind="stub-unloaded"):
    cards: tuple[str | None, ...]
    at_ms: int | None = None

    def apply(self, state: State) -> State:
        deal = replace(round_of(state).deal, stub=self.cards)
        if self.at_ms:
            deal = replace(deal, takes=(*deal.takes, Take(self.at_ms, self.at_ms, stub=True)))
        # The shuffler has dealt another deck since, so it no longer holds any that was discarded.
        return replace(with_deal(state, deal), discards=())


class StubCounted(Event, kind="stub-counted"):
    count: int
    at_ms: int

    def apply(self, state: State) -> State:
        deal = replace(round_of(state).deal, stub_count=self.count, counted_ms=self.at_ms)
        return replace(
            with_deal(state, deal), notice=None, clock_ms=max(state.clock_ms, self.at_ms)
        )


class OrderKept(Event, kind="order-kept"):
    """This round's cards, in the order dealt, are what the deck's next shuffle must not repeat."""

    deck: str

    def apply(self, state: State) -> State:
        others = [(deck, order) for deck, order in state.last_orders.items() if deck != self.deck]
        orders = [*others, (self.deck, round_of(state).deal.order)]
        kept, dealt = dict(orders[-_DECKS_KEPT:]), state.dealt_since_loss
        if dealt is not None:
            dealt = tuple(deck for deck in kept if deck in (*dealt, self.deck))
        return replace(state, last_orders=kept, dealt_since_loss=dealt)


class OrderCompleted(Event, kind="order-completed"):
    """The stub of a round that ended before it was unloaded."""

    deck: str
    cards: Cards

    def apply(self, state: State) -> State:
        order = (*state.last_orders.get(self.deck, ()), *self.cards)
        return replace(state, last_orders={**state.last_orders, self.deck: order})
