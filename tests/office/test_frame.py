"""The frame around every page, and what a browser is told when it cannot have one."""

import pytest
from aiohttp.test_utils import TestClient, TestServer

from tests.support.offices import write_office
from upcard.office.settings import load_office
from upcard.office.site import pages
from upcard.office.site.app import build_office
from upcard.office.store.database import Database
from upcard.records.errors import StoreUnavailable

pytestmark = pytest.mark.real_time

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def site(tmp_path):
    """The office's own middleware, but for its door, in front of a page that repeats a form."""

    async def repeat(request):
        typed = await pages.read_form(request)
        if "down" in typed:
            raise StoreUnavailable("office.sqlite: disk I/O error. Check the office's disk.")
        request[pages.VISITOR] = pages.Visitor(typed["name"], "auditor", {"read"})
        return pages.render(request, "refused.html", heading="Said", message=typed["name"])

    settings = load_office(write_office(tmp_path))
    with Database(settings, create=True) as database:
        app = build_office(settings, database)
        del app.middlewares[2:]
        app.router.add_post("/repeat", repeat)
        yield app


async def ask(site, body, path="/repeat", **headers):
    async with TestClient(TestServer(site)) as client:
        own = {"Origin": str(client.make_url("")), "Accept": "text/html", **FORM}
        answer = await client.post(path, data=body, headers=own | headers)
        return answer, await answer.text()


async def test_the_frame_names_the_visitor_and_links_only_what_they_may_open(site, monkeypatch):
    links = pages.Link("/mine", "Mine", "read"), pages.Link("/theirs", "Theirs", "change")
    monkeypatch.setattr(pages, "NAVIGATION", links)

    answer, page = await ask(site, b"name=<b>Auditor")

    assert "<bdi>&lt;b&gt;Auditor</bdi>" in page
    assert "<b>" not in page
    assert 'href="/mine"' in page
    assert "Theirs" not in page
    assert answer.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("body", "more", "status", "words"),
    [
        (b"", {"path": "/nowhere"}, 404, "no page at this address"),
        (b"name=a", {"Origin": "null"}, 403, "own pages may ask"),
        (b"name=\xff", {}, 400, "cannot be read"),
        (b"name=%00", {}, 400, "NUL"),
        (b"name=" + b"a" * 2**19, {}, 413, "Go back, and send less"),
        (b"down=1", {}, 503, "disk I/O error"),
    ],
    ids=["address", "origin", "encoding", "nul", "size", "database"],
)
async def test_a_browser_is_refused_in_words(site, body, more, status, words):
    answer, page = await ask(site, body, **more)

    assert (answer.status, answer.content_type) == (status, "text/html")
    assert words in page


async def test_a_program_is_refused_in_json(site):
    answer, said = await ask(site, b"down=1", Accept="*/*")

    assert (answer.status, answer.content_type) == (503, "application/json")
    assert '"unavailable"' in said
