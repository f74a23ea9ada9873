"""`upcard display`, as a technician runs it."""

import socket
import ssl
import urllib.request

import pytest
import trustme
from click.testing import CliRunner

from upcard.cli.main import main
from upcard.display.known_tables import KnownTables
from upcard.display.settings import load_display
from upcard.display.template import display_toml
from upcard_sim.runtime.processes import free_port, is_listening, start_upcard


@pytest.fixture
def path(tmp_path):
    settings = tmp_path / "display.toml"
    settings.write_text(display_toml(port=free_port(), mqtt_port=free_port()))
    return settings


def display(*arguments):
    return CliRunner().invoke(main, ["display", *map(str, arguments)])


def test_a_screen_is_paired_listed_and_unpaired(path):
    assert "/dealer/table-1#pair=" in display(path, "--pair", "Table-1").output
    assert "/pit#pair=" in display(path, "--pair", "pit").output
    assert "/dealer/table-1" in display(path, "--screens").output

    display(path, "--unpair", "table-1")

    assert [line.split()[0] for line in display(path, "--screens").output.splitlines()] == ["/pit"]


def test_a_table_that_the_server_has_not_heard_of_is_refused(path):
    KnownTables(path.parent / "data").add("table-1")

    refused = display(path, "--pair", "tabel-1")

    assert refused.exit_code == 1
    assert 'no table "tabel-1", only from table-1' in refused.stderr
    assert display(path, "--screens").output == "No browser is paired or signed in.\n"
    for accepted in (["table-1"], ["pit"], ["table-2", "--force"]):
        paired = display(path, "--pair", *accepted)
        assert (paired.exit_code, paired.stderr) == (0, "")


def test_a_server_that_has_never_run_says_that_it_cannot_check_the_table(path):
    paired = display(path, "--pair", "table-1")

    assert "is not checked" in paired.stderr
    assert "#pair=" in paired.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--unpair-screen", "0123abcd"], "No screen has the id"),
        (["--unpair-screen", ""], "No screen has the id"),
        (["--name", "Podium"], "go with --pair"),
        (["--pair", "pit", "--name", "a\u202eb"], "plain text"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_pairing(path, arguments, complaint):
    display(path, "--pair", "pit")
    before = display(path, "--screens").output

    assert complaint in display(path, *arguments).stderr
    assert display(path, "--screens").output == before


def test_no_code_is_stored_and_the_folder_is_private(path):
    code = display(path, "--pair", "pit").output.split()[-1].rstrip(".").replace("-", "")

    (stored,) = (path.parent / "data" / "passes").iterdir()

    assert code not in stored.name + stored.read_text()
    assert stored.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('host = "0.0.0.0"', "in clear"),
        ('host = "http://pit"', "not an IP address"),
        ('url = "https://pit.example/pages"', "without a path"),
        ('key_file = "display.key"', "cert_file"),
        ("prot = 80", "port"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(path, line, complaint):
    path.write_text(f"[display]\n{line}\n")

    result = display(path, "--screens")

    assert result.exit_code == 1
    assert "display.toml:2" in result.output
    assert complaint in result.output


def test_an_empty_file_is_not_taken_for_the_defaults(path):
    path.write_text("")

    result = display(path, "--screens")

    assert result.exit_code == 1
    assert "display.toml" in result.output


def test_the_address_is_spelt_as_browsers_spell_it(path):
    path.write_text('[display]\nurl = "HTTPS://Pit.Example:443/"\n')

    assert load_display(path).url == "https://pit.example"


def test_a_port_in_use_is_explained(path):
    with (
        socket.create_server(("127.0.0.1", load_display(path).display.port)),
        start_upcard("display", path, log=path.with_suffix(".log")) as server,
    ):
        assert server.wait() == 1

    assert "is in use" in server.output()
    assert "Traceback" not in server.output()


def test_it_serves_over_tls_with_no_broker_and_stops_cleanly(path):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    pem = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    pem.write_to_path(path.parent / "display.crt")
    path.write_text(path.read_text().replace("# cert_file", "cert_file"))
    settings = load_display(path)
    direct = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)

    with start_upcard("display", path, log=path.with_suffix(".log")) as server:
        server.wait_until(lambda: is_listening(settings.display.port))
        with urllib.request.build_opener(*direct).open(f"{settings.url}/sign/table-1") as page:
            assert b"Table sign" in page.read()
        assert server.stop() == 0
