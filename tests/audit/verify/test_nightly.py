"""`upcard verify --heads` checks what is new, and finds there what a full run would."""

import asyncio
import json
import shutil

import pytest

from tests.audit.day import PACE, drained, first, plan, rewrite, simulate
from tests.audit.verify.pieces import small_pieces
from tests.audit.verify.test_verify import TAMPERING
from tests.pool.ledger.forgery import forge
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.audit.verify.run import Verification
from upcard.journal.reader import JournalReader
from upcard.pool.ledger.archive import archive
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.store import LAST

EDIT = "UPDATE records SET body = body || ' ' WHERE seq = {}"


def faults(*arguments):
    result = upcard("verify", *arguments)
    found = [line for line in result.stdout.splitlines() if line.startswith("FAULT")]
    assert result.exit_code == bool(found), result.output
    return found


def nightly(*sources, heads):
    result = upcard("verify", *sources, "--heads", heads)
    assert result.exit_code == 0, result.output
    return result.stdout


def reached(heads):
    recorded = json.loads(heads.read_text())
    return [recorded[key] for key in ("at_ms", "full_ms", "journals", "ledgers")]


def entry_of(ledger, round, do):
    with LedgerReader(ledger) as reader:
        bodies = ((each.seq, each.request.body) for each in reader.requests("table-1"))
        return next(seq for seq, body in bodies if (body.do, body.round) == (do, round))


def as_it_was(day, folder, *, journal_before, ledger_before):
    """Copies from before the locks of these rounds."""
    folder.mkdir()
    journal = shutil.copy(day.folder / "table-1.journal.sqlite", folder / "table-1.copy.sqlite")
    ledger = shutil.copy(day.folder / "floor.ledger.sqlite", folder / "floor.copy.sqlite")
    lock = first(journal, "locked", journal_before)
    tamper(journal, f"DELETE FROM records WHERE seq >= {lock.seq}")
    bets = entry_of(ledger, ledger_before, "contribute")
    tamper(ledger, f"DELETE FROM entries WHERE seq >= {bets}")
    return folder


@pytest.fixture(scope="module")
def recorded(day, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    earlier = as_it_was(day, folder / "earlier", journal_before=7, ledger_before=7)
    assert "because no heads had been recorded" in nightly(earlier, heads=folder / "heads.json")
    return folder / "heads.json"


@pytest.fixture
def heads(recorded, tmp_path):
    """Of the day, before round 7."""
    return shutil.copy(recorded, tmp_path / "heads.json")


def test_it_checks_what_is_new_and_says_what_it_did_not(copy, journal, heads):
    resumed = first(journal, "checkpoint", 5).seq
    said = nightly(copy, heads=heads)
    assert f"from record {resumed} in 1 file, and the replay gives the same for 10 closed" in said
    assert f"NOT CHECKED AGAIN: {resumed - 1} records and " in said
    assert said.endswith("Verified what is new, with 1 note.\n")
    assert "holds for 0 entries after entry" in nightly(copy, heads=heads)
    with JournalReader(journal) as reader:
        assert reader.head[1].hex() not in heads.read_text()

    tamper(journal, EDIT.format(20))
    assert faults(copy, "--heads", heads) == []
    assert faults(copy, "--heads", heads, "--full") == faults(copy) != []


def test_a_fault_behind_the_heads_fails_every_run_until_it_is_mended(day, copy, journal, heads):
    tamper(journal, EDIT.format(20))
    found = faults(copy, "--heads", heads, "--full")
    assert faults(copy, "--heads", heads) == faults(copy, "--heads", heads) == found != []

    assert "found a fault" in nightly(day.folder, heads=heads)
    assert "NOT CHECKED AGAIN" in nightly(day.folder, heads=heads)


def test_a_run_does_not_clear_a_fault_that_another_found_meanwhile(
    copy, journal, heads, monkeypatch
):
    def overtaken(*arguments):
        monkeypatch.undo()
        assert faults(copy, "--heads", heads, "--full")
        return Verification.run(*arguments)

    tamper(journal, EDIT.format(20))
    monkeypatch.setattr(Verification, "run", overtaken)
    nightly(copy, heads=heads)
    assert faults(copy, "--heads", heads) == faults(copy)


@pytest.mark.parametrize("how", TAMPERING)
def test_new_records_and_entries_are_held_to_their_chains(copy, journal, ledger, heads, how):
    for path, table, seq in ((journal, "records", 420), (ledger, "entries", 30)):
        script = TAMPERING[how].replace("21", "{2}").replace("20", "{1}")
        tamper(path, script.format(table, seq, seq + 1))
    before = reached(heads)
    found = [each for each in faults(copy, "--heads", heads) if "recorded head" not in each]
    assert found == faults(copy)
    assert len(found) >= 2
    assert reached(heads) == before


@pytest.mark.parametrize(
    ("kind", "round", "old", "new"),
    [
        ("settled", 10, '"net":', '"net":9'),
        ("checkpoint", 9, '"by_hand":false,"ready"', '"by_hand":true,"ready"'),
        ("answered", 14, '"message":""', '"message":"x"'),
        ("locked", 7, "Dealer 2", "Dealer 3"),
        ("requested", 14, "-14-bets", "-13-bets"),
    ],
)
def test_a_forged_chain_is_found_alike(copy, journal, heads, kind, round, old, new):
    rewrite(journal, first(journal, kind, round).seq, old, new)
    assert faults(copy, "--heads", heads) == faults(copy) != []


@pytest.mark.parametrize(
    ("name", "cut"), [("journal", "records > 500"), ("ledger", "entries > 30")]
)
def test_a_tail_cut_after_the_heads_is_found_by_the_other_side(copy, heads, name, cut, request):
    tamper(request.getfixturevalue(name), "DELETE FROM " + cut.replace(">", "WHERE seq >"))
    assert faults(copy, "--heads", heads) == faults(copy) != []


@pytest.mark.parametrize(("journal_before", "ledger_before"), [(14, 4), (4, 14)])
@pytest.mark.parametrize("forged", [False, True])
def test_what_only_one_side_had_reached_is_compared_once_both_have(
    day, copy, journal, ledger, tmp_path, journal_before, ledger_before, forged
):
    """The side that was behind then tells round 6 otherwise."""
    ends = {"journal_before": journal_before, "ledger_before": ledger_before}
    earlier, heads = as_it_was(day, tmp_path / "earlier", **ends), tmp_path / "heads.json"
    for _ in range(2):
        upcard("verify", earlier, "--partial", "--heads", heads)
    if forged and journal_before < ledger_before:
        rewrite(journal, first(journal, "answered", 6).seq, '"message":""', '"message":"x"')
    elif forged:
        with LedgerReader(ledger) as reader:
            entries = [*reader.entries()]
        seq = entry_of(ledger, 6, "contribute")
        text = entries[seq - 1].model_dump_json().replace('"round":6', '"round":5')
        entries[seq - 1] = entries[seq - 1].model_validate_json(text)
        for file in copy.glob("floor.ledger.sqlite*"):
            file.unlink()
        forge(ledger, entries)
    for file in copy.glob("table-2*"):
        file.unlink()
    said = upcard("verify", copy, "--partial", "--heads", heads).stdout
    assert "NOT CHECKED AGAIN" in said
    found = [line for line in said.splitlines() if line.startswith("FAULT")]
    assert found == faults(copy, "--partial")
    assert bool(found) == forged


@pytest.mark.parametrize("how", ["rewritten", "cut", "gone"])
def test_it_fails_if_a_journal_no_longer_leads_to_its_head(copy, journal, heads, how):
    """With no pool to say so."""
    alone = [journal, copy / "table-2.journal.sqlite"]
    heads.unlink()
    nightly(*alone, heads=heads)
    if how == "rewritten":
        rewrite(journal, first(journal, "table-opened", 1).seq, "Supervisor 1", "Supervisor 2")
    elif how == "cut":
        tamper(journal, "DELETE FROM records WHERE seq > 600")
    else:
        del alone[0]
    assert faults(*alone) == []
    [found] = faults(*alone, "--heads", heads)
    assert "A recorded head is gone" in found


@pytest.mark.parametrize("change", ["DELETE FROM entries WHERE seq > 10", "lasting = 0"])
def test_it_fails_if_a_ledger_no_longer_leads_to_its_head(copy, ledger, heads, change):
    hidden = f"UPDATE entries SET {change} WHERE seq = 2"
    tamper(ledger, hidden if "=" in change else change)
    assert f"A recorded head is gone. {ledger}: entry " in faults(copy, "--heads", heads)[0]


def test_what_was_away_is_checked_when_it_comes(copy, journal, ledger, tmp_path):
    heads, vault = tmp_path / "heads.json", tmp_path / "vault"
    upcard("archive", journal, "--before-round", 5, "--to", vault)
    nightly(journal, "--partial", heads=heads)
    for sources, why in (
        ([journal, vault], "an archive of table-1 is here"),
        ([journal, vault, ledger], "entries of pool floor are here"),
        ([copy, vault], "a journal of table-2 is here"),
    ):
        said = nightly(*sources, "--partial", heads=heads)
        assert f"Everything was checked, because {why}" in said
    assert faults(copy, "--heads", heads) == faults(copy) != []


def test_archiving_between_two_runs_changes_nothing(copy, journal, ledger, heads, monkeypatch):
    monkeypatch.setattr("upcard.pool.ledger.archive.ALWAYS_LIVE", 10)
    upcard("archive", journal, "--before-round", 10)
    archive(ledger, ledger, copy, before_ms=LAST)
    assert len([*copy.glob("*archive.sqlite")]) == 2
    with small_pieces():
        assert "NOT CHECKED AGAIN" in nightly(copy, "--jobs", 1, heads=heads)


def test_a_file_that_holds_no_heads_is_left_alone(copy, tmp_path):
    before = (copy / "pool.toml").read_bytes()
    for path, said in ((copy / "pool.toml", "not a file of heads"), (tmp_path / "a/b", "folder")):
        result = upcard("verify", copy, "--heads", path)
        assert (result.exit_code, said in result.stderr) == (1, True)
    assert (copy / "pool.toml").read_bytes() == before


@pytest.mark.parametrize("key", ["resume", "seq", "at_ms"])
def test_heads_with_a_changed_figure_are_refused(copy, heads, key):
    heads.write_text(heads.read_text().replace(f'"{key}": ', f'"{key}": 9'))
    result = upcard("verify", copy, "--heads", heads)
    assert (result.exit_code, result.stdout, "is damaged" in result.stderr) == (1, "", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_heads_that_an_editor_has_saved_again_still_serve(copy, heads, encoding):
    text = json.dumps(json.loads(heads.read_text()), indent=4, sort_keys=True)
    heads.write_text(text, encoding, newline="\r\n")
    assert "NOT CHECKED AGAIN" in nightly(copy, heads=heads)


def test_a_running_floor_passes_at_any_moment(tmp_path):
    heads = tmp_path / "heads.json"

    async def an_outage(floor):
        await floor.add_pool()
        table = await floor.add_table(seats=2, pace=PACE)
        await table.play(plan("pair"))
        await drained(floor)
        table.round.plan = plan("pair")
        await table.players.place_bets()
        await table.dealer.lock()
        await floor.pool.kill()
        nightly(tmp_path, heads=heads)
        await table.finish()
        for _ in range(3):
            await table.play(plan_without_the_pool())
        nightly(tmp_path, heads=heads)
        await floor.pool.start()
        await asyncio.sleep(5)
        await drained(floor)

    simulate(tmp_path, an_outage)
    assert nightly(tmp_path, heads=heads).endswith("Verified what is new, with 1 note.\n")
    assert "from record" in nightly(tmp_path, heads=heads)


def plan_without_the_pool():
    round = plan("pair", quick=True)
    del round.seats[1].bets["progressive"]
    return round
