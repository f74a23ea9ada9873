"""Each kind of tampering is caught, and nothing honest is taken for it."""

import asyncio
import shutil

import pytest

from tests.audit.day import (
    JACKPOT,
    PACE,
    VOID,
    drained,
    first,
    plan,
    rewrite,
    sheet,
    simulate,
)
from tests.audit.verify.pieces import small_pieces
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.audit.sources import shelf
from upcard.journal.reader import JournalReader


def fault(*sources):
    """The first fault that verification finds. In pieces, it must find all the same."""
    result = upcard("verify", *sources)
    assert result.exit_code == 1, result.output
    with small_pieces():
        assert upcard("verify", *sources, "--jobs", 1).stdout == result.stdout
    return next(line for line in result.stdout.splitlines() if line.startswith("FAULT"))


def verified(*sources):
    result = upcard("verify", *sources)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_an_honest_day_verifies_and_is_left_as_it_was(copy, journal, ledger):
    before = journal.read_bytes(), ledger.read_bytes()
    said = verified(copy)
    assert "14 closed rounds" in said
    assert "table-1 and pool floor agree on 21 requests and 14 chain heads" in said
    assert said.endswith("Verified.\n")
    assert (journal.read_bytes(), ledger.read_bytes()) == before


SWAP = """UPDATE {0} SET seq = -1 WHERE seq = 20; UPDATE {0} SET seq = 20 WHERE seq = 21;
    UPDATE {0} SET seq = 21 WHERE seq = -1;"""
INSERT = """CREATE TEMP TABLE extra AS SELECT * FROM {0} WHERE seq = 1; UPDATE extra SET seq = 20;
    UPDATE {0} SET seq = -seq - 1 WHERE seq >= 20; UPDATE {0} SET seq = -seq WHERE seq < 0;
    INSERT INTO {0} SELECT * FROM extra;"""
TAMPERING = {
    "edited": "UPDATE {0} SET body = body || ' ' WHERE seq = 20",
    "backdated": "UPDATE {0} SET at_ms = at_ms - 1 WHERE seq = 20",
    "deleted": "DELETE FROM {0} WHERE seq = 20",
    "inserted": INSERT,
    "reordered": SWAP,
}


@pytest.mark.parametrize("how", TAMPERING)
def test_the_first_bad_record_of_a_journal_is_named(copy, journal, how):
    tamper(journal, TAMPERING[how].format("records"))
    assert f"{journal}: record 20 " in fault(copy)


@pytest.mark.parametrize("how", TAMPERING)
def test_the_first_bad_entry_of_a_ledger_is_named(copy, ledger, how):
    tamper(ledger, TAMPERING[how].format("entries"))
    assert f"{ledger}: record 20 " in fault(copy)


@pytest.mark.parametrize(
    ("kind", "round", "old", "new", "said"),
    [
        ("settled", JACKPOT, '"net":100000', '"net":900000', "is not what round 3's cards"),
        ("prize-paid", JACKPOT, '"cents":1000199', '"cents":1', "does not pay the prize"),
        ("prize-paid", JACKPOT, '"reportable":true', '"reportable":false', "does not pay"),
        ("voided", VOID, '"progressive",100', '"progressive",900', "does not refund"),
        ("requested", 1, '"bets":2', '"bets":1', "tells the pool other amounts"),
        ("checkpoint", 5, '"by_hand":false,"ready"', '"by_hand":true,"ready"', "is a checkpoint"),
        ("ruled", VOID, '"hold":', '"hold":9', "(ruled) cannot follow"),
        ("locked", 2, '"bets"', '"wagers"', "is not a record that this release knows"),
    ],
)
def test_a_forged_chain_does_not_replay_even_with_no_pool(journal, kind, round, old, new, said):
    seq = first(journal, kind, round).seq
    rewrite(journal, seq, old, new)
    assert f"record {seq} {said}" in fault(journal)


def test_a_full_rewrite_that_replays_is_caught_only_by_the_pool(copy, journal):
    rewrite(journal, first(journal, "prize-paid", JACKPOT).seq, "Manager 1", "Manager 2")
    assert "a whole rewrite of its journal would not show" in verified(journal)
    with JournalReader(journal) as reader:
        records = reader.round(JACKPOT)
    said = fault(copy)
    assert f"or a later one up to {records[-1].seq} was rewritten" in said
    assert "as round 3 closed" in said


@pytest.mark.parametrize("keep", [0, 300])
def test_a_cut_tail_is_caught_by_the_pool(copy, journal, keep):
    tamper(journal, f"DELETE FROM records WHERE seq > {keep}")
    verified(journal)
    assert f"record {keep + 1} is missing: the journal was cut" in upcard("verify", copy).stdout
    assert fault(copy)


def test_a_cut_tail_or_a_rewrite_is_caught_by_a_backup(journal, tmp_path):
    upcard("backup", journal, tmp_path / "backups")
    tamper(journal, "DELETE FROM records WHERE seq > 300")
    assert "record 301 is missing: the journal was cut short" in fault(
        journal, tmp_path / "backups"
    )
    seq = first(journal, "table-opened", 1).seq
    rewrite(journal, seq, "Supervisor 1", "Supervisor 2")
    assert f"record {seq} differs in" in fault(journal, tmp_path / "backups")


def test_an_edited_backup_is_caught(copy, journal):
    upcard("backup", journal, copy / "backups")
    [backup] = (copy / "backups").iterdir()
    tamper(backup, TAMPERING["edited"].format("records"))
    assert f"{backup}: record 20 " in fault(copy)


def test_a_cut_ledger_is_caught_by_the_tables(copy, ledger):
    tamper(ledger, "DELETE FROM entries WHERE seq > 30")
    verified(ledger)
    assert "it lacks request" in fault(copy)


def test_a_table_that_records_another_answer_than_the_pool_gave_is_caught(copy, journal):
    answer = first(journal, "answered", 14)
    rewrite(journal, answer.seq, '"message":""', '"message":"x"')
    assert f"record {answer.seq} is not the answer in entry" in fault(copy)


def test_a_journal_that_is_gone_or_damaged_is_a_fault(copy, journal):
    journal.write_bytes(b"not a database" * 100)
    assert f"{journal}: this journal is damaged" in fault(copy)
    journal.unlink()
    assert "it names a journal of table-1" in fault(copy)
    assert "note   " in verified(copy, "--partial")


def test_each_pc_can_verify_its_own_files(journal, ledger, tmp_path):
    for path, note in ((journal, "the ledger of floor is not here"), (ledger, "that is not here")):
        (folder := tmp_path / path.stem).mkdir()
        shutil.copy(path, folder)
        assert note in verified(folder)


def test_the_chain_runs_on_through_archives_kept_elsewhere(copy, journal, tmp_path):
    vault = tmp_path / "vault"
    for round in (5, 9):
        upcard("archive", journal, "--before-round", round, "--to", vault)
    older, newer = sorted(vault.iterdir())
    assert "in 3 files" in verified(copy, vault)
    assert "14 closed rounds" in verified(copy, vault)
    assert "are missing, or in an archive" in fault(copy)
    assert "are missing, or in an archive" in fault(copy, older)
    for sources in ([copy, "--partial"], [copy, older, "--partial"], [newer]):
        verified(*sources)
    rewrite(older, first(older, "table-opened", 1).seq, "Supervisor 1", "Supervisor 2")
    assert "one of them was rewritten" in fault(journal, vault)


def test_what_was_lost_in_a_restore_is_named_as_such(tmp_path):
    journal, backups = tmp_path / "table-1.journal.sqlite", tmp_path / "backups"

    async def a_pc_dies(floor):
        await floor.add_pool()
        table = await floor.add_table(seats=2, pace=PACE)
        await table.play(plan("pair"))
        await drained(floor)
        upcard("backup", journal, backups / "early")
        for _ in range(2):
            await table.play(plan("pair", "pair"))
        await drained(floor)
        upcard("backup", journal, backups / "late")
        assert "later than this copy" in verified(
            backups / "early", floor.pool_settings.ledger_path
        )

        await table.controller.kill()
        [early] = (backups / "early").iterdir()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("upcard.cli.restore.wall_ms", floor.wall_ms)
            assert upcard("restore", early, table.settings.path, "--replace").exit_code == 0
        await table.controller.start()
        await asyncio.sleep(5)
        await table.open()
        for _ in range(2):
            await table.play(plan("pair"))
        await drained(floor)

    simulate(tmp_path, a_pc_dies)
    heads = "--heads", tmp_path / "heads.json"
    said = verified(tmp_path, *heads)
    assert verified(tmp_path, *heads).count("restored from a backup at record") == 1
    assert "lost in a restore: 2 requests with 4.00 in progressive bets, and 2 chain heads" in said
    assert "its last records were lost in a restore from an earlier backup" in said
    assert "restored from a backup" in upcard("show", 2, tmp_path).stdout
    assert "Seat 2" in upcard("show", 2, backups / "late").stdout
    report = sheet(tmp_path)
    assert report["Tables against the pool"][0]["Unexplained"] == "4.00"
    assert any("lost in the restore" in warning for warning in report["warnings"])

    # A restore excuses only what came before it.
    tamper(journal, f"DELETE FROM records WHERE seq >= {first(journal, 'locked', 3).seq}")
    assert "not in that table's journal" in fault(tmp_path)


def test_what_a_restored_ledger_lost_is_named_as_such(copy, ledger, tmp_path, monkeypatch):
    upcard("backup", ledger, copy / "late")
    with JournalReader(copy / "table-1.journal.sqlite") as journal:
        ended_ms = journal.last_of("answered").at_ms
    tamper(ledger, "DELETE FROM entries WHERE seq > 40")
    upcard("backup", ledger, tmp_path / "early")
    [early] = (tmp_path / "early").iterdir()

    monkeypatch.setattr("upcard.cli.restore.wall_ms", lambda: ended_ms)
    upcard("restore", early, copy / "pool.toml", "--replace")
    said = verified(copy)
    assert "1 request lost in a restore of the ledger" in said
    assert "its last records were lost in a restore" in said

    # A restore excuses nothing that was answered long after it.
    monkeypatch.setattr("upcard.cli.restore.wall_ms", lambda: ended_ms - 7_200_000)
    upcard("restore", early, copy / "pool.toml", "--replace")
    assert "it lacks request" in fault(copy)


@pytest.mark.parametrize("ledger_is_read", ["before the round", "after the round"])
def test_a_round_played_while_the_files_are_being_opened_is_no_fault(
    day, copy, journal, ledger, ledger_is_read, monkeypatch
):
    """The files are put back to before round 14, and catch up in the midst of being opened."""
    cut = first(journal, "locked", 14).seq

    def catch_up(path, table):
        source = day.folder / path.name
        missing = f"SELECT * FROM whole.{table} WHERE seq > (SELECT max(seq) FROM main.{table})"
        tamper(path, f"ATTACH '{source}' AS whole; INSERT INTO main.{table} {missing};")

    class Overtaken(shelf.LedgerReader):
        def __init__(self, *where):
            if ledger_is_read == "after the round":
                catch_up(ledger, "entries")
            super().__init__(*where)
            catch_up(journal, "records")

    monkeypatch.setattr(shelf, "LedgerReader", Overtaken)
    for command in ("verify", "report"):
        tamper(journal, f"DELETE FROM records WHERE seq >= {cut}")
        tamper(ledger, "DELETE FROM entries WHERE seq > 40")
        result = upcard(command, copy)
        assert result.exit_code == 0, result.output
        assert "do not reconcile" not in result.output


def test_a_folder_with_nothing_to_verify_does_not_pass(tmp_path):
    for source, said in ((tmp_path, "there is no journal"), (tmp_path / "x", "no such file")):
        result = upcard("verify", source)
        assert (result.exit_code, said in result.stderr) == (1, True)


def test_digest_shows_what_each_start_recorded_and_what_has_changed_since(copy):
    settings = copy / "table-1.toml"
    said = upcard("digest", settings).stdout
    assert "table-1, 2 starts from 2026-03-08 04:00:00 UTC" in said
    assert "changed" not in said
    code = next(line.split()[1] for line in said.splitlines() if "code" in line)
    assert code in upcard("digest").stdout

    settings.write_text(settings.read_text().replace("America/Los_Angeles", "UTC"))
    lines = upcard("digest", settings).stdout.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("changed")] == ["settings"]
