"""Cards that say where their packets lie. Any that is read, however it comes, strikes stories out.

The results of a doubtful deal wait for the fewest that settle it.
"""

from upcard.game.bets import Bet
from upcard.round.checks import weighing
from upcard.round.checks.bets import standing_bets
from upcard.round.checks.misdeals import can_be_played
from upcard.round.checks.weighing import CLOSE, WARY, WRONG, can_check, packets_read, weigh
from upcard.round.events.order import CardAsked, CardPlaced, EnteredCardsWithdrawn
from upcard.round.events.play import CardsInDoubt
from upcard.round.places import Place, place_of
from upcard.round.rules import Rules
from upcard.round.state import Deal, Round
from upcard.round.stories.doubt import (
    Doubt,
    doubts,
    exchanges,
    first_to_ask,
    unconfirmed,
    unread_in,
)
from upcard.round.stories.evidence import packet_of
from upcard.round.stories.search import Search, Story
from upcard.round.turn import Turn


def settle_doubt(turn: Turn) -> bool:
    """After REVEAL. False while a card is asked for."""
    deal, order = turn.deal, _order_on_record(turn)
    unchecked = not can_check(turn.rules, deal) and order == deal.places
    if unchecked or turn.round.grades.get("order") == "verified":
        return True
    search = weigh(turn)
    accepted = search.story_of(order)
    if accepted is None:  # The house's policy let a card that contradicts the record pass.
        turn.record(CardsInDoubt())
        return True
    place = first_to_ask(_doubts(turn, search, accepted), _that_matter(turn.rules, turn.round))
    weighing.grade_order(turn, search, accepted)
    if place and turn.rules.procedure.observe_only:
        what = f"A card of {place.words}'s hand would have been asked for."
        turn.deviate("would-stop", what, about="card", seat=place.seat)
        turn.record(CardsInDoubt())
        return True
    if place != deal.asked:
        turn.record(CardAsked(place=place))
    return place is None


def place_card(turn: Turn, place: Place, card: str, *, keyed: bool, asked: bool = False) -> bool:
    """A card was read at this place. False if no story that can be believed put it there."""
    deal, read = turn.deal, packets_read(turn)
    packet = packet_of(turn.rules, deal, card)
    agrees = card in drawn_by(deal, place)
    verified = turn.round.grades.get("order") == "verified"
    if packet in read or turn.round.showdown.settlement or (agrees and verified):
        return agrees
    search = weigh(turn, {**read, packet: place})
    placed = CardPlaced(place=place, card=card, packet=packet, keyed=keyed, asked=asked)
    if accepted := search.story_of(_order_on_record(turn)):
        turn.record(placed)
        weighing.grade_order(turn, search, accepted)
        return True
    if not (close := search.within(CLOSE).found):
        return False
    story = weighing.most_playable(turn, close)
    # Otherwise a swap, or a slip of the finger, is the likelier cause.
    seen = can_check(turn.rules, deal) and _surprise(search) <= (CLOSE if keyed else WARY)
    if not (seen or can_be_played(turn.rules, deal, story)):
        return False
    turn.record(placed)
    weighing.stop(turn, search, story, entered=keyed or asked)
    return True


def withdraw_entered_cards(turn: Turn) -> None:
    """A supervisor has resumed, so the deal is judged again without what was entered."""
    if not turn.state.round or not any(each.entered for each in turn.deal.read.values()):
        return
    turn.record(EnteredCardsWithdrawn())
    deal, search = turn.deal, weigh(turn)
    planned, close = search.story_of(deal.places), search.within(CLOSE).found
    if planned and not weighing.is_refuted(planned, close[0], WRONG):
        weighing.take_up(turn, deal.places)
    elif can_be_played(turn.rules, deal, story := weighing.most_playable(turn, close)):
        weighing.take_up(turn, story.packets)


def known_place(turn: Turn, card: str) -> Place | None:
    """Where this card lies, if another card of its packet has been read."""
    return packets_read(turn).get(packet_of(turn.rules, turn.deal, card))


def drawn_by(deal: Deal, place: Place) -> set[str | None]:
    """The dealer's four discards lie on the spot for a while."""
    if place != Place.DEALER:
        return set(deal.hands[place])
    return {card for packet in deal.dealers_packets for card in packet.cards}


def _doubts(turn: Turn, search: Search, accepted: Story) -> set[Doubt]:
    """Long odds are not trusted after a misdeal, a doubt that cost a card, or a surprising card."""
    evidence, surprise = search.evidence, _surprise(search)
    rings = exchanges(accepted, turn.deal.places)
    moved = Doubt().union(*rings)
    wary = moved or any(card.asked for card in turn.deal.read.values())
    found = doubts(accepted, search.within(max(WARY if wary else CLOSE, surprise)), evidence)
    found |= unconfirmed(rings, accepted, evidence)
    unread = unread_in(moved, accepted, evidence)
    # One card may have been taken from the wrong hand, so it takes two to overturn what was seen.
    return found | {unread} if surprise > CLOSE and len(moved - unread) == 1 else found


def _order_on_record(turn: Turn) -> list[Place]:
    deal = turn.deal
    return sorted(deal.hands, key=lambda place: packet_of(turn.rules, deal, deal.hands[place][0]))


def _surprise(search: Search) -> int:
    """How much dearer the best story is for the cards that were read."""
    if not search.evidence.read:
        return 0
    return search.within(0).found[0].cost - search.reading({}).within(0).found[0].cost


def _that_matter(rules: Rules, live: Round) -> list[Place]:
    """The hands that can change a payment: the dealer's, those in play, then folded ones."""
    standing = standing_bets(rules)
    # A hand can earn other seats envy.
    shared = {Bet.PROGRESSIVE} if live.progressive_bets else set()
    seats = sorted(live.seats.items(), key=lambda each: (each[1].decision == "fold", -each[0]))
    places = [
        place_of(number)
        for number, seat in seats
        if not seat.dead and (seat.decision != "fold" or standing & {*seat.bets, *shared})
    ]
    return [Place.DEALER, *places] if places else []
