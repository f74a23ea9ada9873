"""The demo with an office: what it leaves behind, and how its people take what is changed there."""

import asyncio
import contextlib
import io
import itertools
import subprocess

import pytest
from click.testing import CliRunner
from rich.console import Console

from tests.sim.runtime.test_real_processes import SIM, processes_naming
from tests.support.brokers import need_mosquitto
from tests.support.command_line import upcard
from upcard.courier.editions import install
from upcard.office.floor import edits, staff
from upcard.office.floor.editions import edition_for
from upcard.office.floor.state import LIMITS
from upcard.office.pcs import Pc
from upcard_config.errors import UserError
from upcard_sim.cli.demo import MOST_TABLES
from upcard_sim.cli.main import main
from upcard_sim.demo.bulletins import Bulletins
from upcard_sim.demo.dealing import Dealing
from upcard_sim.floor import virtual_floor
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.office import open_office


def test_every_round_has_reached_the_office_when_the_demo_ends(tmp_path):
    need_mosquitto()
    command = [*SIM, "demo", "--tables", "2", "--rounds", "2", "--seed", "1", "--data-dir", "floor"]

    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert demo.returncode == 0, demo.stderr
    told, folder = " ".join(demo.stdout.split()), tmp_path / "floor"
    assert "Office http://127.0.0.1:" in told
    assert "Surveillance 1 id 501, PIN " in told
    assert "table-1 Round 2 Void." in told
    assert "table-2 Round 2 " in told
    assert processes_naming(folder) == []
    pcs = [folder / f"{name}.toml" for name in ("table-1", "table-2", "pool")]
    assert len(upcard("rounds", folder / "office.toml").output.splitlines()) == 1 + 4
    assert upcard("verify", folder / "office.toml").output == upcard("verify", *pcs).output
    assert "Verified." in upcard("verify", folder / "office.toml").output


def test_more_tables_than_a_pc_can_bear_are_refused():
    refused = CliRunner().invoke(main, ["demo", "--tables", str(MOST_TABLES + 1)])

    assert refused.exit_code != 0
    assert f"at most {MOST_TABLES}" in refused.output


@contextlib.contextmanager
def changing(floor):
    """As a manager and a courier would."""
    with floor.office.database.writing() as connection:
        yield connection
        install(edition_for(connection, Pc("table", "table-1")), floor.folder / "table-1.office")


def dismiss(connection, *ids):
    with staff.editing(connection, "Manager 1 (301)") as members:
        for id in ids:
            del members[id]


@pytest.fixture
def dealt(tmp_path, logs):
    """Deals two rounds, with a change made as the first's chips are going down."""

    async def deal(change, rig):
        told = Console(file=io.StringIO(), width=200)
        with open_office(tmp_path) as office:
            async with virtual_floor(tmp_path) as floor:
                floor.office = office
                table = await floor.add_table(rig=rig, seats=3)
                dealing = Dealing(table, Bulletins(told, table.terminal), quick=True, reading_s=3)
                programme = ((RoundPlan({2: seat(ante=10)}), "") for _ in itertools.count())
                rounds = asyncio.ensure_future(dealing.run(programme, 2))
                with changing(floor) as connection:
                    change(connection)
                await rounds
                return table.terminal.recalled(2), told.file.getvalue()

    return deal


async def test_players_keep_to_new_limits_and_a_dismissed_dealer_is_relieved(dealt):
    def change(connection):
        edits.set_values(connection, LIMITS, {"limits.ante.minimum": "25"}, "Manager 1 (301)")
        dismiss(connection, "101")

    last, told = await dealt(change, "rfid")

    assert (last.dealer, last.round.seats[0].bets[0].cents) == ("Dealer 2", 2500)
    assert "Manager 1 (301) changed limits" in told
    assert "Dealer 1 can no longer sign in. Dealer 2 takes over." in told


async def test_a_table_with_no_dealer_left_says_so_and_a_new_run_has_them_back(dealt):
    with pytest.raises(UserError, match="no simulated dealer is left"):
        await dealt(lambda connection: dismiss(connection, "101", "102"), "standard")

    last, _ = await dealt(lambda connection: None, "standard")
    assert last.dealer == "Dealer 1"
