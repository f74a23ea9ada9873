"""What the felt's page can ask for. Each is something that a hand could do at a real table."""

from typing import Literal

from pydantic import ConfigDict, Field, RootModel

from upcard.contract.base import Model
from upcard.contract.commands import MAX_STAKE_CENTS, Name, Place, Seat
from upcard.game.sections import MAX_PLAY_MULTIPLE


class _Move(Model):
    model_config = ConfigDict(extra="forbid")


class PutChips(_Move):
    do: Literal["put_chips"]
    spot: Name
    cents: int = Field(gt=0, le=MAX_STAKE_CENTS)


class TakeChips(_Move):
    do: Literal["take_chips"]
    spot: Name


class Decide(_Move):
    """`times` the Ante goes on the Play spot; with 0 the seat folds."""

    do: Literal["decide"]
    seat: Seat
    times: int = Field(ge=0, le=MAX_PLAY_MULTIPLE)


class TouchCards(_Move):
    """Deal to a card spot during the deal, and otherwise pick up what lies there."""

    do: Literal["touch"]
    place: Place


class KeepSixth(_Move):
    """`index` counts from the bottom of the packet in hand. The rest are discarded."""

    do: Literal["keep_sixth"]
    index: int = Field(ge=0, le=5)


class ScanCards(_Move):
    """The dealer's sixth card, or a whole hand."""

    do: Literal["scan"]
    what: Literal["sixth"] | Place


class PressKey(_Move):
    do: Literal["press"]
    key: Literal["lock", "reveal", "void", "enter"]


class ShowBadge(_Move):
    do: Literal["show_badge"]
    staff: Name


class Force(_Move):
    """`hand` is a name such as "royal-flush", or the cards themselves; empty takes it back."""

    do: Literal["force"]
    place: Place
    hand: str = Field(max_length=60)


class Plug(_Move):
    """`name` is a device, or else the controller or the broker."""

    do: Literal["plug"]
    name: str = Field(max_length=64)
    plugged: bool


class Chore(_Move):
    do: Literal["pull", "discard", "unload", "deal_for_me", "clear", "seat_players"]


Move = (
    PutChips
    | TakeChips
    | Decide
    | TouchCards
    | KeepSixth
    | ScanCards
    | PressKey
    | ShowBadge
    | Force
    | Plug
    | Chore
)


class MoveRequest(RootModel[Move]):
    root: Move = Field(discriminator="do")
