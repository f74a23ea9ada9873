from abc import ABC, abstractmethod
from dataclasses import dataclass

from upcard.audit.output.document import Exhibit, Moment
from upcard.audit.sources.days import Calendar, Period
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary
from upcard.journal.records import Record
from upcard.round.events.base import Event


@dataclass(frozen=True, slots=True)
class Scope:
    """A report that is `veiled` tells nothing of the hands that stayed face down."""

    period: Period
    calendar: Calendar
    veiled: bool = False

    def moment(self, at_ms: int) -> Moment:
        return Moment(self.calendar.local(at_ms), "%m-%d %H:%M:%S")


class Part(ABC):
    """`seqs` are the period's records in `history`. A record's own time may be of any day."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def begin(self, history: History) -> None:
        """Another journal is about to be read."""
        self.history, self.seqs = history, self.scope.period.records_of(history.timeline)

    def see(self, record: Record, event: Event, summary: Summary) -> None:  # noqa: B027
        """Every event that is read, one journal after another. Some are outside the period."""

    def count(self, summary: Summary) -> None:  # noqa: B027
        """Every closed round that was locked in the period."""

    def finish(self) -> None:  # noqa: B027
        """One journal has been read."""

    @abstractmethod
    def exhibits(self) -> list[Exhibit]: ...
