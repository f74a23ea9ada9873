import contextlib
import resource
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.command_line import upcard
from tests.support.journals import MINUTE_MS, checked_across, cut_short, play, played, tamper
from upcard.audit.sources.shelf import open_shelf
from upcard.cli.main import main
from upcard.journal.archive import archive, first_round_since
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.records.errors import ChainBroken, StoreRefused, StoreUnavailable
from upcard.records.sqlite.cutter import SqliteCutter
from upcard.records.sqlite.formats import JOURNAL_FILE


@pytest.fixture
def path(tmp_path):
    return played(tmp_path / "table-1.journal.sqlite", 22)


def history(*paths):
    with contextlib.ExitStack() as stack:
        return list(checked_across([stack.enter_context(JournalReader(each)) for each in paths]))


def test_the_chain_runs_through_two_archives_into_a_journal_that_plays_on(path, tmp_path):
    whole = history(path)
    first = archive(path, tmp_path / "old", before_round=7)
    second = archive(path, tmp_path / "old", before_round=15)

    assert first.path.name == "table-1.rounds-1-4.archive.sqlite"
    assert (second.first_round, second.last_round) == (5, 14)
    assert history(path, second.path, first.path) == whole
    with Journal.open(path, "table-1") as journal:
        assert next(journal.since_last("checkpoint")).round == 20
        play(journal, [23])
    assert len(history(first.path, second.path, path)) == len(whole) + 3
    with JournalReader(second.path) as old, JournalReader(path) as live:
        assert [len(each.round(14)) for each in (old, live)] == [3, 0]
        assert old.anchor_at(old.head[0]) == live.anchor_at(old.head[0])


def test_the_journal_shrinks_and_is_still_append_only(tmp_path):
    path = played(tmp_path / "journal.sqlite", 500)
    size = path.stat().st_size

    assert archive(path, tmp_path, before_round=10**30).last_round == 494
    assert path.stat().st_size < size / 5
    with contextlib.closing(sqlite3.connect(path)) as other:
        for table in ("records", "journal"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                other.execute(f"DELETE FROM {table}")


def test_a_lost_or_shortened_archive_is_noticed(path, tmp_path):
    first = archive(path, tmp_path, before_round=5)
    second = archive(path, tmp_path, before_round=10)

    with pytest.raises(ChainBroken, match="record 1 is missing"):
        history(second.path, path)
    with pytest.raises(ChainBroken, match="record 13 is missing"):
        history(first.path, path)
    tamper(first.path, "DELETE FROM records WHERE seq = 12")
    with pytest.raises(ChainBroken, match="record 12 is missing"):
        history(first.path, second.path, path)


def test_copies_may_overlap_but_not_disagree(path, tmp_path):
    backup, fork = (shutil.copy(path, tmp_path / name) for name in ("backup", "fork"))
    moved = archive(path, tmp_path, before_round=10)
    for file, start_ms in ((path, 0), (fork, 1)):
        with Journal.open(file, "table-1") as journal:
            play(journal, [23], start_ms=start_ms)

    assert history(backup, moved.path, path) == history(moved.path, path)
    with pytest.raises(ChainBroken, match="differs in fork"):
        history(fork, moved.path, path)


def test_a_crash_before_the_cut_loses_nothing_and_a_second_run_finishes(
    path, tmp_path, monkeypatch
):
    whole = history(path)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SqliteCutter, "drop_through", lambda *_: 1 / 0)
        archive(path, tmp_path, before_round=10)
    assert history(path) == whole

    assert history(archive(path, tmp_path, before_round=10).path, path) == whole


@pytest.mark.parametrize("before_round", [15, 20])
def test_a_crash_between_steps_leaves_a_journal_that_starts_and_a_second_run_finishes(
    tmp_path, before_round
):
    path, old = played(tmp_path / "table-1.journal.sqlite", 27), tmp_path / "old"
    whole = history(path)
    with cut_short(SqliteCutter, "drop_through", after=1):
        archive(path, old, before_round=15)
    (draft := old / ".table-1.rounds-15-19.archive.sqlite.0a1b.draft").touch()
    with JournalReader(path) as live:
        assert (next(live.records()).kind, next(live.records()).round) == ("checkpoint", 5)

    assert archive(path, old, before_round=before_round).last_round == before_round - 1
    assert not draft.exists()
    assert len([*old.glob("*.sqlite")]) == 1 + (before_round > 15)
    assert history(path, *old.glob("*.sqlite")) == whole


def test_a_table_that_is_playing_knows_what_has_been_archived(path, tmp_path):
    with JournalReader(path) as reader:
        anchor = 3, reader.anchor_at(3)
    with Journal.open(path, "table-1", durable=False) as journal:
        archive(path, tmp_path, before_round=10).path.unlink()
        play(journal, [23])

        assert journal.told(*anchor)
        assert (journal.has_archived(9), journal.has_archived(10)) == (True, False)


def test_a_reading_that_has_begun_goes_on_into_the_archives(path, tmp_path):
    whole = history(path)
    with JournalReader(path) as reader, JournalReader(path) as late:
        records = reader.checked()
        begun = next(records)
        first = archive(path, tmp_path / "old", before_round=10)
        archive(path, tmp_path / "older", before_round=15)

        assert [begun, *records] == whole
        assert [each.round for each in reader.records(kinds=["dealt"])] == [*range(1, 23)]
        assert (reader.last_of("checkpoint", up_to=20).round, len(reader.round(2))) == (5, 3)
        first.path.unlink()
        with pytest.raises(StoreUnavailable, match="archived while it was being read"):
            late.round(2)


def test_tampered_rounds_stay_where_they_are(path, tmp_path):
    tamper(path, "UPDATE records SET body = '{}' WHERE seq = 2")

    with pytest.raises(ChainBroken, match="record 2"):
        archive(path, tmp_path / "old", before_round=10)
    assert not (tmp_path / "old").exists()


def test_another_journals_archive_is_never_overwritten(path, tmp_path):
    other = archive(played(tmp_path / "other.sqlite", 22), tmp_path, before_round=10).path
    before = other.read_bytes(), history(path)

    with pytest.raises(StoreRefused, match="a different archive has this name"):
        archive(path, tmp_path, before_round=10)
    assert (other.read_bytes(), history(path)) == before


def run(*arguments):
    return CliRunner().invoke(main, ["archive", *map(str, arguments)], catch_exceptions=False)


def test_the_command_keeps_the_last_days(tmp_path):
    a_day_ago_ms = int(time.time() - 86_400) * 1000
    path = played(tmp_path / "t.journal.sqlite", 22, start_ms=a_day_ago_ms - 12 * MINUTE_MS)

    assert "nothing to move" in run(path, "--keep-days", 2).output
    assert "rounds 1 to 9, 28 records" in run(path, "--keep-days", 1).output
    assert "nothing to move" in run(path, "--keep-days", 1).output


@pytest.mark.parametrize("error_ms", [365 * 86_400_000, -20_000 * 86_400_000])
def test_the_command_goes_by_the_day_that_a_round_is_filed_under(tmp_path, error_ms):
    """Rounds 3 and 13 were played by a wrong clock, the first long ago and the second lately."""
    now_ms, path = int(time.time()) * 1000, tmp_path / "t.journal.sqlite"
    with Journal.open(path, "table-1") as journal:
        for round in range(1, 23):
            start_ms = now_ms - (30 * 86_400_000 if round < 13 else 60 * MINUTE_MS)
            play(journal, [round], start_ms=start_ms + error_ms * (round in (3, 13)))

    assert first_round_since(path, now_ms - 86_400_000) == 13


def test_an_audit_opens_more_archives_than_a_shell_lets_it(path, tmp_path):
    old = archive(path, tmp_path, before_round=10).path
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    few = len([*Path("/proc/self/fd").iterdir()]) + 20
    for number in range(few):
        shutil.copy(old, tmp_path / f"{number}.archive.sqlite")
    resource.setrlimit(resource.RLIMIT_NOFILE, (few, usual[1]))
    try:
        with open_shelf([tmp_path]) as shelf:
            assert (shelf.refused, len(shelf.journals)) == ([], few + 2)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)


def test_the_command_cuts_no_archive_and_no_backup(path, tmp_path):
    upcard("backup", path, tmp_path / "copies")
    archive(path, tmp_path / "copies", before_round=20)
    copies = {each: each.read_bytes() for each in (tmp_path / "copies").iterdir()}

    for each in copies:
        assert "is never changed" in run(each, "--before-round", 9).stderr
    assert {each: each.read_bytes() for each in (tmp_path / "copies").iterdir()} == copies


def test_the_command_names_a_folder_that_it_cannot_look_into(path, tmp_path):
    assert (
        "Check the folder" in run(path, "--before-round", 9, "--to", tmp_path / ("x" * 300)).stderr
    )


def test_the_command_refuses_a_second_run_a_missing_file_and_a_vague_request(path, tmp_path):
    with contextlib.closing(SqliteCutter.beside_the_writer(path, JOURNAL_FILE)):
        assert "is being archived" in run(path, "--before-round", 9).stderr
    assert "no such file" in run(tmp_path / "absent.sqlite", "--before-round", 9).stderr
    assert "one of --keep-days" in run(path).stderr
