"""The report on a day with a jackpot, voids, a dealer change and a crash."""

import asyncio
from collections import Counter
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from math import comb
from zoneinfo import ZoneInfo

import pytest

from tests.audit.day import (
    GAMING_DAY,
    JACKPOT,
    PACE,
    REASON,
    drained,
    first,
    plan,
    set_clock,
    sheet,
    simulate,
)
from tests.display.browsers import chromium
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.audit.output.sheet import csv_line
from upcard.audit.report.play import tail_chance
from upcard.audit.sources.days import HOUR_MS, Calendar
from upcard.contract.base import Person
from upcard.game.hands import class_of, rate, title_of
from upcard.pool.book.book import Book
from upcard.pool.book.entries import Adjust, Changed
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool
from upcard_sim.plans import RoundPlan, seat

SEED = 1_000_000
RATE, RESERVE_RATE = Fraction("0.333333"), Fraction("0.025")
ROLL, AGAINST = "Meter roll-forward: floor", "Tables against the pool"
AWARDS = "Jackpots and tax flags"


def cents(text):
    return int(Decimal(text) * 100)


def column(report, fund):
    return {row["USD"]: cents(row[fund]) for row in report[ROLL]}


def staked(rounds):
    return sum(bets.get("progressive", 0) for each in rounds for bets in each.stakes.values())


@pytest.fixture(scope="module")
def saturday(day):
    return sheet(day.folder, "--day", "2026-03-07")


@pytest.fixture(scope="module")
def sunday(day):
    return sheet(day.folder, "--day", "2026-03-08")


def test_the_meter_reconciles_to_the_cent_with_the_chips_on_the_felt(day, saturday):
    one, two = day.rounds.values()
    # Round 13 is void, but not until Sunday.
    standing = [each for each in one[:12] if not each.void] + two + [one[12]]
    jackpot = SEED + int(staked(one[:JACKPOT]) * RATE)
    from_reserve = int(staked(one[:JACKPOT]) * RESERVE_RATE)
    contributed, reserved = (int(staked(standing) * rate) for rate in (RATE, RESERVE_RATE))

    assert column(saturday, "Meter") == {
        "Opening": 0,
        "Contributions": contributed,
        "Seed": 2 * SEED,
        "Adjustments": 0,
        "Awards": -jackpot,
        "Closing": 2 * SEED + contributed - jackpot,
        "Unexplained": 0,
    }
    assert column(saturday, "Reserve")["Closing"] == reserved - from_reserve
    money = {(row["Table"], row["Money"]): row for row in saturday[AGAINST]}
    for key, expected in {
        ("table-1", "Progressive bets"): staked(standing) - staked(two),
        ("table-2", "Progressive bets"): staked(two),
        ("table-1", "Meter prizes"): jackpot,
        ("table-1", "Fixed prizes and envy"): 2 * 100_000 + 900 + 30_000,
    }.items():
        assert cents(money[key]["At the table"]) == cents(money[key]["At the pool"]) == expected
    assert {row["Unexplained"] for row in money.values()} == {"0.00"}


def test_one_day_opens_where_the_last_closed_and_takes_the_void_made_in_it(day, saturday, sunday):
    for fund in ("Meter", "Reserve"):
        assert column(sunday, fund)["Opening"] == column(saturday, fund)["Closing"]
    both = sheet(day.folder, "--day", "2026-03-07", "--to", "2026-03-08")
    for line in ("Contributions", "Seed", "Awards"):
        days = (column(each, "Meter")[line] for each in (saturday, sunday))
        assert sum(days) == column(both, "Meter")[line]
    bets = sunday[AGAINST][0]
    assert (bets["At the table"], bets["At the pool"]) == ("-1.00", "-1.00")
    assert [each["about"]["Rounds"] for each in (saturday, sunday, both)] == ["15", "1", "16"]


def test_the_jackpot_is_listed_and_flagged_once(saturday):
    jackpot, total = saturday[AWARDS]
    assert (jackpot["Round"], jackpot["Seat"], jackpot["Tax flag"]) == ("3", "2", "yes")
    assert jackpot["How"] == "Slip “SIM-3-2”: Supervisor 1 and Manager 1"
    assert total["Paid"] == total["Off meter"] == "10001.99"
    assert saturday["about"]["Tax flags"] == "1"


def test_people_faults_and_side_bets(day, saturday):
    [supervisor] = saturday["Voids and rulings by person"]
    assert supervisor == {
        "Person": "Supervisor 1 (201)",
        "Rulings": "3",
        "void": "1",
        "resume": "1",
        "retire-deck": "1",
    }
    dealers = [(row["Dealer"], row["Rounds"], row["Void"]) for row in saturday["Dealers"]]
    assert dealers == [("Dealer 1 (101)", "8", "1"), ("Dealer 2 (102)", "7", "1")]
    assert {(row["Dealer"][:8], row["Deviation"]) for row in saturday["Deviations by dealer"]} == {
        ("Dealer 1", "wrong-sixth-card"),
        *(("Dealer 2", code) for code in ("restart", "device-fault", "missing-card")),
    }
    assert saturday["Deck faults"][0]["Fault"] == "missing-card"
    outages = {row["Of"]: float(row["Seconds"]) for row in saturday["Outages"]}
    assert outages == {
        "the controller": pytest.approx(20, abs=0.5),
        "scanner": pytest.approx(13, abs=2),
    }
    aces_up = next(row for row in saturday["Side-bet take-up"] if row["Bet"] == "Aces Up")
    hands = sum(len(each.stakes) for each in day.rounds["table-1"][:13] if not each.void)
    assert (aces_up["Hands offered it"], aces_up["Placed"]) == (str(hands), "1")
    assert saturday["Rounds verified"][-1]["% verified"] == "80.0%"


def test_hands_are_counted_as_the_felt_had_them(day, saturday):
    one, two = day.rounds.values()
    hands = [hand for each in (*one[:13], *two) if not each.void for hand in each.hands.values()]
    for size, title in ((5, "Five-card hands dealt"), (6, "Dealers' six-card hands dealt")):
        dealt = Counter(title_of(class_of(rate(hand)[0])) for hand in hands if len(hand) == size)
        assert Counter({row["Best four"]: int(row["Dealt"]) for row in saturday[title]}) == dealt
    assert saturday["Five-card hands dealt"][0]["Exact frequency"] == f"{624 / comb(52, 5):.4%}"


@pytest.mark.parametrize("seen", [0, 3, 12, 20, 40])
def test_the_chance_of_a_count_is_the_exact_binomial_tail(seen):
    tail = range(seen, 41) if seen > 12 else range(seen + 1)
    exact = sum(comb(40, k) * Fraction(3, 10) ** k * Fraction(7, 10) ** (40 - k) for k in tail)
    assert tail_chance(seen, 40, 0.3) == pytest.approx(min(1, 2 * exact))


@pytest.mark.parametrize("form", ["text", "csv", "html"])
def test_a_report_is_the_same_when_run_again_and_after_archiving(day, copy, journal, form):
    def report(folder):
        return upcard("report", folder, "--day", "2026-03-07", "--format", form).stdout_bytes

    before = report(day.folder)
    upcard("backup", journal, copy / "backups")
    assert "moved and checked" in upcard("archive", journal, "--before-round", 7).output
    assert b"Royal flush" in before
    assert report(day.folder) == report(copy) == before


def test_a_missing_archive_is_warned_of(copy, journal, tmp_path):
    upcard("archive", journal, "--before-round", 7, "--to", tmp_path / "elsewhere")
    warnings = sheet(copy, "--day", "2026-03-07")["warnings"]
    assert any("in an archive that is not here" in warning for warning in warnings)


def test_a_journal_with_a_cut_tail_does_not_reconcile(copy, journal):
    tamper(journal, f"DELETE FROM records WHERE seq >= {first(journal, 'locked', 12).seq}")
    report = sheet(copy, "--day", "2026-03-07")
    assert report[AGAINST][0]["Unexplained"] == "5.00"
    assert any("do not reconcile" in warning for warning in report["warnings"])


def test_an_edited_record_stops_its_tables_report(copy, journal):
    seq = first(journal, "prize-paid", JACKPOT).seq
    tamper(journal, f"UPDATE records SET body = replace(body, '1000199', '1') WHERE seq = {seq}")
    for asked in ([journal], [copy, "--table", "table-1"]):
        result = upcard("report", *asked, "--day", "2026-03-07")
        assert (result.exit_code, result.stdout) == (1, "")
        assert f"record {seq} does not match its hash" in result.stderr


@pytest.mark.parametrize("damage", ["a record", "the file"])
def test_the_floors_report_goes_on_without_a_table_that_cannot_be_read(
    copy, journal, ledger, damage
):
    if damage == "a record":
        seq = first(journal, "prize-paid", JACKPOT).seq
        tamper(journal, f"UPDATE records SET body = body || ' ' WHERE seq = {seq}")
    else:
        tamper(journal, "DROP TABLE records")
    day = "--day", "2026-03-07", "--format", "csv"
    result = upcard("report", copy, *day)
    assert (result.exit_code, str(journal) in result.stderr) == (1, True)
    lines = result.stdout.replace(" (incomplete)", "").splitlines()
    [warning] = (line for line in lines if "INCOMPLETE" in line)
    assert str(journal) in warning
    lines.remove(warning)
    others = upcard("report", copy / "table-2.journal.sqlite", ledger, *day)
    assert lines == others.stdout.splitlines()
    assert "Gaming day 2026-03-07 (incomplete)" in result.stdout


def test_an_adjustment_is_in_the_roll_forward_with_both_its_people(copy):
    people = [Person(id=f"30{n}", name=f"Manager {n}", role="manager") for n in (1, 2)]
    change = Adjust(account="meter", cents=-150)
    changed = Changed(change=change, reason="Miscount", asked_by=people[0], approved_by=people[1])
    at_ms = int(datetime.fromisoformat("2026-03-08 12:00-07:00").timestamp() * 1000)
    with Ledger.open(load_pool(copy / "pool.toml"), at_ms) as ledger:
        ledger.append([Book(ledger.state(), ledger).change(changed, at_ms)])

    report = sheet(copy, "--day", "2026-03-08")
    assert column(report, "Meter")["Adjustments"] == -150
    [row] = report["Adjustments and alarms: floor"]
    assert (row["Asked by"], row["Approved by"]) == ("Manager 1 (301)", "Manager 2 (302)")


def test_a_prize_that_the_pool_hears_of_next_day_is_timing_and_not_a_difference(tmp_path):
    async def night(floor):
        set_clock(floor, "2026-06-01 05:00-07:00")
        await floor.add_pool(settings=GAMING_DAY)
        table = await floor.add_table(seats=1, pace=PACE, settings=GAMING_DAY)
        table.round.plan = plan("three-of-a-kind")
        await table.players.place_bets()
        await table.dealer.lock()
        await drained(floor)
        await floor.pool.kill()
        await table.finish()
        await asyncio.sleep(6)
        set_clock(floor, "2026-06-01 09:00-07:00")
        await floor.pool.start()
        await drained(floor)

    simulate(tmp_path, night)
    before, after = (sheet(tmp_path, "--day", day) for day in ("2026-05-31", "2026-06-01"))
    assert list(before[AGAINST][2].values())[2:] == ["9.00", "-9.00", "0.00", "0.00"]
    assert list(after[AGAINST][2].values())[2:] == ["0.00", "9.00", "9.00", "0.00"]
    assert before["Outages"][0]["Why"].endswith("Not back by the end.")
    assert float(after["Outages"][0]["Seconds"]) == pytest.approx(3 * 3600, abs=5)


def test_an_award_too_small_for_a_supervisor_is_flagged_and_a_rejected_one_is_not(tmp_path):
    async def night(floor):
        await floor.add_pool()
        table = await floor.add_table(seats=1, pace=PACE, settings={"awards": {"tax_amount": 300}})
        await table.play(plan("four-of-a-kind"))
        await table.play(plan("royal-flush", reject_prizes=True))
        await table.play(RoundPlan({1: seat(ante=10, play=1)}))
        await drained(floor)

    simulate(tmp_path, night)
    report = sheet(tmp_path)
    quads, royal, total = report[AWARDS]
    assert (quads["Paid"], quads["Tax flag"], quads["How"]) == (
        "300.00",
        "yes",
        "Paid by the dealer",
    )
    assert (royal["Paid"], royal["Tax flag"]) == ("", "")
    assert royal["How"].startswith("Rejected by Supervisor 1")
    assert (total["Paid"], column(report, "Meter")["Awards"]) == ("300.00", 0)


def test_a_bare_folder_takes_its_gaming_day_from_flags(copy, saturday):
    for settings in copy.glob("*.toml"):
        settings.unlink()
    assert sheet(copy)["about"]["From"] == "2026-03-08 06:00:00.000+00:00"
    flags = "--day-starts", "6 AM", "--time-zone", "america/los angeles"
    assert sheet(copy, "--day", "2026/3/7", *flags) == saturday


def test_settings_that_disagree_about_the_day_are_not_guessed_between(copy):
    pool = copy / "pool.toml"
    pool.write_text(pool.read_text().replace("America/Los_Angeles", "Europe/London"))
    assert "disagree about the gaming day" in upcard("report", copy).stderr
    assert sheet(pool)["about"]["Time zone"] == "Europe/London"
    assert upcard("report", copy, "--time-zone", "UTC").exit_code == 0


@pytest.mark.parametrize(
    ("zone", "starts", "day", "hours"),
    [
        ("America/Los_Angeles", time(6), date(2026, 3, 7), 23),
        ("America/Los_Angeles", time(6), date(2026, 10, 31), 25),
        ("America/Los_Angeles", time(2, 30), date(2026, 3, 7), 23.5),
        ("America/Los_Angeles", time(2, 30), date(2026, 3, 8), 23.5),
        ("America/Los_Angeles", time(1, 30), date(2026, 10, 31), 24),
        ("America/Los_Angeles", time(1, 30), date(2026, 11, 1), 25),
        ("Australia/Lord_Howe", time(6), date(2026, 4, 4), 24.5),
        ("America/Santiago", time(0), date(2026, 9, 6), 23),
    ],
)
def test_every_moment_is_in_one_gaming_day_when_the_clocks_change(zone, starts, day, hours):
    calendar = Calendar(starts, ZoneInfo(zone))
    period = calendar.days(day, day)
    assert period.end_ms - period.start_ms == hours * HOUR_MS
    edges = period.start_ms - 1, period.end_ms - 1
    for at_ms in (*edges, *range(period.start_ms - HOUR_MS, period.end_ms + 2 * HOUR_MS, 600_000)):
        assert (calendar.day_of(at_ms) == day) == (at_ms in period)


@pytest.mark.parametrize(
    "typed", ["=1+1", "+1", "-2+3", "@SUM(A1)", " =x", "＝x", "007", "1-2", "1E5", "Mar 3", "TRUE"]
)
def test_typed_text_stays_text_in_a_spreadsheet(typed):
    assert csv_line([typed, "Seat 3", 1200]) == f"'{typed},Seat 3,1200\r\n"


def test_a_typed_reason_stays_text_in_every_format(day, saturday, tmp_path):
    assert saturday["Each ruling"][0]["Reason"] == f"'{REASON}"
    assert "[bold]late[/bold]" in upcard("report", day.folder, "--day", "2026-03-07").stdout
    upcard("report", day.folder, "--day", "2026-03-07", "-o", tmp_path / "day.html")
    upcard("export", 5, day.folder, "-o", tmp_path / "round.html")
    with chromium() as browser:
        page = browser.new_page()
        for name, charts in (("day.html", 5), ("round.html", 0)):
            page.goto((tmp_path / name).as_uri())
            assert REASON in page.inner_text("body")
            assert page.locator("script:not([type='application/json'])").count() == 0
            assert page.locator("svg").count() == charts


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--day", "03/07/2026"], "year first"),
        (["--day", "2026-02-30"], "day is out of range"),
        (["--to", "2026-03-07"], "--to needs a --day"),
        (["--time-zone", "America/Las_Angeles"], "America/Los_Angeles"),
        (["--day-starts", "25:00"], "not a time of day"),
        (["--table", "table-9"], "Tables here: table-1, table-2"),
        (["-o", "/no/such/folder/day.csv"], "No such file"),
        (["-o", "table-1.journal.sqlite"], "name of a journal"),
    ],
)
def test_bad_arguments_are_explained(day, arguments, said):
    result = upcard("report", day.folder, *arguments)
    assert result.exit_code != 0
    assert said in result.stderr


@pytest.mark.parametrize("width", [60, 80, 120])
def test_no_word_or_amount_is_broken_on_a_narrow_screen(day, monkeypatch, width):
    monkeypatch.setattr("upcard.audit.output.terminal.WIDTH", width)
    said = upcard("report", day.folder, "--day", "2026-03-07").stdout
    assert max(map(len, said.splitlines())) <= width
    words = said.split()
    assert (words.count("10,001.99"), words.count("wrong-sixth-card")) == (6, 2)
    assert "(Progressive)" in words
