"""No record leaves a table while its round is open."""

import pytest

from tests.support.command_line import upcard
from tests.support.couriers import courier_of, deliver, link
from tests.support.journals import played
from upcard.courier.outboxes import ready_in
from upcard.journal.archive import archive
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard.journal.writer import Journal
from upcard.office.copies.index import Wanted, find
from upcard.office.copies.shelving import one_history
from upcard.table.settings.template import table_toml
from upcard_config.errors import UserError

CARD = "tags-sensed", '{"spot":"seat1.cards","cards":["As"],"at_ms":1}'
NO_CARD = "tags-sensed", '{"spot":"seat1.cards","cards":[],"at_ms":1}'


async def test_a_round_reaches_the_office_only_once_it_has_closed(table, office):
    settings = link(office, table.settings.path, "table", table.id)
    await table.play()
    await table.bet(seat=1, ante=10)
    await table.dealer.lock()
    await table.dealer.deal()

    def at_the_office():
        deliver(settings)
        with one_history(office.database, 1) as history, office.database.reading() as connection:
            last = [record.kind for record in history.checked() if record.round == 2]
            return last, [each.cursor.number for each in find(connection, Wanted())]

    last, indexed = at_the_office()
    assert (indexed, {"locked", "packet-taken"} & {*last}) == ([1], set())
    for command in ("show", "export"):
        assert "round 2 at table-1 has not arrived" in upcard(command, 2, office.path).stderr
    await table.finish()
    last, indexed = at_the_office()
    assert (indexed, last[-1]) == ([2, 1], "round-closed")


@pytest.mark.parametrize(
    ("records", "ready"),
    [
        ([], 0),
        (["started", "locked", "revealed", "settled"], 1),
        (["locked", "round-closed", "prize-paid", "rules-adopted"], 4),
        (["locked", "round-closed", "sensed", "locked", "started"], 3),
        (["locked", "round-closed", NO_CARD, CARD, NO_CARD, "locked"], 3),
        (["locked", "round-closed", CARD, "table-closed", "prize-paid"], 5),
    ],
)
def test_what_is_done_between_rounds_goes_until_a_lock_or_a_card(tmp_path, records, ready):
    path = tmp_path / "table-1.journal.sqlite"
    pairs = [each if isinstance(each, tuple) else (each, "{}") for each in records]
    with Journal.open(path, "table-1", durable=False) as journal:
        journal.append([NewRecord(0, 1, *pair) for pair in pairs])

    with JournalReader(path) as reader:
        assert ready_in(reader) == ready


@pytest.mark.parametrize("beside", [True, False])
def test_an_archive_that_the_office_lacks_is_asked_for(office, tmp_path, beside):
    (settings := tmp_path / "table.toml").write_text(table_toml("four-card-poker", "standard"))
    link(office, settings, "table", "table-1")
    journal = played(tmp_path / "data" / "table-1.journal.sqlite", rounds=0)

    def close(rounds):
        with Journal.open(journal, "table-1", durable=False) as writer:
            for round in rounds:
                writer.append(
                    [NewRecord(0, round, k, "{}") for k in ("checkpoint", "round-closed")]
                )

    close(range(1, 3))
    deliver(settings)
    close(range(3, 9))
    moved = archive(journal, tmp_path / "elsewhere", before_round=6).path
    away = moved.rename(tmp_path / moved.name)
    with pytest.raises(UserError, match="the office needs record 5, which is in an archive"):
        deliver(settings)

    away.rename(journal.with_name(moved.name) if beside else moved)
    deliver(settings)
    with one_history(office.database, 1) as history:
        assert [record.seq for record in history.checked()] == list(range(1, 17))


@pytest.mark.real_time
async def test_a_courier_says_that_nothing_waits_only_when_it_knows(office, tmp_path):
    (settings := tmp_path / "table.toml").write_text(table_toml("four-card-poker", "standard"))
    link(office, settings, "table", "table-1")
    journal = played(tmp_path / "data" / "table-1.journal.sqlite", rounds=0)
    with Journal.open(journal, "table-1", durable=False) as writer:
        writer.append([NewRecord(0, 1, kind, "{}") for kind in ("checkpoint", "round-closed")])

    async with courier_of(settings) as courier:
        assert courier.sender.backlog is None
        await courier.sender.send_all()
        assert courier.sender.backlog == 0

        journal.write_bytes(b"damaged" * 1000)
        with pytest.raises(UserError):
            await courier.sender.send_all()
        assert courier.sender.backlog is None
