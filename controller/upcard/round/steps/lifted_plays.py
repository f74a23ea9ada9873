"""A Play that was in its player's hand as REVEAL was pressed.

It was chosen before the press, so putting it back is no new decision. Anything else is one.
"""

from upcard.game.bets import Bet
from upcard.game.wording import sentence_case
from upcard.round import deadlines
from upcard.round.checks.bets import check_bets
from upcard.round.events.bets import PlaysFixed, PlaysLifted
from upcard.round.places import spot_of
from upcard.round.turn import Turn
from upcard.round.values import Press, Stake


def note(turn: Turn, pressed: Press, undecided: list[int]) -> Press:
    """While they are off, because a spot's past is forgotten once they are back."""
    seats = [n for n in undecided if n not in pressed.lifted and _just_lifted(turn, pressed, n)]
    if seats:
        read = ((n, cents) for n in seats if (cents := _lifted_cents(turn, pressed, n)))
        lifted = tuple(sorted((*pressed.lifted, *seats)))
        turn.record(PlaysLifted(seats=lifted, cents=(*pressed.lifted_cents, *read)))
    return turn.state.press or pressed


def _just_lifted(turn: Turn, pressed: Press, number: int) -> bool:
    spot, timing, seat = spot_of(number, Bet.PLAY), turn.rules.timing, turn.round.seats[number]
    sight, past = turn.state.sight(spot), turn.state.past.get(spot)
    if past is None or past.rested is None or sight.covered is not False:
        return False
    if seat.called_ms is not None:
        return False  # REVEAL found its Ante swept, so this was a fold.
    # An antenna tells a sleeve, or a Play too small to stand, from one that is worth waiting for.
    read = turn.state.cents_on(spot) is not None
    if read and _lifted_cents(turn, pressed, number) < (seat.bets[Bet.ANTE].cents or 1):
        return False
    # One that never rested may have been a sleeve, and is given less time.
    just_ms = timing.rest_ms if past.rested else timing.restack_ms
    return pressed.at_ms - just_ms < sight.at_ms <= deadlines.last_moves(turn, pressed)


def _lifted_cents(turn: Turn, pressed: Press, number: int) -> int:
    """What lay there, or 0. An antenna is slow, so it may be reading that still."""
    spot = spot_of(number, Bet.PLAY)
    if turn.state.cents_on(spot) is None:
        return 0
    chips = turn.state.chips[spot]
    just_moved = chips.at_ms > pressed.at_ms - turn.rules.timing.rest_ms
    return turn.value(spot) or (just_moved and chips.rested) or 0


def fix_as_read(turn: Turn, pressed: Press) -> None:
    """Chips that are back are final at the amount that was lifted, so another amount holds."""
    plays = {
        number: Stake(cents, "read")
        for number, cents in pressed.lifted_cents
        if turn.round.seats[number].decision == "undecided"
        and all(turn.covered(spot_of(number, bet)) for bet in (Bet.ANTE, Bet.PLAY))
        and turn.value(spot_of(number, Bet.PLAY))
    }
    if plays:
        turn.record(PlaysFixed(plays=plays))
        check_bets(turn)


def must_rest(turn: Turn, pressed: Press, number: int) -> bool:
    """What came later than a restack would may only be a hand."""
    back_ms = turn.state.sight(spot_of(number, Bet.PLAY)).at_ms
    awaited = bool(pressed.waits_for) or back_ms > pressed.at_ms + turn.rules.timing.restack_ms
    return awaited and number in pressed.lifted and turn.round.seats[number].decision == "undecided"


def is_something_else(turn: Turn, pressed: Press, number: int) -> bool:
    """What covers the spot has no chips in it, or came too late to rest before the press lapses."""
    spot = spot_of(number, Bet.PLAY)
    rests_ms = turn.state.sight(spot).at_ms + turn.rules.timing.rest_ms
    too_late = rests_ms > deadlines.still_felt(turn, pressed, rests_ms)
    return must_rest(turn, pressed, number) and (too_late or turn.state.cents_on(spot) == 0)


def warn(turn: Turn, pressed: Press) -> None:
    """Of each that is back, once the dealer has been kept waiting."""
    for number in pressed.lifted if pressed.waits_for else ():
        spot = spot_of(number, Bet.PLAY)
        if turn.state.sight(spot).covered and turn.round.seats[number].decision != "fold":
            what = f"{sentence_case(spot.words)} was off its spot at REVEAL, and is back."
            turn.deviate("bet-returned", what, about=spot, seat=number)
