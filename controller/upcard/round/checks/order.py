"""Did each packet reach the right place? What the table does about the stories that fit.

A deal that is clearly wrong holds before decisions. A doubtful one plays on, and its results wait
for the fewest cards that settle it. A card that is read, however it comes, strikes stories out.
"""

from collections.abc import Iterable, Mapping
from itertools import chain

from upcard.contract.base import Grade, Ruling
from upcard.game.bets import Bet
from upcard.round import deadlines
from upcard.round.checks.misdeals import can_be_played, name_misdeal
from upcard.round.events.order import CardAsked, CardPlaced, HandsDoubted, KeyedCardsWithdrawn
from upcard.round.events.play import CardsInDoubt, Graded, HandsDealt
from upcard.round.places import Place, place_of
from upcard.round.rules import Rules
from upcard.round.state import Deal, Round
from upcard.round.stories.certainty import is_certain
from upcard.round.stories.doubt import Doubt, doubts, first_to_ask
from upcard.round.stories.evidence import evidence_of, packet_of
from upcard.round.stories.search import SLIP, Search, Story
from upcard.round.turn import Turn
from upcard.round.values import Cards

# Differences in cost, where 100 is odds of ten to one.
CLOSE = SLIP + 15  # A rival this near to the best story puts its hands in doubt.
SURE = 180  # With none this near, only one story fits.
WARY = 300  # As CLOSE, once the dealer is known to have slipped.
WRONG = 300  # A plan this far behind does not fit.
WRONG_SO_FAR = 500  # In mid-deal, where a packet may still be in hand.


def can_check(rules: Rules, deal: Deal) -> bool:
    """One place with no sensor gets the packet that is left over. Two could have each other's."""
    return sum(place not in rules.card_spots for place in deal.places) < 2


def check_order(turn: Turn) -> bool:
    """Until decisions open. False while there is not enough to judge by."""
    deal = turn.deal
    if deal.hands:
        return True
    if not deal.all_taken:
        _check_unfinished(turn)
        return turn.deal.in_doubt
    if not can_check(turn.rules, deal):
        _take_up(turn, deal.places)
        turn.grade("order", "inconclusive" if turn.rules.card_spots else "assumed")
        return True
    search = _search(turn)
    planned, close = search.story_of(deal.places), search.within(CLOSE)
    best = close.found[0]
    open_doubts = doubts(planned, close, ()) if planned else set()
    wrong = planned is None or _is_refuted(planned, best, WRONG)
    clear = _at_rest(turn, best) and (wrong or not open_doubts)
    if not (clear or turn.state.press or turn.passed(deadlines.landing(turn))):
        return False
    if planned is None or wrong:
        _stop(turn, _most_playable(turn, close.found))
        return True
    _take_up(turn, deal.places)
    if open_doubts:
        turn.record(HandsDoubted(places=tuple(sorted(Doubt().union(*open_doubts)))))
    _grade(turn, search, planned)
    return True


def explain_broken_deal(turn: Turn, margin: int = CLOSE) -> None:
    """Names the misdeal, if there is one, behind a deal with too few cards or too many."""
    deal = turn.deal
    if deal.packets and not deal.hands and not deal.in_doubt and can_check(turn.rules, deal):
        search = _search(turn)
        planned, best = search.story_of(deal.places), search.within(0).found[0]
        if planned and _is_refuted(planned, best, margin):
            code, what, seat = name_misdeal(deal, best)
            turn.spoil(code, what, seat=seat)


def settle_doubt(turn: Turn) -> bool:
    """After REVEAL. False while a card is asked for."""
    deal, order = turn.deal, _order_on_record(turn)
    unchecked = not can_check(turn.rules, deal) and order == deal.places
    if unchecked or turn.round.grades.get("order") == "verified":
        return True
    search = _search(turn)
    accepted = search.story_of(order)
    if accepted is None:  # The house's policy let a card that contradicts the record pass.
        turn.record(CardsInDoubt())
        return True
    # After a misdeal, or cards that have overturned long odds, such odds cannot be trusted.
    close = search.within(max(CLOSE if order == deal.places else WARY, _surprise(turn, search)))
    place = first_to_ask(
        doubts(accepted, close, _named(turn)), _that_matter(turn.rules, turn.round)
    )
    _grade(turn, search, accepted)
    if place and turn.rules.procedure.observe_only:
        what = f"A card of {place.words}'s hand would have been asked for."
        turn.deviate("would-stop", what, about="card")
        turn.record(CardsInDoubt())
        return True
    if place != deal.asked:
        turn.record(CardAsked(place=place))
    return place is None


def place_card(turn: Turn, place: Place, card: str, *, keyed: bool) -> bool:
    """A card was read at this place. False if no story that can be believed put it there."""
    deal, named = turn.deal, _named(turn)
    packet = packet_of(turn.rules, deal, card)
    agrees = card in drawn_by(deal, place)
    verified = turn.round.grades.get("order") == "verified"
    if place in named or turn.round.showdown.settlement or (agrees and verified):
        return agrees
    search = _search(turn, {**named, place: packet})
    placed = CardPlaced(place=place, card=card, packet=packet, keyed=keyed)
    if accepted := search.story_of(_order_on_record(turn)):
        turn.record(placed)
        _grade(turn, search, accepted)
        return True
    if not (close := search.within(CLOSE).found):
        return False
    story = _most_playable(turn, close)
    # Otherwise a swap, or a slip of the finger, is the likelier cause.
    seen = can_check(turn.rules, deal) and _surprise(turn, search) <= (CLOSE if keyed else WARY)
    if not (seen or can_be_played(turn.rules, deal, story)):
        return False
    turn.record(placed)
    _stop(turn, story, keyed=keyed)
    return True


def withdraw_keyed_cards(turn: Turn) -> None:
    """A supervisor has resumed, so the deal is judged again without what was keyed in."""
    if not turn.state.round or not any(each.keyed for each in turn.deal.named.values()):
        return
    turn.record(KeyedCardsWithdrawn())
    deal, search = turn.deal, _search(turn)
    planned, close = search.story_of(deal.places), search.within(CLOSE).found
    if planned and not _is_refuted(planned, close[0], WRONG):
        _take_up(turn, deal.places)
        turn.record(Graded(check="order", grade="inconclusive"))
    elif can_be_played(turn.rules, deal, story := _most_playable(turn, close)):
        _take_up(turn, story.packets)


def had_no_cards(turn: Turn, place: Place, at_ms: int) -> bool:
    """Whether this moment was certainly before the place's packet landed."""
    deal = turn.deal
    if deal.in_doubt or (deal.all_taken and at_ms > deal.taken_ms):
        return False
    if not deal.packets or at_ms < deal.takes[0].since_ms:
        return True
    search = _search(turn)
    planned = search.story_of(deal.places)
    close, whole = search.within(CLOSE) if can_check(turn.rules, deal) else ([], True)
    told = (story.landings.get(place) for story in (planned, *close) if story)
    return whole and all(at_ms < landing.since_ms for landing in told if landing)


def known_place(turn: Turn, card: str) -> Place | None:
    """Where this card lies, if its hand or another card of its packet has been read."""
    deal, packet = turn.deal, packet_of(turn.rules, turn.deal, card)
    shown = (place for place in turn.round.showdown.proved if card in deal.hands[place])
    named = (place for place, named in deal.named.items() if named.packet == packet)
    return next(chain(shown, named), None)


def drawn_by(deal: Deal, place: Place) -> set[str | None]:
    """The dealer's four discards lie on the spot for a while."""
    if place != Place.DEALER:
        return set(deal.hands[place])
    return {card for packet in deal.dealers_packets for card in packet.cards}


def _check_unfinished(turn: Turn) -> None:
    deal = turn.deal
    if deal.stub is not None or (deal.packets and turn.passed(deadlines.next_packet(turn))):
        explain_broken_deal(turn)
        if not turn.deal.in_doubt:
            turn.spoil("packet-count", "The deal stopped before all of its cards were taken.")
    elif deal.packets and turn.passed(deadlines.landing(turn)):
        explain_broken_deal(turn, WRONG_SO_FAR)
        # The longer that something lies on a spot, the less it looks like a hand or a drink.
        turn.passed(deadlines.another_look(turn))


def _search(turn: Turn, named: Mapping[Place, int] | None = None) -> Search:
    rules, known = turn.rules, _named(turn) if named is None else named
    return Search(evidence_of(rules, turn.round, known, turn.now_ms), rules.habits, rules.timing)


def _named(turn: Turn) -> dict[Place, int]:
    deal, proved = turn.deal, turn.round.showdown.proved
    whole = (place for place, grade in proved.items() if grade != "mismatch")
    return {
        **{place: packet_of(turn.rules, deal, deal.hands[place][0]) for place in whole},
        **{place: named.packet for place, named in deal.named.items()},
    }


def _order_on_record(turn: Turn) -> list[Place]:
    deal = turn.deal
    return sorted(deal.hands, key=lambda place: packet_of(turn.rules, deal, deal.hands[place][0]))


def _surprise(turn: Turn, search: Search) -> int:
    """How much dearer the best story is for the cards that were read."""
    if not search.evidence.named:
        return 0
    return search.within(0).found[0].cost - _search(turn, {}).within(0).found[0].cost


def _is_refuted(planned: Story, best: Story, margin: int) -> bool:
    """Only by something that was seen. Sensors that see nothing leave a doubt."""
    seen = (place for place, landing in best.landings.items() if landing.carried_ms)
    elsewhere = any(best.packets[place] != planned.packets.get(place) for place in seen)
    return elsewhere and planned.cost - best.cost >= margin


def _at_rest(turn: Turn, story: Story) -> bool:
    """Every packet has come down, and what lies there has outlasted a sleeve or is gone.

    Nobody lifts cards from an empty seat, so only time tells them from a hand.
    """
    landings = story.landings.values()
    last_ms = max(each.since_ms for each in landings)
    down = all(each.how not in ("missed", "in-hand") for each in landings)
    due = set(story.packets) <= set(turn.deal.places)
    return down and due and turn.passed(round(last_ms) + turn.rules.timing.brush_ms)


def _most_playable(turn: Turn, close: list[Story]) -> Story:
    """Of those that fit about as well, one that need not be voided. Cards settle the rest."""
    return next((each for each in close if can_be_played(turn.rules, turn.deal, each)), close[0])


def _stop(turn: Turn, story: Story, *, keyed: bool = False) -> None:
    """A keyed card may have been mistyped, so resuming asks for it again."""
    code, what, seat = name_misdeal(turn.deal, story)
    playable = can_be_played(turn.rules, turn.deal, story)
    ways: dict[Ruling, bool] = {"void": True, "play-as-dealt": playable, "resume": keyed}
    if playable:
        _take_up(turn, story.packets)
    only = tuple(ruling for ruling, offered in ways.items() if offered)
    turn.deviate(code, what, seat=seat, only=only, again=True)
    if not playable and not (keyed and turn.state.holds):
        turn.record(CardsInDoubt())


def _take_up(turn: Turn, served: Iterable[Place]) -> None:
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
        from_top = turn.rules.game.deal.sixth_card == "top-of-second"
        hands[Place.DEALER] = (*drawn[:5], drawn[-1] if from_top else drawn[5])
    turn.record(HandsDealt(hands=hands))


def _grade(turn: Turn, search: Search, accepted: Story) -> None:
    grade: Grade = "inconclusive"
    if is_certain(accepted, search.within(SURE), search.evidence, turn.rules.timing):
        grade = "attested" if any(each.keyed for each in turn.deal.named.values()) else "verified"
        if turn.rules.game.deal.method == "card-by-card":
            grade = "assumed"  # A card shows where its hand began, and not where the rest went.
    if can_check(turn.rules, turn.deal) or grade != "inconclusive":
        turn.grade("order", grade)


def _that_matter(rules: Rules, live: Round) -> list[Place]:
    """The hands that can change a payment: the dealer's, those in play, then folded ones."""
    standing = {bet for bet, own in rules.game.own_bets.items() if own.on_fold == "stand"}
    # A hand can earn other seats envy.
    shared = {Bet.PROGRESSIVE} if live.progressive_bets else set()
    seats = sorted(live.seats.items(), key=lambda each: (each[1].decision == "fold", -each[0]))
    places = [
        place_of(number)
        for number, seat in seats
        if not seat.dead and (seat.decision != "fold" or standing & {*seat.bets, *shared})
    ]
    return [Place.DEALER, *places] if places else []
