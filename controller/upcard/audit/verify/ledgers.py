"""Checks one pool's ledger: its replay, in pieces, and its other copies."""

import contextlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from upcard.audit.output.document import counted
from upcard.audit.output.terminal import Advance
from upcard.audit.sources.shelf import Shelf
from upcard.audit.verify.agreement import breaks_in
from upcard.audit.verify.findings import Findings, changed, superseded
from upcard.audit.verify.workers import Workers
from upcard.pool.book.state import PoolState
from upcard.pool.ledger.log import LASTING
from upcard.pool.ledger.reader import LedgerReader, check_archive
from upcard.records.errors import ChainBroken
from upcard.records.sqlite.copies import require_sound_file
from upcard.records.sqlite.formats import LEDGER_ARCHIVE_FILE
from upcard_config.errors import UserError

# Entries, which take a few seconds.
PIECE = 20_000


class _Named(NamedTuple):
    """A copy, as another process finds it. An office's superseded ones may share a name."""

    pool: str
    path: Path
    namesakes_before: int

    def on(self, shelf: Shelf) -> LedgerReader:
        copies = shelf.ledgers.get(self.pool, [])
        if self not in (names := _named(copies)):
            raise changed(self.path)
        return copies[names.index(self)]


def _named(copies: Sequence[LedgerReader]) -> list[_Named]:
    paths = [each.path for each in copies]
    return [
        _Named(each.opened.pool, each.path, paths[:place].count(each.path))
        for place, each in enumerate(copies)
    ]


class LedgerCheck:
    """Of the entries after `known`. Making one gives out its work."""

    def __init__(self, copies: Sequence[LedgerReader], known: int, workers: Workers) -> None:
        self._ledger = ledger = copies[0]
        ours, *backups = _named(copies)
        self._before = max(known, ledger.first - 1)
        self._pieces = [
            (state, last, workers.later(_replay, ours, state, last))
            for state, last in _pieces(ledger, self._before)
        ]
        self._backups = [workers.later(_check_backup, ours, each, known) for each in backups]

    def finish(self, findings: Findings, advance: Advance) -> None:
        """Raises at the first fault."""
        ledger = self._ledger
        state = _state_after(ledger, self._before)
        for assumed, last, piece in self._pieces:
            advance(last - state.seq)
            # No hash covers the index by which the piece's start was found.
            state = piece() if vars(assumed) == vars(state) else ledger.replayed(state, last)
        if ledger.state().breaks:
            pool = ledger.opened.pool
            findings.notes.append(f"pool {pool}: still stopped. Run `upcard recover`.")
        for backup in self._backups:
            findings.notes += backup()
        entries = counted(state.seq - self._before, "entry", "entries")
        since = f" after entry {self._before:,}" if self._before >= ledger.first else ""
        files = counted(1 + len(self._backups) + len(ledger.archives), "file")
        findings.sound.append(
            f"pool {ledger.opened.pool}: the chain holds for {entries}{since} in {files}, and all "
            "its money follows from its terms."
        )


def _state_after(ledger: LedgerReader, seq: int) -> PoolState:
    return ledger.state_after(seq) if seq else PoolState(ledger.opened)


def _pieces(ledger: LedgerReader, before: int) -> Iterator[tuple[PoolState, int]]:
    """The state that each begins from, as a pool would find it at a start, and its last entry."""
    state = PoolState(ledger.opened)
    # The replay will come to whatever is wrong here.
    with contextlib.suppress(UserError, LookupError, ValueError):
        state = _state_after(ledger, before)
        for last in range(before + PIECE, ledger.head[0], PIECE):
            after = deepcopy(state)
            for entry in ledger.between(state.seq + 1, last, LASTING):
                after.evolve(entry)
            after.catch_up(ledger.entry(last))
            yield state, last
            state = after
    yield state, ledger.head[0]


def _replay(ledger: _Named, state: PoolState, last: int, shelf: Shelf) -> PoolState:
    after = ledger.on(shelf).replayed(deepcopy(state), last)
    if after.seq < last:
        raise ChainBroken(ledger.path, after.seq + 1, "is missing")
    return after


def _check_backup(live: _Named, other: _Named, known: int, shelf: Shelf) -> list[str]:
    ledger, backup = live.on(shelf), other.on(shelf)
    first, last = max(ledger.first, backup.history.start), min(ledger.head[0], backup.head[0])
    if first <= (met := min(known, last)) and ledger.hash_at(met) == backup.hash_at(met):
        first = met + 1
    elif ledger.first > backup.history.cut + 1:
        backup.verify(archives=False)
    pairs = zip(ledger.between(first, last, {}), backup.between(first, last, {}), strict=False)
    ours = next((ours for ours, theirs in pairs if ours != theirs), None)
    if ours and any(ours.seq <= entry.seq for entry in breaks_in(ledger)):
        backup.verify(archives=False)
        return [superseded(backup)]
    if ours:
        cause = f"differs in {backup.path}: one of them was rewritten"
        raise ChainBroken(ledger.path, ours.seq, cause)
    if backup.head[0] > ledger.head[0]:
        cause = f"is missing: the ledger was cut short, as {backup.path} has it"
        raise ChainBroken(ledger.path, ledger.head[0] + 1, cause)
    return []


def check_ledger_archive(path: Path, shelf: Shelf) -> list[str]:
    """One that a ledger here reads from has been replayed with it."""
    require_sound_file(path, LEDGER_ARCHIVE_FILE)
    replayed = (each.resolve() for copies in shelf.ledgers.values() for each in copies[0].archives)
    if path.resolve() in replayed:
        return []
    first, last = check_archive(path)
    return [f"{path}: its chain holds from entry {first:,} to {last:,}, but it was not replayed."]
