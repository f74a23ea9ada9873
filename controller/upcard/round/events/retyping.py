"""Events of putting a typing error right."""

from upcard.round.copying import replace
from upcard.round.events.base import Event, round_of
from upcard.round.state import State


class DeviationWithdrawn(Event, kind="deviation-withdrawn"):
    """It stays on record, and holds nothing. `clears` is the check that only it had marred."""

    deviation: int
    code: str
    clears: str | None

    def apply(self, state: State) -> State:
        live = round_of(state)
        grades = {check: grade for check, grade in live.grades.items() if check != self.clears}
        return replace(
            state,
            round=replace(live, grades=grades),
            holds=tuple(hold for hold in state.holds if hold.id != self.deviation),
            deviations=tuple(
                replace(each, withdrawn=True) if each.id == self.deviation else each
                for each in state.deviations
            ),
        )
