"""A display server's settings."""

import ipaddress
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field, field_validator

from upcard.fields import SettingsModel, Text
from upcard.office_link import OfficeLink, staff_file_in_force
from upcard_config.reader import Key, read_settings
from upcard_drivers.mqtt.settings import MqttSettings

_ORIGIN = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


class Listener(SettingsModel):
    """Where a web server listens, and by what name."""

    host: Text = Field("127.0.0.1", description="The IP address to listen on.")
    port: int = Field(8080, ge=1, le=65535, description="The port to listen on.")
    url: Text | None = Field(
        None,
        description="The address that browsers use, if not host and port. Other names are refused.",
    )
    cert_file: Path | None = Field(None, description="A PEM certificate, for HTTPS.")
    key_file: Path | None = Field(None, description="Its key, unless that is in cert_file.")

    @property
    def is_local(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback

    def origin(self, *, tls: bool) -> str:
        """Where browsers find the pages."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        name = f"[{host}]" if ":" in host else host
        return self.url or f"{'https' if tls else 'http'}://{name}:{self.port}"

    @field_validator("host")
    @classmethod
    def _as_address(cls, host: str) -> str:
        try:
            return str(ipaddress.ip_address("127.0.0.1" if host.lower() == "localhost" else host))
        except ValueError:
            raise ValueError(
                'it is not an IP address. Use "127.0.0.1" for this PC alone, or "0.0.0.0" for all '
                "of its networks; a name goes in `url`."
            ) from None

    @field_validator("url")
    @classmethod
    def _as_origin(cls, url: str) -> str:
        """Spelt as a browser spells its Origin header, which it must equal."""
        parts = _ORIGIN.fullmatch(url.lower())
        if parts is None:
            raise ValueError('it is not an address without a path. Write "https://NAME:PORT".')
        scheme, name, port = parts.groups("")
        return f"{scheme}://{name}" + ("" if port in ("", _USUAL_PORTS[scheme]) else f":{port}")


class DisplaySection(Listener):
    allow_plaintext: bool = Field(
        False, description="Serve other machines without HTTPS, although PINs cross that link."
    )
    data_dir: Path = Field(Path("data"), description="Remembers the paired screens.")
    staff_file: Path = Field(
        Path("staff.toml"), description="Who can sign in. `upcard staff` writes it."
    )


class DisplaySettings(SettingsModel):
    display: DisplaySection
    mqtt: MqttSettings = MqttSettings()
    office: OfficeLink | None = None

    @property
    def staff_file(self) -> Path:
        return staff_file_in_force(self.display.staff_file, self.office)

    @property
    def url(self) -> str:
        return self.display.origin(tls=bool(self.display.cert_file))


def load_display(path: Path) -> DisplaySettings:
    """Raises `SettingsError`."""
    settings = read_settings(path, DisplaySettings, check=_conflicts)
    folder, own = path.absolute().parent, settings.display
    paths = {"data_dir": folder / own.data_dir, "staff_file": folder / own.staff_file}
    return settings.model_copy(update={"display": own.model_copy(update=paths)})


def _conflicts(settings: DisplaySettings) -> Iterator[tuple[Key, str]]:
    own = settings.display
    if own.key_file and not own.cert_file:
        yield ("display", "key_file"), "it does nothing without a certificate. Set cert_file."
    if not (own.cert_file or own.allow_plaintext or own.is_local):
        yield (
            ("display", "host"),
            "other machines can reach it, so PINs and badges would cross the network in clear. "
            "Set cert_file and key_file, or waive it with allow_plaintext = true.",
        )
