"""What the office lays down for each PC, on both stores."""

import pytest

from tests.support.office_staff import AUDITOR, DEALER, MANAGER, SURVEILLANCE, hire
from upcard.contract.office import CHECK_IN, CheckedIn, CheckIn
from upcard.fields import GamingDay
from upcard.game.bets import Bet
from upcard.office.floor import edits, staff
from upcard.office.floor.checks import Unsound
from upcard.office.floor.editions import edition_for
from upcard.office.floor.keys import KEYS, SETTING_KEYS
from upcard.office.floor.state import LIMITS, SETTINGS, read_floor, shipped_texts
from upcard.office.floor.tables import Table, define_table, tables
from upcard.office.floor.versions import Subject, last_number
from upcard.office.pcs import Pc
from upcard.staff import changes
from upcard.table.settings.file import check_edition

BY = str(MANAGER)
ANTE = {"limits.ante.minimum": "5", "limits.ante.maximum": "100"}


def check_in(office, credential, received=0, **more):
    said = CheckIn(software="1", clock_ms=0, received=received, **more)
    return CheckedIn.model_validate(office.post(CHECK_IN, credential, said)[1]).edition


def rules_of(connection, id):
    edition = edition_for(connection, Pc("table", id))
    return check_edition(edition.settings, edition.game)


@pytest.fixture
def db(office):
    with office.database.writing() as connection:
        yield connection


def test_a_pc_is_sent_its_edition_once_and_again_when_it_changes(either_office):
    office = either_office
    table, pool = office.admit("table", "t1"), office.admit("pool", "t1")
    assert check_in(office, table) is None

    hire(office)
    first = check_in(office, table)
    assert (first.game, first.settings) == ("", "")
    assert DEALER.name in first.staff
    assert check_in(office, table, first.number) is None

    with office.database.writing() as db:
        define_table(db, Table("t1", "Table 1", pool="floor"), BY)
        with staff.editing(db, BY) as members:
            changes.remove(members, DEALER.id)
    second = check_in(office, table, first.number)
    assert DEALER.name not in second.staff
    assert check_edition(second.settings, second.game).pool == "floor"
    made = {each.subject for each in second.versions if each.number > first.number}
    assert made == {"game four-card-poker", "table t1", f"staff {DEALER.id}"}
    assert check_in(office, pool).game == ""


def test_no_table_learns_of_those_who_only_read(office):
    hire(office)
    sent = check_in(office, office.admit("table", "t1"))

    for reader in (AUDITOR, SURVEILLANCE):
        assert reader.name not in sent.staff
        assert f"staff {reader.id}" not in [each.subject for each in sent.versions]


def test_a_table_has_the_floors_limits_for_its_own_bets_under_its_own(db):
    queens = {"limits.queens_up.minimum": "2", "limits.queens_up.maximum": "50"}
    edits.set_values(db, LIMITS, ANTE | queens, BY)
    high = Table("t2", game="crazy-4-poker", own={"limits.ante.minimum": "25.00"})
    define_table(db, Table("t10"), BY)
    define_table(db, high, BY)
    edits.set_values(db, LIMITS, {"limits.ante.minimum": "10"}, BY)

    def minimums(id):
        return {bet: each.minimum for bet, each in rules_of(db, id).limits.items()}

    assert minimums("t10") == {Bet.ANTE: 1000}
    assert minimums("t2") == {Bet.ANTE: 2500, Bet.QUEENS_UP: 200}
    assert list(tables(db).values()) == [high, Table("t10")]


def test_every_setting_at_the_default_that_the_page_shows_changes_nothing(db):
    define_table(db, Table("t1"), BY)
    before = rules_of(db, "t1")

    edits.set_values(db, SETTINGS, {key: KEYS[key].default for key in SETTING_KEYS}, BY)

    after = rules_of(db, "t1")
    assert after.deviations["jam"].rulings == ("void",)
    assert after.model_copy(update={"deviations": {}}) == before


@pytest.mark.parametrize(
    ("subject", "values", "words"),
    [
        (LIMITS, {"limits.ante.minimum": "60"}, "minimum at t1: it is above the maximum"),
        (LIMITS, {"limits.queens_up.minimum": "5"}, "Queens Up limits: maximum"),
        (LIMITS, {"limits.ante.minimum": "5,00"}, "not a clear amount"),
        (SETTINGS, {"timing.brush_ms": "soon"}, "Timing: brush_ms"),
        (SETTINGS, {"procedure.observe_only": "true"}, "at t1: a table that stops nothing"),
        (SETTINGS, {"deviations.jam.rulings": "resume"}, "cannot settle this deviation"),
        (Subject("table", "t1"), {"game": "crazy-4"}, 'Did you mean "crazy-4-poker"'),
        (Subject("table", "t1"), {"seats": "8"}, "not one of the choices"),
        (Subject("table", "pit"), {"game": "crazy-4-poker"}, "the pit's own page"),
    ],
)
def test_what_a_table_would_refuse_is_refused_here(db, subject, values, words):
    edits.set_values(db, LIMITS, ANTE, BY)
    define_table(db, Table("t1", pool="floor", own={"limits.ante.maximum": "50"}), BY)
    before = last_number(db)

    with pytest.raises(Unsound, match=words):
        edits.set_values(db, subject, values, BY)
    assert last_number(db) == before


def test_two_managers_never_overwrite_each_other(either_office):
    with either_office.database.writing() as db:
        edits.set_values(db, LIMITS, ANTE, BY)
        seen = read_floor(db)
        edits.set_values(db, LIMITS, {"limits.ante.minimum": "15"}, "Manager 2 (302)")

        with pytest.raises(edits.Overtaken, match=r"Manager 2 .* minimum is now 15.00"):
            edits.save(db, edits.edits_of(seen, LIMITS, ANTE | {"limits.ante.minimum": "10"}), BY)
        edits.save(db, edits.edits_of(seen, LIMITS, ANTE | {"limits.ante.maximum": "200"}), BY)

        assert set(read_floor(db)[LIMITS].values()) == {"15.00", "200.00"}


@pytest.mark.parametrize(
    ("subject", "values"),
    [
        (Subject("table", "t1"), {"game": "crazy-4-poker"}),
        (Subject("table", "t1"), {"progressive.pool": "floor"}),
        (Subject("table", "t1"), {"table.allow_player_edge": "true"}),
        (Subject("table", "t2"), {"game": "crazy-4-poker", "table.allow_player_edge": "true"}),
        (Subject("game", "crazy-4-poker"), {"text": shipped_texts()["crazy-4-poker"] + "#"}),
    ],
)
def test_what_a_table_pays_is_not_changed_by_one_person(db, subject, values):
    define_table(db, Table("t1"), BY)

    with pytest.raises(edits.NeedsSecondPerson):
        edits.set_values(db, subject, values, BY)


def test_a_table_cannot_be_given_other_rules_by_defining_it_afresh(office):
    credential = office.admit("table", "t1")
    with office.database.reading() as db:
        digest = read_floor(db).game("four-card-poker").digest()
    check_in(office, credential, digests={"rules": digest})

    with office.database.writing() as db:
        with pytest.raises(edits.NeedsSecondPerson):
            define_table(db, Table("t1", game="crazy-4-poker"), BY)
        define_table(db, Table("t1"), BY)
        subject = Subject("table", "t1")
        with pytest.raises(Unsound, match="a PC has joined"):
            edits.set_values(db, subject, dict.fromkeys(read_floor(db)[subject], ""), BY)


def test_the_gaming_day_is_the_offices_and_a_change_of_it_is_one_version(db):
    define_table(db, Table("t1"), BY)
    before = last_number(db)

    for _ in range(2):
        edits.follow_gaming_day(db, GamingDay(starts="04:00", time_zone="Europe/Malta"))

    edition = edition_for(db, Pc("table", "t1"))
    assert edition.number == last_number(db) == before + 1
    assert 'starts = "04:00:00"\ntime_zone = "Europe/Malta"' in edition.settings
