"""Every change to the games, settings, software and staff that tables ran under, and its maker."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from upcard.audit.output.document import Exhibit, Row, counted
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary
from upcard.contract.office import Version
from upcard.game.wording import listed
from upcard.journal.records import Record
from upcard.round.differences import Difference, compare, parts
from upcard.round.events.base import Event
from upcard.round.events.changes import (
    EditionDeclined,
    LimitsAdopted,
    LimitsLapsed,
    LimitsSet,
    SetupAdopted,
    StaffChanged,
)
from upcard.round.events.table import Checkpoint, RulesAdopted, Started
from upcard.round.rules import Rules
from upcard.round.setup import Setup
from upcard.round.state import State
from upcard.table.settings.setup import GAMING_DAY

IN_A_FILE = "A file on the PC"
INSTALLED = "An install on the PC"
_UNKNOWN = "unknown"
_DIGEST_SHOWN = 12
_FOLLOWED = (Checkpoint, RulesAdopted, SetupAdopted, LimitsSet, LimitsAdopted, LimitsLapsed)
_NOTE = (
    "The time is when a table first took the change up. Nothing records who edits a file or "
    "installs software on a PC: see its own logs. A table that was away names only the last "
    "version of each subject."
)


class _Line(NamedTuple):
    """`repeat` counts the earlier times that a table took up this same change."""

    difference: Difference
    by: str
    repeat: int


class _Taken(NamedTuple):
    at_ms: int
    table: str
    round: int


class Changes(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._taken: dict[_Line, list[_Taken]] = defaultdict(list)
        self._declined: list[tuple[int, Row]] = []

    def begin(self, history: History) -> None:
        super().begin(history)
        self._state, self._repeats = State(), Counter[tuple[Difference, str]]()
        self._setup_before: Setup | None = None

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        if record.seq in self.seqs:
            for made in self._made_by(record, event):
                taken = _Taken(record.at_ms, summary.table, summary.number)
                self._taken[_Line(*made, self._repeats[made])].append(taken)
                self._repeats[made] += 1
            if isinstance(event, EditionDeclined) and event.declined:
                row = self.scope.moment(record.at_ms), summary.table, str(event.declined)
                self._declined.append((record.at_ms, row))
        # New rules follow straight on the setup that brought them.
        self._setup_before = self._state.setup
        if isinstance(event, _FOLLOWED):
            self._state = event.apply(self._state)

    def _made_by(self, record: Record, event: Event) -> Iterator[tuple[Difference, str]]:
        state = self._state
        match event:
            case Started():
                yield from _at_a_start(self._start_before(record), state.setup, event)
            case SetupAdopted(setup=setup) if state.setup:
                for each in compare(state.setup.policy, setup.policy):
                    part = "gaming-day" if each.what.startswith(GAMING_DAY) else "settings"
                    yield each, _maker(part, state.setup, setup)
            case RulesAdopted() if state.usual_rules:
                yield from _in_rules(
                    state.usual_rules, event.rules, self._setup_before, state.setup
                )
            case StaffChanged():
                yield from _in_staff(event)

    def _start_before(self, record: Record) -> Started | None:
        found = self.history.last_of(Started.kind, up_to=record.seq - 1)
        event = found and self.history.event(next(self.history.checked(found.seq)))
        return event if isinstance(event, Started) else None

    def exhibits(self) -> list[Exhibit]:
        """Lines that one maker changed at the same tables, at the same times, are one change."""
        changes: dict[tuple[tuple[_Taken, ...], str], list[Difference]] = defaultdict(list)
        for line, taken in self._taken.items():
            changes[tuple(sorted(taken)), line.by].append(line.difference)
        rows: list[Row] = []
        uptake: list[Row] = []
        for number, (takers, by) in enumerate(sorted(changes, key=lambda key: key[0][0]), 1):
            where = counted(len(takers), "table") if takers[1:] else takers[0].table
            when = self.scope.moment(takers[0].at_ms)
            rows += ((number, when, where, *each, by) for each in changes[takers, by])
            uptake += self._uptake(number, takers) if takers[1:] else ()
        declined = [row for _, row in sorted(self._declined, key=lambda pair: pair[0])]
        heads = ("No.", "Time", "Table", "What", "Old", "New", "By")
        further = (
            Exhibit("When each table took a change up", ("No.", "Time", "Tables"), uptake),
            Exhibit("Editions not taken up", ("Time", "Table", "Why"), declined),
        )
        return [
            Exhibit("Changes", heads, rows, _NOTE if rows else ""),
            *(each for each in further if each.rows),
        ]

    def _uptake(self, number: int, takers: Iterable[_Taken]) -> Iterator[Row]:
        seconds: dict[int, list[str]] = defaultdict(list)
        for each in takers:
            seconds[each.at_ms // 1000].append(f"{each.table} (round {each.round})")
        for second, tables in seconds.items():
            yield number, self.scope.moment(second * 1000), ", ".join(tables)


def _at_a_start(
    last: Started | None, setup: Setup | None, started: Started
) -> Iterator[tuple[Difference, str]]:
    """The last start may be in an archive that is not here, or be release 1's, which says less."""
    if last:
        version, digests = last.version, last.digests
    elif setup:
        version, digests = setup.software, setup.digests
    else:
        return
    old, new = _software(version, digests), _software(started.version, started.digests)
    yield from ((each, INSTALLED) for each in compare(old, new))
    if last and last.own is not None and started.own is not None:
        yield from ((each, IN_A_FILE) for each in compare(last.own, started.own))
    elif (was := _short(digests, "settings")) != (now := _short(started.digests, "settings")):
        yield Difference("Settings: digest", was, now), IN_A_FILE


def _software(version: str, digests: dict[str, str]) -> dict[str, str]:
    return {"Software: version": version, "Software: digest": _short(digests, "code")}


def _short(digests: dict[str, str], name: str) -> str:
    return digests.get(name, _UNKNOWN)[:_DIGEST_SHOWN]


def _in_rules(
    old: Rules, new: Rules, before: Setup | None, setup: Setup | None
) -> Iterator[tuple[Difference, str]]:
    earlier = parts(old)
    for part, words in parts(new).items():
        by = _maker(part, before, setup)
        yield from ((each, by) for each in compare(earlier[part], words))


def _maker(part: str, before: Setup | None, setup: Setup | None) -> str:
    """The office's people are named only for what a version of theirs could have changed."""
    if setup is None or part == "rig":
        return IN_A_FILE
    text = "game" if part == "game" else "settings"
    if text not in setup.laid_down:
        return IN_A_FILE
    if before is None or text not in before.laid_down:
        return f"The office, taking over with edition {setup.edition}"
    kinds = ("table", part if part in ("game", "limits", "gaming-day") else "settings")
    fresh = [each for each in setup.versions if each not in before.versions]
    if not fresh:
        return f"{IN_A_FILE}: edition {setup.edition} has no version for it"
    # A table that is given another game also gets that game's old version, which made no change.
    made = [each for each in fresh if each.kind in kinds and each.number > before.edition]
    return _makers(made or fresh)


def _makers(versions: Iterable[Version]) -> str:
    return listed(
        f"{each.by}{f', approved by {each.approved_by},' if each.approved_by else ''} "
        f"in version {each.number}"
        for each in versions
    )


def _in_staff(event: StaffChanged) -> Iterator[tuple[Difference, str]]:
    by = f"The office's staff, as of version {event.staff.version}"
    by = by if event.from_office else IN_A_FILE
    if event.changes is None:
        yield Difference("Staff", _UNKNOWN, "changed"), by
    for each in event.changes or ():
        yield each.difference, _makers([each.version]) if each.version else by
