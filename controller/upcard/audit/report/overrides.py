"""What supervisors did to the way a table runs. Their rulings on holds are listed apart."""

from upcard.audit.output.document import Exhibit, Row
from upcard.audit.recall.moments import limits_in_words, person
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.summaries import Summary
from upcard.game.wording import bet_title, sentence_case
from upcard.journal.records import Record
from upcard.round.differences import NONE
from upcard.round.events.base import Event
from upcard.round.events.changes import LimitsLapsed, LimitsSet
from upcard.round.events.sensing import DecksChanged
from upcard.round.events.table import ByHandSet, SpotSet


class Overrides(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._rows: list[tuple[int, Row]] = []

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        if record.seq in self.seqs and (cells := _cells(event)):
            where = self.scope.moment(record.at_ms), summary.table, summary.number
            self._rows.append((record.at_ms, (*where, *cells)))

    def exhibits(self) -> list[Exhibit]:
        rows = [row for _, row in sorted(self._rows, key=lambda pair: pair[0])]
        return [Exhibit("Overrides", ("Time", "Table", "Round", "What", "Old", "New", "By"), rows)]


def _cells(event: Event) -> Row | None:
    match event:
        case SpotSet():
            change = ("open", "closed") if event.closed else ("closed", "open")
            return sentence_case(event.spot.words), *change, person(event.by)
        case ByHandSet():
            change = ("off", "on") if event.on else ("on", "off")
            return "Dealing by hand", *change, person(event.by)
        case DecksChanged():
            return "Decks changed", None, None, person(event.by)
        case LimitsSet():
            old, new = map(limits_in_words, (event.old, event.new.limit))
            return f"{bet_title(event.bet)} limits", old, new, person(event.by)
        case LimitsLapsed():
            old = limits_in_words(event.old.limit)
            new = limits_in_words(event.new) if event.new else NONE
            return f"{bet_title(event.bet)} limits", old, new, "New settings"
    return None
