"""Editions for simulated tables, put in their folder as a courier would put them."""

import json
import tomllib

import tomli_w

from tests.support.tables import TEST_PACE
from upcard.contract import topics
from upcard.contract.office import EDITION_FILE, STAFF_FILE, Edition, Version
from upcard.game.library import SHIPPED
from upcard.journal.reader import JournalReader
from upcard.table.standing import standing
from upcard_sim.rig.settings_files import merged

OFFICE = {"office": {"url": "http://127.0.0.1:1"}}
_POLICY = ("limits", "timing", "habits", "procedure", "awards", "gaming_day", "progressive")
MANAGER, SECOND = "Manager 1 (301)", "Manager 2 (302)"


class Editions:
    """The first says what the table's own file says. Each later one changes one subject."""

    def __init__(self, table):
        own = tomllib.loads(table.settings.path.read_text())
        self.folder = table.settings.office.folder
        self.staff = table.settings.staff_file.read_text()
        self.game = (SHIPPED / f"{own['table']['game']}.toml").read_text()
        self.sections = {key: own[key] for key in _POLICY if key in own}
        self.sections["table"] = {key: own["table"][key] for key in ("name", "allow_player_edge")}
        self.number, self._versions = 0, {}
        self.folder.mkdir(exist_ok=True)
        self.send("staff")

    def send(self, subject, by=MANAGER, approved_by=None, **sections):
        self.number += 1
        self.sections = merged(self.sections, sections)
        self._versions[subject] = Version(
            number=self.number, subject=subject, at_ms=0, by=by, approved_by=approved_by
        )
        edition = Edition(
            number=self.number,
            versions=tuple(self._versions.values()),
            staff=self.staff,
            game=self.game,
            settings=tomli_w.dumps(self.sections),
        )
        (self.folder / STAFF_FILE).write_text(self.staff)
        (self.folder / EDITION_FILE).write_text(edition.model_dump_json())

    def pay(self, old, new):
        assert f"\n{old}\n" in self.game
        self.game = self.game.replace(f"\n{old}\n", f"\n{new}\n", 1)
        self.send("game house", approved_by=SECOND)

    def dismiss(self, id):
        staff = tomllib.loads(self.staff)
        staff["person"] = [each for each in staff["person"] if each["id"] != id]
        self.staff = tomli_w.dumps(staff)
        self.send(f"staff {id}")


async def office_table(floor, **options):
    table = await floor.add_table(pace=TEST_PACE, settings=OFFICE, **options)
    table.floor = floor
    return table


def standing_of(table):
    with JournalReader(table.settings.journal_path) as journal:
        return standing(table.settings, journal)


def on_sign(table, bet):
    info = json.loads(table.floor.broker.retained[topics.table_info(table.id)])
    return next(each for each in info["bets"] if each["name"] == bet)
