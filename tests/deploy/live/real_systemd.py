"""The manual's commands on bare Debian PCs under systemd. Only `make test-deploy` runs this."""

import json
import re
import shlex
import subprocess

import pytest

from tests.deploy.live.machines import OFFICE, until
from tests.deploy.live.manual import commands
from upcard_sim.rig.staff import DEALER_1, MANAGER_1, SUPERVISOR_1

pytestmark = pytest.mark.timeout(3600)

GUEST = "TMPDIR=/run /opt/upcard/bin/python guest.py"
OFFICE_TOML = "/etc/upcard/office.toml"
UNKNOWN = ("not-recognised", "too-many-attempts")
BADGE = "BADGE-S2-1182"


def secrets_of(member):
    return f"{member.pin}\n{member.badge}\n"


def commission(pc, command):
    said = pc.run(f"{GUEST} commission {shlex.quote(command)}")
    assert "All that was tested is right." in said


def play(pc, rounds=1):
    return json.loads(pc.run(f"{GUEST} play {rounds}").splitlines()[-1])


def answer_to(pc, badge):
    return pc.run(f"{GUEST} open {badge}").split()[-1]


def survives(pc, unit, signal="KILL"):
    """A process that is stopped, and not killed, is left to the watchdog."""
    before = pc.unit(unit, "MainPID")
    assert int(before)
    pc.run(f"kill -{signal} {before}")
    until(lambda: pc.unit(unit, "MainPID") not in ("0", before), f"{unit} to be restarted")
    until(lambda: pc.unit(unit, "SubState") == "running", f"{unit} to be ready")


def shows(pc, folder, *pages):
    """Each page fills a screen of its own, and the first is paired. A picture goes in `folder`."""
    sway = "export XDG_RUNTIME_DIR=/run/upcard-screens WAYLAND_DISPLAY=wayland-1; "

    def picture(options=""):
        return subprocess.run(pc.argv(f"{sway}grim {options} -"), capture_output=True).stdout

    def filled():
        """Only a page's background has a colour. Sway's and an empty browser's are grey."""
        tree = pc.attempt(sway + "swaymsg -s $XDG_RUNTIME_DIR/sway-ipc* -t get_tree").stdout
        for output in json.loads(tree)["nodes"][1:] if tree else ():
            corner = picture(f"-t ppm -o {output['name']}")[-3:]
            if len(set(corner)) > 1:
                yield [it["app_id"].split("__")[1] for it in output["nodes"][0]["nodes"]]

    wanted = [[f"{page}-Default"] for page in pages]
    until(lambda: list(filled()) == wanted, "the kiosks")
    screens = "runuser -u upcard-display -- upcard display /etc/upcard/display.toml --screens"
    until(lambda: " paired " in pc.attempt(screens).stdout, "the kiosk to be paired")
    (folder / f"{pc.name}.png").write_bytes(picture())


def at_the_office(office, command, typed=""):
    return office.run(f"runuser -u upcard-office -- {command}", typed)


def join(office, pc, id, kind="table"):
    """Returns what it said, and the manual's next command."""
    given = at_the_office(office, f"upcard code {OFFICE_TOML} {id} --kind {kind}")
    url, code = given.split()[-2:]
    joining, walk = commands("A new table", URL=url, CODE=code)
    return pc.run(joining), walk


def rounds_at(office):
    listed = office.attempt(f"upcard rounds {OFFICE_TOML}").stdout
    return len(re.findall(r"^\s*table-1\b", listed, re.MULTILINE))


def test_an_office_a_new_table_and_its_replacement(new_pc, tmp_path):
    office = new_pc("office")
    init, install, manager = commands("The office", NAME=OFFICE)
    office.run(init)
    office.run(install)
    office.run(f"{manager} --badge", secrets_of(MANAGER_1))
    for member in (SUPERVISOR_1, DEALER_1):
        id, name, role = member.person.id, member.person.name, member.person.role
        add = f"upcard staff add {OFFICE_TOML} {id} --name '{name}' --role {role} --pin --badge"
        at_the_office(office, add, secrets_of(member))
    office.run(f"{GUEST} define {OFFICE_TOML}")
    said, _ = join(office, office, "floor", "pool")
    office.run("sed -i 's/^simulated = false/simulated = true/' /etc/upcard/pool.toml")
    for told in re.findall(r"^  (.*)$", said, re.MULTILINE):
        office.run(told)
    join(office, office, "pit-1", "display")

    first = new_pc("first")
    _, walk = join(office, first, "table-1")
    commission(first, walk)
    assert play(first, 2) == {"rounds": [1, 2], "holds": []}
    until(lambda: rounds_at(office) == 2, "both rounds to reach the office")
    shows(first, tmp_path, "dealer_table-1", "sign_table-1")
    shows(office, tmp_path, "pit")
    assert not first.succeeds("runuser -u upcard-display -- cat /etc/upcard/office/*.credential")
    for unit in ("upcard-office", "upcard-broker", "upcard-pool"):
        survives(office, unit)
    for unit in ("upcard-table", "upcard-courier@table", "upcard-relay"):
        survives(first, unit)

    leaver = f"upcard staff add {OFFICE_TOML} 202 --name 'Supervisor 2' --role supervisor --badge"
    at_the_office(office, leaver, f"{BADGE}\n")
    until(lambda: answer_to(first, BADGE) not in UNKNOWN, "the new badge to be known")
    at_the_office(office, f"upcard staff remove {OFFICE_TOML} 202")
    until(lambda: answer_to(first, BADGE) == "not-recognised", "the dismissal to arrive")

    first.run(f"{GUEST} deal")
    devices = first.run("sed -n '/^.devices/,/^.office/p' /etc/upcard/table.toml")
    first.cut_power()
    second = new_pc("second")
    said, _ = join(office, second, "table-1")

    assert "restored, up to record" in said
    assert second.run("sed -n '/^.devices/,/^.office/p' /etc/upcard/table.toml") == devices
    after = play(second)
    assert (after["rounds"], after["holds"][:1]) == ([3], ["history-lost"])
    until(lambda: rounds_at(office) == 3, "the new PC's round to reach the office")
    office.run(f"upcard verify {OFFICE_TOML}")
    shows(second, tmp_path, "dealer_table-1", "sign_table-1")

    first.boot()
    refused = "journalctl -b -u upcard-courier@table | grep 'revoked it'"
    until(lambda: first.succeeds(refused), "the office to refuse the old PC")
    refused = "journalctl -b -u upcard-relay | grep -i 'not authorised'"
    until(lambda: first.succeeds(refused), "the floor's broker to refuse the old PC")


def test_a_table_with_no_office(new_pc, tmp_path):
    pc = new_pc("alone")
    init, install, supervisor, dealer, walk = commands("A table with no office")
    pc.run(f"{init} --seats 1")
    pc.run(install)
    pc.run(supervisor, secrets_of(SUPERVISOR_1))
    pc.run(dealer, secrets_of(DEALER_1))
    commission(pc, walk)

    assert play(pc) == {"rounds": [1], "holds": []}
    shows(pc, tmp_path, "dealer_table-1", "sign_table-1")
    survives(pc, "upcard-table", "STOP")
    survives(pc, "upcard-display")
    assert not pc.succeeds("runuser -u upcard-display -- ls /var/lib/upcard")

    for command in commands("Changing settings"):
        pc.run(command)
    pc.cut_power()
    pc.boot()

    assert play(pc)["rounds"] == [2]
    shows(pc, tmp_path, "dealer_table-1", "sign_table-1")
