"""An office with TLS on loopback, and PCs that join it in folders."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.command_line import upcard
from tests.support.office_staff import DEALER, MANAGER, SUPERVISOR, hire
from tests.support.offices import running_office, write_office
from upcard.office.floor.tables import Table, define_table
from upcard.office.settings import load_office
from upcard.office.store.acts import acts_between
from upcard_sim.runtime.processes import free_port


def with_tls(path, more=""):
    url = f"https://127.0.0.1:{load_office(path).office.port}"
    path.write_text(f'{path.read_text()}url = "{url}"\nbroker_port = {free_port()}\n{more}')
    return path


def furnish(office):
    hire(office, (DEALER, SUPERVISOR, MANAGER))
    define(office, "table-1", pool="floor")
    return office


@pytest.fixture
def floor(tmp_path):
    with running_office(with_tls(write_office(tmp_path / "office"))) as office:
        yield furnish(office)


def define(office, id, **more):
    with office.database.writing() as connection:
        define_table(connection, Table(id, **more), "a test", "another")


def code_for(office, id="table-1", kind="table"):
    given = upcard("code", office.path, id, "--kind", kind)
    assert given.exit_code == 0, given.output
    return given.output.split()[-1]


def try_join(office, root, code):
    """In a thread, since the caller may have an event loop, or a browser's."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(upcard, "join", office.url, code, "--root", root).result()


def join(office, root, id="table-1", kind="table"):
    """The PC's settings file."""
    joined = try_join(office, root, code_for(office, id, kind))
    assert joined.exit_code == 0, joined.output
    return root / "etc" / "upcard" / f"{kind}.toml"


def acts(office):
    with office.database.reading() as connection:
        return [each.words for each in acts_between(connection, 0, 2**62)]
