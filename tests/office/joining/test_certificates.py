"""The office's settings, its own authority, and a casino's."""

import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
import trustme

from tests.support.command_line import upcard
from tests.support.joining import code_for, furnish, join, with_tls
from tests.support.offices import running_office, write_office
from upcard.broker.floor import rehearse
from upcard.office.joining import certificates, upkeep
from upcard.office.joining.certificates import authority_pem, certified
from upcard.office.settings import load_office


@pytest.fixture
def written(tmp_path):
    upcard("init", "office", "--url", "Office.casino.example", "-o", tmp_path / "office.toml")
    return tmp_path / "office.toml"


def test_init_writes_an_office_that_check_accepts(written):
    checked = upcard("check", written)

    assert checked.exit_code == 0
    assert "https://office.casino.example:8443" in checked.output
    assert not written.with_name("data").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('url = "https', '# url = "https', "its certificate must name it"),
        ('url = "https', 'url = "http', "in clear"),
        ("broker_port = 8883", "broker_port = 8443", "the pages have this port"),
        ("# cert_file", "cert_file", "a PC could not connect with these files"),
    ],
)
def test_check_names_a_fault(written, old, new, said):
    written.write_text(written.read_text().replace(old, new))
    checked = upcard("check", written)

    assert (checked.exit_code, said in checked.output) == (1, True), checked.output


def test_a_certificate_is_made_again_when_it_is_old_or_names_another_host(written):
    settings, now = load_office(written), datetime.now(UTC)
    (authority := written.with_name("ca.pem")).write_bytes(authority_pem(settings))
    days = [0, 200, 300, 0]
    made = [certified(settings, now + timedelta(each)).cert_file.read_bytes() for each in days]
    assert made[0] == made[1] != made[2] != made[3]

    written.write_text(written.read_text().replace("office.casino.example", "192.0.2.7"))
    path = certified(load_office(written)).cert_file
    assert rehearse("192.0.2.7", path, None, authority) == ""
    assert b"PRIVATE" not in authority.read_bytes()


def test_a_running_office_serves_its_renewed_certificate(floor, tmp_path, monkeypatch):
    address = "127.0.0.1", floor.settings.office.port
    code, before = code_for(floor), ssl.get_server_certificate(address)
    monkeypatch.setattr(certificates, "RENEWED_WITH", timedelta(days=366))
    monkeypatch.setattr(certificates, "LIFE", timedelta(days=400))
    while ssl.get_server_certificate(address) == before:
        time.sleep(0.05)

    assert upcard("join", floor.url, code, "--root", tmp_path / "pc").exit_code == 0


def test_no_visitor_is_turned_away_while_certificates_are_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "EVERY_S", 0)
    monkeypatch.setattr(certificates, "RENEWED_WITH", certificates.LIFE)
    served, refused = set(), []
    with running_office(with_tls(write_office(tmp_path))) as office:
        while len(served) < 100 and not refused:
            try:
                served.add(ssl.get_server_certificate(("127.0.0.1", office.settings.office.port)))
            except OSError as error:
                refused.append(error)

    assert refused == []


def test_a_casino_gives_its_own_certificate(tmp_path):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "o.pem"
    )
    (tmp_path / "ca.pem").write_bytes(
        authority.cert_pem.bytes() + authority.private_key_pem.bytes()
    )
    path = with_tls(write_office(tmp_path), 'cert_file = "o.pem"\nca_file = "ca.pem"\n')
    assert upcard("check", path).exit_code == 0
    with running_office(path) as office:
        settings = join(furnish(office), tmp_path / "pc")

    assert (settings.parent / "office/authority.pem").read_bytes() == authority.cert_pem.bytes()
