"""Who may ask for what, and what a wrong request is told."""

import asyncio
from datetime import date

import pytest
from sqlalchemy import update

from tests.audit.day import CARD
from tests.office.copies.test_refusals import restore_to_before
from tests.support.command_line import upcard
from tests.support.couriers import deliver, link_floor
from tests.support.office_staff import AUDITOR, MANAGER, SUPERVISOR, SURVEILLANCE, Client, hire
from tests.support.offices import running_office, write_office
from upcard.courier.post import TurnedAway
from upcard.office.copies.forks import accept_fork
from upcard.office.reports import desk
from upcard.office.site import stories
from upcard.office.store.schema import journal_records
from upcard.records.errors import StoreUnavailable
from upcard_config.errors import UserError

ROUND = "/rounds/table-1/4"
HIDDEN = ROUND, f"{ROUND}/dispute", "/reports"


@pytest.mark.parametrize("path", ["/rounds", ROUND, f"{ROUND}/dispute", "/reports", "/viewings"])
def test_records_are_not_for_a_supervisor_or_a_stranger(floor, path):
    assert Client(floor, SUPERVISOR).get(path).status == 403
    assert "/sign-in" in Client(floor).get(path).url
    answer = Client(floor, AUDITOR).get(path)
    assert (answer.status, answer.headers["Cache-Control"]) == (200, "no-store")


@pytest.mark.parametrize("path", HIDDEN)
def test_hidden_cards_are_not_for_an_auditor_or_a_manager(floor, new_viewings, path):
    answers = [Client(floor, each).post(path, day="2026-03-07") for each in (AUDITOR, MANAGER)]

    assert ([each.status for each in answers], new_viewings()) == ([403, 403], [])


def test_a_viewing_that_cannot_be_recorded_shows_nothing(floor, monkeypatch):
    def full_disk(*_):
        raise StoreUnavailable("office.sqlite: database or disk is full.")

    monkeypatch.setattr(stories, "record_viewing", full_disk)
    client = Client(floor, SURVEILLANCE)

    for path in HIDDEN[:2]:
        answer = client.post(path)
        assert (answer.status, CARD.findall(answer.text)) == (503, [])


def test_surveillance_can_have_folded_hands_counted(floor, new_viewings):
    answer = Client(floor, SURVEILLANCE).post("/reports", day="2026-03-07", table="table-1")

    assert "folded ones included" in answer.text
    assert "Changes at the office" not in answer.text
    ((_, words),) = new_viewings()
    assert words.endswith("of table-1 on 2026-03-07, as counts in a report.")


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/rounds?table=table-9", 400, "have reached the office"),
        ("/rounds?seat=8", 400, "is not a seat"),
        ("/rounds?number=1e9", 400, "is not the number of a round"),
        ("/rounds?day=2026-02-30", 400, "out of range"),
        ("/rounds?deviation=late-bets", 400, "Did you mean"),
        ("/rounds?award=-5", 400, "cannot be negative"),
        ("/rounds?since=25:00", 400, "is not a time"),
        ("/rounds?day=2026-03-07&since=2026-04-01", 400, "No time lies within"),
        ("/rounds?before=1.2", 400, "Press Find"),
        ("/rounds?dealer=%00%ff%27", 200, "No round matches"),
        ("/rounds?day=2026-03-07&since=5:00&until=6:00", 200, "Round 13"),
        ("/rounds/table-1/99", 404, "has no round 99 of table-1"),
        (f"{ROUND}?copy=x", 404, "has no round 4"),
        ("/reports?day=", 400, "Choose the date"),
        ("/reports?day=2026-03-07&to=2026-03-06", 400, "before the first day"),
        ("/reports?day=2026-03-07&to=2027-03-07", 400, "31 days at most"),
        ("/viewings?before=x", 200, "Viewings"),
    ],
)
def test_an_odd_request_is_answered_in_words(floor, path, status, words):
    answer = Client(floor, AUDITOR).get(path)

    assert (answer.status, words in answer.text) == (status, True)


def test_a_round_that_was_altered_at_the_office_is_not_told(either_office, copy):
    office = either_office
    hire(office)
    deliver(link_floor(office, copy)[0])
    client = Client(office, AUDITOR)
    assert client.get(ROUND).status == 200

    with office.database.writing() as connection:
        its = journal_records.c.round == 4, journal_records.c.kind == b"locked"
        connection.execute(update(journal_records).where(*its).values(at_ms=1))

    answer = client.get(ROUND)
    assert (answer.status, CARD.findall(answer.text)) == (409, [])
    assert "Round 4 at table-1 cannot be trusted" in answer.text


def test_the_process_that_makes_a_report_reads_postgresql(postgres, copy, tmp_path):
    with running_office(write_office(tmp_path / "pg", postgres)) as office:
        hire(office, [AUDITOR, MANAGER])
        deliver(*link_floor(office, copy))
        page = Client(office, AUDITOR).get("/reports?day=2026-03-08&format=csv")
        command = upcard("report", office.path, "--day", "2026-03-08", "--format", "csv")

    assert page.body == command.stdout_bytes
    assert "Jackpots and tax flags,Total" in page.text


def test_a_round_that_its_table_has_lost_is_still_told_and_says_so(office, copy, journal):
    hire(office)
    deliver(table := link_floor(office, copy)[0])
    seq = restore_to_before(journal, 4)
    with pytest.raises(TurnedAway):
        deliver(table)
    with office.database.writing() as connection:
        accept_fork(connection, 1, seq, str(MANAGER), "Restored")
    deliver(table)
    client = Client(office, AUDITOR)

    assert "has since lost this round" in client.get(ROUND).text
    assert "has since lost this round" not in client.get("/rounds/table-1/3").text
    assert client.get("/rounds").text.count("lost by its table") == 11


async def test_reports_are_shared_taken_in_turn_and_limited(monkeypatch):
    running, finish = [], asyncio.Event()

    async def make_apart(_job, _settings, asked):
        running.append(asked)
        await finish.wait()

    monkeypatch.setattr(desk, "make_apart", make_apart)
    clerk, days = desk.Desk(None, None), [date(2026, 3, day) for day in range(1, 14)]
    orders = [clerk.order(day) for day in days[:12]]
    await asyncio.sleep(1)

    assert (running, clerk.order(days[0])) == (days[:2], orders[0])
    with pytest.raises(UserError, match="being made already"):
        clerk.order(days[12])
    finish.set()
    await asyncio.sleep(1)
    assert clerk.order(days[1], orders[1].ticket) == orders[1]
    assert clerk.order(days[1]) != orders[1]
    await clerk.close()
