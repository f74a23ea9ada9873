"""Small journals, and the ways in which someone might tamper with one."""

import contextlib
import itertools
import json
import sqlite3

import pytest

from upcard.journal.records import CHECKPOINT, NewRecord
from upcard.journal.writer import Journal
from upcard.records.errors import ChainBroken
from upcard.records.recipes import journal_genesis
from upcard.records.witness import Witness

MINUTE_MS = 60_000


def play(journal, rounds, *, start_ms=0):
    """Three records a round, and a checkpoint before rounds 5, 10, 15 and so on."""
    for round in rounds:
        kinds = [CHECKPOINT] * (round % 5 == 0) + ["locked", "dealt", "settled"]
        body = json.dumps({"round": round, "cards": ["As", "Kd"]})
        journal.append(
            [NewRecord(start_ms + round * MINUTE_MS, round, kind, body) for kind in kinds]
        )


def played(path, rounds=12, table="table-1", **options):
    with Journal.open(path, table, durable=False) as journal:
        play(journal, range(1, rounds + 1), **options)
    return path


def checked_across(files):
    """One journal's records from the first, through its archives, backups and live file.

    Files may come in any order, and may overlap if they agree. Raises ChainBroken.
    """
    reached = None
    earlier = []
    for file in sorted(files, key=lambda file: (file.base[0], file.head[0])):
        reached = reached or journal_genesis(file.table, file.id)
        if file.base[0] > reached[0]:
            cause = f"is missing: records up to {file.base[0]} belong in an archive, not found"
            raise ChainBroken(file.path, reached[0] + 1, cause)
        meeting = min(reached[0], file.head[0])
        if earlier and file.head_at(meeting) != earlier[-1].head_at(meeting):
            raise ChainBroken(file.path, meeting, f"differs in {earlier[-1].path.name}")
        for record in file.checked():
            if record.seq > reached[0]:
                reached = record.seq, record.hash
                earlier[:] = [file]
                yield record


class CutShort(Exception):
    pass


@contextlib.contextmanager
def cut_short(owner, name, *, after):
    """The block must fail at the call that follows this many."""
    real, calls = getattr(owner, name), itertools.count()

    def failing(*arguments, **options):
        if next(calls) == after:
            raise CutShort
        return real(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(CutShort):
        patch.setattr(owner, name, failing)
        yield


def tamper(path, script):
    """As someone would who knows of the witness, which is no guard against a forger."""
    Witness(path).path.unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        triggers = connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        drops = "".join(f"DROP TRIGGER {name};" for (name,) in triggers.fetchall())
        connection.executescript(drops + script)
