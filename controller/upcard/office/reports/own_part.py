"""What the office adds to a report: its versions and acts, and whose records it still awaits."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from upcard.audit.output.document import Document, Exhibit, Moment, Row
from upcard.audit.sources.days import Calendar, Period
from upcard.clock import wall_ms
from upcard.game.wording import listed
from upcard.office.copies.store import find_copies
from upcard.office.floor import history
from upcard.office.pcs import Pc
from upcard.office.reports.arrivals import awaited

_AWAITED = "Records that may not have arrived"


@dataclass(frozen=True, slots=True)
class OwnPart:
    warnings: list[str]
    exhibits: list[Exhibit]

    def added_to(self, report: Document) -> Document:
        warnings, exhibits = [*self.warnings, *report.warnings], [*report.exhibits, *self.exhibits]
        return replace(report, warnings=warnings, exhibits=exhibits)


def own_part(
    connection: Connection, period: Period, calendar: Calendar, table: str | None
) -> OwnPart:
    """Ask before the long reading, or records that come meanwhile would pass for counted."""
    now_ms = wall_ms()
    late = [
        (known, why)
        for known, why in awaited(connection, find_copies(connection), period, now_ms)
        if table in (None, known.pc.id) or known.pc.kind == "pool"
    ]
    warnings = ["The gaming day has not ended, so this is not its final report."]
    part = OwnPart(warnings if now_ms < period.end_ms else [], [])
    if table is None:
        part.exhibits.extend(history.exhibits(connection, period, calendar))
    if late:
        names = listed(_name(known.pc) for known, _ in late)
        part.warnings.append(f"Some records may not have arrived from {names}. See “{_AWAITED}”.")
        rows: list[Row] = [
            (_name(known.pc), _moment(calendar, known.heard_ms), why) for known, why in late
        ]
        part.exhibits.append(Exhibit(_AWAITED, ("PC", "Last heard", "Why"), rows))
    return part


def _name(pc: Pc) -> str:
    return pc.id if pc.kind == "table" else str(pc)


def _moment(calendar: Calendar, at_ms: int | None) -> Moment | None:
    return Moment(calendar.local(at_ms), "%Y-%m-%d %H:%M:%S") if at_ms else None
