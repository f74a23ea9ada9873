"""What can happen to a table. A command can be refused; an observation cannot."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.contract.base import Person
from upcard.contract.commands import Action
from upcard.contract.pool import Answer, Heard, PoolTerms
from upcard.round.places import Spot
from upcard.round.setup import Declined, Setup, StaffChange, StaffSeen
from upcard.round.values import Cards, Change, Device, Packet, Shuffle


@dataclass(frozen=True, slots=True)
class Configured:
    """What goes with the rules that the core is given from now on."""

    setup: Setup
    declined: Declined | None = None


@dataclass(frozen=True, slots=True)
class StaffRead:
    """`changes` are None if they are not known."""

    staff: StaffSeen
    changes: tuple[StaffChange, ...] | None
    from_office: bool


@dataclass(frozen=True, slots=True)
class Dismissed:
    dealer: Person


@dataclass(frozen=True, slots=True)
class Start:
    """`blind_ms` is the time since the journal's last record. `lost` says what it has lost."""

    boot: str
    version: str
    digests: dict[str, str]
    simulated: bool
    devices: dict[str, Device]
    blind_ms: int
    lost: str | None = None
    own: dict[str, str] | None = None
    configured: Configured | None = None


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed."""


@dataclass(frozen=True, slots=True)
class Commanded:
    """`by` has proved who they are. `draw` is random, from 0 to 99, for sampling rounds."""

    action: Action
    by: Person | None = None
    draw: int = 0


@dataclass(frozen=True, slots=True)
class Refusal:
    """A command was turned away, with `unrecorded` others since the last that was recorded."""

    code: str
    message: str
    source: Literal["keypad", "mqtt"]
    unrecorded: int = 0
    command: str = ""
    by: Person | None = None


@dataclass(frozen=True, slots=True)
class Spots:
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True)
class BlindSpell:
    """The controller stood still, or could take in no more, so nothing looked at the felt."""

    since_ms: int
    at_ms: int


@dataclass(frozen=True, slots=True)
class Chatter:
    """A spot changes faster than anything on a table moves, and goes unheard until it stops."""

    spot: Spot
    at_ms: int


@dataclass(frozen=True, slots=True)
class ChipValue:
    spot: Spot
    cents: int | None
    at_ms: int


@dataclass(frozen=True, slots=True)
class CardTags:
    spot: Spot
    cards: Cards | None = field(repr=False)
    at_ms: int


@dataclass(frozen=True, slots=True)
class SurveyDone:
    token: int


@dataclass(frozen=True, slots=True)
class DeviceHealth:
    name: str
    online: bool
    why: str = ""
    identity: str = ""


@dataclass(frozen=True, slots=True)
class DeviceAlarm:
    name: str
    kind: Literal["jam", "lid-open", "warning"]
    text: str
    shuffle: int | None


@dataclass(frozen=True, slots=True)
class DeckIn:
    deck: str


@dataclass(frozen=True, slots=True)
class Shuffled:
    shuffle: Shuffle


@dataclass(frozen=True, slots=True)
class PacketOut:
    shuffle: int
    index: int
    packet: Packet


@dataclass(frozen=True, slots=True)
class StubOut:
    shuffle: int
    cards: tuple[str | None, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class CardOut:
    card: str | None = field(repr=False)
    at_ms: int


@dataclass(frozen=True, slots=True)
class Scan:
    card: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class PoolHealth:
    """`trouble` says why progressive bets cannot be taken, or is None if they can."""

    trouble: str | None


@dataclass(frozen=True, slots=True)
class PoolJoined:
    """The pool has taken this table. One of release 1 tells no `terms`."""

    terms: PoolTerms | None


@dataclass(frozen=True, slots=True)
class PoolAnswer:
    answer: Answer


@dataclass(frozen=True, slots=True)
class TwinMet:
    """Another controller has run under this table's id. `what` says which of the two stops."""

    what: str


@dataclass(frozen=True, slots=True)
class PoolHeard:
    """What the pool last heard from this table. The core is given only what the journal lacks."""

    heard: Heard
    of_this_journal: bool = True


@dataclass(frozen=True, slots=True)
class RatingAnswered:
    session: str


Happening = (
    Start
    | Configured
    | StaffRead
    | Dismissed
    | Tick
    | Commanded
    | Refusal
    | Spots
    | BlindSpell
    | Chatter
    | ChipValue
    | CardTags
    | SurveyDone
    | DeviceHealth
    | DeviceAlarm
    | DeckIn
    | Shuffled
    | PacketOut
    | StubOut
    | CardOut
    | Scan
    | PoolHealth
    | PoolJoined
    | PoolAnswer
    | TwinMet
    | PoolHeard
    | RatingAnswered
)


class Input(NamedTuple):
    at_ms: int
    what: Happening
