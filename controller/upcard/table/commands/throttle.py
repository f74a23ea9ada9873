class Throttle:
    """Allows a burst, and then one every `every_ms`."""

    def __init__(self, burst: int, every_ms: int) -> None:
        self._every_ms = every_ms
        self._burst_ms = burst * every_ms
        self._paid_to_ms = 0

    def allows(self, now_ms: int) -> bool:
        paid_to_ms = max(self._paid_to_ms, now_ms) + self._every_ms
        if paid_to_ms - now_ms > self._burst_ms:
            return False
        self._paid_to_ms = paid_to_ms
        return True
