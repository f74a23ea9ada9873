"""Deck faults, and the times when a device, the pool or the controller itself was away."""

from upcard.audit.output.document import Exhibit, Figure, Row
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.summaries import Summary
from upcard.journal.records import Record
from upcard.round.events.base import Event
from upcard.round.events.progressive import PoolChanged
from upcard.round.events.sensing import DeckRetired, DeviceChanged
from upcard.round.events.table import Checkpoint, Deviated, Restored, Started

_DECK_FAULTS = (
    *("missing-card", "duplicate-card", "unshuffled-deck", "repeated-run", "retired-deck"),
    *("unreadable-card", "jam", "shuffle-jam", "lid-open"),
)
_POOL = "the pool"
# Every start of either side is followed by a moment of joining, which is no outage.
_JOIN_MS = 2000


class Outages(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._faults: list[tuple[int, Row]] = []
        self._outages: list[tuple[int, Row]] = []
        self._away: dict[str, tuple[int, str]] = {}
        self._table = ""

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        self._table, at_ms = summary.table, record.at_ms
        match event:
            case Deviated(deviation=raised) if raised.code in _DECK_FAULTS:
                shuffle = raised.shuffle or (summary.locked.shuffle if summary.locked else None)
                idle = raised.code in ("shuffle-jam", "lid-open")
                deck = shuffle.deck if shuffle and not idle else None
                self._fault(at_ms, summary, deck, raised.code, raised.message)
            case DeckRetired():
                what = "The deck is retired." if event.retired else "The deck is let back in."
                self._fault(at_ms, summary, event.deck, None, what)
            case Checkpoint(state=state):
                self._away = {
                    name: (at_ms, device.why)
                    for name, device in state.devices.items()
                    if not device.online
                }
                if state.pool_trouble and state.rules and state.rules.pool:
                    # A checkpoint's own words for it are no evidence.
                    self._away[_POOL] = at_ms, "Already unavailable when these records begin."
            case DeviceChanged():
                self._change(event.name, at_ms, None if event.online else event.why)
            case PoolChanged():
                self._change(_POOL, at_ms, event.trouble)
            case Started() if event.blind_ms:
                self._restarted(at_ms, event, summary)
            case Restored():
                why = "Restored from a backup. What followed the backup was lost in the restore."
                self._outage("the journal", event.backup_at_ms, at_ms, why)

    def _restarted(self, at_ms: int, started: Started, summary: Summary) -> None:
        for name in [name for name in self._away if name not in (*started.devices, _POOL)]:
            self._change(name, at_ms, None)
        when = f"during round {summary.number}" if summary.locked else "between rounds"
        why = f"Restarted {when}. Timed from its last record, so it may have been less."
        self._outage("the controller", at_ms - started.blind_ms, at_ms, why)

    def finish(self) -> None:
        for name, (since_ms, why) in self._away.items():
            self._outage(name, since_ms, None, why)
        self._away = {}

    def _fault(self, at_ms: int, summary: Summary, *cells: str | None) -> None:
        if at_ms in self.scope.period:
            where = self.scope.moment(at_ms), summary.table, summary.number
            self._faults.append((at_ms, (*where, *cells)))

    def _change(self, name: str, at_ms: int, why: str | None) -> None:
        if why is not None:
            self._away.setdefault(name, (at_ms, why))
        elif (away := self._away.pop(name, None)) and (
            name != _POOL or at_ms - away[0] >= _JOIN_MS
        ):
            self._outage(name, away[0], at_ms, away[1])

    def _outage(self, name: str, since_ms: int, until_ms: int | None, why: str) -> None:
        period = self.scope.period
        if since_ms >= period.end_ms or (until_ms is not None and until_ms < period.start_ms):
            return
        since_ms = max(since_ms, period.start_ms)
        if until_ms is None or until_ms >= period.end_ms:
            length, why = None, f"{why} Not back by the end."
        else:
            length = Figure(max(0, until_ms - since_ms) / 1000)
        row = self.scope.moment(since_ms), self._table, name, length, why
        self._outages.append((since_ms, row))

    def exhibits(self) -> list[Exhibit]:
        faults, outages = (
            [row for _, row in sorted(rows, key=lambda pair: pair[0])]
            for rows in (self._faults, self._outages)
        )
        return [
            Exhibit("Deck faults", ("Time", "Table", "Round", "Deck", "Fault", "What"), faults),
            Exhibit("Outages", ("From", "Table", "Of", "Seconds", "Why"), outages),
        ]
