from typing import get_args

import pytest

from tests.support.core import SUPERVISOR, Core
from tests.support.project import DOCS
from upcard.contract import commands as do
from upcard.contract.base import Phase
from upcard.round.events.base import OutOfPlace
from upcard.round.events.play import DecisionsOpened
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.transitions import TRANSITIONS


def diagram():
    arrows = (f"    {each.before} --> {each.after}: {each.when}" for each in TRANSITIONS)
    return "\n".join(
        ("```mermaid", "stateDiagram-v2", f"    [*] --> {State().phase}", *arrows, "```")
    )


def test_the_manual_draws_the_table():
    assert diagram() in (DOCS / "checks.md").read_text(), f"It should hold:\n{diagram()}"


def test_play_takes_every_transition_and_no_other():
    core = Core()
    for steps in range(3):
        core.lock(1)
        for step in (core.deal, lambda: (core.play(1), core.reveal()))[:steps]:
            step()
        core.command(do.CallFloor(about="misdeal"))
        core.rule("void")
        core.collect(1)
        core.shuffle()
    core.command(do.CloseTable(), SUPERVISOR)

    taken, state = set(), State()
    for event in core.events:
        before, state = state.phase, evolve(state, event)
        if state.phase != before:
            taken.add((before, type(event), state.phase))
    assert taken == {each[:3] for each in TRANSITIONS}


@pytest.mark.parametrize("phase", [phase for phase in get_args(Phase) if phase != "dealing"])
def test_an_event_out_of_turn_is_refused(phase):
    with pytest.raises(OutOfPlace):
        evolve(State(phase=phase), DecisionsOpened())
