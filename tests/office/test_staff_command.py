"""`upcard staff` on an office's PC, while the office runs."""

from tests.support.command_line import upcard
from tests.support.office_staff import DEALER, MANAGER, SUPERVISOR, Client
from upcard_sim.rig.staff import write_staff_file


def staff(*words, typed=""):
    return upcard("staff", *words, typed=typed)


def test_the_first_manager_is_made_here_and_can_sign_in_at_once(either_office):
    path, pin = either_office.path, f"{MANAGER.pin}\n"
    dealer = staff("add", path, 101, "--name", "Dealer 1", "--role", "dealer", typed=pin)
    assert "Add a manager first" in dealer.stderr

    staff("add", path, 301, "--name", "Manager 1", "--role", "manager", typed=pin)
    staff("change", path, 301, "--name", "Shift manager")

    assert "at the office&#39;s PC" in Client(either_office, MANAGER).get("/history").text
    assert "no manager" in staff("remove", path, 301).stderr
    assert "301  manager     PIN           Shift manager" in staff("list", path).output


def test_a_staff_file_is_brought_in_whole_but_an_old_one_undoes_nothing(office, tmp_path):
    write_staff_file(old := tmp_path / "staff.toml")
    assert staff("import", office.path, old).output == "Added 3 people.\n"
    Client(office, SUPERVISOR)

    staff("remove", office.path, SUPERVISOR.id)
    staff("change", office.path, DEALER.id, "--withdraw", "badge")

    assert staff("import", office.path, old).output.splitlines() == [
        "Added 0 people.",
        f"Left out {DEALER}, who is here already, with another name, role, PIN or badge.",
        f"Left out {SUPERVISOR}, who was dismissed here.",
    ]


def test_an_import_that_would_give_two_people_one_badge_is_refused(office, tmp_path):
    write_staff_file(old := tmp_path / "staff.toml")
    staff("import", office.path, old)
    old.write_text(old.read_text().replace('"101"', '"102"'))

    assert "have the same badge" in staff("import", office.path, old).stderr


def test_a_mistyped_path_to_an_office_makes_no_staff_file(tmp_path):
    path = tmp_path / "office.toml"

    added = staff("add", path, 301, "--name", "Manager 1", "--role", "manager", typed="736925\n")

    assert "no such file" in added.stderr
    assert not path.exists()
