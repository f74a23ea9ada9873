"""Who may open each of the floor's pages, and what a form does with bad input."""

import html
import re

import pytest

from tests.support.office_staff import (
    AUDITOR,
    DEALER,
    MANAGER,
    SECOND_MANAGER,
    SUPERVISOR,
    SURVEILLANCE,
    Client,
    hire,
)
from tests.support.offices import running_office, write_office
from upcard.office.floor import staff
from upcard.office.floor.state import shipped_texts
from upcard.office.floor.tables import Table, define_table, tables
from upcard.office.floor.versions import last_number
from upcard.office.site import door
from upcard.office.site.app import build_office

GAME = shipped_texts()["four-card-poker"]
FLOOR = (
    *("/", "/tables", "/tables/change?id=t1", "/limits", "/settings", "/requests", "/games"),
    *("/games/four-card-poker", "/games/four-card-poker/file"),
)
RECORDS = ("/staff", "/history", "/history?kind=game&name=Four-Card-Poker")
FORMS = ("/staff/new", "/staff/person/101", "/tables/new")
CHANGES = (*FORMS, "/tables/change?id=t1", "/limits", "/settings", "/games", "/game")


def furnish(office):
    hire(office)
    with office.database.writing() as db:
        define_table(db, Table("t1"), str(MANAGER))
    return office


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    with running_office(write_office(tmp_path_factory.mktemp("office"))) as office:
        before = number(furnish(office))
        yield office
        assert number(office) == before


def number(office):
    with office.database.reading() as db:
        return last_number(db)


@pytest.mark.parametrize(
    ("employee", "may_open"),
    [
        (SUPERVISOR, FLOOR),
        (AUDITOR, FLOOR + RECORDS),
        (SURVEILLANCE, FLOOR + RECORDS),
        (MANAGER, FLOOR + RECORDS + FORMS),
    ],
    ids=lambda value: getattr(value, "role", ""),
)
def test_each_role_opens_its_own_pages_and_only_a_manager_posts(unchanged, employee, may_open):
    client = Client(unchanged, employee)

    opened = {path: client.get(path).status for path in FLOOR + RECORDS + FORMS}

    assert opened == {path: 200 if path in may_open else 403 for path in opened}
    expected = 400 if employee == MANAGER else 403
    assert {client.post(path).status for path in CHANGES} == {expected}


def test_a_stranger_is_sent_to_sign_in_and_never_onward_to_another_site(unchanged):
    stranger = Client(unchanged)
    assert all("/sign-in?next=" in stranger.get(path).url for path in FLOOR + RECORDS + FORMS)
    assert {stranger.post(path).status for path in CHANGES} == {401}

    this_office = unchanged.url.removeprefix("http:")
    for onward in (f"{this_office}/limits", f"{unchanged.url}/limits"):
        answer = stranger.post(f"/sign-in?next={onward}", badge=AUDITOR.badge)
        assert answer.url == f"{unchanged.url}/"


def test_a_route_that_states_no_right_is_shut_and_there_is_none(unchanged, monkeypatch):
    routes = build_office(unchanged.settings, unchanged.database).router.routes()
    handlers = {it.handler for it in routes if not it.resource.canonical.startswith("/static")}
    assert handlers <= door._NEEDED.keys()

    manager = Client(unchanged, MANAGER)
    monkeypatch.setattr(door, "_NEEDED", {})
    assert manager.get("/limits").status == 403


@pytest.mark.parametrize(
    ("path", "form", "status", "words"),
    [
        ("/tables/new", {"id": "t1..3"}, 400, "has t1 already"),
        ("/tables/new", {"id": "t9..2"}, 400, "runs backwards"),
        ("/tables/new", {"id": "a1..999"}, 400, "1 to 200 ids"),
        ("/tables/new", {"id": "Table 3"}, 400, 'Write "table-3"'),
        ("/tables/new", {"id": "t2, Pit 1..8"}, 400, 'Write "pit-1..8"'),
        ("/tables/new", {"id": "<b>"}, 400, "cannot be an id"),
        ("/tables/new", {"id": "a b", "table.name": "A"}, 400, "cannot share one"),
        ("/tables/new", {"id": "a", "table.name": 'x"\n[mqtt]\x1b'}, 400, "control character"),
        ("/tables/new", {"id": "a", "progressive_only": "true"}, 400, "for a retrofit"),
        ("/tables/new", {"id": "a", "game": ""}, 400, "a table needs one"),
        ("/tables/change?id=t1", {"game": ""}, 400, "a table needs one"),
        ("/tables/change?id=t7", {}, 404, "no such table"),
        ("/limits", {"limits.ante.minimum": "9" * 5000}, 400, "not a clear amount"),
        ("/limits", {"seen": "²"}, 400, "incomplete"),
        ("/settings", {"timing.press_ms": "100"}, 400, "a press would lapse"),
        ("/game", {"text": "name = "}, 400, "game:1"),
        ("/game", {"text": GAME, "opened": "crazy-4-poker"}, 400, "named four-card-poker already"),
        ("/game", {"text": "#" * 300_000}, 400, "over the limit"),
        ("/game", {"text": "#" * 2**20}, 413, "1,048,576"),
        ("/game", {"text": GAME, "ask": ""}, 200, "nothing was saved"),
        ("/staff/new", {"id": "7", "name": "A", "role": "owner", "badge": "B-777"}, 400, "a role"),
        ("/staff/new", {"pin": "1234", "pin-again": "1243"}, 400, "two PINs differ"),
        ("/staff/new", {"badge": "AS"}, 400, "too short"),
        ("/staff/person/7", {"dismiss": "on"}, 404, "no such person"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_in_words(unchanged, path, form, status, words):
    usual = {"seen": number(unchanged), "game": "four-card-poker"}

    answer = Client(unchanged, MANAGER).post(path, usual | form)

    assert (answer.status, words in html.unescape(answer.text)) == (status, True)


@pytest.mark.parametrize(
    "typed", ["t2..4", " T2 .. 4 ", "t2...4", "t2…4", "t2..T4", "t2; t3,t4", "t2\r\nt3\tt4\u00a0"]
)
def test_a_run_of_tables_is_read_however_it_is_typed(office, typed):
    form = {"id": typed, "game": "four-card-poker", "progressive.pool": " Floor"}
    hire(office, [MANAGER])

    Client(office, MANAGER).post("/tables/new", form, seen=0)

    with office.database.reading() as db:
        pools = {id: table.pool for id, table in tables(db).items()}
    assert pools == dict.fromkeys(("t2", "t3", "t4"), "floor")


def test_a_table_with_no_pc_can_be_removed_and_its_history_stays(either_office):
    manager = Client(furnish(either_office), MANAGER)

    manager.post("/tables/change?id=t1", seen=number(either_office), remove="")

    with either_office.database.reading() as db:
        assert tables(db) == {}
    assert "removed" in manager.get("/history?kind=table&name=T1").text


def test_one_manager_removes_a_table_that_another_is_changing(office):
    first, second = Client(furnish(office), MANAGER), Client(office, SECOND_MANAGER)
    path, seen = "/tables/change?id=t1", number(office)
    second.post(path, {"table.name": "One"}, seen=seen)

    assert "Saved" in first.post(path, seen=seen, remove="on").text
    assert "has removed t1" in second.post(path, {"seats": "5"}, seen=seen).text
    with office.database.reading() as db:
        assert tables(db) == {}


def test_the_first_page_names_a_bet_that_has_no_limits(office):
    manager = Client(furnish(office), MANAGER)
    ends = {"minimum": 5, "maximum": 50}
    limits = {f"limits.{bet}.{end}": ends[end] for bet in ("ante", "aces_up") for end in ends}
    manager.post("/limits", limits, seen=number(office))

    assert re.findall(r"\w[\w ]* has no limits.*?\.", manager.get("/").text) == [
        "Bad Beat has no limits at t1."
    ]


def test_a_stale_form_does_not_undo_anothers_change_to_a_person(office):
    first, second = Client(furnish(office), MANAGER), Client(office, SECOND_MANAGER)
    drawn = {"seen": 1, "name": DEALER.name, "role": "dealer"}
    second.post("/staff/person/101", drawn, role="supervisor")

    again = first.post("/staff/person/101", drawn, name="Dealer One").text

    assert f"{SECOND_MANAGER} has changed this person" in again
    assert 'value="supervisor" selected' in again
    assert 'value="Dealer One"' in again
    with office.database.reading() as db:
        assert staff.member(db, "101").name == DEALER.name
