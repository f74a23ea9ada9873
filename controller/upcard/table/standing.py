"""What a table is running under, read from its journal for the courier to tell the office."""

from typing import NamedTuple

from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT
from upcard.round.events.changes import EditionDeclined, SetupAdopted, SetupDue
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.settings.file import TableSettings
from upcard_config.problems import printable

_MAX_TROUBLE = 2000


class Standing(NamedTuple):
    """These are the fields of a `CheckIn`. Edition 0 is the PC's own file."""

    in_force: int
    digests: dict[str, str]
    trouble: tuple[str, ...]
    waiting: bool = False


def skimmed(journal: JournalReader, *kinds: str) -> State:
    """From the last checkpoint, with only these kinds of record since. Raises ValueError."""
    state, start = State(), journal.last_of(CHECKPOINT)
    for record in journal.records(start.seq if start else 1, kinds=(CHECKPOINT, *kinds)):
        state = load_event(record.kind, record.body).apply(state)
    return state


def standing(settings: TableSettings, journal: JournalReader) -> Standing:
    """Reads a few records since the last checkpoint. Only the journal says what is in force."""
    try:
        state = skimmed(journal, SetupDue.kind, SetupAdopted.kind, EditionDeclined.kind)
    except ValueError:
        return Standing(0, {}, ("The journal has a record that this release cannot read.",))
    trouble = (printable(str(state.declined))[:_MAX_TROUBLE],) if state.declined else ()
    if state.setup is None:
        return Standing(0, {}, (*trouble, f"{settings.id} has not started under this release yet."))
    return Standing(state.setup.edition, state.setup.digests, trouble, state.setup_due is not None)
