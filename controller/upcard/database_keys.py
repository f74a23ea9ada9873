"""The settings that choose PostgreSQL in place of SQLite."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from upcard.fields import SettingsModel, Text
from upcard.records.postgres.address import Address, as_url


class DatabaseKeys(SettingsModel):
    database: Annotated[Text, AfterValidator(as_url)] | None = Field(
        None, description="A PostgreSQL URL that lists every server, and holds no password."
    )
    database_password_file: Path | None = Field(None, description="A file that holds the password.")
    database_password_env: Text | None = Field(
        None, description="Or a variable that does. With neither, libpq looks in its usual places."
    )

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
