"""Puts each change of the staff file on record, and has a dismissed dealer signed out.

The journal has only the changes. The list that they are worked out from is a file beside it.
"""

import asyncio
import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from upcard.contract.office import EDITION_FILE, Version
from upcard.office_link import read_edition, staff_file_in_force
from upcard.offload import Offload
from upcard.round.differences import NONE, Difference
from upcard.round.inputs import Dismissed, StaffRead
from upcard.round.setup import StaffChange, StaffSeen
from upcard.round.state import State
from upcard.staff.file import Member, current_staff
from upcard.table.inbox import Inbox
from upcard.table.settings.file import TableSettings
from upcard.table.watches.stamps import LOOK_S, stamp
from upcard_config.errors import UserError
from upcard_config.files import replacing

# The courier writes the staff and the edition one after the other.
_LOOKS_AT_A_MISMATCH = 4
_COMMIT_S = 0.05


class Listed(NamedTuple):
    """`pin` and `badge` only show whether they have been changed. Empty is none."""

    name: str
    role: str
    pin: str
    badge: str


Roll = Mapping[str, Listed]
_NOBODY = Listed("", NONE, "", "")


class Reading(NamedTuple):
    """`versions` are the office's of the staff, or None if this is not the file that it sent."""

    roll: Roll
    digest: str
    versions: list[Version] | None


class StaffWatch:
    def __init__(
        self, settings: TableSettings, inbox: Inbox, offload: Offload, state: Callable[[], State]
    ) -> None:
        self._inbox, self._offload, self._state = inbox, offload, state
        self._path, self._office = settings.staff_file, settings.office
        self._note = settings.data_dir / f"{settings.id}.staff.json"
        self._stamp: object = None
        self._read: Reading | None = None
        self._patience = 0

    async def run(self) -> None:
        noted = await self._offload(self._recall)
        while True:
            await self._offload(self._look)
            if read := self._read:
                self._dismiss(read.roll)
                if not self._patience:
                    await self._record(noted, read)
                    if noted is None or noted.digest != read.digest:
                        await self._offload(partial(self._write_note, read.roll))
                        noted = read
            await asyncio.sleep(LOOK_S)

    def _dismiss(self, roll: Roll) -> None:
        state = self._state()
        gone = state.dealer and state.dealer.id.lower() not in roll and not state.dismissed
        if self._office and state.dealer and gone:
            self._inbox.offer(Dismissed(state.dealer))

    async def _record(self, noted: Reading | None, read: Reading) -> None:
        """Returns once the journal has it."""
        before = self._state().staff
        since = before.version if before else 0
        seen = StaffSeen(read.digest, max((it.number for it in read.versions or ()), default=since))
        if seen == before:
            return
        changes: tuple[StaffChange, ...] | None = ()
        if before and before.digest != read.digest:
            # A note that has been edited has another digest than the journal's.
            sound = noted and noted.digest == before.digest
            changes = tuple(_changes(noted.roll, read, since)) if noted and sound else None
        await self._inbox.put(StaffRead(seen, changes, read.versions is not None))
        while self._state().staff != seen:
            await asyncio.sleep(_COMMIT_S)

    def _look(self) -> None:
        office = self._office
        self._path = staff_file_in_force(self._path, office)
        files = (self._path, office.folder / EDITION_FILE) if office else (self._path,)
        before, self._stamp = self._stamp, [*map(stamp, files)]
        self._patience = max(0, self._patience - 1)
        if before == self._stamp:
            return
        try:
            roll = {id: _listed(member) for id, member in current_staff(self._path).items()}
        except (UserError, OSError):
            return  # It admits nobody, and dismisses nobody.
        self._read = Reading(roll, _digest(roll), self._versions())
        in_doubt = self._read.versions is None and office and self._path.parent == office.folder
        self._patience = _LOOKS_AT_A_MISMATCH if in_doubt else 0

    def _versions(self) -> list[Version] | None:
        with contextlib.suppress(UserError, OSError):
            edition = read_edition(self._office.folder) if self._office else None
            if edition and self._path.read_bytes() == edition.staff.encode():
                return [each for each in edition.versions if each.kind == "staff"]
        return None

    def _recall(self) -> Reading | None:
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            roll = {id: Listed(*each) for id, each in json.loads(self._note.read_bytes()).items()}
            return Reading(roll, _digest(roll), None)
        return None

    def _write_note(self, roll: Roll) -> None:
        # Without it, a change that is made while the table is stopped is told with no detail.
        with contextlib.suppress(OSError), replacing(self._note, mode=0o600, durable=False) as file:
            file.write(json.dumps(roll).encode())


def _listed(member: Member) -> Listed:
    pin, badge = (_digest(it)[:16] if it else "" for it in (member.pin_hash, member.badge_hash))
    return Listed(member.name, member.role, pin, badge)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _changes(old: Roll, read: Reading, since: int) -> Iterator[StaffChange]:
    made = {each.subject: each for each in read.versions or () if each.number > since}
    for id in {**old, **read.roll}:
        version = made.get(f"staff {id}") or made.get("staff")
        for difference in _differences(id, old.get(id), read.roll.get(id)):
            yield StaffChange(difference, version)


def _differences(id: str, old: Listed | None, new: Listed | None) -> Iterator[Difference]:
    if old is None or new is None:
        who = f"Staff: {(old or new or _NOBODY).name} ({id})"
        yield Difference(who, (old or _NOBODY).role, (new or _NOBODY).role)
        return
    for what, was, now in zip(("name", "role", "PIN", "badge"), old, new, strict=True):
        if was != now:
            secret = ("set" if was else NONE, "new" if now else NONE)
            shown = secret if what in ("PIN", "badge") else (was, now)
            yield Difference(f"Staff: {new.name} ({id}), {what}", *shown)
