import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.journals import play, played
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "table-1.journal.sqlite"


@pytest.fixture
def journal(path):
    with Journal.open(path, "table-1") as journal:
        yield journal


def test_a_restart_reads_from_the_last_checkpoint(path):
    with Journal.open(played(path, 11), "table-1") as journal:
        records = list(journal.since_last("checkpoint"))

        assert [each.round for each in records] == [10, 10, 10, 10, 11, 11, 11]
        assert next(journal.since_last("checkpoint", skip=1)).round == 5
        assert next(journal.since_last("checkpoint", skip=2)).seq == 1
        assert records[0].kind == "checkpoint"
        assert journal.head == (records[-1].seq, records[-1].hash)


def test_with_no_checkpoint_a_restart_reads_everything(journal):
    assert list(journal.since_last("checkpoint")) == []
    play(journal, [1, 2])

    assert [each.seq for each in journal.since_last("checkpoint")] == [1, 2, 3, 4, 5, 6]


def test_a_long_journal_opens_with_no_more_work_than_a_short_one(tmp_path, monkeypatch):
    paths = [played(tmp_path / f"{rounds}.sqlite", rounds) for rounds in (12, 1002)]
    steps, connect = [], sqlite3.connect

    def counting(*args, **options):
        connection = connect(*args, **options)
        connection.set_progress_handler(lambda: steps.append(steps.pop() + 1), 1)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting)
    for path in paths:
        steps.append(0)
        with Journal.open(path, "table-1") as journal:
            assert len(list(journal.since_last("checkpoint"))) == 10

    assert 0 < steps[1] <= steps[0] * 1.1


def test_any_thread_can_commit_and_any_text_comes_back(journal):
    body = '{"reason": "Zoë said \\"no\\"; DROP TABLE records; ♠\x00"}'
    with ThreadPoolExecutor(1) as thread:
        thread.submit(journal.append, [NewRecord(-5, 1, "ruled", body)]).result()

    assert [(each.at_ms, each.body) for each in journal.since_last("x")] == [(-5, body)]


def test_a_round_cannot_go_backwards(journal):
    play(journal, [2])

    with pytest.raises(ValueError, match="round 1 cannot follow round 2"):
        journal.append([NewRecord(0, 2, "note", "{}"), NewRecord(0, 1, "note", "{}")])
    assert journal.head[0] == 3


def test_no_repr_shows_a_card(journal):
    play(journal, [1])

    assert "Kd" not in repr([*journal.since_last("x"), NewRecord(0, 0, "dealt", '["Kd"]')])


def test_an_anchor_gives_away_no_hash_and_can_be_checked_later(journal, path):
    play(journal, [1])
    (seq, anchor), head = journal.anchor(), journal.head
    play(journal, [2])

    with JournalReader(path) as reader:
        assert reader.anchor_at(seq) == anchor != reader.anchor_at(seq + 1)
        assert reader.anchor_at(99) is None
    assert head[1].hex()[:16] not in anchor
