"""How many leads the period gives. Many read the report, so it does not say of what kind."""

from upcard.audit.leads.reading import Watcher
from upcard.audit.leads.search import MOST_DAYS, Search
from upcard.audit.output.document import Exhibit
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.history import History
from upcard.audit.sources.skim import sessions_over
from upcard.audit.sources.summaries import Summary
from upcard.journal.records import Record
from upcard.records.timeline import DAY_MS
from upcard.round.events.base import Event


class Leads(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._search = Search()
        self._counts = round((scope.period.end_ms - scope.period.start_ms) / DAY_MS) <= MOST_DAYS

    def begin(self, history: History) -> None:
        super().begin(history)
        until = sessions_over(history, self.seqs.stop)
        self._dealing, self._watcher = Dealing(history, self.seqs.start, until), Watcher()

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        self._watcher.see(event)

    def count(self, summary: Summary) -> None:
        if self._counts and (hands := self._dealing.of(summary)):
            self._search.add(self._watcher.dealt(hands))

    def exhibits(self) -> list[Exhibit]:
        found = self._search.findings()
        rows = [(found.rounds, found.weighed, len(found.leads))] if found.rounds else []
        heads = ("Rounds", "With decisions weighed", "Leads")
        note = "A lead accuses nobody. Surveillance can read each with `upcard leads`."
        too_long = f"A report counts them for up to {MOST_DAYS} days. `upcard leads` takes more."
        empty = "No round was played." if self._counts else too_long
        return [Exhibit("Leads", heads, rows, note, empty, advice=True)]
