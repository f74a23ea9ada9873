"""What a PC's courier and the office say to each other: JSON, posted with the PC's credential."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, computed_field

from upcard.contract.base import Message, Model

ROOT = "/courier/v1"
CHECK_IN, PARCEL = f"{ROOT}/check-in", f"{ROOT}/parcel"

CHECK_IN_MS = 2000
MAX_PARCEL_RECORDS = 2000
MAX_PARCEL_BYTES = 8 * 2**20
MAX_LINE = 2000
# Both stores hold any number below this, with room to add to it.
TOO_LARGE = 2**62

# A courier keeps these in its folder, for the services beside it to read.
EDITION_FILE, STAFF_FILE = "edition.json", "staff.toml"

PcKind = Literal["table", "pool", "display"]

Count = Annotated[int, Field(ge=0, lt=TOO_LARGE)]
Time = Annotated[int, Field(gt=-TOO_LARGE, lt=TOO_LARGE)]
Hash = Annotated[bytes, Field(min_length=32, max_length=32)]
Kind = Annotated[bytes, Field(min_length=1, max_length=64)]
Head = tuple[Count, Hash]
Line = Annotated[str, Field(max_length=MAX_LINE, pattern=r"^[^\x00]*$")]
R = TypeVar("R", bound=tuple[Any, ...])


class Version(Model):
    """One change at the office. People are given as their name and id."""

    number: int
    subject: str
    at_ms: int
    by: str
    approved_by: str | None = None

    @property
    def kind(self) -> str:
        """A subject is a kind and perhaps a name, as in "limits" or "staff 101"."""
        return self.subject.partition(" ")[0]


class Edition(Model):
    """All that the office lays down for one PC, as the text of files. Only a table has a game.

    `versions` has the one in force for each subject that bears on it, and `number` is the highest.
    `settings` are sections of a table's settings, which take the place of the PC's own.
    """

    number: int
    versions: tuple[Version, ...]
    staff: str = Field(repr=False)
    game: str = ""
    settings: str = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seal(self) -> str:
        """Written with it, so that an edit by hand shows. It has no key, and stops no forger."""
        made = [(it.number, it.subject, it.at_ms, it.by, it.approved_by) for it in self.versions]
        text = json.dumps([self.number, made, self.staff, self.game, self.settings])
        return hashlib.sha256(text.encode()).hexdigest()


class CheckIn(Message):
    """`received` and `in_force` are editions. `waiting` is for play to let a change in.

    `backlog` counts records that are ready to be sent, and is None if the PC cannot tell.
    `trouble` says why an edition is not taken up, or why records are not going.
    """

    software: Line
    digests: dict[Line, Line] = Field(default={}, max_length=16)
    clock_ms: Count
    received: Count = 0
    in_force: Count = 0
    waiting: bool = False
    backlog: Count | None = 0
    trouble: tuple[Line, ...] = Field(default=(), max_length=16)


class CheckedIn(Message):
    """`edition` is left out if the PC has it already."""

    edition: Edition | None = None


class Carried(Message):
    """Hashed bytes travel as base64, so that they arrive as they were hashed."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class JournalParcel(Carried):
    """Records in a row, the first of which follows `after`. With none, it only asks about that.

    `base` is what the journal's first record follows. Each record is its number, time, round,
    kind, body and hash.
    """

    owner: Line
    journal: str = Field(pattern=r"^[0-9a-f]{1,64}$")
    salt: bytes = Field(max_length=64, repr=False)
    base: Head
    after: Head
    records: tuple[tuple[Count, Time, Count, Kind, bytes, Hash], ...] = Field(
        max_length=MAX_PARCEL_RECORDS, repr=False
    )


class LedgerParcel(Carried):
    """The same for a pool. A ledger is known by its first hash, and an entry is a body and hash."""

    owner: Line
    ledger: Hash
    after: Head
    records: tuple[tuple[bytes, Hash], ...] = Field(max_length=MAX_PARCEL_RECORDS, repr=False)


def that_fit(rows: Iterable[R]) -> Iterator[R]:
    """Each ends with its body and hash. Half the limit leaves room for base64, and one row more."""
    room = MAX_PARCEL_BYTES // 2
    for row in rows:
        yield row
        if (room := room - len(row[-2])) < 0:
            return


class Receipt(Message):
    """`taken` is false if `after` is not in the office's copy, which ends at `reaches`."""

    taken: bool
    reaches: int
