"""An office that is lost, and put back from `upcard backup`."""

import shutil
import stat

from tests.support.command_line import upcard
from tests.support.joining import furnish, join, with_tls
from tests.support.offices import running_office, write_office
from upcard.contract.office import CHECK_IN, CheckedIn, CheckIn
from upcard.install.line import ask
from upcard.table.settings.file import load_table


def test_a_pc_still_knows_an_office_that_is_put_back(tmp_path):
    path = with_tls(write_office(tmp_path))
    with running_office(path) as office:
        link = load_table(join(furnish(office), tmp_path / "pc")).office
        said = upcard("backup", path, backups := tmp_path / "backups").output
    shutil.rmtree(home := office.settings.office.data_dir)
    home.mkdir()
    for pattern, name in (("*.sqlite", "office.sqlite"), ("*.key", "authority.key")):
        [kept] = backups.glob(pattern)
        assert str(kept) in said
        assert stat.S_IMODE(kept.stat().st_mode) == 0o600
        shutil.copy(kept, home / name)

    with running_office(path):
        assert ask(link, CHECK_IN, CheckIn(software="", clock_ms=0), CheckedIn).edition


def test_an_office_on_postgresql_is_told_what_pg_dump_leaves_out(tmp_path):
    path = with_tls(write_office(tmp_path), 'database = "postgresql://upcard@127.0.0.1/upcard"')
    refused = upcard("backup", path, tmp_path / "backups")

    assert refused.exit_code == 1
    assert "pg_dump" in refused.output
    assert str(tmp_path / "office" / "authority.key") in refused.output


def test_restore_says_how_an_office_is_put_back(tmp_path):
    refused = upcard("restore", tmp_path / "office-backup.sqlite", write_office(tmp_path))

    assert refused.exit_code == 1
    assert f"Stop the office. In {tmp_path / 'office'}," in refused.output
