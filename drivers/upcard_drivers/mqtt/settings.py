"""Where a broker is, and how to prove who we are."""

import ssl
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from upcard_config.hosts import Host, is_loopback
from upcard_config.passwords import CredentialError, password_from_environment, read_password


class MqttSettings(BaseModel):
    """The `[mqtt]` section."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True
    )

    host: Host = Field("127.0.0.1", description="The broker's name or address.")
    port: int = Field(1883, ge=1, le=65535, description="Its port.")
    tls: bool = Field(False, description="Needed for a broker on another machine.")
    ca_file: Path | None = Field(
        None, description="The authority that signed the broker's certificate, if not the system's."
    )
    allow_plaintext: bool = Field(False, description="Waives TLS for a broker on another machine.")
    username: str | None = Field(
        None, min_length=1, max_length=128, description="The login at the broker."
    )
    password_file: Path | None = Field(None, description="A file that holds its password.")
    password_env: str | None = Field(
        None, min_length=1, description="Or an environment variable that does."
    )

    @model_validator(mode="after")
    def _safe(self) -> Self:
        if not (self.tls or self.allow_plaintext or is_loopback(self.host)):
            raise ValueError(
                f"{self.host} is not on this PC, so PINs and badges would cross the network in "
                "clear. Set tls = true, or waive it with allow_plaintext = true."
            )
        if self.ca_file and not self.tls:
            raise ValueError("ca_file does nothing without TLS. Set tls = true, or remove it.")
        if self.password_file and self.password_env:
            raise ValueError("password_file and password_env are both set. Keep one.")
        if (self.password_file or self.password_env) and not self.username:
            raise ValueError("a password needs a user. Set username.")
        return self

    def password(self) -> str | None:
        if self.password_file:
            return read_password(self.password_file)
        if self.password_env is None:
            return None
        return password_from_environment(self.password_env, "mqtt.password_env")

    def tls_context(self) -> ssl.SSLContext | None:
        """Checks the broker's certificate and its name. There is no way to turn that off."""
        if not self.tls:
            return None
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise CredentialError(
                f"{self.ca_file}: {cause}. Set ca_file to the PEM certificate of the authority "
                "that signed the broker's."
            ) from None
