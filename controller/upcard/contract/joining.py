"""What a PC that is joining says to the office, and the one-time code that lets it."""

import hmac
import re
import secrets
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from upcard.contract.base import Message
from upcard.contract.office import ROOT, Carried, Count, Head, JournalParcel, LedgerParcel, PcKind
from upcard.contract.topics import ID_PATTERN

AUTHORITY = "/authority.pem"
LOOK, ENTER, RECORDS, DONE = (f"/join/v1/{step}" for step in ("look", "enter", "records", "done"))
BELONGINGS = f"{ROOT}/belongings"

# Room for a map of several hundred thousand chips, as base64.
MAX_BELONGINGS_BYTES = 32 * 2**20
# Root writes these beside the settings, so they can be nothing but maps and a pool's game.
MAP_NAME, POOL_GAME = r"[A-Za-z0-9][A-Za-z0-9_. -]{0,99}\.csv", "pool-game.toml"
_FileName = Annotated[str, Field(pattern=f"^({MAP_NAME}|{re.escape(POOL_GAME)})$")]

# Crockford's base 32 leaves out look-alikes.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_AS_MEANT = str.maketrans("OIL", "011")
_SECRET, _PIN, _GROUP = 12, 13, 5


class Code(NamedTuple):
    """60 random bits, and 65 that only the office's authority gives with them.

    So a PC knows the office before it tells it anything, and a mistyped code is never sent.
    """

    secret: str
    pin: str

    @classmethod
    def new(cls, authority: bytes) -> Self:
        secret = "".join(secrets.choice(_ALPHABET) for _ in range(_SECRET))
        return cls(secret, _pin(secret, authority))

    @classmethod
    def typed(cls, text: str) -> Self:
        plain = "".join(filter(str.isalnum, text.upper())).translate(_AS_MEANT)
        if len(plain) != _SECRET + _PIN or not set(plain) <= set(_ALPHABET):
            raise ValueError(
                "that is not a code. Type all five groups of five letters and digits, as the "
                "office showed them."
            )
        return cls(plain[:_SECRET], plain[_SECRET:])

    def vouches_for(self, authority: bytes) -> bool:
        return hmac.compare_digest(self.pin, _pin(self.secret, authority))

    def __str__(self) -> str:
        whole = self.secret + self.pin
        return "-".join(whole[start : start + _GROUP] for start in range(0, len(whole), _GROUP))


def _pin(secret: str, authority: bytes) -> str:
    digest = hmac.digest(secret.encode(), authority, "sha256")
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest[:_PIN])


def broker_password(credential: str) -> str:
    """A PC's password at the floor's broker. The broker, which hears it, learns no credential."""
    return hmac.digest(credential.encode(), b"broker", "sha256").hex()


class Knock(Message):
    """Sent with a credential that the PC has made, so a lost answer can be asked for again."""

    secret: str = Field(max_length=64, repr=False)


class Invitation(Message):
    """What a code is for. Only a table has a rig and seats."""

    kind: PcKind
    id: str = Field(pattern=ID_PATTERN)
    broker_port: int = Field(ge=1, le=65535)
    rig: str = ""
    seats: int = 0
    progressive_only: bool = False


class Belongings(Carried):
    """A PC's own settings, and the maps or the game that they name."""

    settings: str = Field(default="", max_length=2**19, pattern=r"^[^\x00]*$")
    files: dict[_FileName, bytes] = Field(default={}, max_length=64)


class Welcome(Carried):
    """What the office has of the PC before this one."""

    belongings: Belongings
    has_records: bool


class Wanted(Message):
    after: Count = 0


class Returned(Carried):
    """The next records of the office's copy, which ends at `reaches`."""

    reaches: Head
    journal: JournalParcel | None = None
    ledger: LedgerParcel | None = None
