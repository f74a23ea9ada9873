"""The folder that `upcard broker` writes. Running it again keeps every device's password."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from upcard.broker.bundles import Bundle, Bundler
from upcard.broker.floor import FloorPlan
from upcard_config.errors import UserError
from upcard_config.files import new_file
from upcard_config.passwords import CredentialError, read_password

MARKER = ".upcard-broker-1"


@dataclass(frozen=True, slots=True)
class Written:
    """`issued` and `revoked` are the users whose passwords are new, and are gone."""

    bundles: list[Bundle]
    issued: list[str]
    revoked: list[str]


def write_floor(floor: FloorPlan, out: Path, *, here: bool = False) -> Written:
    try:
        return _write(floor, out, here)
    except CredentialError as error:
        raise UserError(f"{error} Or delete it, to have a new one issued.") from None
    except OSError as error:
        raise UserError(
            f"{error.filename or out}: {error.strerror}. Choose a folder that you can write to."
        ) from None


def _write(floor: FloorPlan, out: Path, here: bool) -> Written:
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise UserError(f"{out}: this folder holds other files. Choose a new or an empty one.")
    if here and not str(out.absolute()).isprintable():
        raise UserError(f"{str(out)!r}: Mosquitto cannot read this path. Choose a plainer one.")
    vault = out / "passwords"
    before = {path.stem: read_password(path) for path in vault.glob("*.password")}
    now: dict[str, str] = {}

    def password(user: str) -> str:
        return now.setdefault(user, before.get(user) or secrets.token_hex(20))

    bundles = Bundler(floor, out, password, here=here).bundles()
    _put(out / MARKER, b"")
    for user, secret in now.items():
        _put(vault / f"{user}.password", f"{secret}\n".encode())
    for bundle in bundles:
        for name, content in bundle.files.items():
            _put(bundle.folder / name, content)
    revoked = sorted(before.keys() - now.keys())
    for user in revoked:
        for copy in list(out.rglob(f"{user}.password")):
            copy.unlink()
    return Written(bundles, sorted(now.keys() - before.keys()), revoked)


def _put(path: Path, content: bytes) -> None:
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(mode=0o700)
    with new_file(path, durable=path.parent.name == "passwords") as draft:
        draft.write_bytes(content)
