"""An office in this process, on either store, and a way to post to it as a courier would."""

import contextlib
import json
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest
import tomli_w

from tests.display.stage import in_thread
from upcard.office import pcs
from upcard.office.settings import OfficeSettings, load_office
from upcard.office.site.app import serving_office
from upcard.office.store.database import Database
from upcard_sim.runtime.postgres import url_of
from upcard_sim.runtime.processes import free_port


@dataclass
class Office:
    path: Path
    settings: OfficeSettings
    database: Database

    @property
    def url(self):
        return self.settings.url

    def admit(self, kind, id):
        with self.database.writing() as connection:
            return pcs.admit(connection, pcs.Pc(kind, id), "Manager 1 (301)")

    def post(self, route, credential, body):
        """The status, and the answer's JSON."""
        headers = {"Authorization": f"Bearer {credential}", "Content-Type": "application/json"}
        data = body if isinstance(body, bytes) else body.model_dump_json().encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(urllib.request.Request(self.url + route, data, headers)) as answer:
                return answer.status, json.load(answer)
        except urllib.error.HTTPError as refused:
            return refused.code, json.load(refused)


def write_office(folder, postgres=None):
    """On `postgres`, it takes the place of any office that the server held."""
    own = {"port": free_port(), "data_dir": "office"}
    if postgres:
        postgres.sql("DROP SCHEMA IF EXISTS upcard__office CASCADE")
        own |= {"database": url_of(postgres), "database_password_file": str(postgres.password_file)}
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "office.toml").write_text(tomli_w.dumps({"office": own}))
    return path


@contextlib.contextmanager
def running_office(path):
    """Served from a thread, so that a test with no event loop can drive a browser at it."""
    settings = load_office(path)

    @contextlib.asynccontextmanager
    async def serve(database):
        async with serving_office(settings, database):
            yield Office(path, settings, database)

    with Database(settings, create=True) as database, in_thread(serve(database)) as office:
        yield office


@pytest.fixture
def office(tmp_path):
    with running_office(write_office(tmp_path)) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def either_office(request, tmp_path):
    postgres = request.getfixturevalue("postgres") if request.param == "postgresql" else None
    with running_office(write_office(tmp_path, postgres)) as running:
        yield running
