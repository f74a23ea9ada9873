"""What tables and a progressive pool say to each other.

A table commits a request before sending it, and resends the oldest until it is answered. The pool
answers after its own commit, and gives the same id the same answer.
"""

from hashlib import sha256
from typing import Annotated, Literal

from pydantic import Field

from upcard.contract.base import Message, Model, Snapshot, Status
from upcard.contract.commands import MAX_STAKE_CENTS, Name, Seat, Text
from upcard.game.levels import THE_METER, LevelName

MAX_REQUEST_BYTES = 8192

Count = Annotated[int, Field(ge=0, lt=2**53)]


class Join(Model):
    """Sent after each start of either side. `terms` must equal the pool's, name for name."""

    do: Literal["join"] = "join"
    name: str = Field(max_length=80)
    simulated: bool
    currency: str = Field(max_length=8)
    terms: dict[str, str]
    pays_wins: bool = False  # It names its chips' seats, and pays a must-hit-by level.


class Contribute(Model):
    """`seats` are the chips' own, in the order that they go in. Only with them can a chip win.

    They are sent only to a pool with a must-hit-by level, since an older one would not store them.
    """

    do: Literal["contribute"] = "contribute"
    round: Count
    bets: int = Field(ge=1, le=7)
    stake: int = Field(gt=0, le=MAX_STAKE_CENTS)
    seats: tuple[Seat, ...] = Field(default=(), max_length=7)


class Reverse(Model):
    """The round was void: undo the request whose id is `contribution`."""

    do: Literal["reverse"] = "reverse"
    round: Count
    contribution: Name


class Hit(Model):
    seat: Seat
    line: Name
    percent: int = Field(ge=1, le=100)
    level: LevelName = THE_METER


class Claim(Model):
    """Set aside one round's meter prizes, given in pay order."""

    do: Literal["claim"] = "claim"
    round: Count
    hits: tuple[Hit, ...] = Field(min_length=1, max_length=7)
    shared: bool = False


class Award(Model):
    """Pay what the request `claim` set aside for this seat."""

    do: Literal["award"] = "award"
    round: Count
    claim: Name
    seat: Seat
    verified_by: Name
    approved_by: Name
    slip: Text


class Reject(Model):
    """Restore what the request `claim` set aside for this seat."""

    do: Literal["reject"] = "reject"
    round: Count
    claim: Name
    seat: Seat
    by: Name
    reason: Text


class FixedPrizes(Model):
    """A closed round's fixed prizes and envy. The pool knows whether they come off the meter."""

    do: Literal["fixed_prizes"] = "fixed_prizes"
    round: Count
    prizes: Count
    envy: Count


class Anchor(Model):
    """The salted head of the table's chain at record `seq`, as a round closed. Moves no money."""

    do: Literal["anchor"] = "anchor"
    journal: Name
    round: Count
    seq: Count
    head: Name


MoneyRequest = Contribute | Reverse | Claim | Award | Reject | FixedPrizes


class Request(Message):
    """The table is named by the topic, which the broker guards."""

    id: Name
    body: Join | MoneyRequest | Anchor = Field(discriminator="do")

    @property
    def may_win(self) -> bool:
        """Its answer may bring a must-hit-by win."""
        return isinstance(self.body, Contribute) and bool(self.body.seats)


class Mark(Model):
    """An entry of a ledger. `era` rises with each recovery, after which numbers are used again."""

    era: Count
    entry: Count
    hash: Name


class Sent(Request):
    """A request as it travels, with what its table remembers. A pool that lacks either stops.

    `follows` is the table's last request that the pool carried out. `head` goes with a join, and
    so does `asks`, until the table has been told what the pool last heard from it. `unnumbered`
    says that a pool of release 1 answered `follows`.
    """

    follows: Name | None = None
    unnumbered: Literal[True] | None = None
    head: Mark | None = None
    asks: Literal["heard"] | None = None

    def request(self) -> Request:
        return Request(id=self.id, body=self.body)


class Entered(Model):
    """Where a request's money went into the ledger, and the cents that were then in it.

    The table keeps it, for the day that the ledger loses it. `jackpot` includes the overflow and
    the prizes set aside.
    """

    era: Count
    entry: Count
    jackpot: int
    reserve: int


class HeardPrize(Model):
    """One seat of a claim. `ruling` ended it, unless it is open or `upcard meter` did."""

    claim: Name
    round: Count
    seat: Seat
    cents: int
    outcome: Literal["set-aside", "paid", "rejected"]
    ruling: Request | None = None

    @property
    def name(self) -> str:
        return f"{self.claim}/{self.seat}/{self.outcome}"

    @property
    def settled_by_hand(self) -> bool:
        return self.outcome != "set-aside" and self.ruling is None

    @property
    def award(self) -> Award | None:
        return self.ruling.body if self.ruling and isinstance(self.ruling.body, Award) else None

    def is_of(self, round_id: str) -> bool:
        return self.claim.startswith(f"{round_id}-")


class Heard(Model):
    """A table's last anchor, last money request and latest prizes, up to this `entry`."""

    entry: Count
    anchor: Anchor | None = None
    request: Request | None = None
    prizes: tuple[HeardPrize, ...] = ()

    @property
    def round(self) -> int:
        """That of `request`."""
        body = self.request.body if self.request else None
        return 0 if body is None or isinstance(body, Join) else body.round

    @property
    def names(self) -> tuple[str, ...]:
        anchor = [self.anchor.head] if self.anchor else []
        request = [self.request.id] if self.request else []
        return (*anchor, *request, *(prize.name for prize in self.prizes))


class LevelTerms(Model):
    """Rates are millionths of a stake. `must_hit_by` is the ceiling of a level won by a chip."""

    name: LevelName
    title: str
    seed: int
    rate_ppm: int
    reserve_ppm: int
    cap: int | None = None
    must_hit_by: int | None = None


class PoolTerms(Model):
    """Those in force. The top level is first, and pays what is paid from "meter"."""

    levels: tuple[LevelTerms, ...]
    fixed_prizes: Literal["tray", "meter"]
    envy: Literal["tray", "meter"]


def commitment_to(level: str, secret: int, salt: str) -> str:
    return sha256(f"{level} {secret} {salt}".encode()).hexdigest()


class Win(Model):
    """This seat's chip carried a level past `secret`, and `cents` are set aside under `claim`.

    The level's commitment was SHA-256 of "LEVEL SECRET SALT", with the secret in cents.
    """

    claim: Name
    level: LevelName
    title: str
    seat: Seat
    cents: int
    secret: int
    salt: str

    @property
    def commitment(self) -> str:
        return commitment_to(self.level, self.secret, self.salt)


class Answer(Message):
    """`amounts` answers a claim, in cents for each hit. The code "not-joined" is never final.

    `terms` answers a join. `wins` answers a contribution, with the `commitments` that it met.
    With the code "conflict", `entered` is of the first request that had this id.
    """

    id: str
    ok: bool
    code: str = ""
    message: str = ""
    amounts: tuple[int, ...] = ()
    entered: Entered | None = None
    heard: Heard | None = None
    terms: PoolTerms | None = None
    wins: tuple[Win, ...] = ()
    commitments: tuple[str, ...] = ()


class PoolStatus(Status):
    """`head` is the ledger's last entry, which a table gives back when it next joins."""

    head: Mark | None = None


class MeterHit(Model):
    """`id` is stable, so that a display can celebrate a hit once.

    `at_ms` is when it was claimed, and `awarded_ms` when the pool heard that it was approved.
    A must-hit-by win has the `line` "must_hit_by".
    """

    id: str
    table: str
    table_name: str
    line: str
    cents: int
    at_ms: int
    awarded_ms: int | None = None
    level: str = THE_METER


class MeterLevel(Model):
    """A must-hit-by level has the `commitment` to its secret, and lists no win until it is paid."""

    name: str
    title: str
    cents: int
    hits: tuple[MeterHit, ...] = ()
    pending: tuple[MeterHit, ...] = ()
    must_hit_by: int | None = None
    commitment: str | None = None


class Meter(Snapshot):
    """`cents` is committed in the ledger. `hits` are the latest awards, newest first.

    Those and `pending` are the top level's. `levels` has every level, the top one first.
    """

    pool: str
    name: str
    currency: str
    locale: str
    simulated: bool
    cents: int
    hits: tuple[MeterHit, ...]
    pending: tuple[MeterHit, ...]
    alarms: int = 0
    levels: tuple[MeterLevel, ...] = ()
