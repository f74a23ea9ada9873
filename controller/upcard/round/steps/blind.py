"""Times when spots could not be seen: a frozen controller, or a chattering sensor."""

from dataclasses import replace

from upcard.round import inputs
from upcard.round.events.bets import SpotFaulted, Unwatched
from upcard.round.events.sensing import Sensed
from upcard.round.events.table import Pressed
from upcard.round.steps import presses
from upcard.round.turn import Turn
from upcard.round.values import Change


def unwatched(turn: Turn, blind: inputs.BlindSpell) -> None:
    if press := turn.state.press:
        # What was polled for this press is stale, so it begins again.
        again = replace(press, token=turn.state.next_id, at_ms=blind.at_ms, surveyed=False)
        turn.record(Pressed(press=again))
    if turn.state.round:
        spots = tuple(sorted(turn.rules.rig.sensed))
        turn.record(Unwatched(spots=spots, since_ms=blind.since_ms, at_ms=blind.at_ms))
        seconds = (blind.at_ms - blind.since_ms) / 1000
        turn.deviate("blind-spell", f"The felt went unwatched for {seconds:.1f} s.")


def chatters(turn: Turn, fault: inputs.Chatter) -> None:
    turn.record(Sensed(changes=(Change(fault.spot, None, fault.at_ms, fault.at_ms),)))
    turn.record(SpotFaulted(spot=fault.spot))


def name_faulty_spots(turn: Turn) -> None:
    """Once in each round, for as long as the fault lasts."""
    for spot in turn.state.faulty:
        if not turn.state.is_closed(spot):
            what = f"{presses.name_spot(spot)} is faulty: its sensor keeps changing."
            turn.deviate("spot-fault", what, about=spot)
