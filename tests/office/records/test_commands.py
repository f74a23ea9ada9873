"""From an office, the audit commands give hidden cards only to surveillance, and on record."""

import pytest
from sqlalchemy import update

from tests.audit.day import CARD, sheet
from tests.support.command_line import upcard
from tests.support.office_staff import AUDITOR, MANAGER, SURVEILLANCE, hire
from upcard.clock import wall_ms
from upcard.office import viewers
from upcard.office.store import schema
from upcard.office.store.acts import acts_between

FOLD, FOLDED = (4, "--table", "table-1"), {"Kd", "9c", "7h", "4s", "2d"}
AS = "--as", SURVEILLANCE.id


def test_a_story_and_a_dispute_file_leave_the_folded_hand_out(floor, day, tmp_path, new_viewings):
    told = upcard("show", *FOLD, floor.path).stdout
    exported = upcard("export", *FOLD, floor.path, "-o", path := tmp_path / "4.dispute.html")

    hands = day.rounds["table-1"][3].hands
    assert set(CARD.findall(told)) == {*hands["seat2"], *hands["dealer"]}
    assert set(CARD.findall(path.read_text())) == set(CARD.findall(told))
    assert "with only the hands that were shown" in exported.stdout
    assert upcard("show", 4, path).stdout == told
    assert "is as in its journal" in " ".join(upcard("verify", path, floor.path).stdout.split())
    assert new_viewings() == []


def test_surveillance_is_given_it_and_each_time_is_recorded(floor, day, tmp_path, new_viewings):
    told = upcard("show", *FOLD, floor.path, *AS, typed=SURVEILLANCE.pin).stdout
    upcard("export", *FOLD, floor.path, "-o", tmp_path, *AS, typed=SURVEILLANCE.pin)
    path = tmp_path / "table-1.round-4.hidden-cards.dispute.html"

    assert told == upcard("show", *FOLD, day.folder).stdout
    assert set(CARD.findall(told)) > FOLDED
    assert len(set(CARD.findall(path.read_text()))) == 52
    given = "Was given the hidden cards of round 4 at table-1"
    assert new_viewings() == [
        (str(SURVEILLANCE), f"{given}, on the command line."),
        (str(SURVEILLANCE), f"{given}, in a dispute file, on the command line."),
    ]


@pytest.mark.parametrize(
    ("id", "pin", "words"),
    [
        (AUDITOR.id, AUDITOR.pin, "for surveillance alone"),
        (MANAGER.id, MANAGER.pin, "for surveillance alone"),
        (SURVEILLANCE.id, AUDITOR.pin, "not recognised"),
        (SURVEILLANCE.id, "", "has no line for it"),
        ("", SURVEILLANCE.pin, "not recognised"),
    ],
)
def test_nobody_else_is(floor, new_viewings, id, pin, words):
    refused = upcard("show", *FOLD, floor.path, "--as", id, typed=pin)

    assert (refused.exit_code != 0, refused.stdout, new_viewings()) == (True, "", [])
    assert words in refused.stderr


def test_wrong_pins_are_recorded_and_slow_the_next_command(either_office, monkeypatch):
    hire(office := either_office, [MANAGER, SURVEILLANCE])

    def ask(pin, id=SURVEILLANCE.id):
        day = "--day", "2026-03-07"
        return upcard("report", office.path, *day, "--as", id, typed=pin).stderr

    assert all("not recognised" in ask("000000") for _ in range(5))
    assert "Too many wrong PINs" in ask(SURVEILLANCE.pin)
    monkeypatch.setattr(viewers, "wall_ms", lambda: wall_ms() + 30_000)
    assert ask(SURVEILLANCE.pin) == ""
    assert all("not recognised" in ask("000000") for _ in range(2))
    assert "not recognised" in ask("000000", id=SURVEILLANCE.pin)

    with office.database.reading() as connection:
        acts = acts_between(connection, 0, 2**62)
    wrong = [act.words.partition("PIN for ")[2] for act in acts if act.kind == "wrong-pin"]
    assert wrong == ["id 501."] * 7 + ["an unknown id."]


def test_wrong_pins_are_counted_whatever_the_report_says_of_them(office):
    hire(office, [MANAGER, SURVEILLANCE])
    with office.database.writing() as connection:
        for _ in range(5):
            viewers.admit_viewer(connection, SURVEILLANCE.id, "000000", "a round")
        connection.execute(update(schema.acts).values(words="As an earlier release put it."))
        refusal = viewers.admit_viewer(connection, SURVEILLANCE.id, SURVEILLANCE.pin, "a round")

    assert "Too many wrong PINs" in refusal


def test_wrong_pins_for_many_ids_slow_every_id(office, monkeypatch):
    hire(office, [MANAGER, AUDITOR, SURVEILLANCE])
    monkeypatch.setattr(viewers, "wall_ms", lambda: 1)
    with office.database.writing() as connection:
        for id in (MANAGER.id, AUDITOR.id) * 5:
            assert "not recognised" in viewers.admit_viewer(connection, id, "000000", "a round")
        refusal = viewers.admit_viewer(connection, SURVEILLANCE.id, SURVEILLANCE.pin, "a round")

    assert refusal == "Too many wrong PINs. Try again in 1 s."


def test_files_need_no_surveillance_and_keep_no_record_of_it(day):
    assert "--as needs an office" in upcard("show", *FOLD, day.folder, *AS).stderr


def test_a_report_counts_only_the_dealers_hands(floor, new_viewings):
    counted = [title for title in sheet(floor.path) if "hands dealt" in title]

    assert (counted, new_viewings()) == (["Dealers' six-card hands dealt"], [])


def test_lists_and_json_give_folded_hands_only_to_surveillance(floor, day, new_viewings):
    hands = "hands", floor.path, "--table", "table-1", "--seat", 1, "--json"
    shown = upcard("show", *FOLD, floor.path, "--json").stdout
    fourth = upcard(*hands).stdout.splitlines()[3]
    for command in ("hands", "sessions"):
        refused = upcard(command, floor.path, "--folded")
        assert (refused.stdout, "Add --as ID" in refused.stderr) == ("", True)

    assert FOLDED.isdisjoint(CARD.findall(shown + fourth))
    assert ("??" in shown, new_viewings()) == (False, [])
    assert set(CARD.findall(upcard(*hands, *AS, typed=SURVEILLANCE.pin).stdout)) > FOLDED
    [(_, words)] = new_viewings()
    assert "the hands listed for table table-1, seat 1" in words


def test_a_viewing_names_its_filters_as_they_were_typed(floor, day, new_viewings):
    filters = "--dealer", "a_b", "--deviation", "any", "--min-award", "25"

    upcard("hands", floor.path, *filters, *AS, typed=SURVEILLANCE.pin)

    [(_, words)] = new_viewings()
    assert "listed for dealer a_b, deviations any, min award 25.00" in words
