"""A real controller whose disk takes no more, or whose journal must not be trusted."""

import asyncio
import contextlib
import os
import resource
import shutil
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.brokers import PATIENCE_S, until
from upcard.contract.commands import CallFloor
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.table.settings.file import load_table
from upcard.table.settings.template import table_toml
from upcard_sim.runtime.processes import Child


def upcard_run(settings, first="true"):
    """For a controller that is expected to refuse. `first` is a shell command."""
    command = ["sh", "-c", f'{first}; exec "$@"', "sh", sys.executable, "-m", "upcard", "run"]
    return subprocess.run([*command, settings], capture_output=True, text=True, timeout=PATIENCE_S)


@pytest.mark.real_time
@pytest.mark.parametrize("disk", ["full", "read-only"])
async def test_a_disk_that_takes_nothing_stops_play_until_it_is_cured(live_floor, disk):
    table = await live_floor.add_table(pace=0.25)
    child, terminal, shuffler = table.controller.child, table.terminal, table.equipment.shuffler
    await table.bet(seat=1, ante=10, play=1)
    await table.dealer.load()
    await terminal.until(lambda state: state.step.code == "lock" and state.round.seats)
    # The kernel then refuses to let the journal grow, or refuses every write to any file.
    size = Path(f"{table.settings.journal_path}-wal").stat().st_size if disk == "full" else 0
    usual = resource.prlimit(child.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (size, usual[1]))

    await table.equipment.console.press("lock")
    stopped = await terminal.until(lambda state: state.fault)
    await until(lambda: "hold" in table.equipment.lit)
    refusal = await terminal.command(CallFloor(about="dispute"))

    assert "The disk may be full or read-only" in stopped.step.text
    assert (stopped.phase, refusal.code, shuffler.offering) == ("betting", "journal-fault", None)
    # The log is a file too, so only a disk that is merely full takes the line.
    assert ("journal-fault" in child.output()) == (disk == "full")

    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, usual)
    table.round.number = 1
    await terminal.until(lambda state: not state.fault and state.step.code != "wait")
    round_ = await table.finish()

    assert (table.differences(round_), terminal.state.boot) == ([], stopped.boot)
    with JournalReader(table.settings.journal_path) as journal:
        assert [each.kind for each in journal.checked()].count("locked") == 1


@pytest.fixture
def settings(tmp_path):
    """A table with no devices attached and no broker, and a journal of many pages."""
    path = tmp_path / "table.toml"
    path.write_text(table_toml("four-card-poker", "basic", mqtt_port=None, simulated=True))
    table = load_table(path)
    with Journal.open(table.journal_path, table.id) as journal:
        journal.append([NewRecord(at_ms, 1, "felt-surveyed", "{}") for at_ms in range(500)])
    return table


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def edit_a_record(path):
    run_sql(path, "DROP TRIGGER records_no_update; UPDATE records SET at_ms = 1 WHERE seq = 490")


def raise_the_format(path):
    run_sql(path, "PRAGMA user_version = 99")


def add_a_newer_kind_of_record(path):
    with Journal.open(path, "table-1") as journal:
        journal.append([NewRecord(500, 1, "not-yet-invented", "{}")])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (cut_short, "this journal is damaged"),
        (edit_a_record, "record 490 does not match its hash"),
        (raise_the_format, "from a newer Upcard"),
        (add_a_newer_kind_of_record, "record 501 (not-yet-invented) cannot be replayed"),
    ],
)
def test_a_damaged_or_newer_journal_is_refused_by_name_and_left_untouched(settings, spoil, words):
    spoil(settings.journal_path)
    before = settings.journal_path.read_bytes()

    result = upcard_run(settings.path)

    assert result.returncode == 1
    assert result.stderr.startswith(f"{settings.journal_path}: ")
    assert words in result.stderr
    assert settings.journal_path.read_bytes() == before


def test_a_start_on_a_disk_that_takes_nothing_names_the_journal_and_the_disk(settings):
    result = upcard_run(settings.path, first="ulimit -f 0")

    assert result.returncode == 1
    assert result.stderr.startswith(f"{settings.journal_path}: the disk failed, or is full")


@pytest.mark.real_time
async def test_a_second_controller_is_turned_away_and_the_first_plays_on(live_floor):
    table = await live_floor.add_table(pace=0.25)
    boot = table.terminal.state.boot

    second = await asyncio.to_thread(upcard_run, table.settings.path)
    await table.bet(seat=1, ante=10)

    assert second.returncode == 1
    assert f"{table.settings.journal_path}: this journal is in use" in second.stderr
    assert await table.dealer.lock()
    assert table.terminal.state.boot == boot


def test_the_journal_and_its_folder_are_private_whatever_the_umask(settings):
    shutil.rmtree(settings.data_dir)
    command = ["sh", "-c", 'umask 0; exec "$@"', "sh", sys.executable, "-m", "upcard", "run"]
    with Child([*command, settings.path], settings.path.with_name("log")) as child:
        child.wait_until(lambda: '"started"' in child.output())
        files = [settings.data_dir, *settings.data_dir.iterdir()]
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in files}

    assert modes.pop("data") == 0o700
    assert {"table-1.journal.sqlite", "table-1.journal.sqlite-wal"} <= modes.keys()
    assert set(modes.values()) == {0o600}
