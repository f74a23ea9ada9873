import os
import stat
import subprocess

import pytest
import trustme

from tests.support.command_line import upcard
from upcard.broker.bundles import Bundler
from upcard.broker.floor import FloorBroker, FloorPlan, TableBroker
from upcard_config.reader import SettingsFile
from upcard_drivers.mqtt.settings import MqttSettings


def broker(*arguments):
    return upcard("broker", *arguments)


@pytest.fixture
def floor(tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("floor.casino.example")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "floor.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "floor.key")
    (path := tmp_path / "floor.toml").write_text(broker("--example").output)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "brokers"


def passwords(out):
    return {path.stem: path.read_text().strip() for path in out.glob("passwords/*")}


def test_each_pc_gets_its_own_secrets_and_no_others(floor, out):
    output = broker(floor).output

    def held(pc):
        text = "".join(file.read_text() for file in (out / pc).rglob("*") if file.is_file())
        keys = {"key"} if "PRIVATE KEY" in text else set()
        return keys | {user for user, secret in passwords(out).items() if secret in text}

    roles = ("table", "terminal", "sign", "bridge", "relay")
    assert held("tables/table-1") == {f"{role}.table-1" for role in roles}
    assert held("displays/lobby") == {"public.lobby"}
    assert held("floor") == {"key"}
    assert not any(secret in output for secret in passwords(out).values())
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.rglob("*")} == {0o600, 0o700}


def test_a_second_run_keeps_passwords_and_revokes_what_was_removed(floor, out):
    broker(floor)
    before = passwords(out)
    floor.write_text(floor.read_text().replace('["lobby"]', '["bar"]'))
    (out / "passwords/pool.floor.password").unlink()

    output = broker(floor).output

    changed = {user for user, _ in before.items() ^ passwords(out).items()}
    assert changed == {"public.lobby", "public.bar", "pool.floor"}
    assert "New passwords: pool.floor, public.bar." in output
    assert "new files: public.lobby." in output
    assert "lobby" not in (out / "floor/mosquitto/passwords").read_text()


def test_the_installer_puts_each_file_where_the_settings_look_for_it(floor, out, tmp_path):
    broker(floor)
    root, pc = tmp_path / "root", out / "tables/table-1"
    # This machine need not have the services' users, so `install` is spared those options.
    spared = 'install() { m=$3; shift $(($# - 2)); command install -D -m "$m" "$@"; }; . "$0"'
    environment = {**os.environ, "DESTDIR": str(root)}
    subprocess.run(["sh", "-c", spared, pc / "install.sh"], env=environment, check=True)

    unit = root / "etc/systemd/system/upcard-relay.service"
    confs = (root / "etc/mosquitto").rglob("*.conf")
    words = " ".join(file.read_text() for file in (unit, *confs)).split()
    named = [word for word in words if word.startswith("/etc/")]
    section = SettingsFile(pc / "mqtt/table.table-1.toml").validate(MqttSettings, "mqtt")
    assert len(named) == 4
    assert "-m 400 -o upcard mqtt/table.table-1.password" in (pc / "install.sh").read_text()
    assert all((root / str(name)[1:]).is_file() for name in [*named, section.password_file])


@pytest.mark.parametrize(("displays", "large"), [(399, False), (400, True)])
def test_a_floor_too_large_for_the_defaults_is_given_more(out, displays, large):
    names = tuple(f"d{number}" for number in range(500 + displays))
    broker = FloorBroker(host="localhost", pit_displays=names[:500], public_displays=names[500:])
    plan = FloorPlan(floor=broker, tables={"t1": TableBroker()})
    files = Bundler(plan, out, lambda user: "secret", here=False).bundles()[0].files
    script = files["install.sh"].decode()

    assert (b"allow_duplicate_messages true" in files["mosquitto/upcard.conf"]) == large
    assert (b"LimitNOFILE=16384" in b"".join(files.values())) == large
    assert ("mosquitto.service.d/upcard-open-files.conf" in script) == large
    assert ("systemctl daemon-reload\nsystemctl restart mosquitto" in script) == large


def test_a_table_alone_needs_no_certificate_and_listens_only_on_loopback(floor, out):
    floor.write_text("[tables.Table-1]\n")

    assert broker(floor).exit_code == 0
    conf = (out / "tables/table-1/mosquitto/upcard.conf").read_text()
    assert "listener 1883 127.0.0.1" in conf
    assert "connection" not in conf


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("floor.casino.example", "other.example", "Hostname mismatch"),
        ("floor.casino.example", "a\\nallow_anonymous true", "not a host name"),
        ('"floor.key"', '"ca.pem"', "could not connect with these files"),
        ('"floor.key"', '"absent.key"', "there is no file"),
        ("\nc", "\n# c", "TLS needs ca_file, cert_file and key_file"),
        ('["lobby"]', '["pit-1"]', "listed twice"),
        ('["lobby"]', '["#"]', "cannot be an id"),
        ("tables.table-2", 'tables."../+"', "id"),
        ("tables.table-2", "tables.Pit", "the pit's own page"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(floor, out, old, new, words):
    floor.write_text(floor.read_text().replace(old, new))
    result = broker(floor)

    assert result.exit_code == 1
    assert words in result.stderr
    assert not out.exists()


def test_a_floor_without_tls_needs_a_waiver(floor):
    floor.write_text('[tables.t1]\n[floor]\nhost = "floor.example"\n')
    assert "floor.toml:3: floor.host: without TLS" in broker(floor).stderr

    floor.write_text(floor.read_text() + "allow_plaintext = true\n")
    assert broker(floor).exit_code == 0


def test_a_folder_of_other_files_is_left_alone(floor):
    assert "holds other files" in broker(floor, "--out", floor.parent).stderr


@pytest.mark.parametrize("pc", ["floor", "tables/table-1"])
@pytest.mark.parametrize("file", ["passwords", "acl"])
def test_mosquitto_owns_the_files_that_it_checks(floor, out, pc, file):
    broker(floor)

    assert f"-o mosquitto -g mosquitto mosquitto/{file} " in (out / pc / "install.sh").read_text()


def test_a_floor_that_is_given_by_address_needs_no_relay(floor, out):
    floor.write_text('[tables.t1]\n[floor]\nhost = "127.0.0.2"\n')
    broker(floor)

    pc = out / "tables/t1"
    assert "address 127.0.0.2:8883" in (pc / "mosquitto/upcard.conf").read_text()
    assert "restart_timeout 2 3\n" in (pc / "mosquitto/upcard.conf").read_text()
    assert not (pc / "mosquitto/relay.conf").exists()
    assert "systemctl disable --now upcard-relay" in (pc / "install.sh").read_text()


@pytest.mark.parametrize(
    ("flags", "ports"), [([], [1883, 1884, 1883]), (["--here"], [1885, 1884, 1886])]
)
def test_only_brokers_on_one_pc_need_ports_of_their_own(floor, out, flags, ports):
    tables = "[tables.a]\n[tables.b]\nport = 1884\n[tables.c]\n"
    floor.write_text(f'{tables}[floor]\nhost = "localhost"\nport = 1883\n')
    broker(floor, *flags)

    for id, port in zip("abc", ports, strict=True):
        assert f"listener {port} " in (out / f"tables/{id}/mosquitto/upcard.conf").read_text()
        assert f"port = {port}\n" in (out / f"tables/{id}/mqtt/sign.{id}.toml").read_text()


def test_one_port_for_two_brokers_is_refused_on_one_pc(floor):
    floor.write_text("[tables.a]\nport = 1900\n[tables.b]\nport = 1900\n")

    assert "floor.toml:4: tables.b.port: a has port 1900 too" in broker(floor, "--here").stderr
    assert broker(floor).exit_code == 0
