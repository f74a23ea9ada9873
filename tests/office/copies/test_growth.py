"""What would make an office slower as it fills. Steps of SQLite's are counted, not time."""

import contextlib

import pytest
from sqlalchemy import insert

from tests.support.couriers import deliver, link_floor
from upcard.journal.reader import JournalReader
from upcard.office.copies import indexing
from upcard.office.copies.index import Wanted, find
from upcard.office.copies.store import CopyStore, find_copies
from upcard.office.store.schema import marks
from upcard.records.store import FIRST, LAST


@contextlib.contextmanager
def counting(office):
    steps = []
    with office.database.reading() as connection:
        sqlite = connection.connection.driver_connection
        sqlite.set_progress_handler(lambda: steps.append(None), 10)
        yield connection, steps
        sqlite.set_progress_handler(None, 0)


@pytest.mark.parametrize("kinds", [[b"absent"], [b"absent", b"also-absent"]])
def test_a_rare_kind_is_sought_without_reading_through_the_journal(office, copy, kinds):
    deliver(*link_floor(office, copy))
    with counting(office) as (connection, steps):
        first, *_ = find_copies(connection)
        steps.clear()
        assert CopyStore(connection, first).read(FIRST, LAST, {"kind": kinds}, 1, back=True) == []
    assert 10 * len(steps) < first.head_seq


def test_a_search_walks_its_rarest_mark_whichever_that_is(office):
    common = [{"mark": "void", "locked_ms": n, "copy": 1, "number": n} for n in range(1, 5000)]
    with office.database.writing() as connection:
        connection.execute(insert(marks), common)
    with counting(office) as (connection, steps):
        assert find(connection, Wanted(void=True, seat=7)) == []
    assert 10 * len(steps) < len(common)


def test_records_that_change_no_round_are_not_replayed(office, copy, journal, monkeypatch):
    deliver(*link_floor(office, copy))
    with JournalReader(journal) as reader:
        sensed = reader.last_of("sensed")
    with office.database.reading() as connection:
        first, *_ = find_copies(connection)
    moved = first._replace(indexed_seq=sensed.seq - 1, head_seq=sensed.seq, head_hash=sensed.hash)
    replayed = []
    monkeypatch.setattr(indexing, "summaries", lambda _, seqs, __: replayed.extend(seqs) or [])

    indexing.index(office.database, moved)
    assert replayed == []
    indexing.index(office.database, moved._replace(indexed_seq=1))
    assert replayed != []
