"""How fast anyone may guess. A refused attempt is not hashed, and does not lengthen the wait."""

from dataclasses import dataclass

MAX_TRACKED = 1000


@dataclass(slots=True)
class _Failures:
    count: int
    last_ms: int


class Backoff:
    """After `free` failures, each one imposes a wait that doubles up to `longest_ms`.

    Every `forgive_ms` of quiet cancels one failure.
    """

    def __init__(self, *, free: int, first_ms: int, longest_ms: int, forgive_ms: int) -> None:
        self._free = free
        self._first_ms = first_ms
        self._longest_ms = longest_ms
        self._forgive_ms = forgive_ms
        self._failures: dict[str, _Failures] = {}

    def wait_ms(self, key: str, now_ms: int) -> int:
        failures = self._failures.get(key)
        if failures is None or failures.count < self._free:
            return 0
        # A clock that was set back must not lengthen the wait.
        failures.last_ms = min(failures.last_ms, now_ms)
        wait_ms = min(self._first_ms << (failures.count - self._free), self._longest_ms)
        return max(0, failures.last_ms + wait_ms - now_ms)

    def fail(self, key: str, now_ms: int) -> None:
        before = self._failures.pop(key, _Failures(0, now_ms))
        forgiven = max(0, now_ms - before.last_ms) // self._forgive_ms
        count = min(max(0, before.count - forgiven) + 1, self._free + 8)
        if len(self._failures) >= MAX_TRACKED:
            # The least suspect goes, so that trying many ids does not free one under attack.
            del self._failures[min(self._failures, key=lambda key: self._failures[key].count)]
        self._failures[key] = _Failures(count, now_ms)

    def clear(self, key: str) -> None:
        self._failures.pop(key, None)
