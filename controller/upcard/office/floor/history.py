"""What each version changed, in words, for the pages and for the floor's report."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from upcard.audit.output.document import Exhibit, Moment, Row
from upcard.audit.sources.days import Calendar, Period
from upcard.office.floor.keys import KEYS, LIMIT_KEYS, SETTING_KEYS, TEXT, Values, title
from upcard.office.floor.staff import member_in
from upcard.office.floor.state import LIMITS, SETTINGS, game_in, values_in
from upcard.office.floor.versions import Subject, Version, latest, matching
from upcard.office.store.acts import acts_between
from upcard.office.store.schema import versions
from upcard.round.differences import NONE, Difference, compare, in_words
from upcard.staff.file import Member


class Told(NamedTuple):
    version: Version
    of: str
    differences: list[Difference]


def told(connection: Connection, version: Version) -> Told:
    def before(subject: Subject) -> Version | None:
        return latest(connection, subject, before=version.number)

    old = before(version.subject)
    if version.kind == "staff":
        was, now = member_in(old), member_in(version)
        member = now or was
        return Told(
            version, member.signature if member else version.name, _staff_differences(was, now)
        )
    floors = {**values_in(before(LIMITS)), **values_in(before(SETTINGS))}
    found = differences(version.subject, values_in(old), values_in(version), floors)
    return Told(version, str(version.subject), found)


def differences(subject: Subject, old: Values, new: Values, floors: Values) -> list[Difference]:
    """`floors` are the values that hold at a table which has none of its own."""
    if subject.kind == "game":
        found = compare(_game(old), _game(new))
        return found or [Difference("Comments and layout", "as before", "edited")]

    def words(values: Values, key: str) -> str:
        if key in values:
            return values[key]
        if subject.kind == "table" and (key in LIMIT_KEYS or key in SETTING_KEYS):
            return f"{floors.get(key) or KEYS[key].default or NONE} (the floor's)"
        exists = values or subject.kind != "table"
        return f"{KEYS[key].default} (default)" if exists and KEYS[key].default else NONE

    changed = (key for key in KEYS if old.get(key) != new.get(key))
    return [Difference(title(key), words(old, key), words(new, key)) for key in changed]


def _game(values: Values) -> dict[str, str]:
    game = game_in(values[TEXT]) if values else None
    return in_words(game) | {"Rules digest": game.digest()} if game else {}


def _staff_differences(old: Member | None, new: Member | None) -> list[Difference]:
    """Of a PIN or a badge, only that there is a new one."""
    found = compare(*({"Name": it.name, "Role": it.role} if it else {} for it in (old, new)))
    for what, field in (("PIN", "pin_hash"), ("Badge", "badge_hash")):
        was, now = getattr(old, field, None), getattr(new, field, None)
        if was != now:
            found.append(Difference(what, "set" if was else NONE, "new" if now else NONE))
    return found


def exhibits(connection: Connection, period: Period, calendar: Calendar) -> list[Exhibit]:
    """All that was changed or done at the office in a period."""
    within = versions.c.at_ms >= period.start_ms, versions.c.at_ms < period.end_ms
    changes = [told(connection, each) for each in matching(connection, *within)]
    acts = acts_between(connection, period.start_ms, period.end_ms)
    return [
        Exhibit(
            "Changes at the office",
            ("Time", "Version", "Of", "What", "Old", "New", "By", "Approved by"),
            [row for each in changes for row in _rows(each, calendar)],
        ),
        Exhibit(
            "Acts at the office",
            ("Time", "By", "What"),
            [(_moment(act.at_ms, calendar), act.by, act.words) for act in acts],
        ),
    ]


def _rows(change: Told, calendar: Calendar) -> Iterator[Row]:
    version = change.version
    which = _moment(version.at_ms, calendar), version.number, change.of
    for difference in change.differences:
        yield (*which, *difference, version.by, version.approved_by)


def _moment(at_ms: int, calendar: Calendar) -> Moment:
    return Moment(calendar.local(at_ms), "%Y-%m-%d %H:%M:%S")
