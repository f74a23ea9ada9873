"""An office's settings."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from upcard.database_keys import DatabaseKeys
from upcard.display.settings import Listener
from upcard.fields import GamingDay, SettingsModel
from upcard.office_link import USUAL_PORT
from upcard.records.postgres.address import Address
from upcard_config.reader import Key, read_settings

# No pool can have this id, so one database can hold both.
_SCHEMA_OWNER = "_office"


class OfficeSection(Listener, DatabaseKeys):
    port: int = Field(USUAL_PORT, ge=1, le=65535, description="The port to listen on.")
    data_dir: Path = Field(
        Path("data"),
        description="Holds its records, its certificates and the floor broker's files.",
    )
    ca_file: Path | None = Field(None, description="The authority that signed cert_file.")
    broker_port: int = Field(8883, ge=1, le=65535, description="The port of the floor's broker.")
    management_password_file: Path | None = Field(
        None,
        description="Holds the password of management.casino, which reads ratings at that broker.",
    )


class OfficeSettings(SettingsModel):
    office: OfficeSection
    gaming_day: GamingDay = GamingDay()

    @property
    def url(self) -> str:
        return self.office.origin(tls=bool(self.office.cert_file) or not self.office.is_local)

    @property
    def makes_certificate(self) -> bool:
        return self.url.startswith("https:") and not self.office.cert_file

    @property
    def name(self) -> str:
        """By which other PCs reach the office and the floor's broker."""
        return urlsplit(self.url).hostname or ""

    @property
    def store(self) -> Address | Path:
        return self.office.address_of(_SCHEMA_OWNER) or self.sqlite_path

    @property
    def sqlite_path(self) -> Path:
        return self.office.data_dir / "office.sqlite"

    @property
    def authority_path(self) -> Path:
        """Of the office's own authority. Without it, every PC must join again."""
        return self.office.data_dir / "authority.key"


def load_office(path: Path) -> OfficeSettings:
    """Raises `SettingsError`."""
    settings = read_settings(path, OfficeSettings, check=_conflicts)
    data_dir = path.absolute().parent / settings.office.data_dir
    own = settings.office.model_copy(update={"data_dir": data_dir})
    return settings.model_copy(update={"office": own})


def _conflicts(settings: OfficeSettings) -> Iterator[tuple[Key, str]]:
    own = settings.office
    for key in ("key_file", "ca_file"):
        if getattr(own, key) and not own.cert_file:
            yield ("office", key), "it does nothing without a certificate. Set cert_file."
    if not (own.is_local or settings.url.startswith("https:")):
        yield ("office", "url"), "PINs and cards would cross the network in clear. Use https."
    if own.host in ("0.0.0.0", "::") and not (own.url or own.cert_file):
        yield (
            ("office", "host"),
            "other machines can reach it, so its certificate must name it as they do. "
            'Set url = "https://NAME:PORT".',
        )
    if own.broker_port == own.port:
        yield ("office", "broker_port"), "the pages have this port. Choose another."
