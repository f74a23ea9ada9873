"""The state that a journal leads to."""

from dataclasses import replace
from typing import NamedTuple

from upcard.journal.records import CHECKPOINT, RESTORED
from upcard.journal.writer import Journal
from upcard.records.errors import StoreRefused
from upcard.round.events.base import Event, round_of
from upcard.round.events.play import Settled
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.stored import load_event
from upcard.table.retelling import bare, retold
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
            state = _in_todays_words(evolve(state, event), event)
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


def _in_todays_words(state: State, event: Event) -> State:
    """Replaces each text that this event brought and that `upcard verify` does not check."""
    if isinstance(event, Settled):
        return replace(state, round=_retold(state.rules, round_of(state)))
    if isinstance(event, Checkpoint):
        last = state.previous
        last = last and replace(last, round=_retold(state.rules, last.round))
        trouble = None if state.pool_trouble is None else State().pool_trouble
        return replace(state, previous=last, notice=None, pool_trouble=trouble)
    return state


def _retold(rules: Rules | None, live: Round) -> Round:
    stored = live.showdown.settlement
    try:
        settlement = stored and retold(rules, live, stored)
    except (ValueError, LookupError):
        # A checkpoint may hold newer rules than its last round's, and no payout is ever changed.
        settlement = stored and bare(stored)
    return replace(live, showdown=replace(live.showdown, settlement=settlement))
