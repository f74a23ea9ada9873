"""The dealer's hands, from the first packet to the stub."""

from collections import deque

from upcard_sim.people import stacking
from upcard_sim.people.station import Station
from upcard_sim.rig.card_sources import CardSource
from upcard_sim.world import pace
from upcard_sim.world.felt import DEALER, card_spot, seat_place
from upcard_sim.world.mistakes import MISTAKES
from upcard_sim.world.procedure import (
    HAND,
    DealMove,
    mistaken_route,
    positions,
    route,
    route_through,
)

SLEEVE_CHANCE = 0.15


def begin(at: Station, source: CardSource) -> None:
    """Fix the deck's order and the dealer's route, from the bets on the felt."""
    round_, plan = at.round, at.round.plan
    seats = [seat for seat, stakes in round_.stakes.items() if stakes]
    round_.order = tuple(_order(at, source, positions(route(at.game, seats))))
    source.arrange(round_.order)
    family = MISTAKES[plan.mistake].family if plan.mistake else None
    mistake = plan.mistake if family in ("order", "sixth-card") else None
    round_.mistake_made |= mistake is not None
    culprit = at.culprit() if mistake else 0
    round_.moves_left = deque(mistaken_route(at.game, seats, mistake, culprit, at.rng))
    if plan.served:
        round_.moves_left = deque(route_through(at.game, plan.served))
    if mistake == "short-packet":
        source.shorten(sorted(seats).index(culprit))


async def carry_on(at: Station, source: CardSource) -> None:
    """Deal what is left of the route. Stops as soon as the terminal shows a hold."""
    moves = at.round.moves_left
    while moves and may_deal(at):
        await at.pace.move(pace.REACH)
        cards = await source.take(moves[0].cards)
        if cards is None:
            return
        move = moves.popleft()
        await at.pace.move(pace.CARRY)
        land(at, move, cards)
        if at.round.plan.noise and at.rng.random() < SLEEVE_CHANCE:
            await _brush_a_card_spot(at)


def may_deal(at: Station) -> bool:
    state = at.terminal.state
    return at.terminal.live and not state.holds and state.round.number == at.round.number


def _order(at: Station, source: CardSource, places: dict[str, list[int]]) -> list[str]:
    plan, deck, rng = at.round.plan, source.next_deck(), source.rng
    if at.round.errs("unshuffled-deck"):
        deck.spoiled = True
        return stacking.unshuffled(rng)
    forced = {seat_place(number): seat.hand for number, seat in plan.seats.items()}
    forced[DEALER] = plan.dealer_hand
    hands = {place: hand for place, hand in forced.items() if hand and place in places}
    order = stacking.stack(hands, places, rng, top=plan.deck, last_order=deck.last_order)
    if deck.last_order and at.round.errs("repeated-run"):
        deck.spoiled = True
        return stacking.with_repeated_run(order, deck.last_order, rng)
    return deck.in_order(order, rng)


def land(at: Station, move: DealMove, cards: list[str]) -> None:
    if move.place is None or not cards:
        return
    kept = cards[: move.cards] if move.keep is None else [cards[min(move.keep, len(cards) - 1)]]
    hand = at.round.hands.setdefault(move.place, [])
    hand.extend(kept)
    if move.keep is not None:
        at.round.sixth = kept[0]
    elif move.place == DEALER and len(hand) > HAND and at.round.sixth is None:
        at.round.sixth = hand[HAND]
    at.felt.put_cards(card_spot(move.place), kept)
    # A hand that still rests where a pulled Ante lay makes it look like a fold of these cards.
    ante = f"{move.place}.ante"
    at.round.masked |= ante in at.round.pulled and at.felt.covered(ante)


async def _brush_a_card_spot(at: Station) -> None:
    seat = at.rng.randint(1, at.rules.rig.seats)
    await at.pace.move(pace.REACH)
    with at.felt.shaded(card_spot(seat_place(seat))):
        await at.pace.linger(pace.SLEEVE)
