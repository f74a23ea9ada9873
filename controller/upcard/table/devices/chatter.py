"""Which sensors change faster than anything on a table moves, and when they have stopped."""

from dataclasses import dataclass

from upcard.round.places import Spot
from upcard.round.values import Change

# A spot may change once a second for ever, and this many times more in a burst.
BURST = 30
_STEADY_MS = 1000
# Drumming fingers are soon forgiven. Each relapse doubles the wait, which bounds the records.
_FIRST_QUIET_MS = 3000
_LONGEST_QUIET_MS = 60_000
_FORGOTTEN_MS = 600_000


@dataclass(slots=True)
class _Sensor:
    last: Change
    owed_ms: int = 0  # Each change adds `_STEADY_MS`, and time pays it off.
    quiet_ms: int = 0  # How long it must be still to be heard again.
    heard_ms: int = 0  # When it last was.
    chatters: bool = False


class ChatterWatch:
    def __init__(self) -> None:
        self._sensors: dict[Spot, _Sensor] = {}

    def chatters(self, spot: Spot) -> bool:
        return spot in self._sensors and self._sensors[spot].chatters

    def trips(self, change: Change) -> bool:
        """Takes every change. True for the one at which its sensor is found to chatter."""
        sensor = self._sensors.setdefault(change.spot, _Sensor(change))
        before, sensor.last = sensor.last, change
        # A link that comes and goes is its device's fault, and not this sensor's.
        if sensor.chatters or change.covered is None or before.covered is None:
            return False
        sensor.owed_ms = max(0, sensor.owed_ms - (change.at_ms - before.at_ms)) + _STEADY_MS
        if sensor.owed_ms <= BURST * _STEADY_MS:
            return False
        relapse = sensor.quiet_ms > 0 and change.at_ms - sensor.heard_ms < _FORGOTTEN_MS
        doubled_ms = min(2 * sensor.quiet_ms, _LONGEST_QUIET_MS)
        sensor.quiet_ms = doubled_ms if relapse else _FIRST_QUIET_MS
        sensor.chatters = True
        return True

    def recovered(self, now_ms: int) -> list[Change]:
        """The last change of each sensor that has now been still for long enough."""
        changes = []
        for sensor in self._sensors.values():
            if sensor.chatters and now_ms - sensor.last.at_ms >= sensor.quiet_ms:
                sensor.chatters, sensor.owed_ms, sensor.heard_ms = False, 0, now_ms
                changes.append(sensor.last)
        return changes
