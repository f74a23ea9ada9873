"""Pay and take, from the results on the terminal."""

from upcard.contract.views import SeatView
from upcard_sim.people.station import Station
from upcard_sim.plans import SMALLEST_BET_CENTS
from upcard_sim.truth.rounds import amount
from upcard_sim.world import pace
from upcard_sim.world.felt import DEALER, bet_spot, card_spot, seat_place


async def pay_and_take(at: Station) -> bool:
    """False if a hold or a prize interrupted it; the next call goes on from there."""
    round_, state = at.round, at.terminal.state
    seats = [seat for seat in state.round.seats if seat.seat not in round_.paid]
    if round_.errs("wrong-pay-order"):
        seats.reverse()
        round_.masked |= any(map(at.felt.is_aside, at.felt.spots_with_cards()))
    for seat in seats:
        if at.terminal.state.step.code != "pay":
            return False
        await _settle(at, seat)
        round_.paid.add(seat.seat)
    if at.rules.rig.chip_antennas:
        # Winnings lie where an antenna can count them before the players gather them in.
        await at.pace.pause(2 * pace.RESTACK.longest_ms + pace.THINK.longest_ms)
    if at.terminal.state.holds:
        return False
    await at.take_cards(card_spot(DEALER))
    return True


async def _settle(at: Station, seat: SeatView) -> None:
    place = card_spot(seat_place(seat.seat))
    if at.felt.cards(place):
        await at.pace.move(pace.PAY_SEAT)
    for payment in seat.payments:
        if payment.result == "lose":
            await at.set_chips(bet_spot(seat.seat, payment.bet), 0)
    won = _winnings(seat, at.round.stakes.get(seat.seat, {}))
    if (
        at.round.plan.mistake == "overpay"
        and seat.seat == at.culprit()
        and at.round.errs("overpay")
    ):
        won += SMALLEST_BET_CENTS
    if seat.seat not in at.round.prizes:
        await at.set_chips(bet_spot(seat.seat, "payout"), won)
    await at.take_cards(place)


def _winnings(seat: SeatView, stakes: dict[str, int]) -> int:
    wins = (payment for payment in seat.payments if payment.result == "win")
    return sum(payment.hand_over or amount(payment, stakes) or 0 for payment in wins)
