"""Whose records of a period may not all have reached the office."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from upcard.audit.sources.days import Period
from upcard.contract.office import CHECK_IN_MS
from upcard.office import pcs
from upcard.office.copies.store import TABLES, Copy
from upcard.office.pcs import Known

# A PC that was heard so lately is still in touch.
_LATELY_MS = 5 * CHECK_IN_MS


def awaited(
    connection: Connection, copies: Sequence[Copy], period: Period, now_ms: int
) -> Iterator[tuple[Known, str]]:
    """Each table or pool, with the reason."""
    due_ms, ended = min(period.end_ms, now_ms - _LATELY_MS), period.end_ms <= now_ms
    for known in pcs.known(connection):
        retired = known.revoked and (known.heard_ms or 0) < period.start_ms
        if known.pc.kind not in TABLES or retired:
            continue
        own = [
            copy for copy in copies if (copy.kind, copy.owner) == known.pc and not copy.superseded
        ]
        if any(copy.parting is not None for copy in own):
            yield known, "Its records differ from the office's copy, and a manager must decide."
        elif (why := _doubt(known, due_ms)) and not (ended and _runs_past(connection, own, period)):
            yield known, why


def incomplete(
    connection: Connection, copies: Sequence[Copy], period: Period, now_ms: int
) -> set[str]:
    """The tables in service that may have closed rounds in the period which a search misses."""
    late = (known for known, _ in awaited(connection, copies, period, now_ms) if not known.revoked)
    unindexed = (copy for copy in copies if copy.trouble and not copy.superseded)
    return {known.pc.id for known in late if known.pc.kind == "table"} | {
        copy.owner for copy in unindexed
    }


def _runs_past(connection: Connection, copies: Sequence[Copy], period: Period) -> bool:
    """Records come in order, so one from after the period means that all before it are here."""
    for copy in copies:
        records = TABLES[copy.kind].c
        last = select(records.at_ms).where(records.copy == copy.copy, records.seq == copy.head_seq)
        if (connection.scalar(last) or 0) >= period.end_ms:
            return True
    return False


def _doubt(known: Known, due_ms: int) -> str | None:
    if known.said is None or known.heard_ms is None:
        return "It has never checked in."
    if known.heard_ms < due_ms:
        return "Its credential is revoked." if known.revoked else "It is out of touch."
    if (backlog := known.said.backlog) is None:
        return " ".join(known.said.trouble) or "It had yet to count what it has to send."
    return f"It had {backlog:,} still to send." if backlog else None
