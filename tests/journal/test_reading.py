import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.journals import play, played, tamper
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.records.errors import ChainBroken

TAMPERING = {
    "UPDATE records SET body = replace(body, 'Kd', 'Ad') WHERE seq = 7": 7,
    "UPDATE records SET at_ms = at_ms + 1 WHERE seq = 7": 7,
    "UPDATE records SET round = 2 WHERE seq = 7": 7,
    "UPDATE records SET kind = 'voided' WHERE seq = 7": 7,
    "UPDATE records SET kind = kind || '{', body = substr(body, 2) WHERE seq = 7": 7,
    "UPDATE records SET hash = zeroblob(32) WHERE seq = 7": 7,
    "UPDATE records SET at_ms = 'noon' WHERE seq = 7": 7,
    "UPDATE records SET body = CAST(x'4b64ff' AS TEXT) WHERE seq = 7": 7,
    "DELETE FROM records WHERE seq = 7": 7,
    "DELETE FROM records WHERE seq < 4": 1,
    "INSERT INTO records SELECT 0, at_ms, round, kind, body, hash FROM records WHERE seq = 1": 0,
    "INSERT INTO records SELECT 39, at_ms, round, kind, body, hash FROM records WHERE seq = 38": 39,
    "UPDATE records SET seq = -seq WHERE seq IN (7, 8);"
    "UPDATE records SET seq = 15 + seq WHERE seq < 0": 7,
}


@pytest.mark.parametrize("script", TAMPERING)
def test_tampering_is_traced_to_the_first_bad_record(tmp_path, script):
    path = played(tmp_path / "journal.sqlite")
    with JournalReader(path) as reader:
        assert reader.verify() == 38
    tamper(path, script)

    with JournalReader(path) as reader, pytest.raises(ChainBroken) as broken:
        reader.verify()

    assert broken.value.seq == TAMPERING[script]
    assert "Kd" not in str(broken.value)


@given(rounds=st.lists(st.integers(0, 12), max_size=30).map(sorted))
def test_a_round_is_found_whatever_the_gaps(tmp_path_factory, rounds):
    path = tmp_path_factory.mktemp("gaps") / "journal.sqlite"
    with Journal.open(path, "table-1", durable=False) as journal:
        journal.append([NewRecord(0, round, "note", "{}") for round in rounds])

    with JournalReader(path) as reader:
        for wanted in range(-1, 14):
            expected = [seq for seq, round in enumerate(rounds, 1) if round == wanted]
            assert [record.seq for record in reader.round(wanted)] == expected


def test_a_slow_reader_sees_a_whole_prefix_while_the_table_plays_on(tmp_path):
    path = played(tmp_path / "odd name #1?.sqlite", 400)
    with Journal.open(path, "table-1") as journal, JournalReader(path) as reader:
        records = reader.checked()
        next(records)
        play(journal, [401])

        assert [record.round for record in records][-1] == 400
        assert len(reader.round(401)) == 3


def test_records_can_be_chosen_by_kind_and_number(tmp_path):
    with JournalReader(played(tmp_path / "journal.sqlite")) as reader:
        assert [each.round for each in reader.records(kinds=["checkpoint"])] == [5, 10]
        assert [each.seq for each in reader.records(4, 6, kinds=["locked", "settled"])] == [4, 6]
        assert reader.last_of("checkpoint", up_to=reader.start_of(9)).round == 5


def test_a_file_of_format_1_still_verifies_and_takes_commits(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path))
    with Journal.open(path, "table-1") as journal:
        play(journal, [7])

    with JournalReader(path) as reader:
        assert reader.verify() == 22
        assert (
            reader.anchor_at(19)
            == "c726679dd4d3a9f2bf2314018c0f995b4ec14ec2e5d917ae110a1216bae2c13d"
        )
