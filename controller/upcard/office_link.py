"""A PC's `[office]` section, and the files that its courier keeps for the services beside it."""

import contextlib
import json
import os
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from upcard.contract.office import EDITION_FILE, STAFF_FILE, Edition
from upcard.fields import SettingsModel, Text
from upcard_config.hosts import is_loopback
from upcard_config.problems import Problem, SettingsError
from upcard_config.text_files import read_text

# The longest staff file, a game and settings, with room for JSON's escapes.
MAX_EDITION_BYTES = 8 * 2**20
USUAL_PORT = 8443


class OfficeLink(SettingsModel):
    url: Text = Field(description="The office's address: https, except on loopback.")
    ca_file: Path | None = Field(
        None, description="The authority that signed the office's certificate, if not the system's."
    )
    credential_file: Path = Field(
        Path("office.credential"), validate_default=True, description="This PC's credential."
    )
    folder: Path = Field(
        Path("office"),
        validate_default=True,
        description="Where the courier keeps the edition and the staff.",
    )

    @field_validator("url")
    @classmethod
    def _as_origin(cls, url: str) -> str:
        return as_office_url(url)

    @field_validator("credential_file", "folder")
    @classmethod
    def _beside_the_settings(cls, path: Path, info: ValidationInfo) -> Path:
        return Path((info.context or {}).get("folder", "")) / path


def as_office_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.port != 0 and " " not in url else None
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or "@" in parts.netloc:
        raise ValueError('it is not the office\'s address. Write "https://NAME:PORT".')
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError('it goes on after the port. Write "https://NAME:PORT".')
    if parts.scheme == "http" and not is_loopback(host):
        raise ValueError("records and staff would cross the network in clear. Use https.")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(':')}"


def typed_office_url(typed: str) -> str:
    """On a command line, a name alone will do."""
    if "://" in (typed := typed.strip()):
        return as_office_url(typed)
    url = as_office_url(f"https://{typed}")
    return url if urlsplit(url).port else f"{url}:{USUAL_PORT}"


def staff_file_in_force(own: Path, office: OfficeLink | None) -> Path:
    """The office's, once it has come. A service asks each time, since it may have started first."""
    return office.folder / STAFF_FILE if office and _may_exist(office.folder / STAFF_FILE) else own


def read_edition(folder: Path, name: str = EDITION_FILE) -> Edition | None:
    """None until a first one comes. Raises `SettingsError`."""
    path = folder / name
    if not _may_exist(path):
        return None
    text = read_text(path, MAX_EDITION_BYTES)
    with contextlib.suppress(ValidationError):
        edition = Edition.model_validate_json(text)
        if json.loads(text).get("seal") == edition.seal:
            return edition
    message = "it is not as the office sent it. Delete it, and make the change at the office."
    raise SettingsError([Problem(str(path), None, (), message)])


def _may_exist(path: Path) -> bool:
    """A folder that cannot be looked into must not pass for an empty one."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        pass
    return True
