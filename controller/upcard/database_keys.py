"""The settings that choose PostgreSQL in place of SQLite."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from upcard.fields import SettingsModel, Text
from upcard.records.postgres.address import Address, as_url


class DatabaseKeys(SettingsModel):
    database: Annotated[Text, AfterValidator(as_url)] | None = None
    database_password_file: Path | None = None
    database_password_env: Text | None = None

    @model_validator(mode="after")
    def _one_password(self) -> Self:
        if self.database_password_file and self.database_password_env:
            raise ValueError(
                "database_password_file and database_password_env are both set. Keep one."
            )
        return self

    def address_of(self, owner: str) -> Address | None:
        password = self.database_password_file, self.database_password_env
        return Address(self.database, owner, *password) if self.database else None
