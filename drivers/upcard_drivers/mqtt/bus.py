"""What a process needs of its message broker. Nothing here ever waits for the broker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Delivery:
    topic: str
    payload: bytes = field(repr=False)
    retained: bool = False


class Bus(Protocol):
    def retain(self, topic: str, payload: bytes) -> None:
        """Publish retained state. The latest on each topic is sent again on every connect."""

    def send(self, topic: str, payload: bytes) -> None:
        """Publish from a bounded outbox. A sender that needs delivery resends until answered."""

    def forget(self) -> None:
        """Drop all retained state and whatever is waiting, so that none of it is sent again."""

    @property
    def waiting(self) -> int:
        """Messages in the outbox."""

    def is_waiting(self, topic: str) -> bool:
        """Whether one of them is for this topic."""

    async def run(
        self,
        *,
        subscriptions: Sequence[str],
        will: Delivery | None,
        on_delivery: Callable[[Delivery], None],
        on_link: Callable[[bool], None],
    ) -> None:
        """Connect, and reconnect, until cancelled. The will is also published on a clean stop."""
