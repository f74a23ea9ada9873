"""A deviation that rested on what someone typed goes with the entry, and so does its mismatch."""

from upcard.round.deviations import CATALOGUE
from upcard.round.events.retyping import DeviationWithdrawn
from upcard.round.turn import Turn
from upcard.round.values import Deviation


def withdraw(turn: Turn, raised: Deviation) -> None:
    check = CATALOGUE[raised.code].check
    others = (each for each in turn.state.deviations if each.id != raised.id and not each.withdrawn)
    clears = None if any(CATALOGUE[each.code].check == check for each in others) else check
    turn.record(DeviationWithdrawn(deviation=raised.id, code=raised.code, clears=clears))
    if clears and (grade := turn.round.sound_grades.get(clears)):
        turn.grade(clears, grade)
