"""The sections of a table's settings that are not rules of play."""

from pathlib import Path

from pydantic import Field

from upcard.fields import Currency, DisplayName, Id, Locale, TableId, Text
from upcard.game.money import Money
from upcard.round.rules import Section


class TablePolicy(Section):
    """The keys of `[table]` that an office sets."""

    name: DisplayName = ""
    currency: Currency = "USD"
    locale: Locale = "en-US"
    allow_player_edge: bool = False


class TableSection(TablePolicy):
    id: TableId
    game: Text
    seats: int = Field(7, ge=1, le=7)
    data_dir: Path = Path("data")
    staff_file: Path = Path("staff.toml")
    simulated: bool = False
    metrics_port: int | None = Field(None, ge=1, le=65535)


class ProgressiveSection(Section):
    pool: Id
    seed: Money | None = None
