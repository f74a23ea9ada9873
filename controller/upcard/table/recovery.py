"""The state that a journal leads to."""

from typing import NamedTuple

from upcard.journal.records import CHECKPOINT, RESTORED
from upcard.journal.writer import Journal
from upcard.records.errors import StoreRefused
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.retelling import in_todays_words
from upcard.table.views.account import Accounts


class Recovered(NamedTuple):
    state: State
    accounts: Accounts
    last_record_ms: int | None


def recover(journal: Journal) -> Recovered:
    state, last_record_ms = State(), None
    accounts = Accounts()
    for record in journal.since_last(CHECKPOINT, skip=1):
        try:
            event = load_event(record.kind, record.body)
            state = in_todays_words(evolve(state, event), event)
        except (ValueError, KeyError):
            # The cause is left out, because it may quote a hidden card.
            raise StoreRefused(
                f"{journal.path}: record {record.seq} ({record.kind}) cannot be replayed. If a "
                "newer release wrote it, install that release; otherwise restore a backup."
            ) from None
        accounts.note(event, state, record.at_ms)
        if record.kind != RESTORED:
            last_record_ms = record.at_ms
    return Recovered(state, accounts, last_record_ms)
