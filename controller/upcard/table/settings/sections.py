"""The sections of a table's settings that are not rules of play."""

from pathlib import Path

from pydantic import Field

from upcard.fields import Currency, DisplayName, Id, Locale, TableId, Text
from upcard.game.money import Money
from upcard.round.rules import Section


class TableSection(Section):
    id: TableId
    name: DisplayName = ""
    game: Text
    seats: int = Field(7, ge=1, le=7)
    currency: Currency = "USD"
    locale: Locale = "en-US"
    data_dir: Path = Path("data")
    staff_file: Path = Path("staff.toml")
    allow_player_edge: bool = False
    simulated: bool = False
    metrics_port: int | None = Field(None, ge=1, le=65535)


class ProgressiveSection(Section):
    pool: Id
    seed: Money | None = None
