"""The systemd files, and the readiness and watchdog messages that they rely on."""

import contextlib
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.brokers import need_mosquitto
from tests.support.command_line import upcard
from tests.support.project import ROOT
from upcard.broker.installer import RELAY_UNIT
from upcard.display.template import display_toml
from upcard.install.machine import Machine
from upcard.pool.settings.template import pool_toml
from upcard.systemd import notify
from upcard.table.settings.template import table_toml
from upcard_sim.runtime.processes import free_port

DEPLOY = ROOT / "config" / "deploy"
KINDS = ("table", "pool", "display")


def run(program, *arguments):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


def setting(unit, name):
    found = re.search(rf"^{name}=(.*)$", unit.read_text(), re.MULTILINE)
    return found[1] if found else None


@pytest.fixture(params=KINDS)
def unit(request, tmp_path):
    """The shipped unit, pointed at this environment and at settings in a scratch folder."""
    name = f"upcard-{request.param}.service"
    text = (DEPLOY / name).read_text()
    text = text.replace("/opt/upcard/bin", str(Path(sys.executable).parent))
    (tmp_path / name).write_text(text.replace("/etc/upcard", str(tmp_path)))
    return tmp_path / name


@pytest.fixture
def manager(tmp_path_factory, monkeypatch):
    """The socket on which systemd would listen."""
    address = str(tmp_path_factory.mktemp("sd") / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address)
        listener.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", address)
        yield listener


@pytest.fixture
def absent_broker():
    """A port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


WITH_THE_OFFICES = pytest.mark.parametrize(
    "unit", [*KINDS, "office", "broker", "courier@", "verify"], indirect=True
)


@WITH_THE_OFFICES
def test_systemd_finds_no_fault_in_a_unit(unit):
    verdict = run("systemd-analyze", "verify", unit)

    assert verdict.returncode == 0
    assert unit.name not in verdict.stderr  # An unknown key is only a warning to systemd.


@WITH_THE_OFFICES
def test_systemd_rates_a_units_exposure_at_2_or_less(unit):
    verdict = run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)

    assert verdict.returncode == 0, verdict.stdout


def test_an_office_is_installed_with_a_timer_that_verifies_it(tmp_path, monkeypatch):
    settings, data = tmp_path / "etc/upcard/office.toml", tmp_path / "var/lib/upcard-office"
    upcard("init", "office", "--url", "https://office:8443", "-o", settings, "--data-dir", data)
    ran = []
    monkeypatch.setattr(Machine, "run", lambda _, *argv: ran.append(" ".join(argv)))

    assert upcard("install", "office", "--root", tmp_path).exit_code == 0

    assert [each for each in ran if "upcard-verify" in each] == [
        "systemctl enable upcard-verify.timer",
        "systemctl restart upcard-verify.timer",
    ]
    timer = tmp_path / "etc/systemd/system/upcard-verify.timer"
    verdict = run("systemd-analyze", "verify", timer, timer.with_suffix(".service"))
    assert (verdict.returncode, "upcard-verify" in verdict.stderr) == (0, False)


def test_the_users_that_the_units_run_as_are_created(tmp_path):
    made = run("systemd-sysusers", "--dry-run", f"--root={tmp_path}", DEPLOY / "upcard.sysusers")

    assert made.returncode == 0, made.stderr
    for unit in DEPLOY.glob("*.service"):
        user = setting(unit, "User")
        assert re.search(rf"Creating user '?{user}'? ", made.stderr)


@pytest.fixture
def started(unit, manager, absent_broker, tmp_path):
    """Runs the unit's command, with no broker or devices, until it has said these things."""
    table = table_toml("four-card-poker", "shoe", mqtt_port=absent_broker)
    (tmp_path / "table.toml").write_text(re.sub(r"\[devices\.keypad\]\n(.+\n)+", "", table))
    (tmp_path / "pool.toml").write_text(pool_toml(simulated=True, mqtt_port=absent_broker))
    (tmp_path / "display.toml").write_text(display_toml(port=free_port(), mqtt_port=absent_broker))

    @contextlib.contextmanager
    def started(*states, prefix=()):
        argv, awaited = [*prefix, *setting(unit, "ExecStart").split()], list(states)
        with (
            (tmp_path / "log").open("w") as log,
            subprocess.Popen(argv, cwd=tmp_path, stderr=log) as service,
        ):
            try:
                while awaited:
                    if (state := manager.recv(100).decode()) in awaited:
                        awaited.remove(state)
                yield service
            finally:
                service.terminate()

    return started


def test_a_service_is_ready_and_feeds_its_watchdog_with_no_broker_or_devices(unit, started):
    assert setting(unit, "WatchdogSec") == "10"
    with started("READY=1", "WATCHDOG=1", "WATCHDOG=1") as service:
        pass

    assert service.returncode == 0


def test_the_watchdogs_abort_dumps_no_core_whatever_the_limit(started):
    with started("READY=1") as service:
        _, most = resource.getrlimit(resource.RLIMIT_CORE)
        resource.prlimit(service.pid, resource.RLIMIT_CORE, (most, most))
        service.send_signal(signal.SIGABRT)
        ended = os.waitid(os.P_PID, service.pid, os.WEXITED | os.WNOWAIT)

    assert (ended.si_code, ended.si_status) == (os.CLD_KILLED, signal.SIGABRT)


def test_a_hang_up_is_a_clean_stop_and_is_logged(started, tmp_path):
    with started("READY=1", prefix=["env", "--default-signal=HUP"]) as service:
        service.send_signal(signal.SIGHUP)

        assert service.wait(60) == 0
    assert '"signal": "SIGHUP", "event": "stopping"' in (tmp_path / "log").read_text()


@pytest.mark.parametrize("unit", ["table"], indirect=True)
def test_under_nohup_a_hang_up_stops_nothing(started, tmp_path):
    with started("READY=1", prefix=["nohup"]) as service:
        service.send_signal(signal.SIGHUP)

    assert re.findall(r"SIG\w+", (tmp_path / "log").read_text()) == ["SIGTERM"]


def test_systemd_finds_no_fault_in_the_relays_unit(tmp_path):
    need_mosquitto()
    (unit := tmp_path / "upcard-relay.service").write_text(RELAY_UNIT)
    verdict = run("systemd-analyze", "verify", unit)

    assert verdict.returncode == 0
    assert unit.name not in verdict.stderr


def test_notify_reaches_an_abstract_socket_and_shrugs_once_it_is_gone(monkeypatch):
    name = f"upcard-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0{name}")
        listener.settimeout(60)
        notify("READY=1")

        assert listener.recv(100) == b"READY=1"
    notify("WATCHDOG=1")
