"""`upcard leads`, on the journals of real controllers."""

import json

import pytest

from tests.audit.day import CARD, sheet
from tests.support.cheats import ROUNDS
from tests.support.command_line import upcard


def found(*arguments):
    return json.loads(upcard("leads", *arguments, "--json").stdout)


def test_a_seat_that_knows_the_dealers_cards_is_the_only_lead(cheated):
    folder, _ = cheated
    data = found(folder)
    (lead,) = data.pop("leads")
    p, rounds = lead.pop("p"), lead.pop("rounds")

    assert (data, lead) == ({}, {"kind": "seat", "table": "table-1", "seat": 3, "dealer": None})
    assert 0 < p < 0.001
    assert rounds == sorted({*rounds} & {*range(1, ROUNDS + 1)})
    assert len(rounds) == 12


def test_it_says_what_was_seen_and_what_to_pull_and_shows_no_card(cheated):
    folder, _ = cheated
    said = " ".join(upcard("leads", folder).stdout.split())

    for words in ("SIMULATION", "accuses nobody", "Seat 3 at table-1", "Of 60, 60 came out"):
        assert words in said
    assert all(f"table-1 round {n} " in f"{said} " for n in found(folder)["leads"][0]["rounds"])
    assert not CARD.findall(said)


def test_the_report_counts_it_and_names_nobody(cheated):
    folder, _ = cheated
    _, section = upcard("report", folder).stdout.split("\nLeads\n")

    assert section.splitlines()[2].split() == ["60", "60", "1"]
    assert "seat" not in section.lower()


def test_a_report_of_more_than_a_week_says_that_it_did_not_count(cheated):
    week, more = (("--day", "2026-01-01", "--to", f"2026-01-0{last}") for last in (7, 8))

    assert sheet(cheated[0], *week)["Leads"][0]["Leads"] == "1"
    assert "up to 7 days" in upcard("report", cheated[0], *more).stdout


def test_another_day_has_none(cheated):
    folder, _ = cheated

    assert found(folder, "--day", "2026-01-02", "--to", "2026-01-09") == {"leads": []}
    assert found(folder, "--day", "2025-12-30") == {"leads": []}
    assert found(folder, "--day", "2025-12-30", "--to", "2026-01-01") == found(folder)


def test_a_day_of_jackpots_voids_and_crashes_has_none_and_is_counted_as_the_report_does(day):
    said = " ".join(upcard("leads", day.folder, "--day", "2026-03-07").stdout.split())
    (row,) = sheet(day.folder, "--day", "2026-03-07")["Leads"]
    rounds, weighed = int(row["Rounds"]), int(row["With decisions weighed"])

    assert f"No leads in {rounds} closed rounds" in said
    assert f"could not be weighed in {rounds - weighed} of" in said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(("--to", "2026-01-01"), "--to needs a --day"), (("--table", "x"), "Tables here: table-1")],
)
def test_a_wrong_question_is_refused_in_words(cheated, arguments, words):
    refused = upcard("leads", cheated[0], *arguments)

    assert refused.exit_code != 0
    assert words in refused.stderr


def test_an_empty_folder_is_no_clean_bill(tmp_path):
    assert "there is no journal here" in upcard("leads", tmp_path).stderr
