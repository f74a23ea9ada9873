"""Pay and take, seat by seat, from the moves on the terminal."""

from upcard.contract.commands import CallFloor
from upcard_sim.people import moves
from upcard_sim.people.station import Station
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.plans import SMALLEST_BET_CENTS
from upcard_sim.world import pace
from upcard_sim.world.felt import DEALER, card_spot, seat_place


async def pay_and_take(at: Station) -> bool:
    """False if a hold or a prize interrupted it; the next call goes on from there."""
    round_ = at.round
    seats = [seat.seat for seat in at.terminal.state.round.seats]
    if round_.errs("wrong-pay-order"):
        seats.reverse()
        round_.masked |= any(map(at.felt.is_aside, at.felt.spots_with_cards()))
    for seat in seats:
        if at.terminal.state.step.code != "pay":
            return False
        await _settle(at, seat)
        if seat == round_.plan.disputed_at and not round_.floor_called:
            round_.floor_called = True
            await at.terminal.command(CallFloor(about="dispute"))
            await at.terminal.shows_within(ANSWER_S, lambda state: state.holds)
            return False
    if at.terminal.state.step.code == "pay":
        # A chip that is no bet may lie at a seat that is not in the round.
        await moves.follow(at)
    if at.rules.rig.chip_antennas:
        # Winnings lie where an antenna can count them before the players gather them in.
        await at.pace.pause(2 * pace.RESTACK.longest_ms + pace.THINK.longest_ms)
    if at.terminal.state.holds:
        return False
    await at.take_cards(card_spot(DEALER))
    return True


async def _settle(at: Station, seat: int) -> None:
    place = card_spot(seat_place(seat))
    if at.felt.cards(place):
        await at.pace.move(pace.PAY_SEAT)
    errs = at.round.plan.mistake == "overpay" and seat == at.culprit() and at.round.errs("overpay")
    await moves.follow(at, seat, too_much=SMALLEST_BET_CENTS * errs)
    await at.take_cards(place)
