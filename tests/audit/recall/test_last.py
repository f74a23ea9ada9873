"""`--last` reads from the end, and gives the end of the whole list."""

import contextlib
import sqlite3

import pytest

from tests.audit.day import first, rewrite
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.records.timeline import DAY_MS


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr("upcard.audit.recall.finding._FIRST_STEP", 30)


def lines(*arguments):
    result = upcard(*arguments, "--csv")
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()[1:]


@pytest.mark.parametrize(
    "asked",
    [
        ("rounds",),
        ("rounds", "--day", "2026-03-07"),
        ("rounds", "--deviation", "any"),
        ("hands", "--folded"),
        ("hands", "--seat", 3),
    ],
    ids=lambda asked: " ".join(map(str, asked)),
)
def test_the_last_few_are_the_end_of_the_whole_list(day, asked):
    whole = lines(*asked, day.folder)
    assert len(whole) > 2
    for count in (1, 5, 100):
        assert lines(*asked, day.folder, "--last", count) == whole[-count:]


@pytest.mark.parametrize(
    ("since", "until", "by_ms"),
    [(13, None, -20_000 * DAY_MS), (10, None, -DAY_MS // 4), (3, 9, 365 * DAY_MS)],
    ids=["now in 1971", "now some hours slow", "once a year ahead"],
)
def test_tables_are_interleaved_alike_where_a_clock_was_wrong(copy, journal, since, until, by_ms):
    start = first(journal, "locked", since)
    stop = first(journal, "locked", until).seq if until else 10**6
    tamper(journal, "")
    with contextlib.closing(sqlite3.connect(journal)) as file, file:
        change = "UPDATE records SET at_ms = at_ms + ? WHERE seq BETWEEN ? AND ?"
        file.execute(change, (by_ms, start.seq, stop))
    rewrite(journal, start.seq, "{", "{")

    whole = lines("rounds", copy)
    for count in (1, 3):
        assert lines("rounds", copy, "--last", count) == whole[-count:]


def test_it_checks_the_rounds_that_it_lists_and_reads_no_old_one(copy, journal):
    last = lines("rounds", copy, "--last", 1)
    edit = "UPDATE records SET body = body || ' ' WHERE seq = {}"
    tamper(journal, edit.format(first(journal, "settled", 2).seq))
    assert lines("rounds", copy, "--last", 1) == last
    assert upcard("rounds", copy).exit_code == 1

    tamper(journal, edit.format(first(journal, "settled", 14).seq))
    assert "does not match its hash" in upcard("rounds", copy, "--last", 1).stderr
