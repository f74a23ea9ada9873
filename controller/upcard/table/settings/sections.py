"""The sections of a table's settings that are not rules of play."""

from pathlib import Path

from pydantic import Field

from upcard.fields import Currency, DisplayName, Id, Locale, TableId, Text
from upcard.game.money import Money
from upcard.round.rules import Section


class TablePolicy(Section):
    """The keys of `[table]` that an office sets."""

    name: DisplayName = Field("", description="Shown on screens, in place of the id.")
    currency: Currency = "USD"
    locale: Locale = "en-US"
    allow_player_edge: bool = Field(
        False, description="Run even with a bet that favours the player."
    )


class TableSection(TablePolicy):
    id: TableId = Field(description="Names the table in topics, logins and records.")
    game: Text = Field(description="A shipped game, or the path of a game's file.")
    seats: int = Field(7, ge=1, le=7, description="Seat 1 is at the dealer's left.")
    data_dir: Path = Field(Path("data"), description="Holds the journal.")
    staff_file: Path = Field(
        Path("staff.toml"), description="Who can sign in. `upcard staff` writes it."
    )
    simulated: bool = Field(
        False, description="Marks the records, and keeps the table off a live pool."
    )
    metrics_port: int | None = Field(
        None, ge=1, le=65535, description="Serves Prometheus metrics, on loopback."
    )


class ProgressiveSection(Section):
    pool: Id = Field(description="The id of the pool.")
    seed: Money | None = Field(
        None, description="The meter at which the bet is judged until the pool gives its terms."
    )
