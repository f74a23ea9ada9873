"""Puts an edition where the services on this PC look for it."""

import contextlib
from pathlib import Path

from upcard.contract.office import EDITION_FILE, STAFF_FILE, Edition
from upcard_config.errors import UserError
from upcard_config.files import replacing


def install(edition: Edition, folder: Path) -> None:
    """A file that is as it should be is not touched, and one that was edited is put right."""
    # The staff go first, so that an edition that is here has had its dismissals carried out.
    files = {STAFF_FILE: edition.staff, EDITION_FILE: edition.model_dump_json(indent=2)}
    try:
        folder.mkdir(mode=0o750, parents=True, exist_ok=True)
        for name, text in files.items():
            if text and _held(folder / name) != text.encode():
                with replacing(folder / name, mode=0o640) as file:
                    file.write(text.encode())
    except OSError as error:
        remedy = "The courier must be able to write there."
        raise UserError(f"{folder}: {error.strerror}. {remedy}") from None


def _held(path: Path) -> bytes | None:
    with contextlib.suppress(FileNotFoundError):
        return path.read_bytes()
    return None
