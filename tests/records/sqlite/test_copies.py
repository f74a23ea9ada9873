import json
import shutil
import stat
import threading

import pytest

from tests.support.command_line import upcard
from tests.support.journals import play, played, tamper
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.pool.book.book import Book
from upcard.pool.book.entries import PoolAlarm
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool
from upcard.pool.settings.template import pool_toml
from upcard.table.recovery import recover
from upcard.table.settings.file import load_table
from upcard.table.settings.template import table_toml


class Pc:
    def __init__(self, folder, table="table-1"):
        folder.mkdir()
        self.table, self.pool = folder / "table.toml", folder / "pool.toml"
        self.table.write_text(table_toml("four-card-poker", "basic", table_id=table))
        self.pool.write_text(pool_toml())
        self.journal = load_table(self.table).journal_path


@pytest.fixture
def old(tmp_path):
    pc = Pc(tmp_path / "old")
    played(pc.journal)
    return pc


@pytest.fixture
def new(tmp_path):
    return Pc(tmp_path / "new")


@pytest.fixture
def back_up(tmp_path):
    def run(source):
        result = upcard("backup", source, tmp_path / "backups")
        assert result.exit_code == 0, result.output
        (copy,) = (tmp_path / "backups").iterdir()
        return copy

    return run


def records(path):
    with JournalReader(path) as reader:
        return list(reader.checked())


def test_a_backup_during_play_is_one_private_file_of_whole_commits(old, back_up):
    done = threading.Event()
    with Journal.open(old.journal, "table-1", durable=False) as journal:
        play(journal, [13])
        dealing = threading.Thread(
            target=play, args=(journal, (n for n in range(14, 2000) if not done.is_set()))
        )
        dealing.start()
        copy = back_up(old.table)
        done.set()
        dealing.join()

    saved = records(copy)
    assert saved == records(old.journal)[: len(saved)]
    assert (saved[-1].kind, saved[-1].round >= 13) == ("settled", True)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert list(copy.parent.iterdir()) == [copy]


def test_a_new_pc_carries_on_the_same_chain_and_says_that_it_was_restored(old, new, back_up):
    result = upcard("restore", back_up(old.journal), new.table)

    assert "restored, up to record 38 of 1970-01-01 00:12:00 UTC" in result.output
    with Journal.open(new.journal, "table-1") as journal:
        play(journal, [13])
    before, after = records(old.journal), records(new.journal)
    assert after[:38] == before
    assert [each.kind for each in after[38:]] == ["restored", "locked", "dealt", "settled"]
    assert (after[38].round, json.loads(after[38].body)) == (12, {"backup_at_ms": 720_000})
    with JournalReader(old.journal) as first, JournalReader(new.journal) as second:
        assert first.anchor_at(38) == second.anchor_at(38)


def test_a_dead_pcs_own_files_restore_with_the_commits_in_their_log(old, new, tmp_path):
    with Journal.open(old.journal, "table-1") as journal:
        play(journal, [13])
        disk = shutil.copytree(old.journal.parent, tmp_path / "disk")

    upcard("restore", disk / old.journal.name, new.table)

    assert records(new.journal)[:-1] == records(old.journal)


def test_a_journal_in_the_way_is_set_aside_only_on_request_and_never_while_in_use(old, back_up):
    copy = back_up(old.table)
    with Journal.open(old.journal, "table-1") as journal:
        play(journal, [13])
        assert "in use" in upcard("restore", copy, old.table, "--replace").stderr
    assert "Add --replace" in upcard("restore", copy, old.table).stderr
    assert records(old.journal)[-1].round == 13

    assert "set aside" in upcard("restore", copy, old.table, "--replace").output
    (aside,) = old.journal.parent.glob("*.replaced-*Z")
    assert (records(aside)[-1].round, records(old.journal)[-1].round) == (13, 12)


def test_a_tampered_journal_makes_no_backup(old, tmp_path):
    tamper(old.journal, "DELETE FROM records WHERE seq = 2")

    result = upcard("backup", old.table, tmp_path / "backups")

    assert result.stderr.startswith(f"{old.journal}: record 2 is missing")
    assert list((tmp_path / "backups").iterdir()) == []


def test_a_wrong_or_tampered_backup_displaces_nothing(old, back_up, tmp_path):
    copy, before = back_up(old.table), old.journal.read_bytes()
    other = Pc(tmp_path / "other", "table-2")

    assert "of 'table-1', not of 'table-2'" in upcard("restore", copy, other.table).stderr
    assert "not an Upcard ledger" in upcard("restore", copy, other.pool).stderr
    tamper(copy, "UPDATE records SET at_ms = 0 WHERE seq = 2")
    assert f"{copy}: record 2" in upcard("restore", copy, old.table, "--replace").stderr
    assert old.journal.read_bytes() == before
    assert not other.journal.exists()


def test_an_archive_is_not_mistaken_for_a_backup(old, new):
    upcard("archive", old.table, "--before-round", 5)
    (archive,) = old.journal.parent.glob("*.archive.sqlite")

    assert "this is an archive" in upcard("restore", archive, new.table).stderr
    assert not new.journal.exists()


def test_a_running_pools_ledger_moves_to_a_new_pc(old, new, back_up):
    with Ledger.open(load_pool(old.pool), 5000) as ledger:
        copy, balances = back_up(old.pool), ledger.state().balances

    assert "`upcard recover`" in upcard("restore", copy, new.pool).output
    with Ledger.open(load_pool(new.pool), 9000) as ledger, LedgerReader(ledger.path) as reader:
        assert (ledger.state().balances, reader.times()[0]) == (balances, 5000)
    assert "nothing to move" in upcard("archive", new.pool, "--keep-days", 1).output


def test_a_restored_ledger_says_so_until_two_people_have_looked(old, new, back_up):
    Ledger.open(load_pool(old.pool), 5000).close()
    copy = back_up(old.pool)
    upcard("restore", copy, new.pool)

    with LedgerReader(load_pool(new.pool).ledger_path) as reader, LedgerReader(copy) as backup:
        [alarm] = reader.state().alarms
        assert (reader.verify(), backup.verify()) == (2, 1)
    assert alarm.code == "restored"
    assert "1970-01-01 00:00:05 UTC" in alarm.message
    assert "restored" in upcard("meter", new.pool).output


def test_the_controller_can_replay_the_record_of_a_restore(new, back_up, tmp_path):
    upcard("restore", back_up(played(tmp_path / "unused.sqlite", rounds=0)), new.table)

    with Journal.open(new.journal, "table-1") as journal:
        assert (journal.head[0], recover(journal).last_record_ms) == (1, None)


def test_a_ledger_that_is_behind_its_witness_is_neither_backed_up_nor_verified(old, tmp_path):
    settings = load_pool(old.pool)
    with Ledger.open(settings, 0) as ledger:
        earlier = settings.ledger_path.read_bytes()
        book = Book(ledger.state(), ledger)
        book.note("", PoolAlarm(code="flood", message="Too many."), 0)
        ledger.append(book.unwritten)
    settings.ledger_path.write_bytes(earlier)

    for result in (upcard("backup", old.pool, tmp_path), upcard("verify", settings.ledger_path)):
        assert result.exit_code == 1
        assert "record 2 was committed, but it ends at 1" in result.output
