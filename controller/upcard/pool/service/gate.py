"""What gets in: a request of a sane size, at a sane rate, that this release can read."""

import re
from dataclasses import dataclass

from pydantic import ValidationError

from upcard.contract.commands import id_in
from upcard.contract.pool import MAX_REQUEST_BYTES, Answer, Sent
from upcard.contract.topics import ID_PATTERN
from upcard.pool.book.book import MAX_TABLES
from upcard_drivers.mqtt.bus import Delivery

# A real table sends a few requests a round. The burst is for catching up after an outage.
BURST_REQUESTS = 1000
REQUESTS_PER_S = 10

_TABLE_ID = re.compile(ID_PATTERN)


@dataclass(frozen=True, slots=True)
class Admitted:
    table: str
    sent: Sent
    delivery: Delivery


@dataclass(frozen=True, slots=True)
class Stopped:
    """A message that is not served. It has an answer only if no release could ever serve it."""

    table: str
    code: str
    message: str
    answer: Answer | None = None


@dataclass(slots=True)
class _Allowance:
    requests: float
    at_s: float
    flooding: bool = False


class Gate:
    def __init__(self) -> None:
        self._allowances: dict[str, _Allowance] = {}

    def admit(self, delivery: Delivery, now_s: float) -> Admitted | Stopped | None:
        """None means dropped in silence. A table that meant it will send it again."""
        table = delivery.topic.rpartition("/")[2]
        if not _TABLE_ID.fullmatch(table) or not delivery.payload:
            return None
        allowance = self._allowance(table, now_s)
        if allowance.requests < 1:
            told, allowance.flooding = allowance.flooding, True
            message = f"More than {REQUESTS_PER_S} requests a second. The rest must be sent again."
            return None if told else Stopped(table, "flood", message)
        allowance.requests -= 1
        if delivery.retained:
            return Stopped(table, "retained", "A retained request was ignored. Clear its topic.")
        if len(delivery.payload) > MAX_REQUEST_BYTES:
            return Stopped(table, "oversized", f"A request was over {MAX_REQUEST_BYTES:,} bytes.")
        try:
            return Admitted(table, Sent.model_validate_json(delivery.payload), delivery)
        except ValidationError as error:
            return _unreadable(table, delivery.payload, error)

    def _allowance(self, table: str, now_s: float) -> _Allowance:
        allowance = self._allowances.pop(table, None) or _Allowance(BURST_REQUESTS, now_s)
        earned = (now_s - allowance.at_s) * REQUESTS_PER_S
        allowance.requests, allowance.at_s = min(BURST_REQUESTS, allowance.requests + earned), now_s
        if allowance.requests >= BURST_REQUESTS:
            allowance.flooding = False
        if len(self._allowances) >= MAX_TABLES:
            del self._allowances[next(iter(self._allowances))]  # The longest silent.
        self._allowances[table] = allowance
        return allowance


def _unreadable(table: str, payload: bytes, error: ValidationError) -> Stopped:
    problems = error.errors(include_input=False)
    if any(p["loc"] == ("v",) or p["type"] == "union_tag_invalid" for p in problems):
        # A refusal is final, and this may be money that a newer pool would take.
        return Stopped(
            table, "newer-version", "A request is from a newer release. Upgrade the pool."
        )
    place = ".".join(map(str, problems[0]["loc"][:3])) or "its JSON"
    message = f"A request could not be read, at {place}."
    request_id = id_in(payload)
    answer = Answer(id=request_id, ok=False, code="malformed", message=message)
    return Stopped(table, "malformed", message, answer if request_id else None)
