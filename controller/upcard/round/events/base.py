from typing import Any, ClassVar

from pydantic import Field

from upcard.contract.base import Model
from upcard.round.copying import replace
from upcard.round.state import Deal, Round, Seat, Showdown, State

KINDS: dict[str, type["Event"]] = {}


class OutOfPlace(ValueError):
    """An event that cannot follow those before it, as in a journal that has been edited."""


class Event(Model):
    kind: ClassVar[str]
    format: int = Field(1, ge=1, le=1, exclude=True)

    def __init_subclass__(cls, *, kind: str, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.kind = kind
        KINDS[kind] = cls

    def apply(self, state: State) -> State:
        """An event that is only a record changes nothing."""
        return state

    def dump(self) -> str:
        return self.model_dump_json()

    def __repr__(self) -> str:
        # Most events hold cards, so none shows its fields.
        return f"{type(self).__name__}()"

    __str__ = __repr__


def round_of(state: State) -> Round:
    if state.round is None:
        raise OutOfPlace("no round is open")
    return state.round


def with_deal(state: State, deal: Deal) -> State:
    return replace(state, round=replace(round_of(state), deal=deal))


def with_showdown(state: State, showdown: Showdown) -> State:
    return replace(state, round=replace(round_of(state), showdown=showdown))


def with_seat(state: State, number: int, seat: Seat) -> State:
    """Whatever changes a seat after the reveal changes its result."""
    live = round_of(state)
    showdown = replace(live.showdown, to_settle=live.showdown.revealed_ms is not None)
    return replace(
        state, round=replace(live, seats={**live.seats, number: seat}, showdown=showdown)
    )
