"""A pool's settings: one file, checked as a whole."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from upcard.database_keys import DatabaseKeys
from upcard.fields import Currency, DisplayName, GamingDay, Id, Locale, Text
from upcard.game.library import read_game
from upcard.game.rules import Game
from upcard.office_link import OfficeLink, staff_file_in_force
from upcard.pool.book.terms import Terms
from upcard.pool.settings.levels import MeterSection, read_terms
from upcard.records.postgres.address import Address
from upcard_config.reader import SettingsFile
from upcard_drivers.mqtt.settings import MqttSettings


class PoolSection(DatabaseKeys):
    id: Id = Field(description="Names the pool's topics and its ledger.")
    name: DisplayName = Field("", description="Shown above the meter, in place of the id.")
    game: Text = Field(
        description="A shipped game or a game's file, for the stake, paytable and envy."
    )
    currency: Currency = "USD"
    locale: Locale = "en-US"
    data_dir: Path = Field(
        Path("data"), description="Holds the ledger, unless that is in a database."
    )
    staff_file: Path = Field(
        Path("staff.toml"), description="Who can sign in. `upcard staff` writes it."
    )
    simulated: bool = Field(False, description="Serves simulated tables, and no live one.")
    allow_player_edge: bool = Field(
        False, description="Allow terms that favour the player in the long run."
    )

    @property
    def address(self) -> Address | None:
        return self.address_of(self.id)


SECTIONS: dict[str, type[BaseModel]] = {
    "pool": PoolSection,
    "meter": MeterSection,
    "mqtt": MqttSettings,
    "office": OfficeLink,
    "gaming_day": GamingDay,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class PoolSettings:
    """`terms` are what the file proposes. Those in force are in the ledger."""

    path: Path
    id: str
    name: str
    currency: str
    locale: str
    data_dir: Path
    staff_file: Path
    simulated: bool
    game: Game
    terms: Terms
    mqtt: MqttSettings
    gaming_day: GamingDay
    database: Address | None = None
    allow_player_edge: bool = False
    office: OfficeLink | None = None

    @property
    def ledger(self) -> Path | Address:
        """Where the ledger is, for `LedgerReader` and for messages."""
        return self.database or self.ledger_path

    @property
    def ledger_path(self) -> Path:
        """Where it is when there is no `database`."""
        return ledger_file(self.data_dir, self.id)

    @property
    def moved_path(self) -> Path:
        """A note that is left when the ledger goes to PostgreSQL."""
        return self.data_dir / f"{self.id}.ledger.moved"

    @property
    def socket_path(self) -> Path:
        return self.data_dir / f"{self.id}.pool.sock"


def ledger_file(data_dir: Path, pool: str) -> Path:
    return data_dir / f"{pool}.ledger.sqlite"


def load_pool(path: Path) -> PoolSettings:
    """Raises `SettingsError`."""
    return read_pool(SettingsFile(path))


def read_pool(file: SettingsFile) -> PoolSettings:
    if file.has("table") and not file.has("pool"):
        file.complain(("table",), "these are a table's settings. Give the pool's file instead.")
        raise file.error()
    file.expect_sections({**SECTIONS, "levels": None})
    pool = file.validate(PoolSection, "pool")
    game = read_game(file, "pool")
    terms = read_terms(file, game)
    mqtt = file.validate(MqttSettings, "mqtt")
    office = file.optional(OfficeLink, "office")
    gaming_day = file.validate(GamingDay, "gaming_day")
    if not (pool and game and terms and mqtt and gaming_day and file.sound):
        raise file.error()
    return PoolSettings(
        path=file.path,
        id=pool.id,
        name=pool.name or pool.id,
        currency=pool.currency,
        locale=pool.locale,
        data_dir=file.folder / pool.data_dir,
        staff_file=staff_file_in_force(file.folder / pool.staff_file, office),
        simulated=pool.simulated,
        game=game,
        terms=terms,
        mqtt=mqtt,
        gaming_day=gaming_day,
        database=pool.address,
        allow_player_edge=pool.allow_player_edge,
        office=office,
    )
