"""Did each packet reach the right place?

The card source says when each packet was taken, and a presence sensor says within what window
something landed on a card spot. Neither says which packet that was. So the landings are sorted,
and the list is cut wherever the evidence is firm: all that came before had landed, and the next
packet had not been taken. At each firm cut the places served must be the planned ones.
Whatever lies between two firm cuts (two packets in hand, two landings in one poll) has no order.
"""

from collections.abc import Sequence

from upcard.contract.base import Grade
from upcard.round import deadlines
from upcard.round.events.play import HandsDealt
from upcard.round.places import Place
from upcard.round.state import Round, Touch
from upcard.round.turn import Turn
from upcard.round.values import Cards


def check_order(turn: Turn) -> bool:
    """False until there is enough to judge by."""
    live, deal = turn.round, turn.deal
    if "order" in live.grades:
        return True
    if not deal.all_taken and deal.stub is None:
        if not turn.passed(deadlines.landing(turn)):
            return False
    elif deal.all_taken and not _watched(turn, live):
        _accept(turn, "inconclusive" if turn.rules.card_spots else "assumed")
        return True

    landings, settling = _landings(turn, live)
    planned = deal.places
    missing = set(planned) - {touch.place for touch in landings}
    if settling or (deal.all_taken and missing and not _waited_for(turn, live, missing)):
        return False
    if _watched(turn, live) and _misplaced(turn, live, landings):
        _diagnose(turn, live, landings)
    elif _watched(turn, live) and (stray := _on_an_empty_seat(live, landings)):
        # Only time tells the dealer's packet from a hand that leans there: the hand goes away.
        if turn.passed(stray.began.at_ms + turn.rules.timing.landing_ms):
            _diagnose(turn, live, landings)
    elif deal.all_taken:
        _accept(turn, _grade(turn, live, landings))
    elif deal.stub is not None or (deal.packets and turn.passed(deadlines.next_packet(turn))):
        turn.spoil("packet-count", "The deal stopped before all of its cards were taken.")
    return "order" in turn.round.grades


def explain_extra_card(turn: Turn) -> None:
    """A shoe gives an extra card before the order has been judged, and a stray packet says why."""
    live = turn.round
    if "order" in live.grades or not _watched(turn, live):
        return
    landings, _ = _landings(turn, live)
    planned = live.deal.places
    if any(touch.place not in planned for touch in landings) and _misplaced(turn, live, landings):
        _diagnose(turn, live, landings)


def _watched(turn: Turn, live: Round) -> bool:
    spots = turn.rules.card_spots
    return all(place in spots and spots[place] not in live.gaps for place in live.deal.places)


def _waited_for(turn: Turn, live: Round, missing: set[Place]) -> bool:
    """A dealer may keep both packets in hand while forming the six cards."""
    forming = missing == {Place.DEALER} and live.deal.sixth is None
    return turn.passed(deadlines.sixth_card(turn) if forming else deadlines.landing(turn))


def _landings(turn: Turn, live: Round) -> tuple[list[Touch], bool]:
    """Each place's first touch that outlasted a sleeve, and whether one may yet do so."""
    brush_ms = turn.rules.timing.brush_ms
    landed: dict[Place, Touch] = {}
    settling = False
    for touch in live.touches:
        if touch.place in landed or turn.state.is_closed(touch.place.card_spot):
            continue
        if touch.ended:
            lasted = touch.ended.since_ms - touch.began.at_ms >= brush_ms
        else:
            lasted = turn.passed(touch.began.at_ms + brush_ms)
            settling |= not lasted
        if lasted:
            landed[touch.place] = touch
    return sorted(landed.values(), key=lambda touch: touch.began.at_ms), settling


def _firm(turn: Turn, landings: Sequence[Touch], count: int) -> bool:
    """Whether the first `count` packets are certainly the first `count` landings."""
    taken = [packet.at_ms for packet in turn.deal.packets]
    last = landings[count - 1].began
    if count > len(taken) or last.at_ms < taken[count - 1]:
        return False
    if count < len(taken) and taken[count] < last.since_ms:
        return False
    rest = [touch.began.since_ms for touch in landings[count:]]
    if not rest or count == len(taken):
        return not rest
    return min(rest) >= max(last.at_ms, taken[count] - _reach_ms(turn))


def _reach_ms(turn: Turn) -> int:
    """The least time that a hand takes from the felt back to the shuffler: 0.1 s as shipped.

    What had not landed this long before a packet was taken is not the packet before it.
    """
    return turn.rules.timing.brush_ms // 9


def _all_firm(turn: Turn, landings: Sequence[Touch]) -> bool:
    return all(_firm(turn, landings, count) for count in range(1, len(landings)))


def _misplaced(turn: Turn, live: Round, landings: Sequence[Touch]) -> bool:
    planned = live.deal.places
    served = [touch.place for touch in landings]
    if _could_be_right(turn, planned, landings):
        return False
    if not set(served) <= set(planned):
        return True
    touched = {touch.place for touch in live.touches}
    if live.deal.all_taken and not set(planned[:-1]) <= touched:
        return True
    return any(
        set(served[:count]) != set(planned[:count]) and _firm(turn, landings, count)
        for count in range(1, len(served) + 1)
    )


def _on_an_empty_seat(live: Round, landings: Sequence[Touch]) -> Touch | None:
    """What landed there while the last packet was in hand, and lies there still.

    If that is the packet, the dealer's hand was made up from the stub.
    """
    planned = live.deal.places
    for touch in landings if live.deal.all_taken else ():
        if touch.place == Place.DEALER:
            break
        in_hand = touch.began.at_ms >= live.deal.packets[-1].at_ms
        if in_hand and touch.place not in planned and not touch.ended:
            return touch
    return None


def _could_be_right(turn: Turn, planned: Sequence[Place], landings: Sequence[Touch]) -> bool:
    """Something touched each planned place while its packet was in hand.

    A player who lifts the cards at once, or leans on an empty seat's spot, looks like this.
    """
    live, reach_ms = turn.round, _reach_ms(turn)
    taken = [packet.at_ms for packet in live.deal.packets]
    seats = len(planned) - 1
    # Cards at the dealer's place before the dealer's turn are not explained by a sleeve elsewhere.
    early = (touch for touch in landings if touch.place == Place.DEALER and not touch.ended)
    if len(taken) > seats and any(touch.began.at_ms < taken[seats] for touch in early):
        return False
    # The dealer may keep a packet in hand, so it can be astray only if something landed elsewhere.
    if len(taken) > seats and not any(
        touch.place not in planned and touch.began.at_ms >= taken[seats] for touch in landings
    ):
        planned = planned[:seats]
    return all(
        any(
            touch.place == place
            and touch.began.at_ms >= taken[index]
            and (index + 1 == len(taken) or touch.began.since_ms <= taken[index + 1] - reach_ms)
            for touch in live.touches
        )
        for index, place in enumerate(planned[: len(taken)])
    )


def _grade(turn: Turn, live: Round, landings: Sequence[Touch]) -> Grade:
    if [touch.place for touch in landings] != live.deal.places or not _all_firm(turn, landings):
        return "inconclusive"
    # A presence sensor sees a place's first card, and none after it.
    return "assumed" if turn.rules.game.deal.method == "card-by-card" else "verified"


def _diagnose(turn: Turn, live: Round, landings: Sequence[Touch]) -> None:
    planned = live.deal.places
    served = [touch.place for touch in landings]
    empty = [place for place in served if place not in planned]
    skipped = [place for place in planned[:-1] if place not in served]
    seats = [place for place in served if place != Place.DEALER]
    if empty:
        what = f"Cards went to {empty[0].words}, which has no bet."
        turn.spoil("packet-to-empty-seat", what, seat=empty[0].seat)
    elif seats and served[0] == Place.DEALER:
        turn.spoil("dealer-first", "The dealer was served first instead of last.")
    elif skipped and seats == sorted(seats):
        what = f"No cards reached {skipped[0].words}, which has a bet."
        turn.spoil("skipped-seat", what, seat=skipped[0].seat)
    else:
        code, what = _wrong_order(seats, planned[:-1])
        whole = live.deal.all_taken and not skipped and served[-1] == Place.DEALER
        if whole and turn.rules.game.deal.method == "packets" and _all_firm(turn, landings):
            turn.record(HandsDealt(hands=_hands(turn, served)))
            turn.deviate(code, what)
        else:
            turn.spoil(code, what)


def _wrong_order(served: Sequence[Place], planned: list[Place]) -> tuple[str, str]:
    moved = [place for place, due in zip(served, planned, strict=False) if place != due]
    if len(served) > 2 and served == sorted(served, reverse=True):
        return "counterclockwise-deal", "The deal went counterclockwise, from the dealer's right."
    if len(moved) == 2:
        first, second = sorted(place.words for place in moved)
        return "swapped-packets", f"The packets for {first} and {second} went to each other."
    return "wrong-order", "The packets went out in the wrong order."


def _accept(turn: Turn, grade: Grade) -> None:
    turn.record(HandsDealt(hands=_hands(turn, turn.deal.places)))
    turn.grade("order", grade)


def _hands(turn: Turn, served: Sequence[Place]) -> dict[Place, Cards]:
    """Each place's cards, the dealer's sixth last, when the places were served in this order."""
    deal = turn.deal
    went_to = dict(zip(deal.places, served, strict=True))
    hands: dict[Place, Cards] = dict.fromkeys(served, ())
    for due, packet in zip(deal.plan, deal.packets, strict=False):
        hands[went_to[due.place]] += tuple(card for card in packet.cards if card)
    drawn = hands[Place.DEALER]
    if len(drawn) > turn.rules.game.dealer_cards:
        from_top = turn.rules.game.deal.sixth_card == "top-of-second"
        hands[Place.DEALER] = (*drawn[:5], drawn[-1] if from_top else drawn[5])
    return hands
