"""What the ledger stores. Each entry is one event, the money that it moved, and the result."""

from typing import Literal, NamedTuple

from pydantic import Field

from upcard.contract.base import Model, Person
from upcard.contract.commands import Name, Seat, Text
from upcard.contract.pool import Answer, Entered, Mark, Request, Reverse, Win, commitment_to
from upcard.game.levels import THE_METER, LevelName
from upcard.pool.book.accounts import JACKPOT, Account, Balances, Transfer
from upcard.pool.book.terms import Terms

MAX_ADJUSTMENT_CENTS = 100_000_000_000
# In place of a paytable's line.
MUST_HIT_BY = "must_hit_by"
# The alarm about a request that waits for an archive, and its answer once it is given up.
ARCHIVE_AWAY, ARCHIVE_LOST = "archive-away", "archive-lost"


class Opened(Model):
    """The first entry. Nothing in it but the terms can ever change."""

    kind: Literal["opened"] = "opened"
    pool: str
    currency: str
    simulated: bool
    terms: Terms


class Standing(Model):
    """A table's request to join had a new outcome. `code` and `message` are a refusal's."""

    kind: Literal["standing"] = "standing"
    name: str
    code: str | None = None
    message: str | None = None


class Earmark(Model):
    """One prize off the meter, and the seed that was put in its place if it was the whole meter.

    `seats` gives each winner's cents, and has several only where the prize is shared. Only a
    must-hit-by win has a `claim` of its own.
    """

    line: str
    whole: bool
    seats: dict[int, int]
    reserve_cents: int = 0
    house_cents: int = 0
    level: str = THE_METER
    claim: str | None = None


class Drawn(Model):
    """A must-hit-by level's secret, in cents. Until it is won, only its commitment may be shown."""

    kind: Literal["drawn"] = "drawn"
    level: str
    secret: int = Field(repr=False)
    salt: str = Field(repr=False)

    @property
    def commitment(self) -> str:
        return commitment_to(self.level, self.secret, self.salt)


class Recovered(Model):
    """From the table's journal: when it asked, and what it was told had been won."""

    asked_ms: int
    amounts: tuple[int, ...] = ()
    wins: tuple[Win, ...] = ()
    commitments: tuple[str, ...] = ()


class Served(Model):
    """A table's request, carried out. Its earmarks are stored as `holds`.

    `amounts` are a claim's. `wins` and the `commitments` in force are a contribution's.
    """

    kind: Literal["served"] = "served"
    request: Request
    amounts: tuple[int, ...] | None = None
    holds: tuple[Earmark, ...] | None = None
    wins: tuple[Win, ...] | None = None
    commitments: tuple[str, ...] | None = None
    era: int = 0
    recovered: Recovered | None = None


class Refusal(Model):
    """A table's request that can never be right. It counts as an alarm."""

    kind: Literal["refused"] = "refused"
    request: Request
    code: str
    message: str


class PoolAlarm(Model):
    kind: Literal["alarm"] = "alarm"
    code: str
    message: str


class Broken(Model):
    """An alarm that the ledger is not the meter's whole history. No money moves until `Reopen`.

    `request` and `head` are what a table remembered, and the ledger lacks.
    """

    kind: Literal["broken"] = "broken"
    code: str
    message: str
    request: str | None = None
    head: Mark | None = None


class Adjust(Model):
    do: Literal["adjust"] = "adjust"
    account: Literal["meter", "reserve"]
    cents: int = Field(ge=-MAX_ADJUSTMENT_CENTS, le=MAX_ADJUSTMENT_CENTS)
    level: LevelName | None = None  # The top one, if none.


class SetTerms(Model):
    """The `heir` takes the money of any level that the new terms lack."""

    do: Literal["set_terms"] = "set_terms"
    terms: Terms
    heir: LevelName | None = None


class ClearAlarms(Model):
    """`through` is the entry of the last alarm that the two people saw."""

    do: Literal["clear_alarms"] = "clear_alarms"
    through: int


class SettlePrize(Model):
    """For a prize set aside that its table has lost, and so will never award or reject."""

    do: Literal["settle_prize"] = "settle_prize"
    table: Name
    claim: Name
    seat: Seat
    paid: bool


class GiveUp(Model):
    """For a request that waits for an archive that is lost. It is refused from then on."""

    do: Literal["give_up"] = "give_up"
    table: Name
    request: Name


class Reopen(Model):
    """Ends a recovery of `requests` requests. `given_up` are those that tables still remember."""

    do: Literal["reopen"] = "reopen"
    era: int
    requests: int = 0
    given_up: tuple[tuple[str, str], ...] = ()
    unrecovered: tuple[str, ...] = ()


# What can be asked of a running pool. A recovery is made with it stopped.
Amendment = Adjust | SetTerms | ClearAlarms | SettlePrize | GiveUp


class Changed(Model):
    kind: Literal["changed"] = "changed"
    change: Amendment | Reopen = Field(discriminator="do")
    reason: Text
    asked_by: Person
    approved_by: Person


PoolEvent = Opened | Standing | Served | Refusal | PoolAlarm | Broken | Drawn | Changed

_ROUTINE = frozenset({"contribute", "reverse", "fixed_prizes", "anchor"})


class Moved(NamedTuple):
    """One level's part of an entry. `balances` are those after the transfers."""

    transfers: tuple[Transfer, ...] = ()
    balances: Balances = Balances()


class Entry(Model):
    """`table` is empty for the pool's own entries.

    `transfers` and `balances` are the top level's, which `top` names unless it is the meter.
    """

    seq: int
    at_ms: int
    table: str
    event: PoolEvent = Field(discriminator="kind")
    transfers: tuple[Transfer, ...]
    balances: Balances
    top: str | None = None
    lower: dict[str, Moved] | None = None

    @property
    def moved(self) -> dict[str, Moved]:
        top = Moved(transfers=self.transfers, balances=self.balances)
        return {self.top or THE_METER: top, **(self.lower or {})}

    def cents(self, *accounts: Account) -> int:
        """In all levels together."""
        lower = (each.balances.cents(*accounts) for each in (self.lower or {}).values())
        return self.balances.cents(*accounts) + sum(lower)

    @property
    def kind(self) -> str:
        """A served request's or a change's `do`, and otherwise the event's kind."""
        match self.event:
            case Served(request=request):
                return request.body.do
            case Changed(change=change):
                return change.do
        return self.event.kind

    @property
    def happened_ms(self) -> int:
        """For a recovered entry, long before it was made. No sign may celebrate that again."""
        recovered = self.event.recovered if isinstance(self.event, Served) else None
        return recovered.asked_ms if recovered else self.at_ms

    @property
    def request_id(self) -> str | None:
        return self.event.request.id if isinstance(self.event, Served | Refusal) else None

    def answer(self) -> Answer:
        """What the table that made this entry's request is told, however often it asks."""
        match self.event:
            case Refusal(request=request, code=code, message=message):
                return Answer(id=request.id, ok=False, code=code, message=message)
            case Served(request=request) if self.kind == "anchor":
                return Answer(id=request.id, ok=True)
            case Served() as served:
                jackpot, reserve = self.cents(*JACKPOT), self.cents("reserve")
                return Answer(
                    id=served.request.id,
                    ok=True,
                    amounts=served.amounts or (),
                    entered=Entered(
                        era=served.era, entry=self.seq, jackpot=jackpot, reserve=reserve
                    ),
                    wins=served.wins or (),
                    commitments=served.commitments or (),
                )
        raise TypeError(f"entry {self.seq} is not a request's")

    @property
    def reverses(self) -> str | None:
        """The id of the contribution that this entry undid."""
        if isinstance(self.event, Served) and isinstance(self.event.request.body, Reverse):
            return self.event.request.body.contribution
        return None

    @property
    def lasting(self) -> bool:
        """Whether it changed more than the balances. A start replays only these, which are few."""
        lower = (each.transfers for each in (self.lower or {}).values())
        reasons = (transfer.reason for some in (self.transfers, *lower) for transfer in some)
        # A win of less than a cent moves nothing, and is still to be awarded.
        won = isinstance(self.event, Served) and bool(self.event.wins)
        return self.kind not in _ROUTINE or won or "seed" in reasons
