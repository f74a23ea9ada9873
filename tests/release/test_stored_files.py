"""Release 1's files are as it left them, and hold what the other tests rely on."""

import hashlib

import pytest

from tests.release.stored import FLOORS, JOURNAL, LEDGER, RELEASE, bodies, entered, query, unpack

MANIFEST_SHA256 = "ddb82f19799dd66ffb2068e05871ed39c0035760a4f60743f014ab3fefc76200"
CODE_DIGEST = "3f7c1b4c1ce825a2e7e2f0f1dd1c5484d99f67223c973db976d7664b3e865a63"

EVENT_KINDS = """
    answered by-hand-set card-drawn cards-in-doubt checkpoint chips-sensed command-refused
    dealer-changed decided decisions-opened deck-retired decks-changed deviated device-changed
    entry-changed felt-surveyed graded hand-killed hand-proved hands-dealt locked order-completed
    order-kept packet-taken payout-seen pool-changed press-refused pressed prize-opened prize-paid
    prize-rejected prize-verified prize-withdrawn requested restored revealed round-closed ruled
    rules-adopted sensed settled shuffle-discarded shuffle-gone shuffle-ready sixth-card-entered
    spot-set stake-entered started stub-counted stub-unloaded table-closed table-opened tags-sensed
    up-card-shown voided
"""
ENTRY_KINDS = """
    opened standing contribute reverse claim award reject fixed_prizes anchor refused alarm adjust
    set_terms clear_alarms
"""


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def kinds(path, table):
    return {kind for (kind,) in query(path, f"SELECT DISTINCT kind FROM {table}")}


def test_no_file_has_been_changed_added_or_removed():
    manifest = RELEASE / "SHA256SUMS"
    listed = {name: digest for digest, name in map(str.split, manifest.read_text().splitlines())}
    paths = (path for name in (*FLOORS, "office") for path in (RELEASE / name).rglob("*"))
    found = {path.relative_to(RELEASE).as_posix(): sha256(path) for path in paths if path.is_file()}

    assert found == listed
    assert sha256(manifest) == MANIFEST_SHA256


def test_the_release_itself_wrote_every_kind_of_event(tmp_path):
    folders = [unpack(name, tmp_path) for name in FLOORS]
    found = set().union(*(kinds(folder / JOURNAL, "records") for folder in folders))
    starts = [start for folder in folders for start in bodies(folder, "started")]

    assert found == set(EVENT_KINDS.split())
    assert {start["digests"]["code"] for start in starts} == {CODE_DIGEST}


def test_one_ledger_has_every_kind_of_entry(tmp_path):
    assert kinds(unpack("closed", tmp_path) / LEDGER, "entries") == set(ENTRY_KINDS.split())


@pytest.mark.parametrize("name", ["checkpoints", "archived"])
def test_both_checkpoints_hold_a_hold_a_prize_and_unanswered_requests(name, tmp_path):
    folder = unpack(name, tmp_path)
    states = [checkpoint["state"] for checkpoint in bodies(folder, "checkpoint")]

    assert [state["number"] for state in states] == [17, 33]
    for state in states:
        assert [hold["code"] for hold in state["holds"]] == ["missing-card"]
        assert [(prize["round"], prize["meter_cents"]) for prize in state["prizes"]] == [(15, None)]
        # The pool has served the first of them, and has never heard of the second.
        requests = [(each["body"]["do"], entered(folder, each["id"])) for each in state["requests"]]
        assert requests == [("claim", ["claim"]), ("fixed_prizes", [])]


def test_the_archived_journal_has_nothing_before_such_a_checkpoint(tmp_path):
    journal = unpack("archived", tmp_path) / JOURNAL

    assert query(journal, "SELECT kind FROM records ORDER BY seq LIMIT 1") == [("checkpoint",)]
