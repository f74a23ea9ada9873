"""A real controller beside a broker that is frozen or absent, and under a service manager."""

import contextlib
import socket
import sqlite3
import tempfile
from pathlib import Path

import pytest

from tests.support.brokers import PATIENCE_S, connected, until
from upcard.contract import topics
from upcard.contract.base import Status
from upcard.journal.reader import JournalReader
from upcard.journal.writer import Journal
from upcard.table.settings.file import load_table
from upcard.table.settings.template import table_toml
from upcard_sim.runtime.processes import start_upcard


async def lock_with_no_terminal(table):
    """The dealer has only the keypad and the shuffler to go by."""
    table.felt.put_chips("seat1.ante", 1000)
    await until(lambda: "seat1.ante" in table.equipment.lit)
    await table.equipment.console.press("lock")
    await until(lambda: table.equipment.shuffler.offering == "packet")


async def ready_to_lock(floor):
    table = await floor.add_table(pace=0.25)
    await table.dealer.load()
    await table.terminal.until(lambda state: state.step.code == "lock")
    return table


def shuffle_is_known_since_restart(table):
    with JournalReader(table.settings.journal_path) as journal:
        kinds = [each.kind for each in journal.records(kinds=["started", "shuffle-ready"])]
    return kinds.count("started") == 2 and kinds[-1] == "shuffle-ready"


@pytest.mark.real_time
async def test_a_frozen_broker_delays_no_deal_and_the_terminal_catches_up(live_floor):
    table = await ready_to_lock(live_floor)
    live_floor.broker.freeze()

    await lock_with_no_terminal(table)
    await until(lambda: "no answer in" in table.controller.child.output())
    assert table.terminal.state.phase == "betting"

    live_floor.broker.thaw()
    state = await table.terminal.until(lambda state: state.phase == "dealing")
    assert [seat.seat for seat in state.round.seats] == [1]


@pytest.mark.real_time
async def test_a_table_that_starts_with_no_broker_deals_and_finds_it_later(live_floor):
    table = await ready_to_lock(live_floor)
    live_floor.broker.stop()
    await table.controller.restart()
    child = table.controller.child
    await until(lambda: shuffle_is_known_since_restart(table))

    await lock_with_no_terminal(table)
    assert "broker unavailable" in child.output()

    live_floor.broker.start()
    await table.terminal.until(lambda state: state.phase == "dealing")


@pytest.mark.real_time
async def test_sigterm_in_a_round_stops_cleanly_and_the_round_comes_back_held(live_floor):
    table = await ready_to_lock(live_floor)
    await lock_with_no_terminal(table)
    child, status = table.controller.child, topics.table_status(table.id)

    await table.controller.stop()
    async with connected(live_floor.broker.port, "pit", status) as pit:
        assert not Status.model_validate_json(await pit.hears(status)).online

    assert child.returncode == 0
    assert "Traceback" not in child.output()
    assert not Path(f"{table.settings.journal_path}-wal").exists()

    await table.controller.start()
    hold = (await table.terminal.until(lambda state: state.holds)).holds[0]
    assert (hold.code, hold.rulings) == ("restart", ("resume", "void"))
    assert "was blind for up to" in hold.message


def test_systemd_hears_ready_and_then_the_watchdog_even_while_the_disk_is_stopped(tmp_path):
    path = tmp_path / "table.toml"
    path.write_text(table_toml("four-card-poker", "basic", mqtt_port=None, simulated=True))
    with Journal.open(journal := load_table(path).journal_path, "table-1"):
        pass
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
        contextlib.closing(sqlite3.connect(journal)) as other_program,
    ):
        systemd.bind(address := str(Path(short) / "notify"))
        systemd.settimeout(PATIENCE_S)
        other_program.executescript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")
        log, env = tmp_path / "log", {"NOTIFY_SOCKET": address}
        with start_upcard("run", path, log=log, env=env) as child:
            assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
            assert "journal-fault" in child.output()

            other_program.rollback()
            child.wait_until(lambda: "journal-restored" in child.output())
            assert systemd.recv(64) == b"WATCHDOG=1"
            assert child.stop() == 0
