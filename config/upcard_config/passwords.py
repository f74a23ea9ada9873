"""A password is never in the settings, which name the file or the variable that holds it."""

import os
from pathlib import Path

from upcard_config.errors import UserError
from upcard_config.text import decode

MAX_PASSWORD_BYTES = 1024


class CredentialError(UserError):
    """A password or certificate that the settings name cannot be used."""


def read_password(path: Path, of: str = "broker") -> str:
    remedy = f"Save the {of} password there, alone on one line, readable by this service."
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_PASSWORD_BYTES + 1)
        lines = decode(raw).strip().splitlines()
    except OSError as error:
        raise CredentialError(f"{path}: {error.strerror}. {remedy}") from None
    except UnicodeError:
        raise CredentialError(f"{path}: this is not UTF-8 text. {remedy}") from None
    if len(raw) > MAX_PASSWORD_BYTES or len(lines) != 1:
        raise CredentialError(
            f"{path}: expected one line of at most {MAX_PASSWORD_BYTES:,} bytes. {remedy}"
        )
    return lines[0]


def password_from_environment(variable: str, setting: str) -> str:
    if not (password := os.environ.get(variable)):
        # The name is not quoted, in case the password itself was typed there.
        raise CredentialError(
            f"{setting}: the environment has no variable of that name. Give the name of a "
            "variable that holds the password, and never the password itself."
        )
    return password
