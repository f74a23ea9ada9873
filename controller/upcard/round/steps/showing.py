"""With no deal on record: the dealer picks a hand to enter, and puts a wrong entry right."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.game.wording import sentence_case
from upcard.round.admission import supervises
from upcard.round.checks.hands import places_in_play
from upcard.round.checks.retyping import withdraw
from upcard.round.checks.shown import (
    counts_for_itself,
    left_standing,
    may_earn_envy,
    settles_in_full,
)
from upcard.round.events.play import EntryChanged
from upcard.round.events.showing import HandWithdrawn
from upcard.round.places import Area, Place, Spot
from upcard.round.prizes.verifying import reject
from upcard.round.state import Round, State
from upcard.round.turn import Turn
from upcard.round.values import CardEntry, Deviation

_IN_ERROR = "The hand was entered in error."


def pick_hand(turn: Turn, action: do.ScanHand, by: Person) -> None:
    """Picking a hand again starts it afresh."""
    place = Place(action.place)
    if turn.state.holds:
        raise Refused("held", "Play is held until a supervisor has dealt with it.")
    if not action.withdraw:
        _require_a_hand(turn, place)
        if place in turn.deal.hands:
            _take_out(turn, place, by)
        turn.record(EntryChanged(entry=CardEntry(place)))
    elif place == turn.state.picked:
        turn.record(EntryChanged(entry=None))
    elif place in turn.deal.hands:
        _take_out(turn, place, by)
    else:
        _give_up_settling_in_full(turn, place, by)


def _give_up_settling_in_full(turn: Turn, place: Place, by: Person) -> None:
    """The hand is asked for only because the dealer's was shown, so that one goes."""
    rules, live = turn.rules, turn.round
    if not (live.showdown.to_settle and settles_in_full(rules, live)):
        raise Refused("no-hand", f"No hand has been entered for {place.words}.")
    if rules.shows_every_hand:
        raise Refused("wrong-step", "This table needs every hand. If one is gone, call the floor.")
    _take_out(turn, Place.DEALER, by)


def _require_a_hand(turn: Turn, place: Place) -> None:
    rules, live, number = turn.rules, turn.round, place.seat
    if number is None:
        if rules.progressive_only:
            raise Refused("no-hand", "This table settles only the progressive.")
        if not rules.shows_every_hand and _has_prizes(turn.state, live):
            raise Refused(
                "wrong-step", "A prize has been opened, so read the other hands yourself."
            )
        return
    if number in live.seats:
        dealt = place in places_in_play(live) or bool(left_standing(rules, live, number))
    else:
        dealt = rules.progressive_only and number in rules.bet_spots
    if not dealt:
        raise Refused("no-hand", "There is no hand in play there.")
    if not (counts_for_itself(rules, live, place) or may_earn_envy(rules, live)):
        what = f"{sentence_case(place.words)} had no progressive bet at the lock."
        raise Refused("no-progressive-bet", what)


def _has_prizes(state: State, live: Round) -> bool:
    return bool(state.hand_prizes) or any(seat.prize for seat in live.seats.values())


def _is_verified(state: State, live: Round, place: Place) -> bool:
    """Any seat's prize may rest on the dealer's hand."""
    seats = {number for number, seat in live.seats.items() if seat.prize == "paid"}
    seats |= {prize.seat for prize in state.hand_prizes if prize.verified_by}
    return place.seat in seats if place.seat else bool(seats)


def _take_out(turn: Turn, place: Place, by: Person) -> None:
    """A dealer could otherwise move one winning hand from seat to seat, and pay each."""
    if _is_verified(turn.state, turn.round, place):
        raise Refused("hand-final", "A prize has been verified on that hand, so it stands.")
    if _moved_money(turn.round, place) and not supervises(turn.state, by):
        raise Refused("not-permitted", "That hand has a result, so a supervisor must withdraw it.")
    _withdraw(turn, place, by)


def _moved_money(live: Round, place: Place) -> bool:
    settlement = live.showdown.settlement
    if settlement is None:
        return False
    if settlement.whole or (place.seat and live.seats[place.seat].prize):
        return True
    return any(
        payment.result == "win" and (payment.from_seat or result.seat) == place.seat
        for result in settlement.seats
        for payment in result.payments
    )


def _withdraw(turn: Turn, place: Place, by: Person) -> None:
    for prize in turn.state.hand_prizes:
        if prize.seat == place.seat:
            reject(turn, prize, by, _IN_ERROR)
    turn.record(HandWithdrawn(place=place, by=by))


def ask_again(turn: Turn, hold: Deviation, by: Person) -> None:
    """A supervisor has resumed, so the hand that the hold is about is to be entered afresh."""
    spot = Spot.named(hold.about)
    if hold.code not in ("duplicate-card", "card-swap") or not spot.place or spot.use != Area.CARDS:
        return
    if spot.place in turn.deal.hands and not _is_verified(turn.state, turn.round, spot.place):
        _withdraw(turn, spot.place, by)
        withdraw(turn, hold)
