"""Where records are filed, given only their times."""

import random
from itertools import pairwise

import pytest

from upcard.records.timeline import Timeline, Watermark

MINUTE, HOUR, DAY, YEAR = 60_000, 3_600_000, 86_400_000, 365 * 86_400_000
START = 20_500 * DAY
IN_1970 = -START / DAY


def timeline(times, read=None):
    def times_of(first, last):
        for seq in range(max(first, 1), min(last, len(times)) + 1):
            if read is not None:
                read.append(seq)
            yield seq, times[seq - 1]

    return Timeline(times_of, range(1, len(times) + 1))


def days_of(times, days):
    line = timeline(times)
    return [line.span(START + day * DAY, START + (day + 1) * DAY) for day in days]


@pytest.mark.parametrize(
    ("read", "filed"),
    [
        pytest.param([0.5, 1.01, 0.99, 1.02], [0, 1, 1, 1], id="back across a day's start"),
        pytest.param([0.5, 0.49, 1.5], [0, 0, 1], id="a little back, and then a night off"),
        pytest.param([0.5, IN_1970, 3.5], [0, 3, 3], id="1970, and set right"),
        pytest.param([0.5, IN_1970], [0, 1], id="still in 1970"),
        pytest.param([IN_1970, 0.5, IN_1970, 2.5], [0, 0, 2, 2], id="begun in 1970"),
        pytest.param([0.5, 365.5, 0.6, 1.5], [0, 0, 0, 1], id="a year ahead, and back"),
        pytest.param([0.5, 365.5, 368.5, 3.6], [0, 3, 3, 3], id="ahead for days"),
        pytest.param([0.5, 365.5, IN_1970, 1.5], [0, 1, 1, 1], id="ahead, then 1970"),
        pytest.param([0.5, 365.5, 366.5], [0, 365, 366], id="a year in the store room"),
        pytest.param([0.5, 30.5, 28.5, 31.5], [0, 30, 31, 31], id="stored, then two days slow"),
        pytest.param([0.5, 9.5, 10.4, 0.5, 11.5], [0, 9, 10, 11, 11], id="stored, then stale"),
        pytest.param([0.5, 3.5, 7.5, 0.6, 8.5], [0, 3, 7, 8, 8], id="days off, then a week slow"),
        pytest.param([0.5, -200, 1.5], [0, 1, 1], id="a new log, and a boot at a build's date"),
        pytest.param([365.5, 0.5, 1.2, 1.9, 2.5], [2] * 5, id="begun a year ahead"),
    ],
)
def test_the_day_of_each_record(read, filed):
    times = [START + round(day * DAY) for day in read]
    days = range(-1, 370)
    spans = zip(days, days_of(times, days), strict=True)
    assert [day for day, seqs in spans for _ in seqs] == filed
    line = timeline(times)
    assert [(line.filed_ms(seq + 1) - START) // DAY for seq in range(len(times))] == filed


def test_a_log_whose_clock_was_never_set_goes_by_that_clock():
    assert timeline([5, DAY + 5, DAY + 6]).span(DAY, 2 * DAY) == range(2, 4)


@pytest.mark.parametrize(
    ("times", "now", "behind"),
    [
        ([], 0, 0),
        ([START], START - 5000, 0),
        ([START], START - HOUR, HOUR),
        ([START, 1000], 2000, START - 2000),
        ([START, START + YEAR], START + MINUTE, 0),
    ],
)
def test_a_clock_is_behind_the_last_record_that_is_believed(times, now, behind):
    assert Watermark(times).behind_ms(now) == behind


def stints(rng):
    """Lists of times, each with the true time at its end if the clock was right throughout."""
    true_ms = START
    for stint in range(31):
        size = rng.choice([30 * MINUTE, 3 * HOUR, 20 * HOUR, 20 * DAY, YEAR, 30 * YEAR])
        error_ms = rng.choice([0, size, -size, -true_ms]) if stint % 2 else 0
        true_ms += rng.choice([0, MINUTE, 9 * HOUR, 3 * DAY])
        times = []
        for _ in range(rng.randrange(1, 40)):
            true_ms += rng.randrange(rng.choice([1000, HOUR]))
            times.append(true_ms + error_ms)
        yield times, None if error_ms else true_ms


@pytest.mark.parametrize("seed", range(25))
def test_days_join_up_and_never_change_once_closed(seed, monkeypatch):
    monkeypatch.setattr("upcard.records.timeline._STRIDE", 8)
    times, closed = [], []
    for more, true_ms in stints(random.Random(seed)):
        times += more
        if true_ms:
            today = (true_ms - START) // DAY
            closed += days_of(times, range(len(closed), today))

    # However it was before, a clock that has been right for a day is believed.
    times.append(true_ms + DAY)
    assert timeline(times).filed_ms(len(times)) == times[-1]
    days = days_of(times, range(len(closed) + 1))
    assert [(each.start, each.stop) for each in days[:-1]] == [(c.start, c.stop) for c in closed]
    assert days[0].start == 1
    assert all(one.start <= one.stop == after.start for one, after in pairwise(days))
    monkeypatch.setattr("upcard.records.timeline._STRIDE", 10**6)
    assert days_of(times, range(len(days))) == days


def test_finding_a_day_reads_little_more_than_the_days_around_it():
    a_day, read = 5000, []
    times = [START + seq * DAY // a_day for seq in range(200 * a_day)]
    found = timeline(times, read).span(START + 90 * DAY, START + 91 * DAY)
    assert found == range(90 * a_day + 1, 91 * a_day + 1)
    assert len(read) < 4 * a_day


def test_a_table_that_closes_each_day_costs_no_reading_of_its_old_days():
    a_day, read = 5000, []
    times = [
        START + day * DAY + seq * 8 * HOUR // a_day for day in range(200) for seq in range(a_day)
    ]
    found = timeline(times, read).span(START + 90 * DAY, START + 91 * DAY)
    assert found == range(90 * a_day + 1, 91 * a_day + 1)
    assert len(read) < 4 * a_day
