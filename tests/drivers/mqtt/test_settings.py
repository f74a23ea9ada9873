import pytest
from pydantic import ValidationError

from upcard_config.passwords import CredentialError
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"host": "floor.example"}, "Set tls = true, or waive it"),
        ({"host": "127.0.0.1.example"}, "Set tls = true, or waive it"),
        ({"host": "0.0.0.0"}, "Set tls = true, or waive it"),
        ({"host": "mqtt://localhost:1883"}, "Leave out any scheme"),
        ({"ca_file": "ca.pem"}, "does nothing without TLS"),
        ({"password_env": "SECRET"}, "Set username"),
        ({"username": "u", "password_env": "A", "password_file": "b"}, "Keep one"),
        ({"username": "u", "password": "hunter2"}, "password"),
    ],
)
def test_unsafe_or_muddled_settings_are_refused(keys, words):
    with pytest.raises(ValidationError, match=words) as refused:
        MqttSettings(**keys)
    assert "hunter2" not in str(refused.value)


def test_plain_text_needs_loopback_or_a_waiver():
    hosts = [MqttSettings(host=host).host for host in ("LocalHost", "::1", " 127.0.0.2")]

    assert hosts == ["localhost", "::1", "127.0.0.2"]
    assert MqttSettings(host="floor.example", allow_plaintext=True).tls_context() is None
    assert MqttSettings(host="floor.example", tls=True).tls_context().check_hostname


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_password_file_opens_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "password").write_bytes("sésame ouvre\r\n\r\n".encode(encoding))

    assert MqttSettings(username="u", password_file=path).password() == "sésame ouvre"


@pytest.mark.parametrize("content", [None, b"", b"one\ntwo", b"x" * 2000, b"\xe9t\xe9"])
def test_an_unusable_password_file_is_named_at_the_start(tmp_path, content):
    path = tmp_path / "password"
    if content is not None:
        path.write_bytes(content)

    with pytest.raises(CredentialError, match=f"{path}: .* alone on one line"):
        MqttBus(MqttSettings(username="u", password_file=path), "table")


def test_a_password_can_come_from_the_environment(monkeypatch):
    settings = MqttSettings(username="u", password_env="UPCARD_TEST_PASSWORD")
    with pytest.raises(CredentialError, match="no variable of that name"):
        settings.password()

    monkeypatch.setenv("UPCARD_TEST_PASSWORD", "secret")
    assert settings.password() == "secret"


def test_a_ca_file_that_is_no_certificate_is_named(tmp_path):
    (path := tmp_path / "ca.pem").write_text("notes")

    with pytest.raises(CredentialError, match="holds no certificate"):
        MqttSettings(tls=True, ca_file=path).tls_context()
