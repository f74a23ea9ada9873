"""Oversized, malformed, forked and other tables' records are refused, and nothing is lost."""

import json
import re
from hashlib import sha256

import pytest

from tests.audit.day import JACKPOT, first
from tests.support.command_line import upcard
from tests.support.couriers import deliver, link
from tests.support.journals import tamper
from upcard.audit.sources.days import Period
from upcard.contract.base import Refused
from upcard.contract.office import MAX_PARCEL_BYTES, PARCEL
from upcard.courier.outboxes import LedgerOutbox, journal_outbox
from upcard.courier.post import TurnedAway
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.office.copies.forks import accept_fork
from upcard.office.copies.index import Wanted, find
from upcard.office.copies.indexing import index_all
from upcard.office.copies.shelving import one_history
from upcard.office.copies.store import find_copies
from upcard.office.reports.arrivals import incomplete
from upcard.office.store.acts import acts_between
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.recipes import JOURNAL


def parcel(journal, after=0, most=20):
    with journal_outbox(journal) as outbox:
        return outbox.parcel(after, most)


def copies(office):
    with office.database.reading() as connection:
        return find_copies(connection)


def with_record(sent, place, **changes):
    """Hashed afresh, and the last of its parcel."""
    columns = dict(zip(JOURNAL.columns, sent.records[place], strict=True)) | changes
    *changed, _ = columns.values()
    record = (*changed, JOURNAL.link(sent.records[place - 1][-1], tuple(changed)))
    return sent.model_copy(update={"records": (*sent.records[:place], record)})


def test_a_parcel_that_is_sent_again_or_overlaps_is_taken_once(either_office, journal):
    office, credential = either_office, either_office.admit("table", "table-1")
    sent = [parcel(journal), parcel(journal), parcel(journal, 10), parcel(journal, 31)]
    receipts = [office.post(PARCEL, credential, each)[1] for each in sent]

    said = [(each["taken"], each["reaches"]) for each in receipts]
    assert said == [(True, 20), (True, 20), (True, 30), (False, 30)]


BAD = {
    "edited": lambda sent: sent.model_copy(
        update={"records": (*sent.records[:5], (*sent.records[5][:4], b"{}", sent.records[5][5]))}
    ),
    "gap": lambda sent: sent.model_copy(update={"records": sent.records[::2]}),
    "earlier round": lambda sent: with_record(sent, 5, round=0),
    "not text": lambda sent: with_record(sent, 5, body=b"\xff"),
    "another salt": lambda sent: sent.model_copy(update={"salt": b"x"}),
    "not JSON": lambda sent: b"{",
    "huge number": lambda sent: json.dumps(
        json.loads(sent.model_dump_json()) | {"after": [2**70, ""]}
    ).encode(),
    "too many": lambda sent: sent.model_copy(update={"records": sent.records[-1:] * 2001}),
}


def test_nothing_of_a_malformed_parcel_is_taken(office, journal):
    credential = office.admit("table", "table-1")
    office.post(PARCEL, credential, parcel(journal))

    for name, spoil in BAD.items():
        status, answer = office.post(PARCEL, credential, spoil(parcel(journal, 20)))
        assert (name, status, answer["code"], copies(office)[0].head_seq) == (
            name,
            400,
            "malformed",
            20,
        )
    assert office.post(PARCEL, credential, parcel(journal, 20))[1]["reaches"] == 40


@pytest.mark.parametrize("change", [{"at_ms": 10**30}, {"table": "a\0b"}])
def test_an_entry_that_no_store_could_hold_is_malformed(office, copy, change):
    with LedgerReader(copy / "floor.ledger.sqlite") as ledger:
        sent = LedgerOutbox(ledger).parcel(0, 2)
    opening, (body, _) = sent.records
    body = json.dumps(json.loads(body) | change).encode()
    records = opening, (body, sha256(opening[1] + body).digest())
    spoilt = sent.model_copy(update={"records": records})

    status, answer = office.post(PARCEL, office.admit("pool", "floor"), spoilt)
    assert (status, "entry 2 has a time or a name" in answer["message"]) == (400, True)


def test_an_oversized_parcel_is_refused_with_the_limit(office):
    body = b" " * (MAX_PARCEL_BYTES + 1)
    status, answer = office.post(PARCEL, office.admit("table", "table-1"), body)

    assert (status, answer["message"]) == (413, "The limit is 8,388,608 bytes.")


def test_a_credential_sends_only_its_own_records(office, copy, journal):
    with LedgerReader(copy / "floor.ledger.sqlite") as ledger:
        entries = LedgerOutbox(ledger).parcel(0, 5)
    office.post(PARCEL, office.admit("table", "table-1"), parcel(journal))
    later = parcel(journal, 20)
    tries = [
        ("table", later),
        ("table", parcel(journal).model_copy(update={"owner": "other"})),
        ("table", later.model_copy(update={"owner": "other", "base": later.after})),
        ("pool", entries.model_copy(update={"owner": "other"})),
        ("display", later),
    ]
    answers = [office.post(PARCEL, office.admit(kind, "other"), sent) for kind, sent in tries]

    assert {(status, answer["code"]) for status, answer in answers} == {(403, "not-its-own")}
    assert [(each.owner, each.head_seq) for each in copies(office)] == [("table-1", 20)]


def test_a_record_that_cannot_be_replayed_is_kept_and_named(office, copy, journal):
    settings = link(office, copy / "table-1.toml", "table", "table-1")
    with Journal.open(journal, "table-1", durable=False) as writer:
        writer.append([NewRecord(0, 99, "from-a-later-release", "{}")])
        head = writer.head
    deliver(settings)

    (held,) = copies(office)
    assert held.head == head
    assert f"record {head[0]} is not a record that this release knows" in held.trouble
    with office.database.reading() as connection:
        assert incomplete(connection, [held], Period(end_ms=0), 0) == {"table-1"}


@pytest.mark.parametrize(
    ("kind", "pattern", "spoilt"),
    [
        ("settled", rb'(?<="net":)[1-9][0-9]*', b"9" * 25),
        ("locked", rb'(?<="name":")', b"x" * 3000),
    ],
)
def test_a_round_that_no_index_could_hold_is_kept_and_named(office, journal, kind, pattern, spoilt):
    sent = parcel(journal, most=first(journal, "locked", JACKPOT + 1).seq)
    records, digest = [], sent.after[1]
    for *columns, body, _ in sent.records:
        columns.append(re.sub(pattern, spoilt, body) if columns[3] == kind.encode() else body)
        records.append((*columns, digest := JOURNAL.link(digest, tuple(columns))))
    sent = sent.model_copy(update={"records": tuple(records)})

    assert office.post(PARCEL, office.admit("table", "table-1"), sent)[0] == 200
    index_all(office.database)
    assert "a number or a name that no table writes" in copies(office)[0].trouble


def restore_to_before(journal, round):
    seq = first(journal, "locked", round).seq
    tamper(journal, f"DELETE FROM records WHERE seq >= {seq}")
    with Journal.open(journal, "table-1", durable=False) as writer:
        writer.append([NewRecord(2 * 10**12, round, "restored", '{"backup_at_ms":0}')])
    return seq


def test_a_fork_waits_for_a_manager_and_both_ways_are_kept(either_office, copy, journal):
    office = either_office
    deliver(settings := link(office, copy / "table-1.toml", "table", "table-1"))
    (whole,) = copies(office)

    for round in (9, 4):
        seq = restore_to_before(journal, round)
        for _ in range(2):
            with pytest.raises(TurnedAway, match=f"Record {seq:,} of table-1's journal is not"):
                deliver(settings)
        forked = copies(office)[-1]
        with office.database.writing() as connection:
            with pytest.raises(Refused, match="no longer"):
                accept_fork(connection, forked.copy, seq + 1, "Manager 1 (301)", "Restored")
            accept_fork(connection, forked.copy, seq, "Manager 1 (301)", "Restored")
        deliver(settings)

    with JournalReader(journal) as reader, one_history(office.database, 3) as history:
        assert list(history.checked()) == list(reader.checked())
    with one_history(office.database, whole.copy) as history:
        assert [*history.checked()][-1].hash == whole.head_hash
    with office.database.reading() as connection:
        lost = [(each.cursor.number, each.lost) for each in find(connection, Wanted())]
        assert sorted(lost) == [(number, number >= 4) for number in range(1, 15)]
        assert sum(act.kind == "fork" for act in acts_between(connection, 0, 2**62)) == 4
    assert len(upcard("rounds", office.path).output.splitlines()) == 1 + 3
    verified = upcard("verify", office.path)
    assert verified.exit_code == 0
    assert "Rounds page still has" in " ".join(verified.stdout.split())
