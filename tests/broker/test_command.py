import os
import stat
import subprocess

import pytest
import trustme

from tests.support.command_line import upcard
from upcard_config.reader import SettingsFile
from upcard_drivers.mqtt.client import MqttSettings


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

    roles = ("table", "terminal", "sign", "bridge")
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
    # This machine need not have the services' users, so `install` is spared that option.
    spared = 'install() { command install "$1" "$2" "$3" "$6" "$7"; }; . "$0"'
    root, pc = tmp_path / "root", out / "tables/table-1"
    environment = {**os.environ, "DESTDIR": str(root)}
    subprocess.run(["sh", "-c", spared, pc / "install.sh"], env=environment, check=True)

    conf = (root / "etc/mosquitto/conf.d/upcard.conf").read_text()
    named = [word for word in conf.split() if word.startswith("/")]
    section = SettingsFile(pc / "mqtt/table.table-1.toml").validate(MqttSettings, "mqtt")
    assert len(named) == 3
    assert "-m 400 -o upcard mqtt/table.table-1.password" in (pc / "install.sh").read_text()
    assert all((root / str(name)[1:]).is_file() for name in [*named, section.password_file])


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
