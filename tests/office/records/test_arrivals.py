"""A report says whose records it may lack."""

from datetime import time
from zoneinfo import ZoneInfo

import pytest

from tests.audit.day import sheet
from tests.support.office_staff import hire
from upcard.audit.sources.days import Calendar, Period
from upcard.clock import wall_ms
from upcard.contract.office import CheckIn
from upcard.office import pcs
from upcard.office.reports.arrivals import awaited

MINUTE_MS = 60_000


@pytest.mark.parametrize(
    ("said", "starts", "ends", "asked", "why"),
    [
        ({}, -9, -1, 5, None),
        ({}, -9, 9, 0, None),
        ({}, -9, 9, 5, "It is out of touch."),
        ({}, -9, 1, 5, "It is out of touch."),
        ({"backlog": 1200}, -9, -1, 0, "It had 1,200 still to send."),
        ({"backlog": None, "trouble": ["Its disk is failing."]}, -9, -1, 0, "Its disk is failing."),
        ({"backlog": None}, -9, -1, 0, "It had yet to count what it has to send."),
        ({"trouble": ["Edition 3 is not taken up."]}, -9, -1, 0, None),
        ({"revoked": True}, -9, 1, 5, "Its credential is revoked."),
        ({"revoked": True}, 1, 2, 5, None),
    ],
)
def test_a_pc_is_awaited_until_it_says_that_it_has_sent_all(office, said, starts, ends, asked, why):
    """Times are minutes from its last check-in."""
    table, now_ms = pcs.Pc("table", "table-1"), wall_ms()
    with office.database.writing() as connection:
        for pc in (table, pcs.Pc("display", "pit")):
            pcs.admit(connection, pc, "a test")
        pcs.hear(connection, table, CheckIn(software="1", clock_ms=now_ms, **said), None)
        if "revoked" in said:
            pcs.revoke(connection, table, "a test")
        period = Period(now_ms + starts * MINUTE_MS, now_ms + ends * MINUTE_MS)
        found = awaited(connection, [], period, now_ms + asked * MINUTE_MS)

        assert [(known.pc, words) for known, words in found] == [(table, why)] * bool(why)


def test_a_copy_that_runs_past_the_day_is_whole_for_it(floor):
    report = sheet(floor.path, "--day", "2026-03-07")

    assert [row["PC"] for row in report["Records that may not have arrived"]] == ["table-2"]
    assert "may not have arrived from table-2" in report["warnings"][0]


def test_a_day_with_no_play_yet_has_the_offices_changes_and_is_not_final(office):
    hire(office)
    today = Calendar(time(6), ZoneInfo("UTC")).day_of(wall_ms())

    report = sheet(office.path, "--day", today)
    assert "Auditor 1" in [row["New"] for row in report["Changes at the office"]]
    assert "has not ended" in report["warnings"][0]
