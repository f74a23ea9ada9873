"""Small journals, and the ways in which someone might tamper with one."""

import contextlib
import json
import sqlite3

from upcard.journal.records import CHECKPOINT, Entry
from upcard.journal.writer import Journal

MINUTE_MS = 60_000


def play(journal, rounds, *, start_ms=0):
    """Three records a round, and a checkpoint before rounds 5, 10, 15 and so on."""
    for round in rounds:
        kinds = [CHECKPOINT] * (round % 5 == 0) + ["locked", "dealt", "settled"]
        body = json.dumps({"round": round, "cards": ["As", "Kd"]})
        journal.append([Entry(start_ms + round * MINUTE_MS, round, kind, body) for kind in kinds])


def played(path, rounds=12, table="table-1", **options):
    with Journal.open(path, table, durable=False) as journal:
        play(journal, range(1, rounds + 1), **options)
    return path


def tamper(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        triggers = connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        drops = "".join(f"DROP TRIGGER {name};" for (name,) in triggers.fetchall())
        connection.executescript(drops + script)
