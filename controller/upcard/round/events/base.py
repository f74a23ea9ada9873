from typing import Any, ClassVar

from upcard.contract.base import Model
from upcard.round.copying import replace
from upcard.round.state import Round, Seat, State

KINDS: dict[str, type["Event"]] = {}


class OutOfPlace(ValueError):
    """An event that cannot follow those before it, as in a journal that has been edited."""


class Event(Model):
    kind: ClassVar[str]

    def __init_subclass__(cls, *, kind: str, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.kind = kind
        KINDS[kind] = cls

    def apply(self, state: State) -> State:
        """An event that is only a record changes nothing."""
        return state

    def dump(self) -> str:
        return self.model_dump_json()

    def __repr_args__(self) -> list[tuple[str, Any]]:
        # Most events hold cards, so none shows its fields.
        return []


def round_of(state: State) -> Round:
    if state.round is None:
        raise OutOfPlace("no round is open")
    return state.round


def with_seat(state: State, number: int, seat: Seat) -> State:
    """Whatever changes a seat after the reveal changes its result."""
    live = round_of(state)
    seats = {**live.seats, number: seat}
    return replace(state, round=replace(live, seats=seats, to_settle=live.revealed_ms is not None))
