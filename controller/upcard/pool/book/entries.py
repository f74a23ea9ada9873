"""What the ledger stores. Each entry is one event, the money that it moved, and the result."""

from typing import Literal

from pydantic import Field

from upcard.contract.base import Model, Person
from upcard.contract.commands import Text
from upcard.contract.pool import Answer, Request, Reverse
from upcard.pool.book.accounts import Balances, Transfer
from upcard.pool.book.terms import Terms

MAX_ADJUSTMENT_CENTS = 100_000_000_000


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

    `seats` gives each winner's cents, and has several only where the prize is shared.
    """

    line: str
    whole: bool
    seats: dict[int, int]
    reserve_cents: int = 0
    house_cents: int = 0


class Served(Model):
    """A table's request, carried out. `amounts` and earmarks, stored as `holds`, are a claim's."""

    kind: Literal["served"] = "served"
    request: Request
    amounts: tuple[int, ...] | None = None
    holds: tuple[Earmark, ...] | None = None

    def answer(self) -> Answer:
        return Answer(id=self.request.id, ok=True, amounts=self.amounts or ())


class Refusal(Model):
    """A table's request that can never be right. It counts as an alarm."""

    kind: Literal["refused"] = "refused"
    request: Request
    code: str
    message: str

    def answer(self) -> Answer:
        return Answer(id=self.request.id, ok=False, code=self.code, message=self.message)


class PoolAlarm(Model):
    kind: Literal["alarm"] = "alarm"
    code: str
    message: str


class Adjust(Model):
    do: Literal["adjust"] = "adjust"
    account: Literal["meter", "reserve"]
    cents: int = Field(ge=-MAX_ADJUSTMENT_CENTS, le=MAX_ADJUSTMENT_CENTS)


class SetTerms(Model):
    do: Literal["set_terms"] = "set_terms"
    terms: Terms


class ClearAlarms(Model):
    """`through` is the entry of the last alarm that the two people saw."""

    do: Literal["clear_alarms"] = "clear_alarms"
    through: int


Amendment = Adjust | SetTerms | ClearAlarms


class Changed(Model):
    kind: Literal["changed"] = "changed"
    change: Amendment = Field(discriminator="do")
    reason: Text
    asked_by: Person
    approved_by: Person


PoolEvent = Opened | Standing | Served | Refusal | PoolAlarm | Changed

_ROUTINE = frozenset({"contribute", "reverse", "fixed_prizes", "anchor"})


class Entry(Model):
    """`table` is empty for the pool's own entries. `balances` are those after the transfers."""

    seq: int
    at_ms: int
    table: str
    event: PoolEvent = Field(discriminator="kind")
    transfers: tuple[Transfer, ...]
    balances: Balances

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
    def request_id(self) -> str | None:
        return self.event.request.id if isinstance(self.event, Served | Refusal) else None

    @property
    def reverses(self) -> str | None:
        """The id of the contribution that this entry undid."""
        if isinstance(self.event, Served) and isinstance(self.event.request.body, Reverse):
            return self.event.request.body.contribution
        return None

    @property
    def lasting(self) -> bool:
        """Whether it changed more than the balances. A start replays only these, which are few."""
        return self.kind not in _ROUTINE or any(t.reason == "seed" for t in self.transfers)
