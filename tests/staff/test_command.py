import pytest

from tests.support.command_line import upcard
from tests.support.staff_files import add_person
from upcard.contract.base import Person
from upcard.contract.commands import Credential
from upcard.staff.roster import Roster


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "staff.toml"
    add_person(path, Person(id="d1", name="Dealer 1", role="dealer"), badge="B-101", quick=True)
    return path


def staff(verb, path, *arguments, typed=""):
    return upcard("staff", verb, path, *arguments, typed=typed)


def test_a_badge_enrolled_with_an_aim_identifier_is_known_to_a_table_that_removes_it(path):
    staff("change", path, "d1", "--badge", typed="]C0B-777\n")

    assert Roster(path).identify(Credential(badge="B-777"), 0).id == "d1"


def test_a_supervisor_is_added_listed_changed_and_removed(path):
    name = 'Supervisor "1" \\ [bold] é 🂡'
    options = "--name", name, "--role", "Supervisor", "--pin", "--badge"
    added = staff("add", path, "201", *options, typed="\ufeff004217\r\nB-201-X\r\n")

    assert "signs in by PIN or badge" in added.output
    assert "004217" not in added.output + path.read_text()
    assert "scrypt$13$8$10$" in path.read_text()
    assert Roster(path).identify(Credential(staff="201", pin="004217"), 0).name == name
    assert f"201  supervisor  PIN or badge  {name}" in staff("list", path).output
    assert "signs in by PIN." in staff("change", path, "201", "--withdraw", "badge").output
    assert "Nobody here can open a table" in staff("remove", path, "201").stderr
    assert "201" not in staff("list", path).output


def test_no_name_steers_the_terminal_or_turns_its_text_around(path):
    name = "--name", "Dealer \u202e2\u2066", "--role", "dealer"
    printed = [
        staff("add", path, "d2", *name, "--badge", typed="B-102"),
        staff("list", path),
        staff("add", path, "d2", *name, typed="1234"),
        staff("change", path, "d1", "--badge", typed="B-102"),
        staff("remove", path, "d2"),
    ]

    for result in printed:
        assert r"Dealer \u202e2\u2066" in result.output


@pytest.mark.parametrize(
    ("id", "option", "typed", "words"),
    [
        ("D1", "--pin", "1234", "Dealer 1 already has the id d1"),
        ("a b", "--pin", "1234", "cannot be a staff id"),
        ("102", "--pin", "123", "4 to 12 digits"),
        ("102", "--pin", "١٢٣٤", "4 to 12 digits"),
        ("102", "--pin", "", "standard input has no line"),
        ("102", "--badge", "b-101", "belongs to Dealer 1"),
        ("102", "--badge", "Kd", "too short"),
        ("102", "--badge", "]C0Kd", "too short"),
        ("102", "--badge", "2100", "playing card"),
        ("102", "--badge", "]C02100", "playing card"),
        ("102", "--badge", "]C0B-101", "belongs to Dealer 1"),
        ("102", "--name=two\nlines", "1234", "on one line"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(path, id, option, typed, words):
    before = path.read_bytes()
    result = staff("add", path, id, "--name", "Dealer 2", "--role", "dealer", option, typed=typed)

    assert result.exit_code == 1
    assert words in result.stderr
    assert path.read_bytes() == before


def test_a_file_of_another_kind_is_never_overwritten(tmp_path):
    (path := tmp_path / "table.toml").write_text('[table]\nid = "table-1"\n')

    assert staff("add", path, "1", "--name", "A", "--role", "dealer", typed="1234").exit_code == 1
    assert path.read_text() == '[table]\nid = "table-1"\n'


def test_an_unknown_person_or_file_is_named(path):
    assert "nobody has the id '7'" in staff("remove", path, "7").stderr
    assert "no such file" in staff("list", path.with_name("absent.toml")).stderr
