"""Were the seats paid from the dealer's right, and the right amounts?"""

from itertools import pairwise

from upcard.contract.base import Grade
from upcard.game.money import format_money
from upcard.game.results import SeatResult, Settlement
from upcard.round.checks.hands import places_in_play
from upcard.round.events.play import PayoutSeen
from upcard.round.places import Area, Place, Spot, spot_of
from upcard.round.prizes.awards import won
from upcard.round.state import Round, Sight
from upcard.round.turn import Turn


def unclear_payouts(turn: Turn) -> tuple[Spot, ...]:
    """Antennas that are down, or on which the last round's winnings still lie."""
    spots = (spot_of(number, Area.PAYOUT) for number in turn.round.seats)
    return tuple(
        spot
        for spot in spots
        if spot in turn.rules.rig.chip_antennas and turn.state.cents_on(spot) != 0
    )


def payouts_at_rest(turn: Turn) -> bool:
    """An antenna reports a second or more behind the card spots, so the felt can be bare first."""
    spots = (spot_of(number, Area.PAYOUT) for number in turn.round.seats)
    return all(turn.value(spot) for spot in spots if turn.state.cents_on(spot))


def check_payouts(turn: Turn) -> None:
    live = turn.round
    if not turn.state.chips or (settlement := _in_full(live)) is None:
        return
    for result in settlement.seats:
        spot = spot_of(result.seat, Area.PAYOUT)
        cents = turn.value(spot)
        if not cents or spot in live.gaps:
            continue
        if cents > live.seats[result.seat].paid:
            turn.record(PayoutSeen(seat=result.seat, cents=cents))
        due = _due(live, result)
        if due is not None and cents > due:
            turn.deviate("overpay", _paid(result.seat, cents, due), about=spot, seat=result.seat)


def grade_payouts(turn: Turn) -> None:
    """At the close, because a payment may be made in several stacks."""
    live = turn.round
    watched = any(spot.use == Area.PAYOUT for spot in turn.rules.rig.chip_antennas)
    if not watched or (settlement := _in_full(live)) is None:
        turn.grade("payouts", "assumed")
        return
    grade: Grade = "verified"
    for result in settlement.seats:
        spot, paid = spot_of(result.seat, Area.PAYOUT), live.seats[result.seat].paid
        due = _due(live, result)
        if spot in live.gaps or spot not in turn.state.chips:
            grade = "inconclusive"
        elif due is not None and 0 < paid < due:
            turn.deviate("underpay", _paid(result.seat, paid, due), about=spot, seat=result.seat)
        elif paid != due:
            grade = "inconclusive"
    turn.grade("payouts", grade)


def _in_full(live: Round) -> Settlement | None:
    """The progressive alone does not say what a seat is due."""
    settlement = live.showdown.settlement
    return settlement if settlement and settlement.whole else None


def _due(live: Round, result: SeatResult) -> int | None:
    """None where a stake is unknown, or a prize may have been paid by slip instead of in chips."""
    wins = [won(payment) for payment in result.payments if payment.result == "win"]
    if None in wins or live.seats[result.seat].prize:
        return None
    return sum(cents or 0 for cents in wins)


def _paid(seat: int, paid: int, due: int) -> str:
    return f"Seat {seat} was paid {format_money(paid)}, and is due {format_money(due)}."


def grade_pay_order(turn: Turn) -> None:
    """Pay order is the order in which cards leave the played seats."""
    live = turn.round
    places = places_in_play(live)[1:]
    if not places:
        return
    if not turn.rules.card_spots:
        turn.grade("pay-order", "assumed")
        return
    left = [(place, sights) for place in places if (sights := _left(turn, live, place))]
    grade: Grade = "verified" if len(left) == len(places) else "inconclusive"
    for (first, first_left), (second, second_left) in pairwise(left):
        # A sleeve that lingers where the cards were makes them seem to leave later than they did.
        if second_left[-1].at_ms + turn.rules.timing.brush_ms // 2 < first_left[0].since_ms:
            what = f"The dealer settled {second.words} before {first.words}."
            turn.deviate("wrong-pay-order", what)
        elif second_left[0].since_ms < first_left[-1].at_ms:
            grade = "inconclusive"
    turn.grade("pay-order", grade)


def _left(turn: Turn, live: Round, place: Place) -> list[Sight]:
    """Each time that the cards may have left for good: what came after may have been a hand."""
    touches = [touch for touch in live.touches if touch.place == place]
    if place.card_spot in live.gaps or any(touch.ended is None for touch in touches):
        return []
    return [
        touch.ended
        for touch in touches
        if touch.ended and touch.ended.since_ms - touch.began.at_ms >= turn.rules.timing.brush_ms
    ]
