"""Finding a round, telling it, and taking it to another machine."""

import asyncio
import hashlib
import json
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.audit.day import (
    CARD,
    CRASH,
    JACKPOT,
    PACE,
    VOID,
    bodies,
    drained,
    first,
    plan,
    rewrite,
    simulate,
)
from tests.release.stored import unpack
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.audit.recall import dispute
from upcard.audit.recall.extract import extract
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.history import History
from upcard.journal.reader import JournalReader
from upcard.table.settings.file import load_table
from upcard_sim.plans import RoundPlan, seat

RECORDS = re.compile(r'(?<=dispute">\n)(.*)(?=\n</script>)', re.S)


def listed(folder, *filters):
    result = upcard("rounds", folder, "--table", "table-1", *filters)
    assert result.exit_code == 0, result.output
    return [int(line.split()[1]) for line in result.stdout.splitlines()[1:]]


def told(folder, number):
    result = upcard("show", number, folder, "--table", "table-1")
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def exported(folder, number, to):
    to.mkdir(exist_ok=True)
    result = upcard("export", number, folder, "--table", "table-1", "-o", to)
    assert result.exit_code == 0, result.output
    return to / f"table-1.round-{number}.dispute.html"


@pytest.mark.parametrize(
    ("filters", "rounds"),
    [
        ([], list(range(1, 15))),
        (["--dealer", "dealer 1"], [1, 2, 3, 4, 5, 6]),
        (["--dealer", "102", "--seat", "3"], [12]),
        (["--deviation", "any"], [5, 8, 11, 13]),
        (["--deviation", "Wrong Sixth Card", "--deviation", "restart"], [VOID, CRASH]),
        (["--min-award", "300"], [JACKPOT, 10]),
        (["--min-award", "$10,211.99"], [JACKPOT]),
        (["--min-award", "10,212"], []),
        (["--void"], [VOID, 13]),
        (["--day", "2026-03-08"], [14]),
        (["--since", "2026-03-07 22:00", "--until", "2026-03-08T1:00"], [3, 4, 5, 6]),
        (["--since", "2026-03-08 12:00Z"], [13, 14]),
        (["--last", "2"], [13, 14]),
    ],
)
def test_rounds_are_found_by(day, filters, rounds):
    assert listed(day.folder, *filters) == rounds


def test_rounds_of_all_tables_come_in_order_of_time_and_as_csv(day):
    lines = upcard("rounds", day.folder, "--csv", "--last", 4).stdout.splitlines()
    assert [line.split(",")[:2] for line in lines[1:]] == [
        *(["table-2", "1"], ["table-2", "2"], ["table-1", "13"], ["table-1", "14"])
    ]


def test_a_jackpot_is_told_with_its_cards_paytable_lines_and_people(day):
    said, truth = told(day.folder, JACKPOT), day.rounds["table-1"][JACKPOT - 1]
    for hand in truth.hands.values():
        assert " ".join(hand) in said
    for words in (
        "Royal flush pays 100% of the meter",
        "Progressive 1.00 fixed wins +10,000.99",
        "the meter paid 10,001.99",
        "Envy wins +1,000.00 Seat 2's royal flush pays 1,000.00",
        "Verified by Supervisor 1 (201); approved by Manager 1",
        "order Each packet went to its own place, in turn verified",
        "hands The hands on the felt were those dealt assumed",
    ):
        assert words in said


def test_a_void_is_told_with_its_ruling_and_refunds_and_a_crash_with_its_blindness(day):
    said = told(day.folder, VOID)
    assert "Outcome void" in said
    assert "Seat 3 Progressive 1.00" in said
    assert "Supervisor 1 (201) rules void on wrong-sixth-card" in said
    assert "Payments" not in said
    assert "The controller starts (Upcard " in told(day.folder, CRASH)


def test_a_round_that_is_not_there_or_not_unique_is_explained(day):
    assert "Choose with --table" in upcard("show", 1, day.folder).stderr
    assert "table-1 has rounds 1 to 1" in upcard("show", 99, day.folder).stderr
    assert "not the number of a round" in upcard("show", "3.5", day.folder).stderr
    assert "Round 1 at table-2" in upcard("show", 1, day.folder / "table-2.toml").stdout


def test_a_chip_is_timed_by_the_wall_clock_even_after_that_was_stepped(tmp_path):
    async def night(floor):
        table = await floor.add_table(seats=1, pace=PACE)
        floor.clock_offset_ms += 7_654_321
        table.round.plan = RoundPlan({1: seat(ante=10, play=1)})
        await table.players.place_bets()
        landed_ms = floor.wall_ms()
        await table.finish()
        return landed_ms

    landed_ms = simulate(tmp_path, night)
    clock, window = re.search(
        r"([\d:.]+) (\d+) \d+ Covered: seat 1's Ante", told(tmp_path, 1)
    ).groups()
    shown = datetime.fromisoformat(f"2026-01-01 {clock}").replace(tzinfo=UTC)
    assert 0 <= round(shown.timestamp() * 1000) - landed_ms <= int(window) < 200


def test_showing_a_round_reads_only_from_the_checkpoint_before_it(day, monkeypatch):
    read, event = [], History.event
    monkeypatch.setattr(History, "event", lambda *args: read.append(args[1].round) or event(*args))
    told(day.folder, 11)
    assert set(read) == {9, 10, 11}


def test_rounds_are_told_alike_from_archives(day, copy, journal):
    upcard("archive", journal, "--before-round", 9)
    for number in (1, 8, 9, 14):
        assert told(copy, number) == told(day.folder, number)
    assert listed(copy) == listed(day.folder)


def test_a_round_whose_money_was_forged_is_neither_told_nor_exported(copy, journal):
    rewrite(journal, first(journal, "settled", JACKPOT).seq, '"net":100000', '"net":900000')
    for command in ("show", "export"):
        result = upcard(command, JACKPOT, journal)
        assert result.exit_code == 1
        assert "is not what round 3's cards, bets and rules settle to" in result.stderr


def test_nothing_that_any_command_prints_depends_on_the_cards_of_an_open_round(tmp_path):
    """Two tables play alike but for the last round's cards, which are read at each step of it."""

    def everything(folder):
        commands = [["rounds"], ["rounds", "--min-award", 1], ["show", 1], ["show", 2], ["verify"]]
        commands += [["report"], ["report", "--format", "html"], ["digest"], ["export", 2]]
        said = "".join(upcard(*command, folder).output for command in commands)
        assert "Round 2 at table-1 is still open. Export it once closed." in said
        assert not CARD.search(upcard("show", 2, folder).stdout)
        records = [body for _, body in bodies(exported(folder, 1, tmp_path / "out"))]
        return re.sub(r"journal \w+", "", said).replace(str(folder), ""), records

    def with_hands(hand, folded, dealer):
        async def night(floor):
            await floor.add_pool()
            table = await floor.add_table(seats=2, pace=PACE)
            await table.play(plan("pair"))
            table.round.plan = plan(hand, dealer_hand=dealer)
            table.round.plan.seats[2] = seat(ante=10, play=0, hand=folded)
            await table.players.place_bets()
            await table.dealer.lock()
            await table.dealer.deal()
            await table.players.decide()
            seen = [everything(floor.folder)]
            await table.dealer.reveal()
            assert table.terminal.state.phase == "settling"
            return [*seen, everything(floor.folder)]

        return night

    one, other = (
        simulate(tmp_path / name, with_hands(*hands))
        for name, hands in (
            ("a", ("As Ad 9c 5h 2d", "Kd Kc Kh 4s 3d", "Qs Jd 8c 6h 3s")),
            ("b", ("Qc 9h 7c 4h 2s", "Jh 9d 6c 4d 2c", "Ah Ac Ts 7d 5s")),
        )
    )
    assert one == other


def test_an_export_has_no_card_of_another_round_or_of_the_next_deck(day, tmp_path):
    """Round 5 opens with a checkpoint, and round 11 with a deck that lacks a card."""
    for number in (5, 10, 11):
        for kind, body in bodies(exported(day.folder, number, tmp_path)):
            if kind not in ("packet-taken", "stub-unloaded", "hands-dealt", "settled"):
                played = day.rounds["table-1"][number - 1]
                own = (
                    played.hand(json.loads(body)["prize"]["seat"]) if kind == "prize-opened" else []
                )
                assert set(CARD.findall(body)) <= {played.sixth, *own}, kind


def test_an_export_leaves_out_the_last_hands_still_on_the_antennas(tmp_path):
    async def night(floor):
        table = await floor.add_table(rig="rfid", seats=1)
        await table.play(RoundPlan({1: seat(ante=10, play=1)}))
        table.felt.put_cards("seat1.cards", ["As", "Ks"])
        await asyncio.sleep(2)
        table.felt.take_cards("seat1.cards")
        await table.play(RoundPlan({1: seat(ante=10, play=1)}))

    simulate(tmp_path, night)
    with JournalReader(tmp_path / "table-1.journal.sqlite") as journal:
        assert any(
            '["As","Ks"]' in each.body or '["Ks","As"]' in each.body for each in journal.round(2)
        )
    records = bodies(exported(tmp_path, 2, tmp_path / "out"))
    before_lock = records[: [kind for kind, _ in records].index("locked")]
    assert not any(CARD.search(body) for _, body in before_lock)
    assert "Ante 10.00 read" in told(tmp_path, 2)


def test_a_jackpot_paid_after_its_round_closed_is_still_part_of_it(tmp_path):
    async def night(floor):
        await floor.add_pool()
        table = await floor.add_table(seats=1, pace=PACE)
        table.round.plan = plan("royal-flush")
        await table.players.place_bets()
        await table.dealer.lock()
        await floor.pool.kill()
        await table.finish()
        await table.play(RoundPlan({1: seat(ante=10, play=1)}))
        early = exported(tmp_path, 1, tmp_path / "early")
        assert "Not yet paid" in early.read_text()
        await floor.pool.start()
        await table.terminal.until(lambda state: state.prizes[0].step == "approve")
        await table.supervisor.attend_prize()
        await drained(floor)

    simulate(tmp_path, night)
    assert "approved by Manager 1" in told(tmp_path, 1)
    assert "seat1-award." in told(tmp_path, 1)
    assert listed(tmp_path, "--min-award", 10_000) == [1]
    exported(tmp_path, 1, tmp_path / "late")
    result = upcard("verify", tmp_path)
    assert (result.exit_code, result.stdout.count("is as in its journal")) == (0, 2)


def test_a_dispute_file_verifies_and_replays_with_nothing_beside_it(day, tmp_path):
    for number in (1, JACKPOT, VOID, CRASH, 11):
        path = exported(day.folder, number, tmp_path / str(number))
        assert upcard("verify", path).exit_code == 0
        assert told(path, number) == told(day.folder, number)
    assert path.stat().st_mode & 0o077 == 0


def test_a_dispute_file_survives_being_mailed_and_renamed(day, tmp_path):
    path = exported(day.folder, JACKPOT, tmp_path)
    mailed = tmp_path / "Round 3 (1).HTM"
    mailed.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    seal = re.search(r"Seal \w+", upcard("verify", path).stdout)[0]
    assert seal in upcard("verify", mailed).stdout


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('<td class="figure">10,001.99', '<td class="figure">90,001.99', "page does not say"),
        (r"\"cents\":1000199", r"\"cents\":9000199", "does not match its hash"),
        ('"round":3', '"round":4', "does not match its hash"),
        ('{"format":3', '{"format":5', "Upgrade Upcard"),
        ('"records":[', '"records":[[', "its records are damaged"),
        pytest.param('"records":[', '"records":[' + "0," * 10**6, "far more than one", id="zeros"),
        ("</script>", "", "not a whole dispute file"),
    ],
)
def test_an_altered_dispute_file_is_caught(day, tmp_path, old, new, said):
    path = exported(day.folder, JACKPOT, tmp_path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    result = upcard("verify", path)
    assert (result.exit_code, said in result.stdout) == (1, True)


def test_a_wholly_forged_dispute_file_is_caught_by_the_journal(day, copy, journal, tmp_path):
    seq = first(journal, "prize-paid", JACKPOT).seq
    rewrite(journal, seq, "Manager 1", "Manager 2")
    forged = exported(copy, JACKPOT, tmp_path / "forged")
    shutil.rmtree(copy)
    assert "only the seal" in upcard("verify", forged).stdout
    assert f"record {seq} differs from the journal" in upcard("verify", forged, day.folder).stdout


def test_a_round_that_an_absent_archive_cut_cannot_be_compared(tmp_path):
    """Rules that changed in round 4 are adopted as it closes: in round 5, before the checkpoint."""

    async def night(floor):
        table = await floor.add_table(seats=1, pace=PACE)
        for number in range(1, 14):
            if number == 4:
                await table.bet(seat=1, ante=10, play=1)
                await table.dealer.lock()
                await table.controller.kill()
                table.settings.path.write_text(
                    table.settings.path.read_text().replace("stall_ms = ", "stall_ms = 1")
                )
                table.controller = floor._controller(load_table(table.settings.path))
                floor.services.append(table.controller)
                await table.controller.start()
                await table.finish()
            else:
                await table.play(RoundPlan({1: seat(ante=10, play=1)}))

    simulate(tmp_path, night)
    journal, out = tmp_path / "table-1.journal.sqlite", tmp_path / "out"
    paths = {number: exported(journal, number, out) for number in (4, 5, 6)}
    cut = first(journal, "setup-adopted", 5).seq
    upcard("archive", journal, "--before-round", 6, "--to", out)

    results = {n: upcard("verify", path, journal, "--partial") for n, path in paths.items()}

    assert [result.exit_code for result in results.values()] == [0, 0, 0]
    assert f"cannot be compared with its journal at record {cut}, " in results[5].stdout
    assert "which is in an archive" in results[4].stdout
    assert [n for n, result in results.items() if "as in its journal" in result.stdout] == [6]
    assert upcard("verify", out, journal).stdout.count("as in its journal") == 3

    shortened = upcard("verify", exported(journal, 5, tmp_path / "later"), out, journal)
    assert shortened.exit_code == 0
    assert "it lacks its round's records before" in shortened.stdout


def test_a_record_cannot_escape_comparison_by_a_number_from_an_absent_archive(copy, journal):
    with JournalReader(journal) as reader:
        found = extract(History([reader]), 10)
    moved = replace(found, lines=(found.lines[0]._replace(seq=1), *found.lines[1:]))
    text, _ = dispute.write_dispute(moved, Calendar(time(6), ZoneInfo("UTC")))
    (path := copy / "forged.dispute.html").write_text(text)
    upcard("archive", journal, "--before-round", 9)

    assert (
        "record 1 differs from the journal" in upcard("verify", path, journal, "--partial").stdout
    )


def test_a_copy_that_ends_within_a_round_is_compared_as_far_as_it_goes(copy, journal, tmp_path):
    path = exported(copy, JACKPOT, tmp_path / "out")
    seq = first(journal, "settled", JACKPOT).seq
    tamper(journal, f"DELETE FROM records WHERE seq >= {seq}")
    assert f"record {seq} differs from the journal" in upcard("verify", path, journal).stdout

    backup = journal.rename(copy / "table-1.journal-backup.sqlite")
    result = upcard("verify", path, backup)

    assert result.exit_code == 0
    assert f"cannot be compared with its journal at record {seq}" in result.stdout


def test_another_releases_page_is_not_called_a_forgery(day, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(dispute, "_NOTICE", "Other words.")
        older.setattr(dispute, "code_digest", lambda: "other")
        path = exported(day.folder, JACKPOT, tmp_path)
    result = upcard("verify", path)
    assert (result.exit_code, "another release wrote its page" in result.stdout) == (0, True)
    path.write_text(path.read_text().replace("Other words.", "Still others."))
    assert upcard("verify", path).exit_code == 1


def rewrite_page(path, old, new):
    """Edits the page, and gives it the digest that format 1 keeps outside the seal."""
    before, data, after = RECORDS.split(path.read_text())
    assert old in before
    before = before.replace(old, new, 1)
    digest = hashlib.sha256((before + after).rstrip().encode()).hexdigest()
    data = re.sub(r'(,"page":"\w+")?}$', f',"page":"{digest}"}}', data)
    path.write_text(before + data + after)


def test_a_new_files_page_is_under_its_seal_for_a_later_release_too(day, tmp_path, monkeypatch):
    path = exported(day.folder, JACKPOT, tmp_path)
    monkeypatch.setattr(dispute, "code_digest", lambda: "later")
    monkeypatch.setattr(dispute, "_NOTICE", "Later words.")
    assert "only if the seal is the one noted" in upcard("verify", path).stdout

    rewrite_page(path, "Manager 1", "Manager 2")
    result = upcard("verify", path)
    assert (result.exit_code, "page does not say" in result.stdout) == (1, True)

    before, _, after = RECORDS.split(path.read_text())
    seal = re.search(r"Seal</dt><dd>(\w+)", before)[1]
    digest = dispute._sha_around(seal, before + after)
    path.write_text(re.sub(r'"page":"\w+"', f'"page":"{digest}"', path.read_text()))
    result = upcard("verify", path)
    assert (result.exit_code, "does not match its hash" in result.stdout) == (1, True)


@pytest.fixture
def released(tmp_path):
    return unpack("settling", tmp_path) / "disputes" / "table-1.round-1.dispute.html"


@pytest.mark.parametrize(
    "part", [r'class="figure">\+?\d+\.\d\d', r'class="card red">\w', r"Seal</dt><dd>\w"]
)
def test_an_older_page_with_another_amount_card_or_seal_is_refused(released, part):
    old = re.search(part, released.read_text())[0]
    rewrite_page(released, old, old[:-1] + ("8" if old.endswith("7") else "7"))

    result = upcard("verify", released)
    assert (result.exit_code, "page does not say" in result.stdout) == (1, True)


def test_a_file_of_format_2_verifies_and_tells_its_late_jackpot_in_full():
    path = Path(__file__).with_name("format-2.dispute.html")
    result = upcard("verify", path)

    assert (result.exit_code, "only if the seal is the one noted" in result.stdout) == (0, True)
    assert "wins +9,999.00" in " ".join(upcard("show", 1, path).stdout.split())


def test_an_older_page_in_other_words_is_not_vouched_for(released):
    rewrite_page(released, "Dealer 1", "Dealer 2")

    result = upcard("verify", released)
    assert (result.exit_code, "THE PAGE IS NOT VOUCHED FOR" in result.stdout) == (0, True)
    assert "`upcard show 1` on this file" in result.stdout
    assert "Dealer 1 (101)" in told(released, 1)
