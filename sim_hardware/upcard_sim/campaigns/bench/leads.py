"""`upcard leads` on a day of 40 full tables, in a process of its own.

The journals repeat one stretch of rounds that were really played. Each round's cards are renamed at
random, so that its decisions know nothing. Its stored results no longer fit, and are never used.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, groupby, islice
from pathlib import Path

from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.gauges import Measurements, scratch
from upcard_sim.campaigns.bench.histories import long_journal
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.felt import NEW_DECK

TABLES, ROUNDS = 40, 720

_CARD = re.compile(r'(?<=")([2-9TJQKA][cdhs])(?=")')
_DEALER = '"dealer":{"id":"'


def measure(seconds: float, *, tables: int = TABLES, rounds: int = ROUNDS) -> Measurements:
    """It takes as long as it takes."""
    with scratch() as folder:
        recording = run_virtual(long_journal.record(folder / "recording"))
        write(recording, folder / "floor", tables, rounds)
        return {"rounds": tables * rounds, **_timed(folder / "floor")}


def write(recording: long_journal.PlayedStretch, folder: Path, tables: int, rounds: int) -> None:
    folder.mkdir()
    for number in range(1, tables + 1):
        table, rng = f"table-{number}", random.Random(number)
        with Journal.open(folder / f"{table}.journal.sqlite", table, durable=False) as journal:
            by_round = groupby(_records(recording), key=lambda record: record.round)
            for at, records in islice(by_round, rounds):
                names = dict(zip(NEW_DECK, rng.sample(NEW_DECK, len(NEW_DECK)), strict=True))
                dealer = (number + at // CHECKPOINT_ROUNDS) % tables
                journal.append([_dealt_again(each, names, dealer) for each in records])


def _records(recording: long_journal.PlayedStretch) -> Iterator[NewRecord]:
    yield from recording.opening
    for turn in count(1):
        yield from recording.again(turn, turn * recording.lasts_ms)


def _dealt_again(record: NewRecord, names: dict[str, str], dealer: int) -> NewRecord:
    body = _CARD.sub(lambda card: names[card[0]], record.body)
    body = body.replace(_DEALER, f"{_DEALER}{dealer}-")
    return NewRecord(record.at_ms, record.round, record.kind, body)


def _timed(folder: Path) -> Measurements:
    began_s = time.perf_counter()
    command = [sys.executable, "-m", "upcard", "leads", "--json", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        said = child.stdout.read().decode() if child.stdout else ""
        _, status, used = os.wait4(child.pid, 0)
    if status:
        raise UserError(f"`upcard leads` failed: {said}")
    return {
        "seconds": time.perf_counter() - began_s,
        "cpu_s": used.ru_utime + used.ru_stime,
        # Linux starts a child's peak at its parent's, so this can only be too high.
        "rss_mib": used.ru_maxrss / 1024,
        "leads": len(json.loads(said.splitlines()[-1])["leads"]),
    }
