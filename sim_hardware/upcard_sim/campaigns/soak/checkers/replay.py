"""Replay gives the live state."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT, NewRecord
from upcard.records.errors import StoreRefused
from upcard.round.events.base import Event
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.retelling import bare
from upcard_sim.campaigns.soak.notebook import Notebook


class Shadow:
    """A table's state, rebuilt from the text of every record that reached its journal.

    It takes nothing from a checkpoint, so it also checks the shortcut that a restart takes.
    """

    def __init__(self, table: str, notebook: Notebook) -> None:
        self.state = State()
        self._table, self._notebook = table, notebook
        # After each record, for the day that the journal steps back to it.
        self._states = [self.state]
        self._due = False

    def follow(self, live: State, entries: Sequence[NewRecord]) -> list[Event]:
        """`live` is the controller's state before these entries."""
        if self._due:
            self.compare(live, "live")
        self._due = any(entry.kind in ("locked", "settled", "round-closed") for entry in entries)
        events = [load_event(entry.kind, entry.body) for entry in entries]
        for entry, event in zip(entries, events, strict=True):
            # A start's record holds digests of files, and the staff file has random salts.
            body = "" if entry.kind == "started" else entry.body
            self._notebook.note(f"{entry.at_ms} {entry.kind} {body}".encode())
            replayed = evolve(self.state, event)
            if entry.kind == CHECKPOINT:
                self.compare(replayed, "in a checkpoint")
            else:
                self.state = replayed
            self._states.append(self.state)
        return events

    def step_back(self, kept: int, *, restored: bool) -> None:
        """A restore adds a record, which changes no state."""
        self.state, self._due = self._states[kept], False
        self._states[kept + 1 :] = [self.state] * restored

    def compare(self, state: State, which: str) -> None:
        names = [each.name for each in fields(State)]
        if differing := [name for name in names if _fact(state, name) != _fact(self.state, name)]:
            self._complain(f"the state {which} differs from replay in {', '.join(differing)}")

    def check_file(self, journal: Path) -> None:
        try:
            with JournalReader(journal) as reader:
                stored = reader.verify()
        except StoreRefused as error:
            self._complain(str(error))
            return
        if stored != (committed := len(self._states) - 1):
            self._complain(f"{committed} records were committed, and the journal has {stored}")

    def _complain(self, what: str) -> None:
        self._notebook.complain("replay", f"{self._table}, round {self.state.number}", what)


def _fact(state: State, name: str) -> object:
    """A restart drops a checkpoint's words: why the pool was away, and a void round's odds."""
    if name == "pool_trouble":
        return state.pool_trouble is None
    if name == "previous" and (last := state.previous) and last.round.refunds is not None:
        showdown = last.round.showdown
        showdown = replace(showdown, settlement=showdown.settlement and bare(showdown.settlement))
        return replace(last, round=replace(last.round, showdown=showdown))
    return getattr(state, name)
