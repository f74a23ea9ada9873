import re

import pytest

from upcard.contract.office import EDITION_FILE, STAFF_FILE, Edition
from upcard.display.settings import load_display
from upcard.game.bets import Bet
from upcard.game.library import SHIPPED
from upcard.table.settings import editions
from upcard.table.settings.file import check_edition, load_table
from upcard_config.reader import SettingsError

OFFICE = '[office]\nurl = "https://office.example:8443/"'
GAME = (SHIPPED / "four-card-poker.toml").read_text()
FRIDAY = '[table]\nname = "Friday"\n\n[limits.ante]\nminimum = 25\nmaximum = 500\n'


def edition(number=7, settings=FRIDAY, game=GAME):
    return Edition(number=number, versions=(), staff="", game=game, settings=settings)


def deliver(file, sent):
    folder = file.path.with_name("office")
    folder.mkdir(exist_ok=True)
    (folder / EDITION_FILE).write_text(sent if isinstance(sent, str) else sent.model_dump_json())


@pytest.fixture
def joined(table):
    return table().add(OFFICE)


def test_a_tables_own_file_rules_until_an_edition_comes(joined):
    settings = joined.load()

    assert settings.edition is None
    assert settings.office.url == "https://office.example:8443"
    assert settings.office.folder == joined.path.with_name("office")
    assert settings.staff_file == joined.path.with_name("staff.toml")


def test_an_edition_takes_the_place_of_the_tables_own_sections(joined):
    own = joined.load()
    deliver(joined.drop_lines("game ="), edition())
    (own.office.folder / STAFF_FILE).touch()

    settings = joined.load()

    assert (settings.name, settings.id, settings.devices) == ("Friday", own.id, own.devices)
    assert len(own.rules.limits) > 1
    assert {bet: it.minimum for bet, it in settings.rules.limits.items()} == {Bet.ANTE: 2500}
    assert settings.staff_file == own.office.folder / STAFF_FILE


def test_an_edition_of_staff_alone_leaves_the_rules_to_the_file(joined):
    own = joined.load()
    deliver(joined, edition(settings="", game=""))

    assert joined.load().rules == own.rules


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ('[procedure]\n\nup_card = "often"', "edition 7, settings:3: procedure.up_card: "),
        ('[table]\nid = "other"', "edition 7, settings:2: table.id: the office does not set"),
        ("[devices.x]\nport = 1", "edition 7, settings:1: devices: the office does not set"),
        ("table = 3", "edition 7, settings:1: table: it should be a section"),
    ],
)
def test_an_edition_that_is_tried_is_blamed_on_its_own_lines(joined, settings, problem):
    with pytest.raises(SettingsError) as raised:
        load_table(joined.path, edition=edition(settings=settings))

    assert str(raised.value).startswith(problem)


@pytest.mark.parametrize("bad", [edition(8, game="name = "), "{not json"])
def test_the_last_good_edition_rules_while_the_latest_is_refused(joined, bad):
    own = joined.load()
    own.data_dir.mkdir()
    editions.keep(edition(7), own.data_dir, own.id)
    deliver(joined, bad)

    settings = joined.load()

    assert (settings.edition.number, settings.name) == (7, "Friday")
    assert settings.declined.edition == getattr(bad, "number", None)


def test_the_office_checks_texts_with_no_devices():
    assert check_edition(FRIDAY, GAME).limits[Bet.ANTE].approved == (2500, 50_000)

    with pytest.raises(SettingsError) as raised:
        check_edition(FRIDAY + "lowest = 50\n[timing]\nbrush = 1", GAME, settings_name="limits")

    assert [(each.file, each.line) for each in raised.value.problems] == [
        ("limits", 7),
        ("limits", 9),
    ]


@pytest.mark.parametrize(
    "url",
    ["http://office.example", "office.example", "https://a:b@c", "https://a/b", "https://a:x"],
)
def test_an_address_that_is_unsafe_or_no_address_is_refused(tmp_path, url):
    path = tmp_path / "display.toml"
    path.write_text(f'[display]\n[office]\nurl = "{url}"')

    with pytest.raises(SettingsError, match=r"display\.toml:3: office\.url: .*https"):
        load_display(path)


def test_a_running_display_takes_the_offices_staff_once_it_comes(tmp_path):
    path = tmp_path / "display.toml"
    path.write_text('[display]\n[office]\nurl = "http://127.0.0.1:1"\nfolder = "."')
    path.write_text(path.read_text().replace("[display]", '[display]\nstaff_file = "own.toml"'))
    settings = load_display(path)
    assert settings.staff_file == tmp_path / "own.toml"

    (tmp_path / STAFF_FILE).touch()

    assert settings.staff_file == tmp_path / STAFF_FILE


def test_check_says_which_edition_rules_and_what_it_leaves_unused(joined, upcard):
    deliver(joined, edition())

    said = upcard("check", joined.path).output

    assert re.search(r"Ruled by +edition 7", said)
    assert re.search(r"Not used, because the office sets them: .*table\.game.*\[limits\]", said)
