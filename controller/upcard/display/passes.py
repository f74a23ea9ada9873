"""Pairing codes and browsers' passes: one small file each, named by the hash of its secret.

No secret is stored. The server and the command line share the folder without a lock, and deleting
a file both spends a code and revokes a pass.
"""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from upcard.contract.base import Model
from upcard.staff import hashing
from upcard_config.errors import UserError
from upcard_config.files import replacing

PIT = "pit"
ID_LENGTH = 8


def terminal(table: str) -> str:
    """The page of one table's terminal. A pass admits to one page."""
    return f"dealer/{table}"


def screen_id(secret: str) -> str:
    """What people call a pass by: the start of its file's name."""
    return hashing.of_random(secret).hex()[:ID_LENGTH]


class Pass(Model):
    """`seal` ties a sign-in to the PIN or badge that made it. `address` is the browser's."""

    v: Literal[1] = 1
    kind: Literal["code", "paired", "signed-in"]
    page: str
    issued_ms: int
    expires_ms: int | None = None
    staff: str | None = None
    seal: str | None = None
    name: str = ""
    address: str | None = None


class Passes:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "passes"

    def issue(self, granted: Pass, secret: str | None = None) -> str:
        """Returns the secret that will show the pass."""
        secret = secret or secrets.token_urlsafe(32)
        with self._explained():
            self._make_folder()
            self._sweep(granted.issued_ms)
            with replacing(self._path(secret)) as file:
                os.fchmod(file.fileno(), 0o644)  # The folder guards it, whoever wrote it.
                file.write(granted.model_dump_json().encode())
        return secret

    def find(self, secret: str, now_ms: int) -> Pass | None:
        found = _read(self._path(secret))
        return found if found and not _expired(found, now_ms) else None

    def revoke(self, secret: str) -> bool:
        """False if it was already gone, so that only one of two racing browsers spends a code."""
        with self._explained():
            try:
                self._path(secret).unlink()
            except FileNotFoundError:
                return False
        return True

    def revoke_page(self, page: str) -> int:
        with self._explained():
            doomed = [path for path, each in self._all() if each.page == page]
            for path in doomed:
                path.unlink(missing_ok=True)
        return len(doomed)

    def revoke_screen(self, id: str) -> Pass | None:
        with self._explained():
            for path, each in self._all():
                if path.name[:ID_LENGTH] == id:
                    path.unlink(missing_ok=True)
                    return each
        return None

    def current(self, now_ms: int) -> dict[str, Pass]:
        """By screen id."""
        with self._explained():
            found = sorted(self._all(), key=lambda each: (each[1].page, each[1].issued_ms))
        return {path.name[:ID_LENGTH]: each for path, each in found if not _expired(each, now_ms)}

    def _all(self) -> Iterator[tuple[Path, Pass]]:
        for path in list(self._folder.iterdir()) if self._folder.exists() else ():
            if path.suffix == ".json" and (found := _read(path)):
                yield path, found

    def _sweep(self, now_ms: int) -> None:
        for path, each in self._all():
            if _expired(each, now_ms):
                path.unlink(missing_ok=True)

    def _make_folder(self) -> None:
        for folder in (self._folder.parent, self._folder):
            if not folder.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if os.geteuid() == 0:  # A code made under sudo must still open for the service.
                    owner = folder.parent.stat()
                    os.chown(folder, owner.st_uid, owner.st_gid)

    def _path(self, secret: str) -> Path:
        return self._folder / f"{hashing.of_random(secret).hex()}.json"

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"{self._folder}: {error.strerror}. Check data_dir, its owner, and that its disk "
                "has space."
            ) from None


def _read(path: Path) -> Pass | None:
    """A damaged file, or a newer release's, admits nobody."""
    try:
        return Pass.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def _expired(found: Pass, now_ms: int) -> bool:
    return found.expires_ms is not None and now_ms >= found.expires_ms
