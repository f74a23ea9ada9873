import shutil

import pytest

from tests.support.journals import play, played, tamper
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.records.errors import StoreRefused, StoreUnavailable


@pytest.fixture
def path(tmp_path):
    return played(tmp_path / "table-1.journal.sqlite")


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


DAMAGE = {
    "emptied": (lambda path: path.write_bytes(b""), "is damaged .it is empty"),
    "text": (lambda path: path.write_text("round 1\n" * 99), "is damaged"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "is damaged"),
    "a wiped page": (lambda path: overwrite(path, 8192, bytes(4096)), "is damaged"),
    "newer": (lambda path: tamper(path, "PRAGMA user_version = 2"), "newer Upcard"),
    "not ours": (lambda path: tamper(path, "PRAGMA application_id = 7"), "not an Upcard journal"),
    "no records table": (lambda path: tamper(path, "DROP TABLE records"), "is damaged"),
    "relabelled": (lambda path: tamper(path, "UPDATE journal SET id = 'x'"), "its identity"),
    "a late edit": (
        lambda path: tamper(path, "UPDATE records SET body = '{}' WHERE seq = 35"),
        "record 35 does not match",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_journal_is_refused_by_name_and_left_untouched(path, damage):
    harm, words = DAMAGE[damage]
    harm(path)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}

    with pytest.raises(StoreRefused, match=f"{path}: .*{words}"):
        Journal.open(path, "table-1")

    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.fixture
def crashed(path, tmp_path):
    """A journal as a power cut leaves it, with its last round only in the log."""
    (folder := tmp_path / "crashed").mkdir()
    with Journal.open(path, "table-1") as journal:
        play(journal, [13])
        for suffix in ("", "-wal"):
            shutil.copy(f"{path}{suffix}", folder)
    return folder / path.name, folder / f"{path.name}-wal"


def test_another_tables_journal_is_refused_with_its_log_untouched(crashed):
    before = [file.read_bytes() for file in crashed]

    with pytest.raises(StoreRefused, match="journal of 'table-1', not of 'table-2'"):
        Journal.open(crashed[0], "table-2")

    assert [file.read_bytes() for file in crashed] == before
    with Journal.open(crashed[0], "table-1") as journal:
        assert list(journal.since_last("checkpoint"))[-1].round == 13


def test_a_log_that_has_lost_its_journal_is_not_thrown_away(crashed):
    journal, log = crashed
    journal.unlink()

    with pytest.raises(StoreRefused, match="latest commits are in"):
        Journal.open(journal, "table-1")
    assert log.stat().st_size > 0
    assert not journal.exists()


def test_a_second_writer_is_refused_under_any_name_and_the_first_carries_on(path, tmp_path):
    (alias := tmp_path / "alias").symlink_to(path)
    with Journal.open(path, "table-1") as first:
        for name in (path, alias):
            with pytest.raises(StoreRefused, match="in use by another process"):
                Journal.open(name, "table-1")
        play(first, [13])

    with Journal.open(alias, "table-1") as second:
        assert second.head == first.head


def test_a_folder_that_cannot_be_made_is_named(path):
    with pytest.raises(StoreUnavailable, match="Check the folder"):
        Journal.open(path / "data" / "journal.sqlite", "table-1")


def test_a_reader_creates_nothing(tmp_path):
    with pytest.raises(StoreRefused, match="no such file"):
        JournalReader(tmp_path / "absent.sqlite")
    assert list(tmp_path.iterdir()) == []
