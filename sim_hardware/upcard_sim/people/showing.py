"""A retrofit's dealer, who knows a progressive win on sight and tells the table of it."""

from upcard.contract.commands import ScanHand
from upcard.contract.views import DealerState
from upcard_sim.people.station import Station
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.rig.console import Console
from upcard_sim.truth import oracle
from upcard_sim.world.felt import seat_place
from upcard_sim.world.procedure import HAND


def next_to_enter(at: Station) -> str | None:
    """A hand that the screen should have and has not, or shows with a wrong card."""
    view = at.terminal.state.round
    shown = {seat_place(seat.seat): seat for seat in view.seats}
    due = map(seat_place, sorted(filter(lambda seat: _wins(at, seat), at.round.stakes))[::-1])
    for place in due:
        seat = shown.get(place)
        # One that pulled its Ante and then played shows as folded, and the table takes no hand.
        if seat is None or not (seat.hand or seat.prize or seat.decision == "fold"):
            return place
    hands = {place: seat.hand for place, seat in shown.items()} | {"dealer": view.dealer}
    for place, hand in hands.items():
        if hand and hand.cards and sorted(hand.cards) != sorted(at.round.hands.get(place, ())):
            return place
    return None


def _wins(at: Station, seat: int) -> bool:
    round_, hand = at.round, at.round.hand(seat)
    if len(set(hand)) != HAND or round_.folded(seat) or seat in round_.dead:
        return False
    pays = oracle.progressive(at.game.name)
    line = pays.line(hand)
    bettors = [each for each, bets in round_.stakes.items() if "progressive" in bets]
    if seat in bettors:
        return line in (*pays.shares, *pays.for_one)
    return bool(bettors) and line in pays.envy_cents


async def pick(at: Station, console: Console, place: str) -> bool:
    """Whether the terminal now asks for that hand. One that has a result needs a supervisor."""

    def asks(state: DealerState) -> bool:
        return state.step.place == place and "to go" not in state.step.text

    seat = next((each for each in at.round.stakes if seat_place(each) == place), None)
    if seat and await console.pick_seat(seat) and await at.terminal.shows_within(ANSWER_S, asks):
        return True
    if (await at.terminal.command(ScanHand(place=place))).code == "not-permitted":
        await at.terminal.command(ScanHand(place=place), at.crew["supervisor"].credential)
    return await at.terminal.shows_within(ANSWER_S, asks)
