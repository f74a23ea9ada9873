"""What the order's checks share: weighing the stories, and putting one of them on record."""

from collections.abc import Iterable, Mapping, Sequence

from upcard.contract.base import Grade, Ruling
from upcard.game.hands import HAND_SIZE
from upcard.round import deadlines
from upcard.round.checks.misdeals import can_be_played, name_misdeal
from upcard.round.events.order import HandsDoubted
from upcard.round.events.play import CardsInDoubt, HandsDealt
from upcard.round.places import Place
from upcard.round.rules import Rules
from upcard.round.state import Deal
from upcard.round.stories.certainty import is_certain
from upcard.round.stories.costs import Scales
from upcard.round.stories.doubt import Doubt, doubts, exchanges, unconfirmed
from upcard.round.stories.evidence import evidence_of, packet_of
from upcard.round.stories.search import SLIP, Search, Story
from upcard.round.turn import Turn
from upcard.round.values import Cards

# Differences in cost, where 100 is odds of ten to one.
CLOSE = SLIP + 10  # A rival this near to the best story puts its hands in doubt.
WARY = 300  # As CLOSE, once the deal is known to be odd.
WRONG = 300  # A plan this far behind does not fit.
WRONG_SO_FAR = 500  # In mid-deal, where a packet may still be in hand.


def can_check(rules: Rules, deal: Deal) -> bool:
    """One place with no sensor gets the packet that is left over. Two could have each other's."""
    return sum(place not in rules.card_spots for place in deal.places) < 2


def packets_read(turn: Turn) -> dict[int, Place]:
    """Where each packet lies of which a card has been read."""
    deal, proved = turn.deal, turn.round.showdown.proved
    whole = (place for place, grade in proved.items() if grade != "mismatch")
    return {
        **{packet_of(turn.rules, deal, card): at for at in whole for card in deal.hands[at]},
        **{packet: read.place for packet, read in deal.read.items()},
    }


def weigh(turn: Turn, read: Mapping[int, Place] | None = None) -> Search:
    rules, known = turn.rules, packets_read(turn) if read is None else read
    evidence = evidence_of(rules, turn.round, known, turn.now_ms)
    return Search(evidence, Scales(evidence, rules.habits, rules.timing))


def is_refuted(planned: Story, best: Story, margin: int) -> bool:
    """Only by something that was seen. Sensors that see nothing leave a doubt."""
    seen = (place for place, landing in best.landings.items() if landing.carried_ms)
    elsewhere = any(best.packets[place] != planned.packets.get(place) for place in seen)
    return elsewhere and planned.cost - best.cost >= margin


def most_playable(turn: Turn, close: list[Story]) -> Story:
    """Of those that fit about as well, one that need not be voided. Cards settle the rest."""
    return next((each for each in close if can_be_played(turn.rules, turn.deal, each)), close[0])


def stop(turn: Turn, search: Search, story: Story, *, entered: bool = False) -> None:
    """A card that a person `entered` may have been the wrong one, so resuming asks again."""
    code, what, seat = name_misdeal(turn.deal, story)
    playable = can_be_played(turn.rules, turn.deal, story)
    ways: dict[Ruling, bool] = {"void": True, "play-as-dealt": playable, "resume": entered}
    if playable:
        take_up(turn, story.packets)
        moves = unconfirmed(exchanges(story, turn.deal.places), story, search.evidence)
        mark_doubted(turn, moves | doubts(story, search.within(WARY), search.evidence))
    if entered:
        what += " Or the wrong card was entered."
    only = tuple(ruling for ruling, offered in ways.items() if offered)
    turn.deviate(code, what, seat=seat, only=only, again=True)
    if not playable and not (entered and turn.state.holds):
        turn.record(CardsInDoubt())


def mark_doubted(turn: Turn, open_doubts: Iterable[Doubt]) -> None:
    if (places := tuple(sorted(Doubt().union(*open_doubts)))) != turn.deal.doubted:
        turn.record(HandsDoubted(places=places))


def take_up(turn: Turn, served: Iterable[Place]) -> None:
    """Put the hands on record as they lie when the places were served in this order."""
    deal = turn.deal
    went_to = dict(zip(deal.places, served, strict=True))
    hands: dict[Place, Cards] = dict.fromkeys(went_to.values(), ())
    for due, packet in zip(deal.plan, deal.packets, strict=False):
        hands[went_to[due.place]] += tuple(card for card in packet.cards if card)
    drawn = hands[Place.DEALER]
    if Place.DEALER in deal.hands:
        # Always served last, and the sixth card may have been corrected since.
        del hands[Place.DEALER]
    elif len(drawn) > turn.rules.game.dealer_cards:
        hands[Place.DEALER] = dealers_hand(turn.rules, drawn)
    turn.record(HandsDealt(hands=hands))


def dealers_hand(rules: Rules, drawn: Sequence[str]) -> Cards:
    """The first packet, and the card of the second that the house's method gives."""
    from_top = rules.game.deal.sixth_card == "top-of-second"
    return (*drawn[:HAND_SIZE], drawn[-1 if from_top else HAND_SIZE])


def grade_order(turn: Turn, search: Search, accepted: Story) -> None:
    grade: Grade = "inconclusive"
    landed = turn.now_ms >= deadlines.carry(turn)  # A trial does not wait for it.
    if landed and is_certain(accepted, search, turn.rules.timing):
        keyed = {packet for packet, read in turn.deal.read.items() if read.keyed}
        sensed = {packet: at for packet, at in search.evidence.read.items() if packet not in keyed}
        needed = keyed and not is_certain(accepted, search.reading(sensed), turn.rules.timing)
        grade = "attested" if needed else "verified"
        if turn.rules.game.deal.method == "card-by-card":
            grade = "assumed"  # A card shows where its hand began, and not where the rest went.
    if can_check(turn.rules, turn.deal) or grade != "inconclusive":
        turn.grade("order", grade)
