"""A table is not restarted under its players."""

from pathlib import Path

from upcard.install.machine import Machine
from upcard.journal.reader import JournalReader
from upcard.round.events.table import Checkpoint, TableClosed, TableOpened
from upcard.round.stored import load_event
from upcard.table.settings.file import load_table
from upcard_config.errors import UserError


def refuse_an_open_table(machine: Machine, harm: str) -> None:
    """One that is not running may be a dead PC's, whose records nobody could close."""
    if not machine.is_running("upcard-table"):
        return
    table = load_table(machine.settings("table"), without_maps=True)
    if table.journal_path.exists() and _is_open(table.journal_path):
        raise UserError(
            f"{table.id} is open, and {harm}. Have a supervisor close it, and run the same "
            "command again. If it cannot be closed, run `systemctl stop upcard-table` first."
        )


def _is_open(path: Path) -> bool:
    """Its opening may have been archived, but a checkpoint has the phase."""
    with JournalReader(path) as journal:
        found = map(journal.last_of, (TableOpened.kind, TableClosed.kind, Checkpoint.kind))
        last = max(filter(None, found), key=lambda record: record.seq, default=None)
    event = load_event(last.kind, last.body) if last else None
    if isinstance(event, Checkpoint):
        return event.state.phase != "closed"
    return isinstance(event, TableOpened)
