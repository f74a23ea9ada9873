"""What staff can ask of a table. The table checks the role itself."""

import json
import re
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from upcard.contract.base import Message, Model, Ruling
from upcard.game.money import MAX_CENTS

MAX_STAKE_CENTS = 100_000_000
MAX_NAME = 64
_NAME_PATTERN = rf"^[A-Za-z0-9_.:-]{{1,{MAX_NAME}}}$"

Card = Annotated[str, Field(pattern=r"^[2-9TJQKA][cdhs]$")]
Seat = Annotated[int, Field(ge=1, le=7)]
Place = Annotated[str, Field(pattern=r"^(dealer|seat[1-7])$")]
Name = Annotated[str, Field(pattern=_NAME_PATTERN)]
Text = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]+$", max_length=300)]
# Digits only, so that no name can be stored as one.
PlayerCard = Annotated[str, Field(pattern=r"^[0-9]{1,20}$")]
AfterLoss = Literal["already-paid", "pay-anyway"]


class _Action(Model):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Lock(_Action):
    """Accepted at once. If the felt then forbids it, the terminal's `notice` says why."""

    do: Literal["lock"] = "lock"


class Reveal(_Action):
    """Accepted at once. If a seat is then undecided, the terminal's `notice` says which."""

    do: Literal["reveal"] = "reveal"


class NextRound(_Action):
    """Close a settled round where no sensor can see that the felt is clear."""

    do: Literal["next_round"] = "next_round"


class SignIn(_Action):
    """The credential's holder takes over as dealer, between rounds."""

    do: Literal["sign_in"] = "sign_in"


class SignOut(_Action):
    do: Literal["sign_out"] = "sign_out"


class KeyCards(_Action):
    """Blind entry of the card or hand that the terminal's step asks for."""

    do: Literal["key_cards"] = "key_cards"
    cards: tuple[Card, ...] = Field(min_length=1, max_length=6, repr=False)


class ScanHand(_Action):
    """After the reveal: the next scans are this whole hand.

    With no deal on record it may be keyed in too, and replaces any hand entered there before.
    `withdraw` only takes that back, or gives up an entry. A hand with a result needs a supervisor.
    """

    do: Literal["scan_hand"] = "scan_hand"
    place: Place
    withdraw: bool = False


class CountStub(_Action):
    """The stub, or the whole deck where the terminal's step asks for that."""

    do: Literal["count_stub"] = "count_stub"
    count: int = Field(ge=0, le=200)


class EnterStake(_Action):
    """Again, to correct it. Once the seat's prize is verified, that needs a supervisor."""

    do: Literal["enter_stake"] = "enter_stake"
    seat: Seat
    bet: Name
    cents: int = Field(gt=0, le=MAX_STAKE_CENTS, strict=True)


class Declare(_Action):
    """A seat's decision, where its sensors cannot show it."""

    do: Literal["declare"] = "declare"
    seat: Seat
    decision: Literal["play", "fold"]


class CallFloor(_Action):
    """Hold the round for something that no sensor sees."""

    do: Literal["call_floor"] = "call_floor"
    about: Literal["exposed-card", "misdeal", "dispute"]


class OpenTable(_Action):
    do: Literal["open_table"] = "open_table"


class CloseTable(_Action):
    do: Literal["close_table"] = "close_table"


class ChangeDecks(_Action):
    do: Literal["change_decks"] = "change_decks"


class SetSpot(_Action):
    """Close or reopen a spot ("seat3.aces_up") or a whole seat ("seat3")."""

    do: Literal["set_spot"] = "set_spot"
    spot: Name
    closed: bool


class DealByHand(_Action):
    """Go on without the shuffler or shoe. Such rounds are unverified."""

    do: Literal["deal_by_hand"] = "deal_by_hand"
    on: bool


class SetLimits(_Action):
    """One bet's limits from the next round, within the range that the table's settings approve."""

    do: Literal["set_limits"] = "set_limits"
    bet: Name
    minimum: int = Field(gt=0, le=MAX_CENTS, strict=True)
    maximum: int = Field(gt=0, le=MAX_CENTS, strict=True)


class Rule(_Action):
    do: Literal["rule"] = "rule"
    hold: int
    ruling: Ruling
    reason: Text


class VerifyPrize(_Action):
    """The hand at the prize's `place`, entered blind. With no cards, the next scans are it."""

    do: Literal["verify_prize"] = "verify_prize"
    prize: Name
    cards: tuple[Card, ...] = Field(default=(), max_length=6, repr=False)


class ApprovePrize(_Action):
    """A prize that is `in_doubt` needs `after_loss`. With "already-paid", `slip` is the old one."""

    do: Literal["approve_prize"] = "approve_prize"
    prize: Name
    slip: Text = Field(max_length=64)
    after_loss: AfterLoss | None = None


class RejectPrize(_Action):
    do: Literal["reject_prize"] = "reject_prize"
    prize: Name
    reason: Text


class RateSeat(_Action):
    """For the seat's whole session, in place of what was said before.

    `card` is the number of the player's card, and `average_bet` their usual Ante.
    """

    do: Literal["rate_seat"] = "rate_seat"
    seat: Seat
    card: PlayerCard | None = Field(default=None, repr=False)
    average_bet: int | None = Field(default=None, gt=0, le=MAX_STAKE_CENTS, strict=True)


class JoinSeats(_Action):
    """One player has both seats, which then share a card.

    With no `other`, this seat is parted from the rest, and is left with no card.
    """

    do: Literal["join_seats"] = "join_seats"
    seat: Seat
    other: Seat | None


class EndSession(_Action):
    """The player has left, so the seat's next bet is somebody else's."""

    do: Literal["end_session"] = "end_session"
    seat: Seat


DealerAction = (
    Lock
    | Reveal
    | NextRound
    | SignOut
    | KeyCards
    | ScanHand
    | CountStub
    | EnterStake
    | Declare
    | CallFloor
)
SupervisorAction = (
    OpenTable
    | CloseTable
    | ChangeDecks
    | SetSpot
    | DealByHand
    | SetLimits
    | Rule
    | VerifyPrize
    | ApprovePrize
    | RejectPrize
    | RateSeat
    | JoinSeats
    | EndSession
)
Action = DealerAction | SupervisorAction | SignIn


class Credential(Model):
    """A badge, or a staff id with its PIN."""

    staff: str = Field(default="", max_length=64)
    pin: str = Field(default="", max_length=64, repr=False)
    badge: str = Field(default="", max_length=128, repr=False)


class Command(Message):
    """`boot` and `round` are those of the state that the sender was looking at.

    A retained command, one more than 30 s from the table's clock, or one for another boot or round
    is refused. Signing in and every supervisor's action need a credential.
    """

    id: Name
    boot: Name
    round: int
    sent_ms: int
    action: Action = Field(discriminator="do")
    credential: Credential | None = None


class Reply(Message):
    """Sent after the commit. A refusal has a stable `code` and a sentence."""

    id: str
    ok: bool
    code: str = ""
    message: str = ""


def id_in(payload: bytes) -> str:
    """The id in a malformed command or request, so that its sender can match the refusal to it."""
    try:
        found = json.loads(payload)["id"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return found if isinstance(found, str) and re.fullmatch(_NAME_PATTERN, found) else ""
