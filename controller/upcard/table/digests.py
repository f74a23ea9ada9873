"""What a test lab compares to know that a table runs what it approved."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import upcard
import upcard_config
import upcard_drivers
from upcard.table.settings.file import TableSettings


@cache
def software_version() -> str:
    return version("upcard")


@cache
def code_digest() -> str:
    """SHA-256 over the name and bytes of each source file that a table can run."""
    digest = hashlib.sha256()
    for package in (upcard, upcard_config, upcard_drivers):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            source = path.read_bytes()
            digest.update(f"{path.relative_to(folder.parent).as_posix()} {len(source)}\n".encode())
            digest.update(source)
    return digest.hexdigest()


def digests(settings: TableSettings) -> dict[str, str]:
    return {
        "code": code_digest(),
        "rules": settings.rules.game.digest(),
        "settings": settings.digest,
    }
