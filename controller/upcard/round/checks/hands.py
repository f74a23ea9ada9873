"""Are the cards at each place the ones that were dealt to it?"""

from upcard.contract.base import Grade, Ruling
from upcard.round.events.play import HandProved
from upcard.round.places import Place, place_of
from upcard.round.state import Deal, Round
from upcard.round.turn import Turn
from upcard.round.values import Cards


def places_in_play(live: Round) -> list[Place]:
    """The dealer, then the hands that were not folded or killed, in pay order."""
    seats = sorted(live.seats.items(), reverse=True)
    return [
        Place.DEALER,
        *(place_of(n) for n, seat in seats if seat.decision != "fold" and not seat.dead),
    ]


def check_antennas(turn: Turn) -> None:
    live = turn.round
    if not turn.rules.rig.card_antennas or live.deal.in_doubt:
        return
    # Once the dealer is paying, the collected hands pile up at the dealer's place.
    for place in places_in_play(live)[0 if live.showdown.revealed_ms is None else 1 :]:
        spot = place.card_spot
        tags = turn.state.tags.get(spot)
        if not tags or tags.cards is None or turn.state.is_closed(spot):
            # Until the reveal a card can still change hands, and now nothing would see it.
            if live.showdown.revealed_ms is None and live.showdown.proved.get(place) == "verified":
                turn.record(HandProved(place=place, grade="inconclusive"))
        elif set(tags.cards) == set(live.deal.hands[place]):
            if place not in live.showdown.proved:
                turn.record(HandProved(place=place, grade="verified"))
        elif not set(tags.cards) <= _drawn_by(live.deal, place) and turn.passed(
            tags.at_ms + turn.rules.timing.restack_ms
        ):
            _mismatch(turn, place)


def _drawn_by(deal: Deal, place: Place) -> set[str | None]:
    """The dealer's four discards lie on the spot for a while."""
    if place != Place.DEALER:
        return set(deal.hands[place])
    return {card for packet in deal.dealers_packets for card in packet.cards}


def check_shown_hand(turn: Turn, place: Place, cards: Cards, *, keyed: bool) -> None:
    if set(cards) == set(turn.deal.hands[place]):
        turn.record(HandProved(place=place, grade="attested" if keyed else "verified"))
    else:
        _mismatch(turn, place, keyed=keyed)


def _mismatch(turn: Turn, place: Place, *, keyed: bool = False) -> None:
    """A keyed hand may have been mistyped, so resuming asks for it again."""
    where = "keyed in for" if keyed else "in front of"
    what = f"A card {where} {place.words} was not dealt there."
    only: tuple[Ruling, ...] | None = None if keyed else ("void", "kill-hand")
    spot, seat = place.card_spot, place.seat
    turn.deviate("card-swap", what, about=spot, seat=seat, only=only, again=keyed)
    if turn.round.showdown.proved.get(place) != "mismatch" and not (keyed and turn.state.holds):
        turn.record(HandProved(place=place, grade="mismatch"))


def grade_hands(live: Round) -> Grade:
    """The weakest evidence for any hand that decided the round."""
    grades = {live.showdown.proved.get(place, "assumed") for place in places_in_play(live)}
    weakest_first: tuple[Grade, ...] = ("mismatch", "assumed", "attested", "verified")
    return next(grade for grade in weakest_first if grade in grades)
