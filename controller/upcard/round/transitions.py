"""The round's phases, and the one table of what moves it between them.

No event sets the phase itself, and `evolve` refuses one that comes out of turn. A hold is not a
phase: it lies over one, and stops the round from advancing until it is ruled on. LOCK and REVEAL
belong to separate phases, so a double press cannot advance twice.

The diagram in docs/checks.md is drawn from this table, and a test holds it there.
"""

from typing import NamedTuple

from upcard.contract.base import Phase
from upcard.round.events.base import Event, OutOfPlace
from upcard.round.events.play import DecisionsOpened, Locked, Revealed, RoundClosed
from upcard.round.events.table import TableClosed, TableOpened


class Transition(NamedTuple):
    before: Phase
    event: type[Event]
    after: Phase
    when: str


TRANSITIONS = (
    Transition("closed", TableOpened, "betting", "a supervisor opens the table"),
    Transition("betting", TableClosed, "closed", "a supervisor closes it"),
    Transition("betting", Locked, "dealing", "LOCK"),
    Transition("dealing", DecisionsOpened, "deciding", "the deal is checked"),
    Transition("dealing", RoundClosed, "betting", "void"),
    Transition("deciding", Revealed, "settling", "REVEAL"),
    Transition("deciding", RoundClosed, "betting", "void"),
    Transition("settling", RoundClosed, "betting", "the cards are collected, or void"),
)

_AFTER = {(each.before, each.event): each.after for each in TRANSITIONS}
_MOVING = {each.event for each in TRANSITIONS}


def phase_after(phase: Phase, event: Event) -> Phase:
    if type(event) not in _MOVING:
        return phase
    if (phase, type(event)) not in _AFTER:
        raise OutOfPlace(f"{event.kind} cannot come while {phase}")
    return _AFTER[phase, type(event)]
