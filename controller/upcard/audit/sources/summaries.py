"""Each round in brief, gathered from the few kinds of record that matter, without a replay."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from upcard.audit.sources.days import HOUR_MS, LATEST_MS, Period
from upcard.audit.sources.evidence import overall
from upcard.audit.sources.history import History
from upcard.contract.base import Grade
from upcard.game.results import Settlement
from upcard.journal.records import CHECKPOINT, Record
from upcard.round.events import play, progressive, table
from upcard.round.events.base import Event
from upcard.round.prizes.awards import won
from upcard.round.rules import Rules
from upcard.round.values import Prize, Refund

# Most records are sensors' reports and the like, which no summary needs.
_KINDS = frozenset(
    (
        *("rules-adopted", "started", "restored", "device-changed", "deck-retired", "pool-changed"),
        *("locked", "graded", "deviated", "ruled", "settled", "voided", "round-closed"),
        *("requested", "answered", "prize-opened", "prize-withdrawn", "prize-paid"),
        *("prize-rejected", "dealer-changed", "table-closed"),
    )
)
# Takes in what the pool, by its own clock, entered on the other side of a day's end.
_MARGIN_MS = HOUR_MS


@dataclass(slots=True, repr=False)
class Summary:
    """A round, from the close of the one before. `settled` is given only once it has closed."""

    table: str
    number: int
    rules: Rules | None
    locked: play.Locked | None = None
    locked_ms: int = 0
    closed_ms: int | None = None
    settled: play.Settled | None = None
    refunds: tuple[Refund, ...] | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)
    prizes: dict[str, Prize] = field(default_factory=dict)
    meter_cents: dict[int, int] = field(default_factory=dict)
    _last_settled: play.Settled | None = None

    @property
    def settlement(self) -> Settlement | None:
        return self.settled.settlement if self.settled else None

    @property
    def standing(self) -> str:
        """Open, void, unverified, or else the weakest grade of its deal."""
        if self.closed_ms is None:
            return "open"
        if self.refunds is not None:
            return "void"
        return overall(self.grades) if self.settlement else "unverified"

    @property
    def largest_award(self) -> int | None:
        """The most that one seat won on stakes that are known, with any share of the meter."""
        awards = [
            sum(won(payment) or 0 for payment in seat.payments if payment.result == "win")
            + self.meter_cents.get(seat.seat, 0)
            for seat in (self.settlement.seats if self.settlement else ())
        ]
        return max(awards, default=0) or None

    def note(self, at_ms: int, event: Event) -> None:
        match event:
            case table.RulesAdopted():
                self.rules = event.rules
            case play.Locked():
                self.locked, self.locked_ms = event, at_ms
            case play.Graded():
                self.grades[event.check] = event.grade
            case table.Deviated():
                self.codes.append(event.deviation.code)
            case play.Settled():
                self._last_settled = event
            case play.Voided():
                self.refunds, self._last_settled = event.refunds, None
            case progressive.PrizeOpened():
                self.prizes[event.prize.id] = event.prize
            case progressive.PrizeWithdrawn():
                self.prizes.pop(event.prize, None)
            case progressive.PrizePaid() if event.round == self.number:
                self.meter_cents[event.seat] = event.meter_cents
            case play.RoundClosed():
                self.closed_ms, self.settled = at_ms, self._last_settled


def reach(history: History, period: Period) -> range:
    """The records to read for a period: from a checkpoint before it, to a little after."""
    if period == Period():
        return range(history.first, history.last + 1)
    # The record after the period is read too: if it is a start, it tells of an outage within.
    if span := history.span(period.start_ms - _MARGIN_MS, period.end_ms + _MARGIN_MS):
        return range(history.replay_from(span[0]), span[1] + 2)
    later = history.span(period.end_ms, LATEST_MS)
    return range(history.replay_from(later[0]), later[0] + 1) if later else range(0)


def walk(
    history: History, seqs: range, advance: Callable[[int], None]
) -> Iterator[tuple[Record, Event, Summary]]:
    """Each event that matters, and its round so far. Reads on until a round in play closes.

    A checkpoint is among them only where the reading begins, or resumes after a missing archive.
    """
    summary, reached = Summary(history.table, 1, None), 0
    for record in history.checked(seqs.start) if seqs else ():
        if record.seq >= seqs.stop and summary.locked is None:
            return
        advance(1)
        resumed, reached = record.seq != reached + 1, record.seq
        if record.kind in _KINDS or (resumed and record.kind == CHECKPOINT):
            event = history.event(record)
            if isinstance(event, table.Checkpoint):
                summary = Summary(history.table, event.state.number, event.state.rules)
            summary.note(record.at_ms, event)
            yield record, event, summary
            if summary.closed_ms is not None:
                summary = Summary(history.table, summary.number + 1, summary.rules)


def summaries(history: History, seqs: range, advance: Callable[[int], None]) -> Iterator[Summary]:
    """Each round that was locked. A meter prize that is paid late holds back those after it."""
    waiting: list[Summary] = []
    unpaid: dict[str, Summary] = {}
    for _, event, summary in walk(history, seqs, advance):
        match event:
            case play.Locked():
                waiting.append(summary)
            case progressive.PrizeOpened(prize=prize) if prize.claim:
                unpaid[prize.id] = summary
            case progressive.PrizePaid() if event.prize in unpaid:
                unpaid.pop(event.prize).meter_cents[event.seat] = event.meter_cents
            case progressive.PrizeRejected():
                unpaid.pop(event.prize, None)
        while waiting and waiting[0].closed_ms is not None:
            if any(each is waiting[0] for each in unpaid.values()):
                break
            yield waiting.pop(0)
    yield from waiting
