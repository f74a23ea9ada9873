"""The Play that a killed hand loses. The dealer sweeps its chips, so the reveal cannot find it.

Doubt leans to recording it. The dealer can take only what is there, and a void returns it only "if
it was taken".
"""

from upcard.game.bets import Bet
from upcard.round.events.play import HandKilled
from upcard.round.places import Spot, spot_of
from upcard.round.turn import Turn
from upcard.round.values import Stake


def kill_hand(turn: Turn, number: int) -> None:
    seat, spot = turn.round.seats[number], spot_of(number, Bet.PLAY)
    past = turn.state.past.get(spot)
    restacked = past is not None and past.rested and not turn.cleared(spot)
    # One that REVEAL found lies there still, though its sensor has failed.
    lies = _is_a_chip(turn, spot, turn.rules.timing.restack_ms) or restacked or spot in seat.lying
    down = lies and seat.decision == "undecided"
    turn.record(HandKilled(seat=number, play=(_read(turn, spot) or seat.play) if down else None))


def find_killed_play(turn: Turn, number: int) -> None:
    """One that was unseen at the ruling, or in its player's hand, or too new to be sure of."""
    seat, spot = turn.round.seats[number], spot_of(number, Bet.PLAY)
    sight, past = turn.state.sight(spot), turn.state.past.get(spot)
    if not (seat.dead and seat.decision == "undecided" and sight.covered and past):
        return
    timing = turn.rules.timing
    lifted = past.restless_ms <= seat.killed_ms < sight.at_ms
    # That may also be a sleeve, and then the hand of the dealer who sweeps.
    put_back = lifted and turn.covered(spot) and _is_a_chip(turn, spot, timing.rest_ms)
    stayed = sight.at_ms <= seat.killed_ms and (
        turn.state.press or _is_a_chip(turn, spot, timing.restack_ms)
    )
    if put_back or stayed or turn.state.is_as_found(spot):
        turn.record(HandKilled(seat=number, play=_read(turn, spot) or seat.play))


def _is_a_chip(turn: Turn, spot: Spot, after_ms: int) -> bool:
    """And not a passing hand. What a sensor finds as it comes back may have lain any time."""
    state, sight = turn.state, turn.state.sight(spot)
    return sight.covered is True and (
        bool(state.cents_on(spot)) or state.is_as_found(spot) or turn.passed(sight.at_ms + after_ms)
    )


def _read(turn: Turn, spot: Spot) -> Stake | None:
    """An antenna is slow, so its amount may be that of chips which have just been changed."""
    sight, chips = turn.state.sight(spot), turn.state.chips.get(spot)
    put_down = sight.covered is True and turn.now_ms - sight.at_ms < turn.rules.timing.rest_ms
    unread = put_down and chips is not None and chips.at_ms < sight.since_ms
    return None if unread else turn.state.stake_on(spot)
