"""A verification that goes on from the heads that the last one recorded, and says so."""

from datetime import UTC, datetime
from pathlib import Path

from upcard.audit.output.document import counted
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.heads import Heads, departures, read_heads, why_not_from, write_heads
from upcard.audit.verify.run import Verification


def going_on(shelf: Shelf, heads: Heads | None, *, partial: bool, full: bool) -> Verification:
    """It takes in everything unless the heads allow less. Even then it is held to them."""
    departed = [*departures(heads, shelf)] if heads else []
    if heads is None:
        why = "no heads had been recorded"
    elif departed:
        why = (
            f"the history no longer leads to the heads of {_when(heads.at_ms)}. If a restore or a "
            "removal accounts for that, set the file of heads aside"
        )
    elif heads.failed_ms is not None:
        why = f"the run of {_when(heads.failed_ms)} found a fault"
    elif full:
        return Verification(shelf, partial)
    elif (why := why_not_from(heads, shelf) or "") == "":
        verification = Verification(shelf, partial, heads)
        verification.findings.notes.append(_left_out(verification, heads))
        return verification
    verification = Verification(shelf, partial)
    verification.findings.notes.append(f"Everything was checked, because {why}.")
    for text in departed:
        verification.findings.fault(f"A recorded head is gone. {text}")
    return verification


def record(path: Path, began_with: Heads | None, done: Verification, now_ms: int) -> None:
    """A fault may lie behind the heads, so they serve again only once everything has passed.

    The file is read afresh, because a long run and a nightly one can overlap.
    """
    latest = read_heads(path)
    if done.findings.faults:
        if latest:
            write_heads(path, latest.model_copy(update={"failed_ms": now_ms}))
    elif latest is None or latest.failed_ms in (None, began_with and began_with.failed_ms):
        write_heads(path, done.heads(now_ms))


def _left_out(verification: Verification, heads: Heads) -> str:
    entries = sum(each.seq - each.first + 1 for each in heads.ledgers.values())
    return (
        f"NOT CHECKED AGAIN: {counted(verification.records_left_out, 'record')} and "
        f"{counted(entries, 'entry', 'entries')} from before the heads of {_when(heads.at_ms)}, "
        "their copies in backups, and the files' pages. Those heads still stand, but an edit or "
        f"damage behind them may show only with --full. That last passed {_when(heads.full_ms)}."
    )


def _when(at_ms: int) -> str:
    return f"{datetime.fromtimestamp(at_ms // 1000, UTC):%Y-%m-%d %H:%M} UTC"
