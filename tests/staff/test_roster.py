import hashlib
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.staff_files import add_person, change_person, remove_person
from upcard.contract.base import Person
from upcard.contract.commands import Credential
from upcard.staff.file import read_staff
from upcard.staff.roster import NotRecognised, Roster
from upcard_config.errors import UserError

DEALER = Person(id="101", name="Dealer 1", role="dealer")
SUPERVISOR = Person(id="201", name="Supervisor 1", role="supervisor")
PIN = Credential(staff="201", pin="73915528")
WRONG_PIN = Credential(staff="201", pin="000000")
BADGE = Credential(badge="BADGE-SUPER")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "staff.toml"
    add_person(path, DEALER, pin="46180277", badge="BADGE-DEALER", quick=True)
    add_person(path, SUPERVISOR, pin=PIN.pin, badge=BADGE.badge, quick=True)
    return path


@pytest.fixture
def roster(path):
    return Roster(path)


@pytest.fixture
def hashes(monkeypatch):
    done, scrypt = [], hashlib.scrypt
    monkeypatch.setattr(hashlib, "scrypt", lambda *a, **k: done.append(1) or scrypt(*a, **k))
    return done


def refusal(roster, credential, now_ms=0, **options):
    with pytest.raises(NotRecognised) as refused:
        roster.identify(credential, now_ms, **options)
    return refused.value


def test_a_pin_or_a_badge_in_any_case_says_who_it_is(roster):
    assert roster.identify(PIN, 0) == SUPERVISOR
    assert roster.identify(Credential(badge="badge-dealer\r\n"), 0) == DEALER


def test_every_wrong_pin_gets_the_same_words_for_the_same_work(roster, path, hashes):
    add_person(path, Person(id="301", name="Manager 1", role="manager"), quick=True)
    tries = [("201", "46180277"), ("201", ""), ("999", "46180277"), ("301", "46180277"), ("", "")]

    assert len({refusal(roster, Credential(staff=id, pin=pin)).message for id, pin in tries}) == 1
    assert len(hashes) == len(tries)


def test_the_file_is_private_and_holds_no_secret(path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not any(secret in path.read_text() for secret in (PIN.pin, BADGE.badge))


def test_one_hash_finds_a_badge_among_many(roster, path, hashes):
    for id in range(20):
        add_person(path, DEALER.model_copy(update={"id": str(id)}), badge=f"B-{id}", quick=True)
    hashes.clear()

    assert roster.identify(Credential(badge="B-17"), 0).id == "17"
    assert len(hashes) == 1


def test_a_running_table_sees_each_change(roster, path):
    assert roster.identify(BADGE, 0).role == "supervisor"
    change_person(path, "201", role="dealer", badge="")
    assert roster.identify(PIN, 0).role == "dealer"
    assert refusal(roster, BADGE).code == "not-recognised"
    remove_person(path, "201")
    assert refusal(roster, PIN).code == "not-recognised"


def test_a_damaged_or_missing_file_admits_nobody_until_it_is_mended(roster, path):
    good = path.read_text()
    roster.identify(PIN, 0)
    path.write_text(good[:-30])
    assert refusal(roster, PIN).code == "staff-file"
    path.unlink()
    assert refusal(roster, PIN).code == "not-recognised"
    path.write_bytes(good.replace("\n", "\r\n").encode("utf-8-sig"))
    assert roster.identify(PIN, 0) == SUPERVISOR


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2", "Upgrade Upcard"),
        ('id = "101"', 'id = "201"', "have the same id"),
        ("scrypt$4$", "scrypt$30$", "pin_hash"),
    ],
)
def test_an_edit_that_cannot_be_used_is_named(path, old, new, words):
    path.write_text(path.read_text().replace(old, new))

    with pytest.raises(UserError, match=words):
        read_staff(path)


def test_five_wrong_pins_shut_that_pin_for_a_while_and_nothing_else(roster, hashes):
    assert {refusal(roster, WRONG_PIN).code for _ in range(5)} == {"not-recognised"}

    assert refusal(roster, PIN, 1000).message == "Too many wrong PINs. Try again in 29 s."
    assert len(hashes) == 5
    assert roster.identify(BADGE, 1000) == SUPERVISOR
    assert roster.identify(Credential(staff="101", pin="46180277"), 1000) == DEALER
    assert roster.identify(PIN, 30_000) == SUPERVISOR


def test_a_day_of_guessing_tries_about_a_hundred_pins(roster):
    day = range(0, 86_400_000, 10_000)
    codes = [refusal(roster, WRONG_PIN, now_ms).code for now_ms in day]

    assert 50 < codes.count("not-recognised") < 110


@pytest.mark.parametrize("honest", [PIN, BADGE])
def test_a_flood_shuts_only_its_own_way_in_and_only_for_seconds(roster, hashes, honest):
    for n in range(500):
        guess = Credential(badge=f"B-{n}") if honest.badge else Credential(staff=f"x{n}", pin="1")
        refusal(roster, guess, n * 100, source="mqtt")

    assert len(hashes) < 25
    assert roster.identify(honest, 50_000, source="keypad") == SUPERVISOR
    assert roster.identify(honest, 55_000, source="mqtt") == SUPERVISOR


def test_a_clock_set_back_does_not_lengthen_the_wait(roster):
    for _ in range(5):
        refusal(roster, WRONG_PIN, 10**12)

    assert refusal(roster, PIN, 0).code == "too-many-attempts"
    assert roster.identify(PIN, 30_000) == SUPERVISOR


def test_two_editors_at_once_lose_nobody(path):
    people = [DEALER.model_copy(update={"id": str(id)}) for id in range(12)]
    with ThreadPoolExecutor(4) as editors:
        list(editors.map(lambda person: add_person(path, person), people))

    assert len(read_staff(path)) == 14


def test_a_staff_of_two_thousand_fits_and_one_more_is_refused(roster, path):
    head, _, last = path.read_text().partition('[[person]]\nid = "201"')
    copy = last.partition("badge_hash")[0]
    crowd = "".join(f'[[person]]\nid = "x{n}"{copy}' for n in range(1999))
    path.write_text(head + crowd)

    assert roster.identify(Credential(staff="X1998", pin=PIN.pin), 0).id == "x1998"
    with pytest.raises(UserError, match="limit of 2,000"):
        add_person(path, SUPERVISOR)


@pytest.mark.parametrize("role", ["auditor", "surveillance"])
def test_those_who_only_read_are_nobody_to_a_table_or_a_pool(path, role):
    change_person(path, "201", role=role)

    for credential in (PIN, BADGE):
        with pytest.raises(NotRecognised, match="only reads"):
            Roster(path).identify(credential, 0)
