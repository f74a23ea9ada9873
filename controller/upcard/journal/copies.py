"""How a copy of a journal is checked, and how a restore is recorded in it."""

import json
from pathlib import Path

from upcard.journal.reader import JournalReader
from upcard.journal.records import RESTORED, NewRecord
from upcard.journal.writer import Journal
from upcard.records.sqlite.copies import Contents, LogType
from upcard.records.sqlite.formats import JOURNAL_FILE


def _check_journal(path: Path) -> Contents:
    with JournalReader(path) as reader:
        at_ms = None
        for record in reader.checked():
            at_ms = record.at_ms
        return Contents(reader.table, reader.head[0], at_ms)


def _mark_journal(path: Path, contents: Contents, now_ms: int) -> None:
    with JournalReader(path) as reader:
        round = max((record.round for record in reader.records(contents.seq)), default=0)
    with Journal.open(path, contents.owner) as journal:
        body = json.dumps({"backup_at_ms": contents.at_ms or 0}, separators=(",", ":"))
        journal.append([NewRecord(now_ms, round, RESTORED, body)])


JOURNALS = LogType(JOURNAL_FILE, _check_journal, _mark_journal)
