"""Are the cards at each place the ones that were dealt to it?"""

from upcard.contract.base import Grade, Ruling
from upcard.round.events.play import HandProved
from upcard.round.places import DEALER, in_words, place_of, seat_of
from upcard.round.state import Cards, Round
from upcard.round.turn import Turn


def places_in_play(live: Round) -> list[str]:
    """The dealer, then the hands that were not folded or killed, in pay order."""
    seats = sorted(live.seats.items(), reverse=True)
    return [
        DEALER,
        *(place_of(n) for n, seat in seats if seat.decision != "fold" and not seat.dead),
    ]


def check_antennas(turn: Turn) -> None:
    live = turn.round
    if not turn.rules.rig.card_antennas or live.in_doubt:
        return
    # Once the dealer is paying, the collected hands pile up at the dealer's place.
    for place in places_in_play(live)[0 if live.revealed_ms is None else 1 :]:
        spot = f"{place}.cards"
        tags = turn.state.tags.get(spot)
        if not tags or tags.cards is None or turn.state.is_closed(spot):
            # Until the reveal a card can still change hands, and now nothing would see it.
            if live.revealed_ms is None and live.proved.get(place) == "verified":
                turn.record(HandProved(place=place, grade="inconclusive"))
        elif set(tags.cards) == set(live.hands[place]):
            if place not in live.proved:
                turn.record(HandProved(place=place, grade="verified"))
        elif not set(tags.cards) <= _drawn_by(live, place) and turn.passed(
            tags.at_ms + turn.rules.timing.restack_ms
        ):
            _mismatch(turn, place)


def _drawn_by(live: Round, place: str) -> set[str | None]:
    """The dealer's four discards lie on the spot for a while."""
    if place != DEALER:
        return set(live.hands[place])
    pairs = zip(live.plan, live.packets, strict=False)
    return {card for unit, packet in pairs if unit.place == DEALER for card in packet.cards}


def check_shown_hand(turn: Turn, place: str, cards: Cards, *, keyed: bool) -> None:
    if set(cards) == set(turn.round.hands[place]):
        turn.record(HandProved(place=place, grade="attested" if keyed else "verified"))
    else:
        _mismatch(turn, place, keyed=keyed)


def _mismatch(turn: Turn, place: str, *, keyed: bool = False) -> None:
    """A keyed hand may have been mistyped, so resuming asks for it again."""
    where = "keyed in for" if keyed else "in front of"
    what = f"A card {where} {in_words(place)} was not dealt there."
    only: tuple[Ruling, ...] | None = None if keyed else ("void", "kill-hand")
    spot, seat = f"{place}.cards", seat_of(place)
    turn.deviate("card-swap", what, about=spot, seat=seat, only=only, again=keyed)
    if turn.round.proved.get(place) != "mismatch" and not (keyed and turn.state.holds):
        turn.record(HandProved(place=place, grade="mismatch"))


def grade_hands(live: Round) -> Grade:
    """The weakest evidence for any hand that decided the round."""
    grades = {live.proved.get(place, "assumed") for place in places_in_play(live)}
    weakest_first: tuple[Grade, ...] = ("mismatch", "assumed", "attested", "verified")
    return next(grade for grade in weakest_first if grade in grades)
