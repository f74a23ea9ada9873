"""How many leads the period gives. Many read the report, so it does not say of what kind."""

from upcard.audit.leads.reading import Watcher
from upcard.audit.leads.search import Search
from upcard.audit.output.document import Exhibit
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary
from upcard.journal.records import Record
from upcard.round.events.base import Event


class Leads(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._search = Search()

    def begin(self, history: History) -> None:
        super().begin(history)
        self._dealing, self._watcher = Dealing(history, self.seqs.start), Watcher()

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        self._watcher.see(event)

    def count(self, summary: Summary) -> None:
        if hands := self._dealing.of(summary):
            self._search.add(self._watcher.dealt(hands))

    def exhibits(self) -> list[Exhibit]:
        found = self._search.findings()
        rows = [(found.rounds, found.weighed, len(found.leads))] if found.rounds else []
        heads = ("Rounds", "With decisions weighed", "Leads")
        note = "A lead accuses nobody. Surveillance can read each with `upcard leads`."
        return [Exhibit("Leads", heads, rows, note, empty="No round was played.", advice=True)]
