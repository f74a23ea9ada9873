"""An office's settings."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from upcard.database_keys import DatabaseKeys
from upcard.display.settings import Listener
from upcard.fields import GamingDay, SettingsModel
from upcard.records.postgres.address import Address
from upcard_config.reader import Key, read_settings

# No pool can have this id, so one database can hold both.
_SCHEMA_OWNER = "_office"


class OfficeSection(Listener, DatabaseKeys):
    port: int = Field(default=8443, ge=1, le=65535)
    data_dir: Path = Path("data")


class OfficeSettings(SettingsModel):
    office: OfficeSection
    gaming_day: GamingDay = GamingDay()

    @property
    def url(self) -> str:
        return self.office.origin(tls=bool(self.office.cert_file))

    @property
    def store(self) -> Address | Path:
        return self.office.address_of(_SCHEMA_OWNER) or self.sqlite_path

    @property
    def sqlite_path(self) -> Path:
        return self.office.data_dir / "office.sqlite"


def load_office(path: Path) -> OfficeSettings:
    """Raises `SettingsError`."""
    settings = read_settings(path, OfficeSettings, check=_conflicts)
    data_dir = path.absolute().parent / settings.office.data_dir
    own = settings.office.model_copy(update={"data_dir": data_dir})
    return settings.model_copy(update={"office": own})


def _conflicts(settings: OfficeSettings) -> Iterator[tuple[Key, str]]:
    own = settings.office
    if own.key_file and not own.cert_file:
        yield ("office", "key_file"), "it does nothing without a certificate. Set cert_file."
    if not (own.cert_file or own.is_local):
        yield (
            ("office", "host"),
            "other machines can reach it, so PINs and cards would cross the network in clear. "
            "Set cert_file and key_file.",
        )
