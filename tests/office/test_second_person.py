"""A change to what a table pays, from its request to the day's report."""

import html
import re
from datetime import time
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from tests.support.office_staff import (
    AUDITOR,
    MANAGER,
    SECOND_MANAGER,
    SUPERVISOR,
    Client,
    Employee,
    hire,
)
from upcard.audit.output.document import in_words
from upcard.audit.sources.days import Calendar, Period
from upcard.clock import wall_ms
from upcard.game.bets import Bet
from upcard.game.library import load_game
from upcard.odds.edges import house_edges, write_edges
from upcard.office.floor import history, requests, staff
from upcard.office.floor.state import game_in, shipped_texts
from upcard.office.floor.tables import Table, define_table, tables
from upcard.office.floor.versions import last_number
from upcard.staff import changes
from upcard.staff.file import Member

GAME = shipped_texts()["four-card-poker"]
# No edge but the progressive's depends on this line, so the odds worker is not needed.
CUT = GAME.replace("full_house = 50", "full_house = 45")
PUPPET = Employee("309", "Manager 9", "manager", "112358", "")


def opened(office):
    hire(office)
    with office.database.writing() as db:
        define_table(db, Table("t1"), str(MANAGER))
    return Client(office, MANAGER)


def send(office, client, path, form):
    with office.database.reading() as db:
        seen = last_number(db)
    return client.post(path, form, seen=seen)


def ask(office, client, text=CUT):
    return send(office, client, "/game", {"text": text, "ask": ""})


def known_edge(office, text, more):
    """Spares the odds worker a game that differs only in Aces Up. Returns both of its edges."""
    edges = house_edges(load_game("four-card-poker"), seed_cents=None, cache_dir=None)
    old = edges[Bet.ACES_UP]
    changed = edges | {Bet.ACES_UP: old + more}
    write_edges(office.settings.office.data_dir / "odds", game_in(text), changed)
    return old, old + more


def outcomes(office):
    with office.database.reading() as db:
        return [each.outcome for each in requests.waiting(db) + requests.closed(db, 9)]


def refused(answer, words):
    return answer.status == 400 and words in html.unescape(answer.text)


def test_asking_twice_makes_one_request_until_that_is_closed(office):
    manager = opened(office)

    assert ask(office, manager).url == ask(office, manager).url
    assert outcomes(office) == [None]

    manager.post("/requests/1/decline")
    ask(office, manager)
    assert outcomes(office) == [None, "withdrawn"]


def test_an_approved_change_is_reported_with_its_values_edges_and_both_people(either_office):
    office = either_office
    manager = opened(office)
    send(office, manager, "/limits", {"limits.ante.minimum": 5, "limits.ante.maximum": 50})
    start_ms = wall_ms() + 1
    ask(office, manager)
    send(office, manager, "/tables/change?id=t1", {"limits.ante.minimum": 10})
    assert refused(manager.post("/requests/1/approve"), "You asked for this")
    assert Client(office, AUDITOR).post("/requests/1/approve").status == 403

    second = Client(office, SECOND_MANAGER)
    second.post("/requests/1/approve", reason="Lab letter 12")
    assert refused(second.post("/requests/1/approve"), "is not waiting")

    with office.database.reading() as db:
        found = history.exhibits(db, Period(start_ms), Calendar(time(6), ZoneInfo("UTC")))
    changed, acts = ([" | ".join(map(in_words, row[1:])) for row in each.rows] for each in found)
    assert changed[0].endswith(f"minimum | 5.00 (the floor's) | 10.00 | {MANAGER} | ")
    assert changed[1].endswith(f"Full house | 50 for 1 | 45 for 1 | {MANAGER} | {SECOND_MANAGER}")
    assert "House edge of Progressive" in acts[1]
    assert acts[1].endswith("Reason: Lab letter 12")


def test_another_game_for_a_table_waits_and_can_be_turned_down(office):
    manager = opened(office)
    shown = send(office, manager, "/tables/change?id=t1", {"game": "crazy-4-poker"}).text
    assert "House edges: crazy-4-poker in place of four-card-poker" in shown
    assert "Queens Up pays: Flush" in shown

    supervisor = Client(office, SUPERVISOR)
    supervisor.post("/requests/1/decline")
    assert refused(supervisor.post("/requests/1/approve"), "is not waiting")

    assert outcomes(office) == ["turned down"]
    with office.database.reading() as db:
        assert tables(db)["t1"].game == "four-card-poker"


def test_a_request_lapses_once_it_would_do_other_than_it_shows(office):
    manager, second = opened(office), Client(office, SECOND_MANAGER)
    ask(office, manager)
    ask(office, manager, GAME.replace("full_house = 50", "full_house = 48"))
    second.post("/requests/2/approve")
    assert refused(second.post("/requests/1/approve"), "has changed game four-card-poker")

    ask(office, manager)
    send(office, manager, "/tables/new", {"id": "t2", "game": "four-card-poker"})
    assert refused(second.post("/requests/3/approve"), "games or tables have changed")

    ask(office, manager)
    with office.database.writing() as db, staff.editing(db, "a test") as members:
        changes.remove(members, MANAGER.id)
    assert refused(second.post("/requests/4/approve"), "no longer a manager")
    assert outcomes(office) == [None, None, None, "approved"]


def test_no_page_says_that_a_lapsed_request_waits(office):
    manager = opened(office)
    ask(office, manager)
    send(office, manager, "/tables/new", {"id": "t2", "game": "four-card-poker"})
    ask(office, manager)

    def states(path):
        return re.findall(r'mark \w*">(waiting|lapsed|withdrawn)<', manager.get(path).text)

    first_page = re.findall(r"Request (\d)</a> (waits|has lapsed)", manager.get("/").text)
    assert first_page == [("1", "has lapsed"), ("2", "waits")]
    assert states("/requests") == ["lapsed", "waiting"]
    assert states("/requests/1") + states("/requests/2") == ["lapsed", "waiting"]
    manager.post("/requests/1/decline")
    assert states("/requests") == ["waiting", "withdrawn"]


def test_a_manager_cannot_make_their_own_second_person_within_a_day(office, monkeypatch):
    manager = opened(office)
    manager.post("/staff/new", PUPPET._asdict() | {"pin-again": PUPPET.pin})
    puppet = Client(office, PUPPET)
    ask(office, manager)
    ask(office, puppet)

    assert refused(puppet.post("/requests/1/approve"), f"{MANAGER} gave {PUPPET} a role")
    assert refused(manager.post("/requests/2/approve"), "For 24 h more")

    monkeypatch.setattr(requests, "wall_ms", lambda: wall_ms() + requests.SEASONING_MS)
    assert puppet.post("/requests/1/approve").status == 200


def test_the_wait_does_not_depend_on_how_a_signature_is_worded(office, monkeypatch):
    manager = opened(office)
    with monkeypatch.context() as reworded:
        reworded.setattr(Member, "signature", property(lambda it: f"{it.id}: {it.name}"))
        manager.post("/staff/new", PUPPET._asdict() | {"pin-again": PUPPET.pin})
    ask(office, manager)

    assert refused(Client(office, PUPPET).post("/requests/1/approve"), "could pass for them")


@pytest.mark.parametrize("has_id", [True, False])
def test_a_change_of_ones_own_pin_brings_no_wait(office, has_id):
    """Versions from before ids were kept have only a signature."""
    manager = opened(office)
    with office.database.writing() as db:
        by = staff.member(db, SUPERVISOR.id) if has_id else str(SUPERVISOR)
        with staff.editing(db, by) as members:
            changes.change(members, SUPERVISOR.id, name="Renamed", pin=PUPPET.pin)
    ask(office, manager)

    supervisor = Client(office, SUPERVISOR._replace(pin=PUPPET.pin))
    assert supervisor.post("/requests/1/approve").status == 200


def test_nor_can_they_borrow_one_by_giving_them_a_new_pin(office):
    manager = opened(office)
    with office.database.writing() as db, staff.editing(db, str(MANAGER)) as members:
        changes.change(members, SUPERVISOR.id, pin=PUPPET.pin)
        changes.change(members, SECOND_MANAGER.id, name="Shift manager", badge="")
    ask(office, manager)

    borrowed = Client(office, SUPERVISOR._replace(pin=PUPPET.pin))
    assert refused(borrowed.post("/requests/1/approve"), "could pass for them")
    assert Client(office, SECOND_MANAGER).post("/requests/1/approve").status == 200


@pytest.mark.parametrize("allowed", [False, True])
def test_a_game_that_favours_the_player_goes_only_to_a_table_that_allows_it(office, allowed):
    manager, generous = opened(office), GAME.replace("pair_of_aces = 1", "pair_of_aces = 9")
    known_edge(office, generous, -8 * Fraction(81_096, 2_598_960))  # The chance of a pair of aces.
    if allowed:
        send(office, manager, "/tables/change?id=t1", {"table.allow_player_edge": "true"})
        Client(office, SUPERVISOR).post("/requests/1/approve")

    answer = ask(office, manager, generous)

    assert refused(answer, "at t1: the player has an edge") != allowed
    assert ("/requests/2" in answer.url) == allowed
