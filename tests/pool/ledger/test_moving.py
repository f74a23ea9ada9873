"""A day's ledger moves to PostgreSQL and back, and every command gives the same there."""

import contextlib
import dataclasses
import shutil

import pytest

from tests.pool.floor import MANAGER, SUPERVISOR, write_pool
from tests.release.stored import unpack
from tests.support.command_line import upcard
from tests.support.databases import empty_database
from tests.support.staff_files import add_person
from upcard.pool.book.entries import Broken
from upcard.pool.ledger.home import store_to_read
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool
from upcard.records.errors import StoreLost
from upcard.records.postgres.store import PostgresStore
from upcard.records.sqlite import copies
from upcard.records.store import FIRST, LAST
from upcard.records.witness import Witness


class Site:
    """The floor that release 1 left, with its tables' journals."""

    def __init__(self, folder, server):
        self.folder, self.path = folder, folder / "pool.toml"
        self._server, self._keys = server, empty_database(server)
        self._plain = self.path.read_text()

    def name_the_database(self):
        lines = "".join(f"\n{key} = {value}" for key, value in self._keys.items())
        self.path.write_text(self._plain.replace("\n[pool]", f"\n[pool]{lines}"))

    def name_no_database(self):
        self.path.write_text(self._plain)

    def move(self, store):
        self.name_the_database()
        return upcard("move", self.path, "--to", store).output

    def records(self):
        with contextlib.closing(store_to_read(load_pool(self.path).ledger)) as store:
            return store.read(FIRST, LAST, {}, 10**6, back=False)

    def tamper(self, statement):
        lead = "SET session_replication_role = replica; SET search_path = upcard_floor"
        self._server.sql(f"{lead}; {statement}")


@pytest.fixture
def site(postgres, tmp_path):
    return Site(unpack("checkpoints", tmp_path), postgres)


@pytest.fixture
def moved(site):
    assert "the ledger goes on here" in site.move("postgresql")
    return site


def test_there_and_back_changes_no_record_and_no_figure(site):
    def seen():
        assert (verified := upcard("verify", site.folder)).exit_code == 0, verified.output
        assert "pool floor: the chain holds" in verified.output
        sheet = upcard("meter", site.path).output.removesuffix("Active pool: none.\n")
        return site.records(), sheet, upcard("report", site.folder).output

    before = seen()
    assert len(before[0]) > 10

    assert before[0][-1][-1].hex() in site.move("postgresql")
    assert seen() == before
    assert before[0][-1][-1].hex() in site.move("sqlite")
    site.name_no_database()
    assert seen() == before
    site.move("postgresql")
    assert seen() == before


def test_no_pool_starts_on_the_store_that_the_ledger_is_not_in(site):
    def refusals():
        return {upcard("pool", site.path, *flags).output for flags in ((), ("--create",))}

    site.name_the_database()
    assert all("Run `upcard move" in each for each in refusals())
    site.move("postgresql")
    site.name_no_database()
    assert all("was moved to PostgreSQL" in each for each in refusals())

    site.move("sqlite")
    load_pool(site.path).ledger_path.unlink()  # As on the standby's PC, which never had it.
    assert "was moved to SQLite" in upcard("pool", site.path).output
    assert "already has a ledger" in upcard("pool", site.path, "--create").output
    assert "was moved to SQLite" in site.move("sqlite")


def test_a_ledger_that_is_in_use_or_in_the_way_stops_a_move(site):
    settings = load_pool(site.path)
    spare = shutil.copy(settings.ledger_path, site.folder / "spare")
    with Ledger.open(settings, 0):
        assert "in use by another process" in site.move("postgresql")
    assert "a ledger is already here" in site.move("sqlite")

    site.move("postgresql")
    with Ledger.open(load_pool(site.path), 0):
        assert "in use by upcard on" in site.move("sqlite")
    shutil.copy(spare, settings.ledger_path)
    assert "a ledger is already here" in site.move("postgresql")


def test_a_move_that_is_cut_short_leaves_the_ledger_where_it_was(site, monkeypatch):
    def cut(*_):
        raise StoreLost("cut")

    before = site.records()
    with monkeypatch.context() as patch:
        patch.setattr(copies, "set_aside", cut)
        assert "cut" in site.move("postgresql")
    assert "the ledger goes on here" in site.move("postgresql")

    monkeypatch.setattr(PostgresStore, "retire", cut)
    assert "cut" in site.move("sqlite")
    assert not load_pool(site.path).ledger_path.exists()
    assert site.records() == before


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE entries SET body = body || ' ' WHERE seq = 5", "record 5 does not match its hash"),
        ("UPDATE entries SET body = NULL WHERE seq = 5", "record 5 does not match its hash"),
        ("UPDATE entries SET kind = 'other' WHERE seq = 5", "record 5 is filed under the wrong"),
        ("DELETE FROM entries WHERE seq = 5", "record 5 is missing"),
    ],
)
def test_an_edit_in_the_database_is_named_and_never_copied(moved, statement, words):
    moved.tamper(statement)

    commands = ("verify", moved.path), ("backup", moved.path, moved.folder / "backups")
    for command in (*commands, ("move", moved.path, "--to", "sqlite")):
        result = upcard(*command)
        assert result.exit_code == 1 and f"upcard_floor: {words}" in result.output
    assert not [*moved.folder.rglob("*ledger*.sqlite")]


def test_a_database_that_stepped_back_is_named(moved):
    Ledger.open(load_pool(moved.path), 0).close()
    moved.tamper("DELETE FROM entries WHERE seq > 10")

    for name, *rest in (["verify"], ["meter"], ["report"], ["backup", moved.folder / "backups"]):
        said = upcard(name, moved.path, *rest).output
        assert "upcard_floor: this ledger has stepped back" in said, name
    with Ledger.open(load_pool(moved.path), 0) as ledger:
        assert ledger.state().breaks[""].code == "behind"


def test_a_recovery_on_one_pc_does_not_stop_the_standby_on_another(moved, tmp_path):
    standby = dataclasses.replace(load_pool(moved.path), data_dir=tmp_path / "standby")
    with Ledger.open(standby, 0) as ledger:
        wagered = ledger.state().balances.players
    moved.tamper("DELETE FROM entries WHERE seq > 10")
    add_person(moved.folder / "staff.toml", SUPERVISOR.model_copy(update={"id": "s"}), pin="246813")
    add_person(moved.folder / "staff.toml", MANAGER.model_copy(update={"id": "m"}), pin="135792")

    both = "s\n246813\nm\n135792\n"
    result = upcard("recover", moved.path, moved.folder, "--reason", "Lag", typed=both)

    assert "Start the pool" in result.output, result.output
    with Ledger.open(standby, 0) as ledger:
        assert (ledger.state().breaks, ledger.state().balances.players) == ({}, wagered)


def test_a_backup_restores_to_either_store(moved, tmp_path):
    before = moved.records()
    assert upcard("backup", moved.path, tmp_path / "backups").exit_code == 0
    [backup] = (tmp_path / "backups").iterdir()
    assert upcard("verify", moved.path, backup).exit_code == 0

    assert "Add --replace" in upcard("restore", backup, moved.path).output
    assert moved.records() == before
    for _ in range(2):
        replaced = upcard("restore", backup, moved.path, "--replace").output
        assert "/upcard_floor_2" in replaced and "/upcard_floor: restored" in replaced
    assert moved.records()[:-1] == before
    assert "restored" in upcard("meter", moved.path).output

    assert (
        upcard("restore", backup, on_sqlite := write_pool(tmp_path, simulated="true")).exit_code
        == 0
    )
    assert "restored" in upcard("meter", on_sqlite).output


def test_a_live_pool_never_makes_its_own_ledger_in_a_database(postgres, tmp_path):
    path = write_pool(tmp_path, **empty_database(postgres))

    assert "--create` once" in upcard("pool", path).output
    assert "there is no ledger" in upcard("meter", path).output
    assert "there is no ledger" in upcard("verify", path).output
    assert "10,000.00 USD" in upcard("pool", path, "--create").output
    assert "already has a ledger" in upcard("pool", path, "--create").output


def test_no_move_leaves_a_step_back_behind(site):
    settings = load_pool(site.path)
    with Ledger.open(settings, 0) as ledger:
        seq, digest = ledger.head
    witness = Witness(settings.ledger_path)
    witness.write((seq + 1, digest))

    assert "has stepped back" in site.move("postgresql")

    witness.write((seq, digest))
    site.move("postgresql")
    Ledger.open(load_pool(site.path), 0).close()
    site.tamper("DELETE FROM entries WHERE seq > 10")

    assert "has stepped back" in site.move("sqlite")
    assert not settings.ledger_path.exists()


def test_a_restore_is_not_found_again_as_a_step_back(site):
    assert upcard("backup", site.path, site.folder / "old").exit_code == 0
    site.move("postgresql")
    with Ledger.open(load_pool(site.path), 0) as ledger:
        ledger.stop(Broken(code="behind", message="An entry after the backup."), 0)

    upcard("restore", *site.folder.glob("old/*"), site.path, "--replace")

    assert upcard("backup", site.path, site.folder / "new").exit_code == 0
    with Ledger.open(load_pool(site.path), 0) as ledger:
        assert ledger.state().breaks[""].code == "restored"


def test_a_move_that_is_cut_short_between_its_copies_says_how_to_go_on(site, monkeypatch):
    def set_aside(*arguments, real=copies.set_aside):
        real(*arguments)
        raise KeyboardInterrupt

    before = site.records()
    monkeypatch.setattr(copies, "set_aside", set_aside)
    assert "Aborted" in site.move("postgresql")
    monkeypatch.undo()

    said = [upcard(*each, site.path).output for each in (["meter"], ["pool", "--create"])]
    assert all("`upcard restore`" in each for each in (*said, site.move("postgresql")))
    upcard("restore", *site.folder.glob("floor.ledger.sqlite.replaced-*Z"), site.path)
    assert site.records()[:-1] == before
