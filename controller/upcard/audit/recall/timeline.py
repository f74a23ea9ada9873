"""A round's events at their wall-clock times, for matching against video.

A record carries the wall time at which the controller heard of something. A sensor's report also
says, on the table's own clock, when it happened, which is a little earlier.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from upcard.audit.output.document import Exhibit, Moment, Row
from upcard.audit.recall.extract import Excerpt
from upcard.audit.recall.moments import TOLD_WHILE_OPEN, sentence, spots_changed
from upcard.audit.sources.days import Calendar
from upcard.round.events import play, sensing, table
from upcard.round.events.base import Event
from upcard.round.places import Spot
from upcard.round.state import State

# The two clocks are read a moment apart, and each is rounded down.
_JITTER_MS = 3
_LANDMARKS = ("locked", "revealed", "deviated", "ruled", "voided", "prize-paid", "round-closed")


class _Instant(NamedTuple):
    at_ms: int
    window_ms: int | None
    line: Excerpt
    text: str


def timeline(
    replayed: Sequence[tuple[Excerpt, State]], calendar: Calendar, closed: bool, veiled: bool
) -> Exhibit:
    lines = [line for line, _ in replayed]
    steady = all(later.at_ms >= earlier.at_ms - _JITTER_MS for earlier, later in pairwise(lines))
    if steady:
        times = accumulate((line.at_ms for line in lines), max)
        lines = [line._replace(at_ms=at_ms) for line, at_ms in zip(lines, times, strict=True)]
    instants = [
        instant
        for line, (_, state), offsets in zip(lines, replayed, _offsets(lines), strict=True)
        if closed or line.event.kind in TOLD_WHILE_OPEN
        for instant in _instants(line, state, offsets, closed and not veiled)
    ]
    if steady:
        instants.sort(key=lambda instant: instant.at_ms)
    dates = {calendar.local(instant.at_ms).date() for instant in instants}
    form = "%H:%M:%S.%f" if len(dates) == 1 else "%m-%d %H:%M:%S.%f"
    rows: list[Row] = [
        (Moment(calendar.local(at_ms), form), window_ms, line.seq, text)
        for at_ms, window_ms, line, text in instants
    ]
    note = (
        f"Times are the table PC's, in {calendar.zone.key}. Where a window is given, the change "
        "came within that many milliseconds before the time shown."
    )
    return Exhibit(
        "Timeline",
        ("Time", "Window", "Record", "What happened"),
        rows,
        note if steady else f"{note} The clock was set back, so events are in the order recorded.",
        strong=frozenset(
            row for row, each in enumerate(instants) if each.line.event.kind in _LANDMARKS
        ),
    )


def _instants(line: Excerpt, state: State, offsets: list[int], cards: bool) -> Iterator[_Instant]:
    def wall(table_ms: int) -> int:
        # If the wall clock was stepped between two offsets, the one that fits is the nearer.
        fits = (table_ms + offset for offset in offsets)
        best = max((at_ms for at_ms in fits if at_ms <= line.at_ms + _JITTER_MS), default=None)
        return line.at_ms if best is None else min(best, line.at_ms)

    event = line.event
    if isinstance(event, sensing.Sensed):
        groups: dict[tuple[int, int, bool | None], list[Spot]] = {}
        for spot, covered, since_ms, at_ms in event.changes:
            groups.setdefault((at_ms, since_ms, covered), []).append(spot)
        for (at_ms, since_ms, covered), spots in groups.items():
            window_ms = at_ms - since_ms if 0 < since_ms < at_ms else None
            yield _Instant(wall(at_ms), window_ms, line, spots_changed(spots, covered))
    elif text := sentence(event, state, with_cards=cards):
        sensed_ms = _sensed_at(event)
        yield _Instant(line.at_ms if sensed_ms is None else wall(sensed_ms), None, line, text)


def _offsets(lines: Sequence[Excerpt]) -> list[list[int]]:
    """For each line, wall time less table time, as last known and as next known in its boot."""
    offsets: list[list[int]] = [[] for _ in lines]
    for backwards in (False, True):
        known = None
        for place in range(len(lines))[:: -1 if backwards else 1]:
            line = lines[place]
            if (decided_ms := _decided_at(line.event)) is not None:
                known = line.at_ms - decided_ms
            if known is not None:
                offsets[place].append(known)
            if backwards and isinstance(line.event, table.Started):
                known = None
    return offsets


def _decided_at(event: Event) -> int | None:
    """The table's time at the very moment of the record, where the event gives it."""
    match event:
        case table.Started() | table.Ruled() | sensing.DeviceChanged():
            return event.at_ms
        case play.Locked() | play.Revealed() | play.Settled():
            return event.at_ms
        case table.Deviated():
            return event.deviation.at_ms
    return None


def _sensed_at(event: Event) -> int | None:
    match event:
        case sensing.ChipsSensed() | sensing.TagsSensed() | sensing.CardDrawn():
            return event.at_ms
        case sensing.PacketTaken():
            return event.packet.at_ms
    return None
