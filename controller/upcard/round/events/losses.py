"""Events of a journal that stepped back."""

from upcard.contract.base import Person
from upcard.round.copying import replace
from upcard.round.events.base import Event, OutOfPlace
from upcard.round.state import State
from upcard.round.values import Loss


class HistoryLost(Event, kind="history-lost"):
    """Recorded again as the pool says what it has. `found` is what this one adds to `loss`."""

    loss: Loss
    found: tuple[str, ...]

    def apply(self, state: State) -> State:
        return replace(state, loss=self.loss, dealt_since_loss=())


class LossAccepted(Event, kind="loss-accepted"):
    """By one of the two people that it takes."""

    by: Person
    reason: str

    def apply(self, state: State) -> State:
        if state.loss is None or not state.loss.open:
            raise OutOfPlace("no loss is waiting to be accepted")
        loss = replace(state.loss, accepted_by=(*state.loss.accepted_by, self.by))
        return replace(state, loss=loss, notice=None)
